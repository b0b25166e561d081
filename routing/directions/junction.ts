/** What to say at one junction, from what a driver sees there. */
import { wrapDegrees } from "../graph/geo.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import { modifierOf, sideOf, SLIGHT_DEGREES, STRAIGHT_DEGREES, type Action } from "./manoeuvre.ts";
import { isHighway, isLink, isMinor, isSameRoad } from "./road-kinds.ts";

/** A way on that turns this much more than ours is not mistaken for it. */
const DISTINCT_DEGREES = 30;
/** Up to this, a main road that swings past a lesser one is still only bending. */
const BEND_DEGREES = 65;

interface Branch {
  segment: SegmentIndex;
  angle: number;
}

export interface Passage {
  from: SegmentIndex;
  to: SegmentIndex;
  /** Whether each is part of a ramp, as against a slip lane at a crossroads. */
  fromRamp: boolean;
  toRamp: boolean;
}

/** The other roads at the junction, open or not, each with the turn that would lead along it. */
function branchesAt(graph: RoadGraph, { from, to }: Passage): { leaving: Branch[]; entering: Branch[] } {
  const onStreets = !isMinor(graph, from) && !isMinor(graph, to);
  const counts = (segment: SegmentIndex) => !(onStreets && isMinor(graph, segment));
  const back = graph.oppositeOf(from);
  return {
    leaving: graph
      .leavingEndOf(from)
      .filter((segment) => segment !== to && segment !== back && counts(segment))
      .map((segment) => ({ segment, angle: graph.turnAngle(from, segment) })),
    entering: graph
      .enteringEndOf(from)
      .filter((segment) => segment !== from && graph.oppositeOf(segment) === undefined && counts(segment))
      .map((segment) => ({
        segment,
        angle: wrapDegrees(graph.endHeadingOf(segment) + 180 - graph.endHeadingOf(from)),
      })),
  };
}

/** Whether a driver who is told nothing keeps to our way rather than take this one. */
function isPassedBy(graph: RoadGraph, { from, to }: Passage, angle: number, rival: Branch): boolean {
  const [ours, theirs] = [Math.abs(angle), Math.abs(rival.angle)];
  const lead = graph.rankOf(to) - graph.rankOf(rival.segment);
  const keepsRoad = isSameRoad(graph, from, to);
  const rivalKeepsRoad = isSameRoad(graph, from, rival.segment);
  if (!isLink(graph, from) && !isLink(graph, to) && isLink(graph, rival.segment)) return ours <= BEND_DEGREES;
  if (keepsRoad && !isLink(graph, to) && !isHighway(graph, rival.segment)) {
    if (lead > 0 && ours <= BEND_DEGREES) return true;
    const margin = rivalKeepsRoad ? DISTINCT_DEGREES / 2 : 0;
    if (lead >= 0 && ours <= SLIGHT_DEGREES && ours + margin <= theirs) return true;
  }
  if (ours > SLIGHT_DEGREES) return false;
  // The main road turns away, and we leave it by going straight on.
  if (rivalKeepsRoad && !keepsRoad && lead < 0) return false;
  if (isHighway(graph, from) && theirs <= SLIGHT_DEGREES && lead <= 1) return false;
  if (lead >= 2 && graph.rankOf(to) >= graph.rankOf(from)) return true;
  return theirs - ours >= DISTINCT_DEGREES && (!isLink(graph, from) || theirs > SLIGHT_DEGREES);
}

function mergeOnto(graph: RoadGraph, { from }: Passage, entering: Branch[]): Action | undefined {
  const main = entering.find(({ segment }) => isHighway(graph, segment));
  if (!main) return undefined;
  // A ramp on the right of the carriageway closes in on it by heading to the left of it.
  const offset = wrapDegrees(graph.endHeadingOf(from) - graph.endHeadingOf(main.segment));
  return { type: "merge", modifier: `slight ${sideOf(offset)}` };
}

/** Undefined where the way on is obvious, even if the road bends or changes its name there. */
export function actionAt(graph: RoadGraph, passage: Passage): Action | undefined {
  const { from, to, fromRamp, toRamp } = passage;
  const { leaving, entering } = branchesAt(graph, passage);
  if (leaving.length + entering.length === 0) return undefined;

  const angle = graph.turnAngle(from, to);
  const open = leaving.filter(({ segment }) => graph.allows(segment) && graph.isTurnLegal(from, segment));
  const ahead = Math.abs(angle) <= SLIGHT_DEGREES;
  const beside = (rivals: Branch[]) =>
    rivals.filter((rival) => ahead && Math.abs(rival.angle) <= SLIGHT_DEGREES + 10).map((rival) => rival.angle);

  if (fromRamp && isHighway(graph, to) && ahead) {
    const merge = mergeOnto(graph, passage, entering);
    if (merge) return merge;
  }
  if (toRamp && !isLink(graph, from) && open.length > 0) {
    const [main] = beside(open);
    const modifier = main === undefined ? modifierOf(angle) : (`slight ${sideOf(angle - main)}` as const);
    return { type: isHighway(graph, from) ? "off ramp" : "on ramp", modifier };
  }

  const keepsRoad = isSameRoad(graph, from, to);
  const rivals = open.filter((rival) => !isPassedBy(graph, passage, angle, rival));
  // With no choice, a corner into another street is still a turn: the driver sees a junction there.
  if (rivals.length === 0 && (ahead || keepsRoad)) return undefined;

  const prongs = beside(rivals);
  if (prongs.length > 0) {
    const leavesRoad = !keepsRoad && rivals.some(({ segment }) => graph.rankOf(segment) > graph.rankOf(to) + 1);
    const between = prongs.some((prong) => prong < angle) && prongs.some((prong) => prong > angle);
    if (between) return { type: keepsRoad ? "continue" : "turn", modifier: "straight" };
    const modifier = `slight ${sideOf(angle - prongs[0])}` as const;
    return { type: leavesRoad && Math.abs(angle) > STRAIGHT_DEGREES ? "turn" : "fork", modifier };
  }

  const modifier = modifierOf(angle);
  if (keepsRoad && graph.nameOf(to) !== "") return { type: "continue", modifier };
  const others = [...leaving, ...entering];
  const endsHere =
    !ahead &&
    others.every((other) => Math.abs(other.angle) > SLIGHT_DEGREES) &&
    others.some((other) => sideOf(other.angle) !== sideOf(angle));
  return { type: endsHere ? "end of road" : "turn", modifier };
}
