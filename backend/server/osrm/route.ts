import { joinSpans } from "../../../routing/directions/join-spans.ts";
import type { Span } from "../../../routing/graph/roads.ts";
import type { Route } from "../../../routing/search/routes.ts";
import { OSRM_LIMITS, OsrmError, readOptions, RouteOptions } from "../../protocol/osrm.ts";
import type { Situation } from "../../trips/situation.ts";
import { endOf, isStanding, startOf } from "../../trips/stretches.ts";
import { timed } from "../../trips/timing.ts";
import type { Controls } from "../../trips/trip.ts";
import { encode, lineOf, simplified } from "./geometry.ts";
import { inquiryOf, type Inquiry, type OsrmParts } from "./inquiry.ts";
import { drivenOf, legOf, totalsOf, type Driven } from "./leg.ts";
import { anchorOf, waypointOf } from "./snapping.ts";
import type { OsrmUrl } from "./url.ts";

function checkSize(count: number, { alternatives }: RouteOptions): void {
  if (count < 2) throw new OsrmError("InvalidOptions", "coordinates: a route needs at least two");
  if (count > OSRM_LIMITS.routeCoordinates) {
    throw new OsrmError("TooBig", `coordinates: ${count} were given; the limit is ${OSRM_LIMITS.routeCoordinates}`);
  }
  if (alternatives > OSRM_LIMITS.alternatives) {
    throw new OsrmError("TooBig", `alternatives: the limit is ${OSRM_LIMITS.alternatives}`);
  }
}

/** The indexes of the coordinates that legs begin and end at. The route passes the others in silence. */
export function stopsOf(count: number, given: number[] | undefined): number[] {
  if (!given) return Array.from({ length: count }, (_, index) => index);
  const rising = given.every((index, i) => i === 0 || index > given[i - 1]);
  if (rising && given[0] === 0 && given.at(-1) === count - 1) return given;
  throw new OsrmError("InvalidValue", `waypoints: must be rising indexes that begin with 0 and end with ${count - 1}`);
}

/** Timed by the code that times a trip, so that the two interfaces agree. */
function timedLegs({ graph, router, atlas, coordinates, conditions, outlook }: Inquiry, legs: Span[][]): Driven[][] {
  const { departAt, vehicle } = conditions;
  const [start, destination] = [coordinates[0], coordinates[coordinates.length - 1]];
  const controls: Controls = { start, destination, via: [], policy: "fastest", speed: { model: "forecast" }, vehicle };
  const situation: Situation = { network: atlas, router, now: departAt, cti: departAt, outlook: outlook?.() };
  const drive = drivenOf(graph, timed(legs.flat(), departAt, controls, situation));
  return legs.map(({ length }) => drive.splice(0, length));
}

export function routeOf(inquiry: Inquiry, route: Route, stops: number[], options: RouteOptions) {
  const spansByLeg = stops.slice(1).map((stop, i) => {
    const spans = joinSpans(route.legs.slice(stops[i], stop).flat());
    return spans.every(isStanding) ? spans.slice(-1) : spans.filter((span) => !isStanding(span));
  });
  const legs = timedLegs(inquiry, spansByLeg);
  const line = lineOf(legs.flat().flatMap(({ pieces }) => pieces));
  const { overview, geometries } = options;
  return {
    ...totalsOf(legs.flat()),
    weight_name: "duration",
    geometry: overview === "false" ? undefined : encode(overview === "full" ? line : simplified(line), geometries),
    legs: legs.map((drive, i) => legOf(inquiry, drive, inquiry.coordinates[stops[i + 1]], options)),
  };
}

export function routeService(parts: OsrmParts, url: OsrmUrl) {
  const options = readOptions(RouteOptions, url.query);
  checkSize(url.coordinates.length, options);
  const stops = stopsOf(url.coordinates.length, options.waypoints);
  const inquiry = inquiryOf(parts, url, options);
  const anchors = url.coordinates.map((_, index) => anchorOf(inquiry, index));
  const request = {
    ...inquiry.conditions,
    waypoints: anchors.map(({ waypoint }) => waypoint),
    continueStraight: options.continue_straight !== "false",
  };
  // As in OSRM, a route with vias has no alternatives.
  const wantsMore = options.alternatives > 0 && anchors.length === 2;
  const routes = wantsMore ? parts.router.alternatives(request, options.alternatives) : [parts.router.route(request)];

  const [{ legs }] = routes;
  const waypoints = [startOf(legs[0]), ...legs.map(endOf)].map((place, index) => waypointOf(inquiry, index, place));
  const stranded = waypoints.findIndex(({ distance }, index) => distance > anchors[index].reachM);
  if (stranded >= 0) throw new OsrmError("NoRoute", `coordinate ${stranded} is on a road that does not connect`);
  return {
    routes: routes.map((route) => routeOf(inquiry, route, stops, options)),
    waypoints: options.skip_waypoints ? undefined : stops.map((index) => waypoints[index]),
  };
}
