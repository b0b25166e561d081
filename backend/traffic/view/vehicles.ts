import { LEG_TICK_MS, SEGMENT_PARTS, type FrameBody } from "../../protocol/view-frame.ts";
import { OFF_ROAD, type Lengths, type Plan } from "../../trips/plan.ts";
import type { Scene } from "./scene.ts";
import type { InView } from "./sight.ts";

export type Followed = Pick<FrameBody, "oneIn" | "legCounts" | "legs">;

/** A viewer can go on moving its vehicles for this long, by its own clock, if the next frame is late. */
const AHEAD_MS = 2000;
/** About how long a vehicle is on a segment. The more legs each has, the fewer vehicles are followed. */
const TYPICAL_LEG_MS = 10_000;

/** From what a revision keeps, so that the same vehicles are followed from frame to frame. */
function lotOf(plan: Plan): number {
  const mixed = Math.imul((plan.departAt | 0) ^ Math.imul(plan.segmentOf(0), 0x9e3779b1), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0;
}

/** The shares of its segment between which an entry runs. */
export function reachOf({ cuts }: Plan, entry: number, lengthM: number): [from: number, to: number] {
  for (let cut = 0; cut < cuts.length && lengthM > 0; cut += 4) {
    if (cuts[cut] === entry) return [cuts[cut + 1] / lengthM, cuts[cut + 2] / lengthM];
  }
  return [0, 1];
}

function addLegs(legs: number[], plan: Plan, first: number, from: number, to: number, lengths: Lengths): number {
  const ticksAt = (time: number) => Math.round((time - from) / LEG_TICK_MS);
  let entry = first;
  for (; entry < plan.size && plan.segmentOf(entry) !== OFF_ROAD && plan.enterAt(entry) <= to; entry++) {
    const [segment, enterAt, exitAt] = [plan.segmentOf(entry), plan.enterAt(entry), plan.exitAt(entry)];
    const [start, end] = reachOf(plan, entry, lengths.lengthOf(segment));
    const partAt = (time: number) =>
      Math.round(SEGMENT_PARTS * (start + ((end - start) * (time - enterAt)) / (exitAt - enterAt || 1)));
    const begins = Math.max(from, enterAt);
    legs.push(segment, partAt(begins), partAt(exitAt), ticksAt(exitAt) - ticksAt(begins));
  }
  return entry - first;
}

/** The way ahead of a fair sample of the vehicles in view. Halving the sample keeps half of the same vehicles. */
export function follow(scene: Scene, inView: InView, most: number, rate: number, lengths: Lengths): Followed {
  const followed: Followed = { oneIn: 0, legCounts: [], legs: [] };
  if (most === 0) return followed;
  const { at, plans, entries, segments } = scene;
  const aheadMs = AHEAD_MS * rate;
  const room = Math.ceil(most / (1 + Math.max(0, aheadMs - AHEAD_MS) / TYPICAL_LEG_MS));
  const seen: number[] = [];
  segments.forEach((segment, index) => inView(segment) && seen.push(index));
  followed.oneIn = 2 ** Math.max(0, Math.ceil(Math.log2(seen.length / room)));
  for (const index of seen) {
    if (lotOf(plans[index]) * followed.oneIn >= 2 ** 32) continue;
    if (
      followed.legCounts.push(addLegs(followed.legs, plans[index], entries[index], at, at + aheadMs, lengths)) === most
    )
      break;
  }
  return followed;
}
