import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { Matcher, type Fix, type Match } from "../../../routing/matching/matcher.ts";
import { MAX_SNAP_M, offMap } from "../../../routing/search/snap.ts";
import { MatchOptions, OSRM_LIMITS, OsrmError, readOptions } from "../../protocol/osrm.ts";
import { inSlices } from "../../traffic/imports/slices.ts";
import { inquiryOf, type Inquiry, type OsrmParts } from "./inquiry.ts";
import { routeOf, stopsOf } from "./route.ts";
import { waypointOf } from "./snapping.ts";
import type { OsrmUrl } from "./url.ts";

/** In seconds this is the year 5138, and in milliseconds 1973. */
const MAX_TIMESTAMP = 1e11;

function check(count: number, { timestamps }: MatchOptions): void {
  if (count < 2) throw new OsrmError("InvalidOptions", "coordinates: a trace needs at least two");
  if (count > OSRM_LIMITS.matchCoordinates) {
    throw new OsrmError("TooBig", `coordinates: ${count} were given; the limit is ${OSRM_LIMITS.matchCoordinates}`);
  }
  if (!timestamps) return;
  if (timestamps.length !== count) {
    throw new OsrmError("InvalidOptions", `timestamps: ${timestamps.length} given for ${count} coordinates`);
  }
  const early = timestamps.findIndex((seconds, i) => seconds < timestamps[i - 1]);
  if (early >= 0) throw new OsrmError("InvalidValue", `timestamps[${early}]: is before the one before it`);
  if (timestamps[count - 1] > MAX_TIMESTAMP) {
    throw new OsrmError("InvalidValue", "timestamps: must be Unix seconds, and these look like milliseconds");
  }
}

function matchOf({ graph, router, coordinates, conditions }: Inquiry, options: MatchOptions): Promise<Match> {
  const fixes = coordinates.map((position, i): Fix => {
    const [bearing, seconds, radiusM] = [options.bearings?.[i], options.timestamps?.[i], options.radiuses?.[i]];
    const accuracyM = radiusM === undefined ? undefined : Math.min(radiusM, MAX_SNAP_M);
    return {
      position,
      at: seconds && seconds * 1000,
      accuracyM,
      heading: bearing?.heading,
      headingRange: bearing?.range,
    };
  });
  const { tolls, motorways, ferries } = conditions.avoid ?? {};
  const excludes = (segment: SegmentIndex) =>
    Boolean(
      (tolls && graph.isToll(segment)) ||
      (motorways && graph.classOf(segment).startsWith("motorway")) ||
      (ferries && graph.classOf(segment) === "ferry"),
    );
  const maxGapMs = options.gaps === "ignore" ? Infinity : undefined;
  return inSlices(new Matcher(graph, router).stepwise(fixes, { vehicle: conditions.vehicle, excludes, maxGapMs }));
}

function noMatch({ graph, coordinates }: Inquiry): OsrmError {
  if (coordinates.some((position) => graph.spatialIndex.roughDistanceM(position) <= MAX_SNAP_M)) {
    return new OsrmError("NoMatch", "no legal drive passes near any two of the coordinates in their order and time");
  }
  return new OsrmError("NoMatch", `coordinate 0 ${offMap(graph, coordinates[0], 0).message}`);
}

/** For each matching, the coordinates that its legs begin and end at. */
function waypointsOf({ matchings, places }: Match, wanted: number[] | undefined): number[][] {
  if (!wanted) return matchings.map(({ fixes }) => fixes);
  if (matchings.length > 1) throw new OsrmError("InvalidValue", "waypoints: cannot be used, as the trace was split");
  const lost = wanted.find((index) => !places[index]);
  if (lost !== undefined) throw new OsrmError("NoMatch", `waypoints: coordinate ${lost} could not be matched`);
  return [wanted];
}

export async function matchService(parts: OsrmParts, url: OsrmUrl) {
  const options = readOptions(MatchOptions, url.query);
  check(url.coordinates.length, options);
  const wanted = options.waypoints && stopsOf(url.coordinates.length, options.waypoints);
  const inquiry = inquiryOf(parts, url, options);
  const match = await matchOf(inquiry, options);
  if (match.matchings.length === 0) throw noMatch(inquiry);
  const waypoints = waypointsOf(match, wanted);

  const matchings = match.matchings.map(({ fixes, legs, confidence }, i) => {
    const stops = waypoints[i].map((index) => fixes.indexOf(index));
    const kept = { ...inquiry, coordinates: fixes.map((index) => url.coordinates[index]) };
    return { confidence, ...routeOf(kept, { legs }, stops, options) };
  });
  const tracepoints = match.places.map((place, index) => {
    if (!place) return null;
    const waypoint = waypoints[place.matching].indexOf(index);
    return {
      ...waypointOf(inquiry, index, place),
      matchings_index: place.matching,
      waypoint_index: waypoint < 0 ? null : waypoint,
      alternatives_count: place.alternatives,
    };
  });
  return { matchings, tracepoints: options.skip_waypoints ? undefined : tracepoints };
}
