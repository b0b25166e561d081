/** CQL's three ways from a relation to a stream. */
import { Circuit, type Step } from "../circuit.ts";
import { insertOf } from "../events.ts";
import type { Operator } from "../operator.ts";
import { join } from "./join.ts";
import { ends, starts } from "./lifetimes.ts";
import { project, union } from "./rows.ts";
import { coalesce, distinct, type Identity } from "./tally.ts";

function edgesOfCoalesced<Payload>(
  edges: Operator<Payload, Payload>,
  keyOf?: Identity<Payload>,
): Operator<Payload, Payload> {
  const table = coalesce(keyOf);
  let promised = -Infinity;
  return {
    apply: (changes) => edges.apply(table.apply(changes, 0), 0),
    advance(cti) {
      table.advance((promised = cti) - 1); // The element for a row's end outlasts the row.
      return { changes: [], cti };
    },
    get size() {
      return table.size;
    },
    contents() {
      const rows = table.contents!().map(insertOf);
      return edges.apply(rows, 0).filter(({ end }) => end >= promised);
    },
  };
}

/** An element whenever the relation gains a payload. One row that takes over from an equal one is no gain. */
export function istream<Payload>(keyOf?: Identity<Payload>): Operator<Payload, Payload> {
  return edgesOfCoalesced(starts(), keyOf);
}

/** An element whenever the relation loses a payload. */
export function dstream<Payload>(keyOf?: Identity<Payload>): Operator<Payload, Payload> {
  return edgesOfCoalesced(ends(), keyOf);
}

/** The whole relation, at each instant at which one of its rows starts or ends. */
export function rstream<Payload>(): Operator<Payload, Payload> {
  const step = (make: Step["make"], ...inputs: Step[]): Step => ({ make, inputs });
  const always = () => [0];
  const relation = step(undefined);
  const edges = step(union, step(starts, relation), step(ends, relation));
  const instants = step(
    () => distinct((time: number) => time),
    step(() => project((_, time) => time), edges),
  );
  const output = step(
    () => join({ leftKeys: always, rightKeys: always, combine: (row: Payload) => row }),
    relation,
    instants,
  );
  return new Circuit([relation], output);
}
