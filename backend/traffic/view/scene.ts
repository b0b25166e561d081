import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../../trips/plan.ts";

const MOST_VALUE = 2 ** 15 - 1;

/** Where every vehicle is at one instant. All who look at that instant share it. */
export class Scene {
  readonly at: number;
  readonly counts: Int16Array;
  /** For each vehicle on the road: its plan, the entry that it is in, and that entry's segment. */
  readonly plans: Plan[] = [];
  readonly entries: number[] = [];
  readonly segments: SegmentIndex[] = [];

  constructor(at: number, plans: readonly Plan[], segmentCount: number) {
    this.at = at;
    this.counts = new Int16Array(segmentCount);
    for (const plan of plans) {
      if (at < plan.departAt || at >= plan.arriveAt) continue;
      const entry = plan.entryAt(at);
      const segment = plan.segmentOf(entry);
      if (segment === OFF_ROAD) continue;
      if (this.counts[segment] < MOST_VALUE) this.counts[segment]++;
      this.plans.push(plan);
      this.entries.push(entry);
      this.segments.push(segment);
    }
  }
}
