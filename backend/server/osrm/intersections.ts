import type { Manoeuvre } from "../../../routing/directions/manoeuvre.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex, Span } from "../../../routing/graph/roads.ts";
import type { VehicleClass } from "../../../routing/search/routes.ts";
import { osrmPosition } from "./geometry.ts";

/** Bearings point away from the junction, so that of the road in is the reverse of the way it is driven. */
const away = (heading: number) => Math.round(heading + 180) % 360;

/** The names that `exclude` takes. */
function classesOf(graph: RoadGraph, segment: SegmentIndex): string[] | undefined {
  const kind = /^(motorway|ferry)/.exec(graph.classOf(segment));
  const classes = [...(graph.isToll(segment) ? ["toll"] : []), ...(kind ? [kind[0]] : [])];
  return classes.length > 0 ? classes : undefined;
}

function junctionOf(graph: RoadGraph, from: SegmentIndex, to: SegmentIndex, vehicleClass?: VehicleClass) {
  const leaving = graph.leavingEndOf(from).map((segment) => ({
    segment,
    bearing: Math.round(graph.startHeadingOf(segment)) % 360,
    entry: segment === to || (graph.allows(segment, vehicleClass) && graph.isTurnLegal(from, segment, vehicleClass)),
  }));
  const onlyEntering = graph
    .enteringEndOf(from)
    .filter((segment) => graph.oppositeOf(segment) === undefined)
    .map((segment) => ({ segment, bearing: away(graph.endHeadingOf(segment)), entry: false }));
  const roads = [...leaving, ...onlyEntering].sort((a, b) => a.bearing - b.bearing);
  return {
    location: osrmPosition(graph.lineOf(to)[0]),
    bearings: roads.map(({ bearing }) => bearing),
    entry: roads.map(({ entry }) => entry),
    in: roads.findIndex(({ segment }) => segment === (graph.oppositeOf(from) ?? from)),
    out: roads.findIndex(({ segment }) => segment === to),
    classes: classesOf(graph, to),
  };
}

/** A step's `intersections`: where its manoeuvre is, then each junction passed. `before` is the span before it. */
export function intersectionsOf(graph: RoadGraph, step: Manoeuvre, before?: Span, vehicleClass?: VehicleClass) {
  const { spans, bearingBefore, bearingAfter } = step;
  const lone = { location: osrmPosition(step.position), entry: [true] };
  if (spans.length === 0) return [{ ...lone, bearings: [away(bearingBefore)], in: 0 }];

  const [{ segment, fromM }] = spans;
  const first =
    before && fromM === 0 && graph.adjoins(before.segment, segment)
      ? junctionOf(graph, before.segment, segment, vehicleClass)
      : { ...lone, bearings: [bearingAfter], in: before && 0, out: 0, classes: classesOf(graph, segment) };
  const passed = spans.slice(1).map((span, i) => junctionOf(graph, spans[i].segment, span.segment, vehicleClass));
  return [first, ...passed.filter(({ bearings }) => bearings.length > 2)];
}
