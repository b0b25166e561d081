/** Which road each instruction names, and where a change of name alone is worth one. */
import type { Course, Cue } from "./course.ts";
import type { Signs } from "./manoeuvre.ts";
import { isLink, isSameRoad, shareRef } from "./road-kinds.ts";

/** A turn names the road that follows a stub this short: the crossing of a median, or the flare of an exit. */
const STUB_M = 30;
/** A name that lasts less than this is a square or a bridge on the way, and gone before it could be read out. */
const LASTING_M = 250;

function endOfName(course: Course, start: number, limit: number): number {
  let end = start + 1;
  while (end < limit && course.nameOf(end) === course.nameOf(start)) end++;
  return end;
}

function pastStub(course: Course, cue: Cue, limit: number): Cue {
  let { onto } = cue;
  for (let end = endOfName(course, onto, limit); end < limit; end = endOfName(course, end, limit)) {
    if (course.metresBetween(cue.onto, end) > STUB_M || course.signsOf(onto).destinations) break;
    if (course.nameOf(end) !== "" && course.followsOn(end)) onto = end;
  }
  // "To stay on" would be wrong of a road that turns out to be another.
  const leavesRoad = cue.type === "continue" && cue.modifier !== "uturn" && onto !== cue.onto;
  return { ...cue, onto, type: leavesRoad ? "turn" : cue.type };
}

/** The changes of name between one cue and the span `limit`, where the next one is. */
function renamings(course: Course, cue: Cue, limit: number): Cue[] {
  const { graph } = course;
  const cues: Cue[] = [];
  let known = cue.onto;
  for (let at = endOfName(course, known, limit), end; at < limit; at = end) {
    end = endOfName(course, at, limit);
    if (!course.followsOn(at) || !course.isMapped(known) || course.isLink(at) || course.nameOf(at) === "") continue;
    const [before, road] = [course.segmentOf(known), course.segmentOf(at)];
    if (isSameRoad(graph, before, road) || shareRef(graph, before, road) || graph.isRoundabout(road)) continue;
    const comesBack = end < limit && course.nameOf(end) === course.nameOf(known);
    if (comesBack || (course.metresBetween(at, end) < LASTING_M && end < course.spans.length)) continue;
    cues.push({ type: "new name", modifier: "straight", at, onto: at });
    known = at;
  }
  return cues;
}

/** Takes a leg's cues, its departure first. */
export function withNames(course: Course, cues: Cue[]): Cue[] {
  return cues.flatMap((given, i) => {
    const limit = cues.at(i + 1)?.at ?? course.spans.length;
    const cue = given.type === "depart" ? given : pastStub(course, given, limit);
    return [cue, ...renamings(course, cue, limit)];
  });
}

/** A link with no name and no sign is known by the road that it leads to. */
export function signsAt(course: Course, { type, at, onto }: Cue): Signs {
  const signs = course.signsOf(onto);
  if (!course.isMapped(onto) || type === "depart") return signs;
  // The sign stands where a slip lane begins, and the name is that of the road where it ends.
  signs.destinations = course.signsOf(at).destinations ?? signs.destinations;
  if (!course.isLink(onto)) return signs;
  if (type === "off ramp" || type === "fork") signs.exits = course.graph.exitRefOf(course.segmentOf(at)) || undefined;
  const end = course.endOfRun(onto, (segment) => isLink(course.graph, segment));
  if (!course.followsOn(end)) return signs;
  // A ramp often has the number of the road that it leaves.
  if (!shareRef(course.graph, course.segmentOf(onto), course.segmentOf(end))) signs.ref = undefined;
  if (!signs.name && !signs.ref) signs.destinations ??= course.nameOf(end).replaceAll(";", ", ") || undefined;
  return signs;
}
