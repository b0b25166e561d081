/** How a semi-join finds the rows of one side that may match a row of the other. */
import type { Change } from "../events.ts";
import type { Key, Stay } from "../operator.ts";
import type { Cover } from "./cover.ts";
import { RowIndex } from "./row-index.ts";
import { StayIndex, type Visit } from "./stay-index.ts";

/** `Where` is what a row is looked up by. */
export interface Side<Payload, Where> {
  readonly size: number;
  whereOf(payload: Payload, from: number, to: number): Where;
  /** Returns where the row is in the time that the change is about. */
  apply(change: Change<Payload>): Where;
  /** It need not visit a row for times that are `settled`, to which the visits may add. */
  meet(where: Where, from: number, to: number, visit: Visit<Payload>, settled?: Cover): void;
  forget(cti: number): void;
}

export function keyedSide<Payload>(keysOf: (payload: Payload) => readonly Key[]): Side<Payload, readonly Key[]> {
  const index = new RowIndex<Payload>();
  return {
    get size() {
      return index.size;
    },
    whereOf: (payload) => keysOf(payload),
    apply(change) {
      const keys = keysOf(change.payload);
      index.apply(change, keys);
      return keys;
    },
    meet(keys, from, to, visit, settled) {
      for (const row of index.during(keys, from, to)) {
        visit(row, Math.max(from, row.start), Math.min(to, row.end));
        if (settled && settled.openFrom(from) >= to) return;
      }
    },
    forget: (cti) => index.forget(cti),
  };
}

/** At least the stays that overlap `[from, to)`. They are finite, and what holds at a time is the same in any call. */
export type StaysOf<Payload> = (payload: Payload, from: number, to: number) => readonly Stay[];

export function movingSide<Payload>(staysOf: StaysOf<Payload>): Side<Payload, readonly Stay[]> {
  const index = new StayIndex<Payload>();
  return {
    get size() {
      return index.size;
    },
    whereOf: staysOf,
    apply(change) {
      const stays = staysOf(change.payload, ...StayIndex.spanOf(change));
      index.apply(change, stays);
      return stays;
    },
    meet: (...parts) => index.meet(...parts),
    forget: (cti) => index.forget(cti),
  };
}
