import type { Position } from "../../routing/graph/geo.ts";
import { RouteError, type Route, type RouteRequest, type Snap, type Waypoint } from "../../routing/search/routes.ts";
import { Problem } from "../protocol/problem.ts";
import type { Situation } from "./situation.ts";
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

/** The routes from an origin through the remaining vias to the destination: the best, then any alternatives. */
export function itineraries(
  { waypoint, field, viasPassed }: Origin,
  departAt: number,
  { via, destination, policy, vehicle, avoid }: Controls,
  { router }: Situation,
  alternatives = 0,
): Waymarked[][] {
  const request: RouteRequest = {
    waypoints: [waypoint, ...[...via.slice(viasPassed), destination].map((position) => ({ position }))],
    // At free-flow times no trip delays another, so the cooperative route is the fastest one.
    policy: policy === "cooperative" ? "fastest" : policy,
    departAt,
    vehicle,
    avoid: avoid && { ...avoid, polygons: avoid.polygons?.map(({ coordinates }) => coordinates) },
  };
  const fieldOf = (index: number) =>
    index === 0 ? field : viasPassed + index > via.length ? "destination" : `via[${viasPassed + index - 1}]`;
  const waymarked = ({ legs }: Route): Waymarked[] =>
    legs.flatMap((spans, leg) =>
      leg === legs.length - 1 ? spans : spans.with(-1, { ...spans.at(-1), via: viasPassed + leg + 1 } as Waymarked),
    );
  return naming(fieldOf, () =>
    alternatives > 0 ? router.alternatives(request, alternatives) : [router.route(request)],
  ).map(waymarked);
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
