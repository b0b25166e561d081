/** A map draws one crossroads as several junctions. This turns their cues into the one thing that a driver does. */
import type { Course, Cue } from "./course.ts";
import { modifierOf, SLIGHT_DEGREES, STRAIGHT_DEGREES, type ManoeuvreType } from "./manoeuvre.ts";
import { isLink, isSameRoad } from "./road-kinds.ts";

/** About the width of a dual carriageway. */
const MEDIAN_M = 35;
/** Two turns closer than this are one movement of the wheel. */
const JOG_M = 15;
const SLIP_LANE_M = 150;
const REVERSAL_DEGREES = 145;
const PLAIN: ManoeuvreType[] = ["turn", "continue", "end of road", "fork"];

const isPlain = ({ type, modifier }: Cue) => PLAIN.includes(type) && modifier !== "uturn";

function isUnbroken(course: Course, first: number, last: number): boolean {
  return course.followsOn(first) && course.endOfRun(first, () => true) > last;
}

/** The one turn from the road before `cue` onto the span `onto`. Undefined if that is to go on along the same road. */
function turnOver(course: Course, cue: Cue, onto: number): Cue | undefined {
  const angle = course.angleOver(cue.at, onto);
  const sameRoad = isSameRoad(course.graph, course.segmentOf(cue.at - 1), course.segmentOf(onto));
  if (Math.abs(angle) >= REVERSAL_DEGREES && sameRoad) return { ...cue, onto, type: "continue", modifier: "uturn" };
  if (Math.abs(angle) <= SLIGHT_DEGREES && cue.type === "fork") return { ...cue, onto };
  if (Math.abs(angle) <= STRAIGHT_DEGREES && sameRoad) return undefined;
  const type = sameRoad ? "continue" : cue.type === "end of road" ? cue.type : "turn";
  return { ...cue, onto, type, modifier: modifierOf(angle) };
}

/** Where the slip lane that a cue leads into ends, if it does lead into one and there is no choice to make on it. */
function endOfSlipLane(course: Course, cue: Cue, next: Cue | undefined): number | undefined {
  if (!isPlain(cue) || !course.followsOn(cue.at) || !course.isLink(cue.onto)) return undefined;
  const end = course.endOfRun(cue.onto, (segment) => isLink(course.graph, segment));
  const clear = !next || next.at > end || (next.at === end && isPlain(next));
  return clear && course.followsOn(end) && course.metresBetween(cue.at, end) <= SLIP_LANE_M ? end : undefined;
}

function isOneMovement(course: Course, cue: Cue, next: Cue): boolean {
  const gapM = course.metresBetween(cue.at, next.at);
  if (gapM > MEDIAN_M || !isPlain(cue) || !isPlain(next) || !isUnbroken(course, cue.at, next.at)) return false;
  if (gapM <= JOG_M) return true;
  const reverses = Math.abs(course.angleOver(cue.at, next.at)) >= REVERSAL_DEGREES;
  return reverses && isSameRoad(course.graph, course.segmentOf(cue.at - 1), course.segmentOf(next.at));
}

export function collapse(course: Course, cues: Cue[]): Cue[] {
  const kept: Cue[] = [];
  for (let i = 0; i < cues.length; i++) {
    let cue: Cue | undefined = cues[i];
    while (cue) {
      const next = cues.at(i + 1);
      const onto: number | undefined =
        endOfSlipLane(course, cue, next) ?? (next && isOneMovement(course, cue, next) ? next.at : undefined);
      if (onto === undefined) break;
      if (next?.at === onto) i++;
      cue = turnOver(course, cue, onto);
    }
    if (cue) kept.push(cue);
  }
  return kept;
}
