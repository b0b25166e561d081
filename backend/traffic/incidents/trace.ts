/**
 * Follows a drawn line along the roads. Access and turn rules play no part: a line says where the road is, and not how
 * one may drive there.
 */
import { distanceM, type Position } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { pointsWithin, type RoadPoint } from "../../../routing/search/snap.ts";
import { coveredBy, wellCovered } from "./alongside.ts";

/** How far a line may lie from its road. */
export const LINE_REACH_M = 30;
/** Closer positions are passed over, so that their scatter is not taken for a change of direction. */
export const LEAST_HOP_M = 15;
/** Costs are in metres driven. Above 1, so that it never pays to begin nearer the end but further from the line. */
const COST_OF_METRE_ASIDE = 3;
/** How many times as long as the straight line a hop may be: if it keeps to one road, and if it does not. */
const MOST_WINDING = 4;
const MOST_DETOUR = 1.6;
const SLACK_M = 20;
const COST_OF_BREAK = 200;
const COST_OFF_NAMED_ROAD = 3;
/** The share of one direction's trace that must be on the other's roads for all of it to count. */
const MOSTLY = 0.7;
/** Ample for a hop along one road, and stops one across a whole city from holding up the server. */
const MOST_SEGMENTS_IN_HOP = 5000;
/** A straight line across a city lies on some street or other for less than this by chance. */
const LEAST_UNDER_M = 150;

interface Ground {
  roads: RoadGraph;
  /** The segments of the road that the line is said to be on. */
  named?: ReadonlySet<SegmentIndex>;
}

/** A way to follow the line so far, as a list that leads back to its beginning. */
interface Trail {
  before?: Trail;
  cost: number;
  segment?: SegmentIndex;
  fromM: number;
  toM: number;
  /** The piece of line that came before it, if an end of that is far from any road. */
  gap?: Position[];
}

interface Step extends Trail {
  segment: SegmentIndex;
  hopM: number;
  changedRoad: boolean;
}

function thinned(line: readonly Position[]): Position[] {
  const kept = [line[0]];
  for (const position of line) if (distanceM(kept[kept.length - 1], position) >= LEAST_HOP_M) kept.push(position);
  return [...kept.slice(0, Math.max(1, kept.length - 1)), line[line.length - 1]];
}

const cheapest = (trails: Trail[]) => trails.reduce((best, trail) => (trail.cost < best.cost ? trail : best));

/** Keeps the cheapest last. */
function enqueue(queue: Step[], step: Step): void {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].cost > step.cost) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, step);
}

/** The cheapest way on from any of the trails to each of the points that one reaches, by Dijkstra's search. */
function hop(trails: Trail[], points: RoadPoint[], straightM: number, { roads, named }: Ground): Map<RoadPoint, Trail> {
  const reached = new Map<RoadPoint, Trail>();
  if (points.length === 0) return reached;
  const goal = points[0].position;
  const entered = new Set<SegmentIndex>();
  const queue: Step[] = [];
  const mostM = (changedRoad: boolean) => straightM * (changedRoad ? MOST_DETOUR : MOST_WINDING) + SLACK_M;

  function drive(step: Omit<Step, "toM">): void {
    const { segment, fromM } = step;
    const weight = named && !named.has(segment) ? COST_OFF_NAMED_ROAD : 1;
    const upTo = (toM: number) => ({
      ...step,
      toM,
      cost: step.cost + (toM - fromM) * weight,
      hopM: step.hopM + toM - fromM,
    });
    for (const point of points.filter((one) => one.segment === segment && one.offsetM >= fromM)) {
      const there = upTo(point.offsetM);
      // A line that crosses a road gets nowhere along it.
      const plausible = there.hopM >= straightM / 2 && there.hopM <= mostM(there.changedRoad);
      if (plausible && there.cost < (reached.get(point)?.cost ?? Infinity)) reached.set(point, there);
    }
    const end = upTo(roads.lengthOf(segment));
    const leftM = distanceM(roads.lineOf(segment).at(-1) ?? goal, goal) - 2 * LINE_REACH_M;
    if (end.hopM + Math.max(0, leftM) > mostM(end.changedRoad)) return;
    for (const next of roads.leavingEndOf(segment)) {
      if (entered.has(next) || next === roads.oppositeOf(segment)) continue;
      const changes = end.hopM > 0 && roads.nameOf(next) !== roads.nameOf(segment);
      const cost = end.cost + (changes ? straightM / 2 : 0);
      const changedRoad = end.changedRoad || changes;
      if (end.hopM + leftM > mostM(changedRoad)) continue;
      const entry = { before: end, segment: next, fromM: 0, toM: 0, cost, hopM: end.hopM, changedRoad };
      enqueue(queue, entry);
    }
  }

  for (const before of trails) {
    const { segment, toM, cost } = before;
    if (segment !== undefined) drive({ before, segment, fromM: toM, cost, hopM: 0, changedRoad: false });
  }
  for (let step = queue.pop(); step && !points.every(({ segment }) => entered.has(segment)); step = queue.pop()) {
    if (entered.size >= MOST_SEGMENTS_IN_HOP) break;
    if (entered.has(step.segment)) continue;
    entered.add(step.segment);
    drive(step);
  }
  return reached;
}

/** Where a line leaves the map, the roads that lie right under it are all that can be known. */
function under(piece: Position[], roads: RoadGraph): [SegmentIndex, number][] {
  const parts = [...coveredBy(piece, roads)];
  const roadOf = (segment: SegmentIndex) => roads.nameOf(segment) || roads.wayIdOf(segment);
  const onRoad = new Map<string | number, number>();
  for (const [segment, metres] of parts) onRoad.set(roadOf(segment), (onRoad.get(roadOf(segment)) ?? 0) + metres);
  const leastM = Math.min(LEAST_UNDER_M, distanceM(piece[0], piece[1]) / 2);
  return parts.filter(([segment]) => (onRoad.get(roadOf(segment)) ?? 0) >= leastM);
}

/** The metres of each segment on the likeliest drive along a line, and how unlikely that is. */
function follow(line: readonly Position[], ground: Ground) {
  const { roads } = ground;
  let trails: Trail[] = [{ cost: 0, fromM: 0, toM: 0 }];
  line.forEach((position, index) => {
    const previous = line[Math.max(0, index - 1)];
    const straightM = distanceM(previous, position);
    const points = pointsWithin(roads, position, LINE_REACH_M, () => true);
    const reached = hop(trails, points, straightM, ground);
    const before = cheapest(trails);
    const gap = points.length === 0 || before.segment === undefined ? [previous, position] : undefined;
    const broken = { before, gap, cost: before.cost + COST_OF_BREAK + 2 * MOST_WINDING * straightM, fromM: 0, toM: 0 };
    trails = points.map((point) => {
      const anew = { ...broken, segment: point.segment, fromM: point.offsetM, toM: point.offsetM };
      const trail = cheapest([reached.get(point) ?? anew, anew]);
      return { ...trail, cost: trail.cost + COST_OF_METRE_ASIDE * point.distanceM };
    });
    if (trails.length === 0) trails = [broken];
  });

  const best = cheapest(trails);
  const parts: [SegmentIndex, number][] = [];
  for (let trail: Trail | undefined = best; trail; trail = trail.before) {
    if (trail.segment !== undefined) parts.push([trail.segment, trail.toM - trail.fromM]);
    if (trail.gap) parts.push(...under(trail.gap, roads).reverse());
  }
  const covered = new Map<SegmentIndex, number>();
  for (const [segment, metres] of parts.reverse()) covered.set(segment, (covered.get(segment) ?? 0) + metres);
  return { cost: best.cost, segments: wellCovered(covered, roads) };
}

/** Of a trace in the direction that fits less well, what is the same road and not merely a street beside it. */
function onSameRoads(segments: SegmentIndex[], better: SegmentIndex[], roads: RoadGraph): SegmentIndex[] {
  const roadOf = (segment: SegmentIndex) => roads.nameOf(segment) || roads.classOf(segment);
  const theirs = new Set(better.map(roadOf));
  const same = segments.filter((segment) => theirs.has(roadOf(segment)));
  const lengthOf = (some: SegmentIndex[]) => some.reduce((sum, segment) => sum + roads.lengthOf(segment), 0);
  return lengthOf(same) >= MOSTLY * lengthOf(segments) ? segments : same;
}

/** The segments that a line runs along, in driving order: those that run its way, and those that run against it. */
export function trace(line: readonly Position[], ground: Ground): Record<"forward" | "backward", SegmentIndex[]> {
  const positions = thinned(line);
  const [forward, backward] = [follow(positions, ground), follow(positions.toReversed(), ground)];
  return forward.cost <= backward.cost + SLACK_M || backward.segments.length === 0
    ? { forward: forward.segments, backward: onSameRoads(backward.segments, forward.segments, ground.roads) }
    : { forward: onSameRoads(forward.segments, backward.segments, ground.roads), backward: backward.segments };
}
