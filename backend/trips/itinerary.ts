import type { Position } from "../../routing/graph/geo.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import {
  RouteError,
  type Route,
  type RouteFinder,
  type RouteRequest,
  type Snap,
  type Waypoint,
} from "../../routing/search/routes.ts";
import { Problem } from "../protocol/problem.ts";
import { cooperating } from "./cooperation.ts";
import { despiteClosures, ifRoutable, roundClosures } from "./detours.ts";
import { callOf, isRound, stopOf, viasAhead } from "./round.ts";
import type { Finder, Network, Situation } from "./situation.ts";
import { endOf, type Waymarked } from "./stretches.ts";
import { arrivalOf, timed } from "./timing.ts";
import type { Controls } from "./trip.ts";

/** Where a route begins, the request's field to blame if it cannot, and how many of the vias are behind it. */
export interface Origin {
  waypoint: Waypoint;
  field: string;
  viasPassed: number;
  /** It begins at a via, where a vehicle on a round may turn. */
  atVia?: boolean;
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
function waymarked({ legs }: Route, vias: number[], network: Network): Waymarked[] {
  const spans: Waymarked[] = [];
  legs.forEach((leg, index) => {
    const last = spans.pop();
    if (last) spans.push({ ...last, via: vias[index - 1] });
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
  controls: Controls,
  { network, router, outlook }: Situation,
): Finder {
  const { via, policy, vehicle, avoid } = controls;
  const vias = viasAhead(controls, viasPassed);
  const waypoints = [waypoint, ...vias.map((number) => ({ position: stopOf(controls, number).position }))];
  const endsEarly = callOf(controls, via.length + 1).skippedAt !== undefined;
  const own: RouteRequest = {
    waypoints: [...waypoints, endsEarly ? waypoints[vias.length] : { position: controls.destination }],
    policy: policy === "cooperative" ? "fastest" : policy,
    departAt,
    vehicle,
    avoid: avoid && { ...avoid, polygons: avoid.polygons?.map(({ coordinates }) => coordinates) },
    travelTime: outlook?.travelTime,
    turnShare: outlook?.turnShare,
  };
  const fieldOf = (index: number) =>
    index === 0 ? field : index > vias.length ? "destination" : `via[${vias[index - 1] - 1}]`;
  return (conditions, alternatives) => {
    const request = { ...own, ...conditions };
    return naming(fieldOf, () =>
      alternatives > 0 ? router.alternatives(request, alternatives) : [router.route(request)],
    ).map((route) => waymarked(route, vias, network));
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

/** One search through all the remaining vias, as if the vehicle never waited at one. */
function searched(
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

/** Where and when a leg of a round begins. */
interface Departure extends Pick<Origin, "waypoint" | "field" | "atVia"> {
  at: number;
}

/** The way to a stop. With `next`, it ends on a road from which that stop can be reached in turn. */
function legTo(number: number, from: Departure, controls: Controls, situation: Situation, next?: number): Waymarked[] {
  const { waypoint, field, atVia, at } = from;
  const here = "segment" in waypoint ? positionOf(waypoint, situation.network) : waypoint.position;
  const placeOf = (stop: number) =>
    callOf(controls, stop).skippedAt === undefined ? stopOf(controls, stop).position : here;
  // The router lets a vehicle turn round at a via, and not at its start.
  const via = [...(atVia ? [here] : []), ...(next ? [placeOf(number)] : [])];
  const own = { ...controls, calls: undefined, lastStop: undefined, via, destination: placeOf(next ?? number) };
  const search = (within: Situation) => searched({ waypoint, field, viasPassed: 0 }, at, own, within)[0];
  // A stop that closures cut off must not stop the whole round, nor keep its other legs from going round them.
  const found = despiteClosures(search, situation);
  const last = next ? found.findIndex((span) => span.via === via.length) : found.length - 1;
  const mark = number > controls.via.length ? undefined : number;
  return found.slice(0, last + 1).map((span, index) => ({ ...span, via: index === last ? mark : undefined }));
}

function departureAfter(leg: Waymarked[], from: Departure, controls: Controls, situation: Situation): Departure {
  const cameBy = [...new Set(leg.map(({ segment }) => segment))].filter((segment) => segment !== endOf(leg).segment);
  const at = arrivalOf(timed(leg, from.at, controls, situation));
  return { waypoint: { ...endOf(leg), cameBy }, field: from.field, atVia: true, at };
}

/** A round's way, with each leg searched for at the time when the stop before it is left. */
function legByLeg(origin: Origin, departAt: number, controls: Controls, situation: Situation): Waymarked[] {
  const numbers = [...viasAhead(controls, origin.viasPassed), controls.via.length + 1];
  let from: Departure = { ...origin, at: departAt };
  const legs = [legTo(numbers[0], from, controls, situation)];
  for (const [before, number] of numbers.slice(1).entries()) {
    const onward = () => departureAfter(legs[before], from, controls, situation);
    let leaving = onward();
    let leg = ifRoutable(() => legTo(number, leaving, controls, situation));
    if (!leg) {
      // The road nearest to the stop before may have no way out.
      legs[before] = legTo(numbers[before], from, controls, situation, number);
      leaving = onward();
      leg = legTo(number, leaving, controls, situation);
    }
    legs.push(leg);
    from = leaving;
  }
  return legs.flat();
}

/** The routes from an origin through the remaining vias to the destination: the best, then any alternatives. */
export function itineraries(
  origin: Origin,
  departAt: number,
  controls: Controls,
  situation: Situation,
  alternatives = 0,
): Waymarked[][] {
  if (!isRound(controls)) return searched(origin, departAt, controls, situation, alternatives);
  try {
    return [legByLeg(origin, departAt, controls, situation)];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // Only a search of the whole gets out of a dead end with several stops in it. It also names the stop at fault.
    return searched(origin, departAt, controls, situation);
  }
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

/** Why no trip can call at a position, as words that follow its name. Undefined if one can. */
export function offMapCause(position: Position, router: RouteFinder): string | undefined {
  try {
    router.snap(position);
    return undefined;
  } catch (error) {
    if (error instanceof RouteError) return error.message;
    throw error;
  }
}
