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

/** A busy minute has many lists of this size, so that it grows without being copied. */
const LIST_SIZE = 2048;
/** Room for a plan's part, which is never split between lists. The rare longer one makes its list grow. */
const PART_SIZE = 32;

const isFull = ({ size }: NumberList) => size > LIST_SIZE - PART_SIZE;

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
  /** A minute's last list is the one being filled. */
  readonly #minutes = new Map<number, NumberList[]>();

  add(slot: number, plan: Plan): void {
    const { entries, departAt, arriveAt } = plan;
    for (let minute = Math.floor(departAt / MINUTE_MS), cell = 0; minute * MINUTE_MS < arriveAt; minute++) {
      const list = this.#listWithRoom(minute);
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

  /** A quarter of the memory, for a count that has to fetch the plan. */
  addBriefly(slot: number, { departAt, arriveAt }: Plan): void {
    for (let minute = Math.floor(departAt / MINUTE_MS); minute * MINUTE_MS < arriveAt; minute++) {
      const list = this.#listWithRoom(minute);
      list.push(~slot);
      list.push(pack(TOO_HIGH, MINUTE_MS));
    }
  }

  /** For the few vehicles that change segment in the very tick of `time`, `exactly` is asked. */
  count(time: number, inUse: NumberList, counts: Int32Array, exactly: (slot: number) => SegmentIndex): void {
    const minute = Math.floor(time / MINUTE_MS);
    // Not `time % MINUTE_MS`: V8 works that out again inside the loop, which makes the count three times as slow.
    const tick = ((time - minute * MINUTE_MS) / TICK_MS) | 0;
    for (const { items, size } of this.#minutes.get(minute) ?? []) {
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
  }

  /** Drops the slots not in use from one minute at a time, and yields how many numbers that looked at. */
  *sweep(inUse: NumberList): Generator<number> {
    for (const [minute, lists] of this.#minutes) {
      const swept = lists.reduce((sum, list) => sum + dropUnused(list, inUse.items), 0);
      const left = lists.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
      if (left.length > 0) this.#minutes.set(minute, left);
      else this.#minutes.delete(minute);
      yield swept;
    }
  }

  #listWithRoom(minute: number): NumberList {
    let lists = this.#minutes.get(minute);
    if (!lists) this.#minutes.set(minute, (lists = [new NumberList()]));
    // A sweep leaves the lists with most room last, so they are filled again before a new one is made.
    if (isFull(lists[lists.length - 1])) lists.unshift(...lists.splice(-1));
    if (isFull(lists[lists.length - 1])) lists.push(new NumberList(LIST_SIZE));
    return lists[lists.length - 1];
  }
}

/** Returns how many numbers it looked at. */
function dropUnused(list: NumberList, inUse: Int32Array): number {
  const { items, size } = list;
  let kept = 0;
  for (let index = 0, keep = 0; index < size; index++) {
    const item = (items[kept] = items[index]);
    if (item < 0) keep = inUse[~item];
    kept += keep;
  }
  list.size = kept;
  return size;
}
