/** Finds every place on a leg where there may be something to say. */
import type { Course, Cue } from "./course.ts";
import { actionAt } from "./junction.ts";
import { modifierOf, SLIGHT_DEGREES, type Action } from "./manoeuvre.ts";
import { isFerry, isHighway, isLink } from "./road-kinds.ts";
import { miniRoundaboutAction, roundaboutAction } from "./roundabout.ts";

/** Links shorter than this, unless they are a motorway's, only cut the corner of a junction. */
const RAMP_M = 150;

/** For each span, whether it is on a ramp: a run of links to or from a motorway, or a long one to or from a trunk road. */
function rampsOf(course: Course): boolean[] {
  const { graph, spans } = course;
  const ramps = spans.map(() => false);
  for (let start = 0; start < spans.length; start++) {
    const end = course.endOfRun(start, (segment) => isLink(graph, segment));
    if (end === start) continue;
    const classes = spans.slice(start, end).map(({ segment }) => graph.classOf(segment));
    const meetsHighway = [start - 1, end].some(
      (index) => index >= 0 && course.isMapped(index) && isHighway(graph, course.segmentOf(index)),
    );
    const long = course.metresBetween(start, end) >= RAMP_M;
    ramps.fill(classes.includes("motorway_link") || (meetsHighway && long), start, end);
    start = end - 1;
  }
  return ramps;
}

/** Across a jump, or on the segments of an earlier map, there are only shapes and names to go by. */
function actionOffMap(course: Course, at: number): Action | undefined {
  if (course.segmentOf(at - 1) === course.segmentOf(at)) return undefined;
  const angle = course.angleOver(at, at);
  const sameName = course.nameOf(at - 1) === course.nameOf(at);
  if (Math.abs(angle) > SLIGHT_DEGREES) return { type: sameName ? "continue" : "turn", modifier: modifierOf(angle) };
  return sameName ? undefined : { type: "new name", modifier: "straight" };
}

function cueAt(course: Course, at: number, ramps: boolean[]): Cue | undefined {
  const { graph } = course;
  const [from, to] = [course.segmentOf(at - 1), course.segmentOf(at)];
  const here = (action: Action | undefined) => action && { ...action, at, onto: at };
  const mini = course.followsOn(at) && graph.endsAtMiniRoundabout(from) && graph.leavingEndOf(from).length > 2;
  if (mini) return here(miniRoundaboutAction(graph, from, to));
  if (course.isMapped(at - 1) && graph.oppositeOf(from) === to) return here({ type: "continue", modifier: "uturn" });
  if (!course.followsOn(at)) return here(actionOffMap(course, at));

  if (isFerry(graph, from) || isFerry(graph, to)) {
    const staysAboard = isFerry(graph, from) && isFerry(graph, to) && graph.nameOf(from) === graph.nameOf(to);
    return staysAboard ? undefined : here({ type: "notification", modifier: "straight" });
  }
  if (graph.isRoundabout(from)) {
    if (graph.isRoundabout(to)) return undefined;
    return here({ type: "exit roundabout", modifier: modifierOf(graph.turnAngle(from, to)) });
  }
  if (graph.isRoundabout(to)) {
    const end = course.endOfRun(at, (segment) => graph.isRoundabout(segment));
    const ring = course.spans.slice(at, end).map(({ segment }) => segment);
    const exit = course.followsOn(end) ? course.segmentOf(end) : undefined;
    return { ...roundaboutAction(graph, from, ring, exit), at, onto: exit === undefined ? end - 1 : end };
  }
  return here(actionAt(graph, { from, to, fromRamp: ramps[at - 1], toRamp: ramps[at] }));
}

/** In driving order, between the departure and the arrival. */
export function cuesOf(course: Course): Cue[] {
  const ramps = rampsOf(course);
  const cues: Cue[] = [];
  for (let at = 1; at < course.spans.length; at++) {
    const cue = cueAt(course, at, ramps);
    if (!cue) continue;
    cues.push(cue);
    at = cue.onto;
  }
  return cues;
}
