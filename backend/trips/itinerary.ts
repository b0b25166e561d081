import type { Position } from "../../routing/graph/geo.ts";
import { RouteError, type Route, type RouteRequest, type Snap, type Waypoint } from "../../routing/search/routes.ts";
import { Problem } from "../protocol/problem.ts";
import { cooperating } from "./cooperation.ts";
import { ifRoutable, roundClosures } from "./detours.ts";
import type { Finder, Network, Situation } from "./situation.ts";
import type { Waymarked } from "./stretches.ts";
import type { Controls } from "./trip.ts";

/** Where a route begins, the request's field to blame if it cannot, and how many of the vias are behind it. */
export interface Origin {
  waypoint: Waypoint;
  field: string;
  viasPassed: number;
}

/** Runs a search, and words its failure in terms of the request's fields. */
function naming<Result>(fieldOf: (waypoint: number) => string, search: () => Result): Result {
  try {
    return search();
  } catch (error) {
    if (error instanceof RouteError) throw new Problem(error.code, `${fieldOf(error.waypoint)} ${error.message}`);
    throw error;
  }
}

/** A route as one connected list of spans, with its vias marked. */
function waymarked({ legs }: Route, viasPassed: number, network: Network): Waymarked[] {
  const spans: Waymarked[] = [];
  legs.forEach((leg, index) => {
    const last = spans.pop();
    if (last) spans.push({ ...last, via: viasPassed + index });
    // Turning round at the very start of a segment passes through the very end of its opposite.
    const through = last?.toM === 0 && last.segment !== leg[0].segment ? network.oppositeOf(last.segment) : undefined;
    if (through !== undefined && through !== leg[0].segment) {
      spans.push({ segment: through, fromM: network.lengthOf(through), toM: network.lengthOf(through) });
    }
    spans.push(...leg);
  });
  return spans;
}

function finderOf(
  { waypoint, field, viasPassed }: Origin,
  departAt: number,
  { via, destination, policy, vehicle, avoid }: Controls,
  { network, router, outlook }: Situation,
): Finder {
  const own: RouteRequest = {
    waypoints: [
      waypoint,
      ...[...via.slice(viasPassed), destination].map((one) =>
        Array.isArray(one) ? { position: one } : { position: one.position },
      ),
    ],
    policy: policy === "cooperative" ? "fastest" : policy,
    departAt,
    vehicle,
    avoid: avoid && { ...avoid, polygons: avoid.polygons?.map(({ coordinates }) => coordinates) },
    travelTime: outlook?.travelTime,
    turnShare: outlook?.turnShare,
  };
  const fieldOf = (index: number) =>
    index === 0 ? field : viasPassed + index > via.length ? "destination" : `via[${viasPassed + index - 1}]`;
  return (conditions, alternatives) => {
    const request = { ...own, ...conditions };
    return naming(fieldOf, () =>
      alternatives > 0 ? router.alternatives(request, alternatives) : [router.route(request)],
    ).map((route) => waymarked(route, viasPassed, network));
  };
}

/** Keeps to the given segments, once the one that the vehicle is on is behind it. */
function following(find: Finder, ids: readonly string[], network: Network): Finder {
  const allowed = new Set<string | undefined>(ids);
  return (conditions, alternatives) => {
    const wait = (segment: number, reachAt: number) =>
      allowed.has(network.idOf?.(segment)) ? (conditions.wait?.(segment, reachAt) ?? 0) : Infinity;
    const routes = ifRoutable(() => find({ ...conditions, wait }, alternatives));
    if (routes) return routes;
    throw new Problem("no-route", "follow: these segments do not lead from where the trip is to its destination");
  };
}

/** The routes from an origin through the remaining vias to the destination: the best, then any alternatives. */
export function itineraries(
  origin: Origin,
  departAt: number,
  controls: Controls,
  situation: Situation,
  alternatives = 0,
): Waymarked[][] {
  let find = finderOf(origin, departAt, controls, situation);
  if (controls.follow) find = following(find, controls.follow, situation.network);
  if (situation.outlook?.closures.size) find = roundClosures(find, departAt, controls, situation);
  if (controls.policy === "cooperative") find = cooperating(find, departAt, controls, situation);
  return find({}, alternatives);
}

export interface Fix {
  position: Position;
  heading?: number;
}

export function snapFix({ position, heading }: Fix, { vehicle }: Controls, { router }: Situation): Snap {
  return naming(
    () => "position",
    () => router.snap(position, { heading, vehicle }),
  );
}
