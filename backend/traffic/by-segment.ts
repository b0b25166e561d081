import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import { NumberList } from "./number-list.ts";

/** Segments that are numbered together lie together, and a route takes several in a row, so they share a list. */
const GROUP_BITS = 5;

/** The ledger's index from a segment to the slots of the plans that use it, among some that only pass nearby. */
export class BySegment {
  readonly #lists: (NumberList | undefined)[] = [];

  add(slot: number, plan: Plan): void {
    for (let entry = 0, last = -1; entry < plan.size; entry++) {
      const segment = plan.segmentOf(entry);
      if (segment === OFF_ROAD || segment >> GROUP_BITS === last) continue;
      last = segment >> GROUP_BITS;
      while (this.#lists.length <= last) this.#lists.push(undefined);
      (this.#lists[last] ??= new NumberList()).push(slot);
    }
  }

  /** Released slots may be among them. */
  slotsNear(segments: Iterable<SegmentIndex>): Set<number> {
    const slots = new Set<number>();
    for (const list of new Set([...segments].map((segment) => this.#lists.at(segment >> GROUP_BITS)))) {
      list?.items.subarray(0, list.size).forEach((slot) => slots.add(slot));
    }
    return slots;
  }

  /** Drops the slots not in use from one list at a time, and yields how many numbers that looked at. */
  *sweep(inUse: NumberList): Generator<number> {
    for (const list of this.#lists) {
      if (!list) continue;
      const { items, size } = list;
      let kept = 0;
      for (let index = 0; index < size; index++) {
        // Copying every slot and then stepping over those in use spares a branch that cannot be predicted.
        kept += inUse.items[(items[kept] = items[index])];
      }
      list.truncate(kept);
      yield size;
    }
  }
}
