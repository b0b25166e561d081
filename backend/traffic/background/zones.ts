/** Where in a zone its trips begin and end. */
import { connectivityOf, REACHED_FROM_CORE, REACHES_CORE } from "../../../routing/graph/connectivity.ts";
import { distanceM, wrapDegrees, type Box, type Position } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { Polygon } from "../../../routing/graph/polygon.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { bitOf } from "../../../routing/osm/access.ts";
import type { Zone } from "./model.ts";

/** A point's zone reaches halfway to the next zone, within these bounds. */
const POINT_REACH_M = { least: 50, most: 1000 };
/** A zone with no street takes the nearest road and those that are at most this much further, such as its other side. */
const GATE_M = 60;
const HALF_THE_EARTH_M = 20e6;
const NO_DOORS = /^(motorway|ferry)/;
const LEAST_STREET_RANK = 2;

/** The segments of a zone, to be drawn by their length of lane. */
export class Ends {
  readonly segments: readonly SegmentIndex[];
  readonly #upTo: Float64Array;

  constructor(segments: readonly SegmentIndex[], graph: RoadGraph) {
    let total = 0;
    this.segments = segments;
    this.#upTo = Float64Array.from(segments, (one) => (total += (graph.lengthOf(one) || 1) * graph.lanesOf(one)));
  }

  /** The one that lies at a share of the whole length. */
  at(share: number): SegmentIndex {
    let [low, high] = [0, this.segments.length - 1];
    const wanted = share * this.#upTo[high];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#upTo[middle] > wanted) high = middle;
      else low = middle + 1;
    }
    return this.segments[low];
  }
}

function boxOf(polygons: Position[][][]): Box {
  const corners = polygons.flatMap(([outline = []]) => outline);
  const [[origin] = [0]] = corners;
  let [west, south, east, north] = [0, 90, 0, -90];
  for (const [lon, lat] of corners) {
    [west, east] = [Math.min(west, wrapDegrees(lon - origin)), Math.max(east, wrapDegrees(lon - origin))];
    [south, north] = [Math.min(south, lat), Math.max(north, lat)];
  }
  return [origin + west, south, origin + east, north];
}

function centreOf(zone: Zone): Position {
  if ("point" in zone) return zone.point;
  const [west, south, east, north] = boxOf(zone.polygons);
  return [wrapDegrees((west + east) / 2), (south + north) / 2];
}

/** For each zone, where trips begin and where they end. Either is empty only on a map with no road for them. */
export function endsOf(zones: readonly Zone[], graph: RoadGraph): { origins: Ends; destinations: Ends }[] {
  const { reach } = connectivityOf(graph.tables, bitOf("car"));
  // A map with no round trip has no core to be joined to.
  const hasCore = reach.some((bits) => bits !== 0);
  const centres = zones.map(centreOf);
  const middleOf = (segment: SegmentIndex) => positionOf({ segment, offsetM: graph.lengthOf(segment) / 2 }, graph);
  const { firstSegment } = graph.tables.stretches;
  const around = (centre: Position, radiusM: number) =>
    graph.spatialIndex.within(centre, radiusM).flatMap(({ stretch, distanceM }) => {
      const count = firstSegment[stretch + 1] - firstSegment[stretch];
      return Array.from({ length: count }, (_, side) => ({ segment: firstSegment[stretch] + side, distanceM }));
    });

  function inside(zone: Zone, index: number): SegmentIndex[] {
    if ("point" in zone) {
      const halfwayM = centres.reduce(
        (least, centre, other) => (other === index ? least : Math.min(least, distanceM(centre, zone.point) / 2)),
        POINT_REACH_M.most,
      );
      const radiusM = Math.max(POINT_REACH_M.least, halfwayM);
      return around(zone.point, radiusM).flatMap(({ segment }) =>
        distanceM(middleOf(segment), zone.point) <= radiusM ? segment : [],
      );
    }
    const polygons = zone.polygons.map((rings) => new Polygon(rings));
    return graph.segmentsIn(boxOf(zone.polygons)).filter((segment) => {
      const middle = middleOf(segment);
      return polygons.some((polygon) => polygon.meets([middle, middle]));
    });
  }

  function nearest(centre: Position, serves: (segment: SegmentIndex) => boolean): SegmentIndex[] {
    const roughM = graph.spatialIndex.roughDistanceM(centre);
    for (let beyondM = 2 * GATE_M; beyondM < HALF_THE_EARTH_M; beyondM *= 4) {
      const found = around(centre, roughM + beyondM).filter(({ segment }) => serves(segment));
      if (found.length > 0)
        return found.flatMap((one) => (one.distanceM <= found[0].distanceM + GATE_M ? one.segment : []));
    }
    return [];
  }

  return zones.map((zone, index) => {
    const streets = inside(zone, index).filter((segment) => !NO_DOORS.test(graph.classOf(segment)));
    const [origins, destinations] = [REACHES_CORE, REACHED_FROM_CORE].map((joined) => {
      const serves = (segment: SegmentIndex) =>
        graph.rankOf(segment) >= LEAST_STREET_RANK &&
        graph.allows(segment) &&
        !graph.isLocalOnly(segment) &&
        (!hasCore || (reach[segment] & joined) !== 0);
      const own = streets.filter(serves).sort((a, b) => a - b);
      return new Ends(own.length > 0 ? own : nearest(centres[index], serves), graph);
    });
    return { origins, destinations };
  });
}
