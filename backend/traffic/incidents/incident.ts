import type { SegmentIndex } from "../../../routing/graph/roads.ts";

/** `lanesLost` counts in each segment's own direction, and `capacityShare` is the share that is left. */
export type Effect =
  | { effect: "closed" }
  | { effect: "lanes"; lanesLost: number }
  | { effect: "capacity"; capacityShare: number }
  | { effect: "speed"; kmh: number };

/** One revision of something that is wrong with some segments during `[start, end)`. */
export type Incident = Effect & {
  id: string;
  revision: number;
  knownAt: number;
  start: number;
  /** Infinity while it has no end, and `start` once it is withdrawn. */
  end: number;
  /** All of them are on the present map. */
  segments: readonly SegmentIndex[];
  /** The retired segments that it was put on, and for which the present map has nothing. */
  unmapped?: readonly SegmentIndex[];
  description?: string;
  /** The feed that it was imported from. */
  source?: string;
  /** A digest of the request, or of the feed's event, that made it. By this a repeat is known. */
  declaration?: string;
};

export function statusAt({ start, end }: Incident, now: number): "planned" | "active" | "ended" {
  if (end <= now || end === start) return "ended";
  return now < start ? "planned" : "active";
}
