import { distanceM, headingOf, wrapDegrees, type Position } from "../graph/geo.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Span } from "../graph/roads.ts";
import { collapse } from "./collapse.ts";
import { Course, type Shapes } from "./course.ts";
import { cuesOf } from "./cues.ts";
import { sideOf, type Manoeuvre, type Side } from "./manoeuvre.ts";
import { signsAt, withNames } from "./names.ts";

export interface LegOptions {
  /** The position that was asked for, which tells on which side of the road the leg ends. */
  destination?: Position;
  /** Default: the graph. */
  shapes?: Shapes;
}

/** Nearer than this, a destination is on the road itself; farther, it cannot be seen from there. */
const ROADSIDE_M = { least: 5, most: 300 };

const bearingOf = (heading: number) => Math.round(heading) % 360;

function sideOfRoad(end: Position, heading: number, destination: Position): Side | undefined {
  const awayM = distanceM(end, destination);
  const angle = wrapDegrees(headingOf(end, destination) - heading);
  const abreast = Math.abs(Math.abs(angle) - 90) < 60;
  return abreast && awayM >= ROADSIDE_M.least && awayM <= ROADSIDE_M.most ? sideOf(angle) : undefined;
}

/**
 * A leg's manoeuvres, from its departure to its arrival, or none if it has no spans. The spans need not join up.
 * Each one that has a length belongs to exactly one manoeuvre.
 */
export function manoeuvresOf<Part extends Span>(
  graph: RoadGraph,
  spans: readonly Part[],
  { destination, shapes = graph }: LegOptions = {},
): Manoeuvre<Part>[] {
  if (spans.length === 0) return [];
  const driven = spans.filter(({ fromM, toM }) => toM > fromM);
  const course = new Course(graph, shapes, driven.length > 0 ? driven : spans.slice(-1));
  const cues = withNames(course, [{ type: "depart", at: 0, onto: 0 }, ...collapse(course, cuesOf(course))]);
  const last = course.spans.length - 1;

  const manoeuvres = cues.map((cue, i): Manoeuvre<Part> => {
    const { at, type, modifier, exit, rotaryName } = cue;
    const { name, ref, destinations, exits, mode } = signsAt(course, cue);
    const end = cues.at(i + 1)?.at ?? last + 1;
    return {
      type,
      modifier,
      exit,
      rotaryName,
      name,
      ref,
      destinations,
      exits,
      mode,
      position: course.startOf(at),
      bearingBefore: at === 0 ? 0 : bearingOf(course.headingOutOf(at - 1)),
      bearingAfter: bearingOf(course.headingInto(at)),
      spans: course.spans.slice(at, end),
      distanceM: course.metresBetween(at, end),
    };
  });
  const [position, heading] = [course.endOf(last), course.headingOutOf(last)];
  const { name, ref, mode } = course.signsOf(last);
  const modifier = destination && sideOfRoad(position, heading, destination);
  const bearings = { bearingBefore: bearingOf(heading), bearingAfter: 0 };
  return [...manoeuvres, { type: "arrive", modifier, name, ref, mode, position, ...bearings, spans: [], distanceM: 0 }];
}
