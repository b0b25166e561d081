/** The `cooperative` policy: the delay that a trip causes others is priced, within a bounded detour for its driver. */
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Finder, Situation } from "./situation.ts";
import type { Stretch, Waymarked } from "./stretches.ts";
import { arrivalOf, inTraffic, timed } from "./timing.ts";
import type { Controls } from "./trip.ts";

/** The most that cooperating may cost a driver, as a share of the fastest route's time. */
export const MOST_DETOUR = 0.1;
/** How much others' time counts for. Where a route asks too much of its driver, the next weight is tried. */
const WEIGHTS = [1, 0.5, 0.25];

/** What a drive costs all other vehicles. */
export function harmOf(drive: readonly Stretch[], { network, outlook }: Situation): number {
  if (!outlook) return 0;
  return drive.reduce(
    (sum, { segment, fromM, toM, enterAt }) =>
      toM > fromM ? sum + (outlook.harmMs(segment, enterAt) * (toM - fromM)) / network.lengthOf(segment) : sum,
    0,
  );
}

export function cooperating(find: Finder, departAt: number, controls: Controls, situation: Situation): Finder {
  const { outlook } = situation;
  if (!outlook) return find;
  const drive = (spans: Waymarked[]) => timed(spans, departAt, inTraffic(controls), situation);

  return (conditions, alternatives) => {
    const selfish = find(conditions, alternatives);
    const fastest = drive(selfish[0]);
    const harmMs = harmOf(fastest, situation);
    if (harmMs === 0) return selfish;
    const latest = arrivalOf(fastest) + MOST_DETOUR * (arrivalOf(fastest) - departAt);
    for (const weight of WEIGHTS) {
      const surcharge = (segment: SegmentIndex, enterAt: number) => weight * outlook.harmMs(segment, enterAt);
      const [best, ...others] = find({ ...conditions, surcharge, priceShare: weight }, alternatives);
      const detour = drive(best);
      if (arrivalOf(detour) > latest) continue;
      return arrivalOf(detour) + harmOf(detour, situation) < arrivalOf(fastest) + harmMs ? [best, ...others] : selfish;
    }
    return selfish;
  };
}
