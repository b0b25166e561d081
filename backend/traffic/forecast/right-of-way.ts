/** Who gives way to whom. Maps seldom say, so it follows from the roads' classes and the shape of the junction. */
import { wrapDegrees } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { GIVE_WAY, STOP } from "../../../routing/graph/tables.ts";

/** One way through a junction. `turn` is its row in the graph's turn tables. */
export interface Movement {
  turn: number;
  from: SegmentIndex;
  to: SegmentIndex;
}

/** The gap that a driver needs. Where it is in doubt who has priority, both are given a shorter one. */
const GAPS_MS = {
  minor: 7000,
  likelyMinor: 6000,
  equal: 5500,
  likelyMajor: 3000,
  acrossOncoming: 4500,
  atSignal: 3500,
};
/** A way that bends by less than this is straight on. */
const ASIDE_DEGREES = 30;
/** Two approaches that meet at a wider angle than this face each other. */
const ONCOMING_DEGREES = 135;
/** Sets the two directions of one road apart, seen from the middle of the junction. */
const LANE_DEGREES = 3;

export function movementsOf(graph: RoadGraph, from: SegmentIndex): Movement[] {
  const { first, to, segment } = graph.tables.turns;
  return Array.from({ length: first[from + 1] - first[from] }, (_, index) => {
    const turn = first[from] + index;
    return { turn, from, to: segment[to[turn]] };
  });
}

/** How far a movement turns towards the oncoming traffic: 180 for a U-turn, and negative towards the kerb. */
export function degreesAcross(graph: RoadGraph, { from, to }: Movement): number {
  if (graph.oppositeOf(from) === to) return 180;
  return graph.turnAngle(from, to) * (graph.drivingSide === "right" ? -1 : 1);
}

/** Each movement is a chord of a circle round the junction. Two conflict if they cross or end in one road. */
function conflict(graph: RoadGraph, one: Movement, other: Movement): boolean {
  if (one.to === other.to) return true;
  const aside = graph.drivingSide === "right" ? LANE_DEGREES : -LANE_DEGREES;
  const ends = ({ from, to }: Movement) => [graph.endHeadingOf(from) + 180 - aside, graph.startHeadingOf(to) + aside];
  const [start, end] = ends(one);
  const clockwise = (degrees: number) => (degrees - start + 1080) % 360;
  const [a, b] = ends(other).map((degrees) => clockwise(degrees) < clockwise(end));
  return a !== b;
}

function standingOf(graph: RoadGraph, approach: SegmentIndex): number {
  if (graph.isRoundabout(approach)) return 100;
  return graph.tables.segments.flags[approach] & (STOP | GIVE_WAY) ? -1 : graph.rankOf(approach);
}

/** The gap that one movement needs in another, or 0 if it has priority. */
function gapMs(graph: RoadGraph, one: Movement, other: Movement): number {
  const apart = wrapDegrees(graph.endHeadingOf(other.from) - graph.endHeadingOf(one.from));
  const oncoming = Math.abs(apart) > ONCOMING_DEGREES;
  const turnsAcross = oncoming && degreesAcross(graph, one) > Math.max(ASIDE_DEGREES, degreesAcross(graph, other));
  // A signal parts the cross streets, but lets the two directions of one road go together.
  if (graph.hasSignal(one.from)) return turnsAcross ? GAPS_MS.atSignal : 0;
  const lead =
    standingOf(graph, one.from) - standingOf(graph, other.from) || graph.lanesOf(one.from) - graph.lanesOf(other.from);
  if (lead !== 0) return lead < 0 ? GAPS_MS.minor / (one.to === other.to ? Math.sqrt(graph.lanesOf(one.to)) : 1) : 0;
  if (oncoming && (turnsAcross || one.to !== other.to)) return turnsAcross ? GAPS_MS.acrossOncoming : 0;
  // Between equals the map cannot tell. The road that goes through is the likelier to have priority.
  const bend = (from: SegmentIndex) =>
    Math.min(...movementsOf(graph, from).map((way) => Math.abs(degreesAcross(graph, way))));
  return bend(one.from) > bend(other.from) + ASIDE_DEGREES
    ? GAPS_MS.likelyMinor
    : bend(other.from) > bend(one.from) + ASIDE_DEGREES
      ? GAPS_MS.likelyMajor
      : GAPS_MS.equal;
}

/** The movements that this one must find a gap in. A slip road merges without waiting for one. */
export function foesOf(graph: RoadGraph, movement: Movement): (Movement & { gapMs: number })[] {
  const joinsHighway = /^(motorway|trunk)$/.test(graph.classOf(movement.to));
  if (joinsHighway && graph.classOf(movement.from).endsWith("_link")) return [];
  return graph
    .enteringEndOf(movement.from)
    .flatMap((approach) => (approach === movement.from ? [] : movementsOf(graph, approach)))
    .filter((other) => conflict(graph, movement, other))
    .map((other) => ({ ...other, gapMs: gapMs(graph, movement, other) }))
    .filter((foe) => foe.gapMs > 0);
}
