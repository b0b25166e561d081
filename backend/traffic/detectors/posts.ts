/** A post is a registered detector on the present map. A site is the posts that together count a segment or a turn. */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { DetectorRequest } from "../../protocol/detectors.ts";
import { Problem } from "../../protocol/problem.ts";
import { faultsOf, type Spot } from "./faults.ts";
import { place, type Placing } from "./placing.ts";
import type { Count, Serial } from "./reading-book.ts";

/** Secondary roads and above. */
const MAIN_RANK = 5;
/** The map often has too few lanes, and must not make a detector seem broken. */
const UNMAPPED_LANES = 2;

export interface Registered extends DetectorRequest {
  serial: Serial;
  registeredAt: number;
}

export interface Post {
  detector: Registered;
  placing?: Placing;
  /** Why the present map has no place for it. */
  lost?: string;
  spot: Spot;
}

export interface Site {
  id: string;
  segment: SegmentIndex;
  exit?: SegmentIndex;
  checkOnly: boolean;
  posts: Post[];
}

export function postOf(graph: RoadGraph, detector: Registered): Post {
  const { localMs } = graph;
  try {
    const placing = place(graph, detector);
    const isWhole = detector.lane === undefined;
    const lanes = isWhole ? graph.lanesOf(placing.segment) + UNMAPPED_LANES : 1;
    const isMain = isWhole && placing.exit === undefined && graph.rankOf(placing.segment) >= MAIN_RANK;
    return { detector, placing, spot: { lanes, isMain, localMs } };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { detector, lost: error.message, spot: { lanes: Infinity, isMain: false, localMs } };
  }
}

/** The lanes of a segment make one site. A second loop in the same lane, further along, begins another. */
export function sitesOf(posts: readonly Post[]): Site[] {
  const [sites, seen] = [new Map<string, Site>(), new Map<string, number>()];
  for (const post of posts) {
    if (!post.placing) continue;
    const [{ id, lane, checkOnly }, { segment, exit }] = [post.detector, post.placing];
    const [road, row] = [`${segment} ${exit}`, seen.get(`${segment} ${exit} ${lane}`) ?? 0];
    seen.set(`${road} ${lane}`, row + 1);
    const key = lane === undefined ? `whole ${id}` : `lanes ${road} ${row}`;
    const site = sites.get(key) ?? { id, segment, exit, checkOnly, posts: [] };
    site.checkOnly ||= checkOnly;
    site.posts.push(post);
    sites.set(key, site);
  }
  return [...sites.values()];
}

/** The mean of the speeds, each weighted by its vehicles. */
export function meanKmh(parts: readonly Pick<Count, "count" | "kmh">[]): number | undefined {
  const timed = parts.filter(({ count, kmh }) => count > 0 && kmh !== undefined);
  const vehicles = timed.reduce((sum, { count }) => sum + count, 0);
  return vehicles > 0 ? timed.reduce((sum, { count, kmh = 0 }) => sum + count * kmh, 0) / vehicles : undefined;
}

/** What passed a site, in the intervals for which each of its posts has a sound reading. */
export function soundCounts({ posts }: Site, countsOf: (serial: Serial) => readonly Count[]): Count[] {
  const [first, ...others] = posts.map(({ detector, spot }) => {
    const counts = countsOf(detector.serial);
    const faults = faultsOf(counts, spot);
    return counts.filter((_, index) => !faults[index]);
  });
  if (others.length === 0) return first;
  const byStart = others.map((counts) => new Map(counts.map((one) => [one.start, one])));
  return first.flatMap((own) => {
    const { start, end } = own;
    const lanes = [own, ...byStart.flatMap((counts) => counts.get(start) ?? [])].filter((lane) => lane.end === end);
    if (lanes.length < posts.length) return [];
    return { start, end, count: lanes.reduce((sum, { count }) => sum + count, 0), kmh: meanKmh(lanes) };
  });
}
