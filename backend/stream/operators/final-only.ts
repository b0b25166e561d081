import { insertion } from "../events.ts";
import type { Operator } from "../operator.ts";
import { RowList } from "../state/row-list.ts";

/**
 * Holds rows back, and gives at each CTI the part of them that it has made final. There are then no retractions, and
 * a row that outlasts a CTI comes in pieces. Waiting for its end instead would hide an open row for ever.
 */
export function finalOnly<Payload>(): Operator<Payload, Payload> {
  const rows = new RowList<Payload>();
  let given = -Infinity;
  return {
    apply(changes) {
      for (const change of changes) rows.apply(change);
      return [];
    },
    advance(cti) {
      const changes = rows.during(given, cti).map(({ id, start, end, payload }) => {
        const from = Math.max(start, given);
        return insertion(`${from}:${id}`, from, Math.min(end, cti), payload);
      });
      rows.forget((given = cti));
      return { changes, cti };
    },
    get size() {
      return rows.size;
    },
  };
}
