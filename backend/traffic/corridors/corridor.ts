import type { Position } from "../../../routing/graph/geo.ts";
import type { SegmentIndex, Span } from "../../../routing/graph/roads.ts";
import { RouteError, type RouteFinder } from "../../../routing/search/routes.ts";
import { Problem } from "../../protocol/problem.ts";
import { roadLabel } from "../../protocol/road-label.ts";
import type { Atlas } from "../atlas.ts";

/** One segment of a corridor, as it was on the map on which the corridor was saved. */
export interface Leg {
  id: string;
  name: string;
  lengthM: number;
  freeFlowMs: number;
  /** What the turn into the next leg costs on empty roads. */
  turnMs: number;
  line: Position[];
}

export interface Corridor {
  id: string;
  name: string;
  points: Position[];
  legs: Leg[];
}

export interface CorridorStore {
  /** In the order in which they were added. */
  list(): Promise<Corridor[]>;
  add(corridor: Corridor): Promise<void>;
  rename(id: string, name: string): Promise<void>;
  remove(id: string): Promise<void>;
}

const MOST_LEGS = 2000;
/** A point this near a junction means the junction, and not the segment beyond it. */
const OVERSHOOT_M = 20;

function spansThrough(points: Position[], router: RouteFinder, departAt: number): Span[] {
  try {
    const waypoints = points.map((position) => ({ position }));
    return router.route({ waypoints, policy: "free-flow", departAt }).legs.flat();
  } catch (error) {
    if (error instanceof RouteError) throw new Problem(error.code, `points[${error.waypoint}] ${error.message}`);
    throw error;
  }
}

/** The fastest way through the points on empty, open roads, from junction to junction: speeds are known by segment. */
export function legsThrough(points: Position[], router: RouteFinder, { roads }: Atlas, now: number): Leg[] {
  const driven: { segment: SegmentIndex; metres: number }[] = [];
  for (const { segment, fromM, toM } of spansThrough(points, router, now)) {
    const last = driven.at(-1);
    if (last?.segment === segment) last.metres += toM - fromM;
    else if (toM > fromM) driven.push({ segment, metres: toM - fromM });
  }
  const segments = driven
    .filter(({ segment, metres }) => metres >= Math.min(OVERSHOOT_M, roads.lengthOf(segment) / 2))
    .map(({ segment }) => segment);
  if (segments.length === 0)
    throw new Problem("no-route", "points: are too close together to have a road between them");
  if (segments.length > MOST_LEGS) {
    throw new Problem("too-long", `points: the route has ${segments.length} segments; the limit is ${MOST_LEGS}`);
  }
  const repeated = segments.find((segment, index) => segments.indexOf(segment) < index);
  if (repeated !== undefined) {
    const road = roadLabel(roads.nameOf(repeated)) || `segment ${roads.idOf(repeated)}`;
    throw new Problem("no-route", `points: the route drives the same part of ${road} twice; move or drop a point`);
  }
  return segments.map((segment, index) => {
    const next = segments.at(index + 1);
    return {
      id: roads.idOf(segment),
      name: roads.nameOf(segment),
      lengthM: roads.lengthOf(segment),
      freeFlowMs: roads.freeFlowMsOf(segment),
      turnMs: next !== undefined && roads.adjoins(segment, next) ? roads.turnDelayMs(segment, next) : 0,
      line: roads.lineOf(segment),
    };
  });
}

export function nameAfter(legs: readonly Leg[]): string {
  const names = legs.map(({ name }) => roadLabel(name)).filter(Boolean);
  return [...new Set([names.at(0), names.at(-1)])].join(" to ") || "Unnamed corridor";
}
