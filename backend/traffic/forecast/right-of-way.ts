/** Who gives way to whom. Maps seldom say, so it follows from the roads' classes and the shape of the junction. */
import { wrapDegrees } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { GIVE_WAY, STOP } from "../../../routing/graph/tables.ts";

/** One way through a junction. */
export interface Movement {
  from: SegmentIndex;
  to: SegmentIndex;
  delayMs: number;
  /** How far it turns towards the oncoming traffic: 180 for a U-turn, and negative towards the kerb. */
  degreesAcross: number;
}

/** A segment that ends at a junction, and the ways on from it. */
export interface Approach {
  segment: SegmentIndex;
  movements: Movement[];
  /** The higher has priority. */
  standing: number;
  /** The least that any of its movements turns. */
  bend: number;
}

/** A movement that has priority, and the gap in it that a driver needs. */
export interface Foe {
  movement: Movement;
  gapMs: number;
}

/**
 * Fitted to SUMO's drivers, and close to the 4 to 7 s that road design assumes. Where the map leaves in doubt who has
 * priority, both sides are given a shorter gap, and learning finds out which of them really waits.
 */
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
const ROUNDABOUT_STANDING = 100;

function approachOf(graph: RoadGraph, from: SegmentIndex): Approach {
  const { turns, segments } = graph.tables;
  const movements: Movement[] = [];
  let bend = 180;
  for (let turn = turns.first[from]; turn < turns.first[from + 1]; turn++) {
    const to = turns.segment[turns.to[turn]];
    const degreesAcross =
      segments.opposite[from] === to ? 180 : graph.turnAngle(from, to) * (graph.drivingSide === "right" ? -1 : 1);
    movements.push({ from, to, delayMs: turns.delayMs[turn], degreesAcross });
    bend = Math.min(bend, Math.abs(degreesAcross));
  }
  const standing = segments.flags[from] & (STOP | GIVE_WAY) ? -1 : graph.rankOf(from);
  return { segment: from, movements, standing: graph.isRoundabout(from) ? ROUNDABOUT_STANDING : standing, bend };
}

/** The junction at the end of a segment. */
export function junctionAfter(graph: RoadGraph, segment: SegmentIndex): Approach[] {
  return graph.enteringEndOf(segment).map((from) => approachOf(graph, from));
}

/** Each movement is a chord of a circle round the junction. Two conflict if they cross or end in one road. */
function conflict(graph: RoadGraph, one: Movement, other: Movement): boolean {
  if (one.to === other.to) return true;
  const aside = graph.drivingSide === "right" ? LANE_DEGREES : -LANE_DEGREES;
  const start = graph.endHeadingOf(one.from) + 180 - aside - 1080;
  const end = (graph.startHeadingOf(one.to) + aside - start) % 360;
  const entersWithin = (graph.endHeadingOf(other.from) + 180 - aside - start) % 360 < end;
  const leavesWithin = (graph.startHeadingOf(other.to) + aside - start) % 360 < end;
  return entersWithin !== leavesWithin;
}

/** The gap that one movement needs in another that it conflicts with, or 0 if it has priority. */
function gapMs(graph: RoadGraph, own: Approach, one: Movement, theirs: Approach, other: Movement): number {
  const oncoming =
    Math.abs(wrapDegrees(graph.endHeadingOf(other.from) - graph.endHeadingOf(one.from))) > ONCOMING_DEGREES;
  const turnsAcross = oncoming && one.degreesAcross > Math.max(ASIDE_DEGREES, other.degreesAcross);
  // A signal parts the cross streets, but lets the two directions of one road go together.
  if (graph.hasSignal(one.from)) return turnsAcross ? GAPS_MS.atSignal : 0;

  const lead = own.standing - theirs.standing || graph.lanesOf(one.from) - graph.lanesOf(other.from);
  if (lead > 0) return 0;
  // To join a road with several lanes takes a gap in only one of them.
  if (lead < 0) return GAPS_MS.minor / (one.to === other.to ? Math.sqrt(graph.lanesOf(one.to)) : 1);
  if (turnsAcross) return GAPS_MS.acrossOncoming;
  if (oncoming && one.to !== other.to) return 0;
  // The road that goes through is likelier to have priority than the one that ends at it.
  if (own.bend > theirs.bend + ASIDE_DEGREES) return GAPS_MS.likelyMinor;
  return theirs.bend > own.bend + ASIDE_DEGREES ? GAPS_MS.likelyMajor : GAPS_MS.equal;
}

/** What a movement must find a gap in. A slip road merges without waiting for one. */
export function foesOf(graph: RoadGraph, junction: readonly Approach[], own: Approach, one: Movement): Foe[] {
  const foes: Foe[] = [];
  const joined = graph.classOf(one.to);
  if ((joined === "motorway" || joined === "trunk") && graph.classOf(one.from).endsWith("_link")) return foes;
  for (const theirs of junction) {
    if (theirs === own) continue;
    for (const movement of theirs.movements) {
      const gap = conflict(graph, one, movement) ? gapMs(graph, own, one, theirs, movement) : 0;
      if (gap > 0) foes.push({ movement, gapMs: gap });
    }
  }
  return foes;
}
