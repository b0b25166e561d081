import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import { NumberList } from "./number-list.ts";

const TICK_MS = 120;
const TICK_BITS = 9;
/** Later than every tick of a minute. */
const NEXT_MINUTE = (1 << TICK_BITS) - 1;
/** Stands for a segment whose index does not fit beside a tick. */
const TOO_HIGH = (1 << (31 - TICK_BITS)) - 1;

function pack(segment: SegmentIndex, exitMs: number): number {
  const tick = exitMs < MINUTE_MS ? (exitMs / TICK_MS) | 0 : NEXT_MINUTE;
  return (Math.min(segment - OFF_ROAD, TOO_HIGH) << TICK_BITS) | tick;
}

/**
 * The ledger's index by time. Fetching thousands of plans from all over memory is slow, so each minute has a coarse
 * copy of all that is driven in it, which a count reads from end to end. A plan's part of it is its slot, written
 * negative as `~slot`, then one number for each segment in turn: which it is, and the tick in which it is left.
 */
export class ByMinute {
  readonly #lists = new Map<number, NumberList>();

  add(slot: number, plan: Plan): void {
    const { entries, departAt, arriveAt } = plan;
    for (let minute = Math.floor(departAt / MINUTE_MS), cell = 0; minute * MINUTE_MS < arriveAt; minute++) {
      let list = this.#lists.get(minute);
      if (!list) this.#lists.set(minute, (list = new NumberList()));
      const departMs = departAt - minute * MINUTE_MS;
      list.push(~slot);
      if (departMs > 0) list.push(pack(OFF_ROAD, departMs));
      for (; cell < entries.length; cell += 2) {
        const exitMs = departMs + entries[cell + 1];
        list.push(pack(entries[cell], exitMs));
        if (exitMs >= MINUTE_MS) break;
      }
    }
  }

  /** For the few vehicles that change segment in the very tick of `time`, `exactly` is asked. */
  count(time: number, inUse: NumberList, counts: Int32Array, exactly: (slot: number) => SegmentIndex): void {
    const minute = Math.floor(time / MINUTE_MS);
    const list = this.#lists.get(minute);
    if (!list) return;
    const { items, size } = list;
    // Not `time % MINUTE_MS`: V8 works that out again inside the loop, which makes the count three times as slow.
    const tick = ((time - minute * MINUTE_MS) / TICK_MS) | 0;
    for (let index = 0, slot = -1; index < size; index++) {
      const item = items[index];
      if (item < 0) {
        slot = inUse.items[~item] ? ~item : -1;
      } else if (slot >= 0 && (item & NEXT_MINUTE) >= tick) {
        const isSure = (item & NEXT_MINUTE) > tick && item >> TICK_BITS < TOO_HIGH;
        const segment = isSure ? (item >> TICK_BITS) + OFF_ROAD : exactly(slot);
        if (segment !== OFF_ROAD) counts[segment]++;
        slot = -1;
      }
    }
  }

  /** Drops the slots not in use from one list at a time, and yields how many numbers that looked at. */
  *sweep(inUse: NumberList): Generator<number> {
    for (const [minute, list] of this.#lists) {
      const { items, size } = list;
      let kept = 0;
      for (let index = 0, keep = 0; index < size; index++) {
        const item = (items[kept] = items[index]);
        if (item < 0) keep = inUse.items[~item];
        kept += keep;
      }
      if (kept === 0) this.#lists.delete(minute);
      else list.truncate(kept);
      yield size;
    }
  }
}
