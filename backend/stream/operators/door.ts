import { endAfter, insertion, moveEnd, syncTime, type Change, type Row } from "../events.ts";
import type { Operator } from "../operator.ts";
import { recast } from "./stateless.ts";

/** `adjust` lets a late change take effect from the CTI on, `drop` ignores it, and `refuse` throws. */
export type LatePolicy = "adjust" | "drop" | "refuse";

export class LateInput extends RangeError {
  readonly time: number;
  readonly cti: number;

  constructor(change: Change<unknown>, cti: number) {
    super(`Event ${change.id} reaches behind the CTI`);
    this.time = syncTime(change);
    this.cti = cti;
  }
}

/** A row that the output has otherwise than the input does, or not at all. */
interface Altered<Payload> {
  end: number;
  shown?: Row<Payload>;
}

/** Makes a stream that may break its CTIs into one that keeps them, so that no other operator need care. */
export function door<Payload>(
  policy: LatePolicy,
  onLate?: (change: Change<Payload>) => void,
): Operator<Payload, Payload> {
  const altered = new Map<string, Altered<Payload>>();
  let [cti, made] = [-Infinity, 0];

  /** Brings the output as near to the change as the CTI allows, and returns what it then has for the row. */
  function follow(change: Change<Payload>, shown: Row<Payload> | undefined, changes: Change<Payload>[]) {
    if (shown && shown.end >= cti) {
      const end = Math.max(endAfter(change), cti);
      moveEnd(changes, shown, end);
      return end > shown.start ? insertion(shown.id, shown.start, end, shown.payload) : undefined;
    }
    if (change.kind === "retract" && policy !== "adjust") return shown;
    const start = Math.max(change.start, cti);
    // Cutting an element would lose it, so it moves.
    const end = change.kind === "insert" && change.end === change.start + 1 ? start + 1 : endAfter(change);
    if (end <= start) return shown;
    const row = insertion(`${change.id}~${++made}`, start, end, change.payload);
    changes.push(row);
    return row;
  }

  return {
    apply(given) {
      const late = new Set(given.filter((change) => syncTime(change) < cti));
      for (const change of late) onLate?.(change);
      if (late.size > 0 && policy === "refuse") throw new LateInput([...late][0], cti);
      const changes: Change<Payload>[] = [];
      for (const change of given) {
        const known = altered.get(change.id);
        // The input may use an id again while the output still has the row that it could not delete.
        const own = recast(change, `${change.start}:${change.id}`, change.payload);
        if (!known && !late.has(change)) {
          changes.push(own);
          continue;
        }
        const shown = change.kind === "insert" ? undefined : known ? known.shown : own;
        const dropped = policy === "drop" && late.has(change);
        altered.set(change.id, { end: endAfter(change), shown: dropped ? shown : follow(change, shown, changes) });
      }
      return changes;
    },
    advance(time) {
      cti = time;
      for (const [id, { end, shown }] of altered) if (Math.max(end, shown?.end ?? end) < cti) altered.delete(id);
      return { changes: [], cti };
    },
    get size() {
      return altered.size;
    },
  };
}
