import { LEG_TICK_MS, SEGMENT_PARTS, type FrameBody } from "../../backend/protocol/view-frame.ts";
import type { Network } from "./network.ts";

/** A point in the world, and the unit vector of travel there. */
export type Pose = [x: number, y: number, alongX: number, alongY: number];

export function poseOn({ points, firsts }: Network, segment: number, share: number): Pose {
  const [first, last] = [firsts[segment], firsts[segment + 1] - 2];
  const lengthFrom = (at: number) => Math.hypot(points[at + 2] - points[at], points[at + 3] - points[at + 1]);
  let left = 0;
  for (let at = first; at < last; at += 2) left += share * lengthFrom(at);
  let at = first;
  for (; at < last - 2 && left > lengthFrom(at); at += 2) left -= lengthFrom(at);
  const length = lengthFrom(at) || 1;
  const [alongX, alongY] = [(points[at + 2] - points[at]) / length, (points[at + 3] - points[at + 1]) / length];
  return [points[at] + alongX * left, points[at + 1] + alongY * left, alongX, alongY];
}

/** Where each of a frame's vehicles is, some time after its instant. One whose legs have run out waits at their end. */
export function visitVehicles(
  { legCounts, legs }: Pick<FrameBody, "legCounts" | "legs">,
  afterMs: number,
  visit: (segment: number, share: number) => void,
): void {
  let first = 0;
  for (const count of legCounts) {
    let [at, ticks] = [first, Math.max(0, afterMs) / LEG_TICK_MS];
    first += 4 * count;
    for (; at < first - 4 && ticks >= legs[at + 3]; at += 4) ticks -= legs[at + 3];
    const done = ticks > 0 ? Math.min(1, ticks / legs[at + 3]) : 0;
    visit(legs[at], (legs[at + 1] + done * (legs[at + 2] - legs[at + 1])) / SEGMENT_PARTS);
  }
}
