import { Polygon } from "../graph/polygon.ts";
import { sliceLine } from "../graph/polyline.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import { BARRED, type SegmentTables, type TurnTables } from "../graph/tables.ts";
import { sharedDelayMs } from "../graph/turn-delay.ts";
import { classesEver, levelAt, VEHICLE_CLASSES } from "../osm/access.ts";
import { scheduleHolds } from "../osm/schedule.ts";
import type { Prospect } from "./foresight.ts";
import type { ArcWeights } from "./hierarchy.ts";
import type { Metric } from "./metric.ts";
import type { Profile } from "./profile.ts";
import type { RouteRequest, TravelTime, Vehicle } from "./routes.ts";

export type Conditions = Omit<RouteRequest, "waypoints">;

/** Undefined where the policy goes by empty roads. */
export function travelTimeOf({ policy, travelTime }: Conditions): TravelTime | undefined {
  return policy === "fastest" || policy === "avoid-highways" ? travelTime : undefined;
}

export function turnShareOf(conditions: Conditions): number {
  return (travelTimeOf(conditions) && conditions.turnShare) ?? 1;
}

/** A route turns round at a junction with a way on only to save more than this, in time or in distance. */
export const LAST_RESORT = { ms: 600_000, metres: 5000 };

/** What driving costs for one request. Times are in milliseconds since its departure. */
export class Costs {
  readonly profile: Profile;
  readonly metric: Metric;
  readonly bounds: ArcWeights;
  readonly classBit: number;
  /** The zones whose local-only roads this trip may use. */
  zones: number[] = [];
  /** Factors on the cost of some segments, none below 1. They push a search off the routes already found. */
  penalties: Map<SegmentIndex, number> | undefined;
  /** Tighter bounds. While it is set, no route that costs more than they hold for is found. */
  prospect: Prospect | undefined;
  /** How long the drive took that `drive` last priced. */
  drivenMs = 0.5;

  readonly #graph: RoadGraph;
  readonly #segments: SegmentTables;
  readonly #turns: TurnTables;
  readonly #classRow: number;
  readonly #departAt: number;
  readonly #vehicle: Vehicle;
  readonly #travelTime: TravelTime | undefined;
  readonly #turnShare: number;
  readonly #surcharge: Conditions["surcharge"];
  readonly #wait: Conditions["wait"];
  readonly #polygons: Polygon[];

  constructor(graph: RoadGraph, profile: Profile, metric: Metric, bounds: ArcWeights, request: Conditions) {
    this.profile = profile;
    this.metric = metric;
    this.bounds = bounds;
    this.#graph = graph;
    this.#segments = graph.tables.segments;
    this.#turns = graph.tables.turns;
    this.#classRow = VEHICLE_CLASSES.indexOf(profile.vehicleClass);
    this.classBit = 1 << this.#classRow;
    this.#departAt = request.departAt;
    this.#vehicle = request.vehicle ?? {};
    this.#travelTime = travelTimeOf(request);
    this.#turnShare = turnShareOf(request);
    this.#surcharge = request.surcharge;
    this.#wait = request.wait;
    this.#polygons = request.avoid?.polygons?.map((rings) => new Polygon(rings)) ?? [];
  }

  /** Whether the vehicle fits the segment and may be on it at some time. */
  canUse(segment: SegmentIndex): boolean {
    return this.metric.fixedCost(segment) < Infinity && this.#fits(segment);
  }

  /** Whether the segment is closed to the vehicle at some times. */
  closesSometimes(segment: SegmentIndex): boolean {
    const access = this.#segments.rareRules[this.#segments.rare[segment]].timed?.[this.#classRow];
    return access !== undefined && classesEver([access], "no") !== 0;
  }

  /** The cost of driving part of a segment, from a time on. Infinite if that is not allowed. */
  drive(segment: SegmentIndex, fromM: number, toM: number, atMs: number): number {
    const segments = this.#segments;
    this.drivenMs = 0;
    if (toM === fromM) return 0;
    // A vehicle that is on a direction when that is taken away may still leave it.
    const fixed = fromM > 0 && segments.flags[segment] & BARRED ? 0 : this.metric.fixedCost(segment);
    if (fixed === Infinity) return Infinity;
    let local = (segments.localClasses[segment] & this.classBit) !== 0;
    if (segments.rare[segment] !== 0) {
      if (!this.#fits(segment)) return Infinity;
      const { timed } = segments.rareRules[segments.rare[segment]];
      if (timed) {
        const level = levelAt(timed[this.#classRow], this.#graph.localMs(this.#departAt + atMs));
        // A vehicle that is already on a road when it closes may still leave it.
        if (level === "no" && fromM === 0) return Infinity;
        local = level === "local";
      }
    }
    if (local && !this.zones.includes(this.profile.zone[segment])) return Infinity;
    if (this.#polygons.length > 0 && this.#meetsPolygon(segment, fromM, toM)) return Infinity;

    const waitMs = this.#wait && fromM === 0 ? this.#wait(segment, this.#departAt + atMs) : 0;
    if (waitMs === Infinity) return Infinity;
    const enterAt = this.#departAt + atMs + waitMs;
    let wholeMs = this.profile.freeFlowMs[segment];
    if (this.#travelTime) {
      const givenMs = this.#travelTime(segment, enterAt);
      if (givenMs > wholeMs) wholeMs = givenMs;
    }
    const share = (toM - fromM) / segments.lengthM[segment];
    this.drivenMs = waitMs + wholeMs * share;
    const surchargeMs = this.#surcharge ? this.#surcharge(segment, enterAt) * share : 0;
    const cost = fixed * share + this.metric.perMs * (this.drivenMs + surchargeMs);
    return this.penalties ? cost * (this.penalties.get(segment) ?? 1) : cost;
  }

  /** The cost of taking a turn at a time. Infinite if that is not allowed. */
  turn(turn: number, atMs: number): number {
    const turns = this.#turns;
    if (!(turns.lastResortClasses[turn] & this.classBit)) return Infinity;
    if (turns.timed[turn] !== 0 && this.#isBanned(turn, atMs)) return Infinity;
    const { perMs } = this.metric;
    const delayMs = this.turnMs(turns.delayMs[turn]);
    if (turns.classes[turn] & this.classBit) return perMs * delayMs;
    return perMs ? delayMs + LAST_RESORT.ms : LAST_RESORT.metres;
  }

  /** How long a turn takes, given its delay on the map. */
  turnMs(delayMs: number): number {
    return sharedDelayMs(delayMs, this.#turnShare);
  }

  #isBanned(turn: number, atMs: number): boolean {
    const { timed, timedBans } = this.#turns;
    const localMs = this.#graph.localMs(this.#departAt + atMs);
    return timedBans[timed[turn]].some(
      ({ classes, during, unless }) =>
        classes & this.classBit &&
        (!during || scheduleHolds(during, localMs)) &&
        !(unless && scheduleHolds(unless, localMs)),
    );
  }

  #fits(segment: SegmentIndex): boolean {
    const limits = this.#graph.limitsOf(segment);
    if (!limits) return true;
    const { heightM = 0, widthM = 0, weightT = 0 } = this.#vehicle;
    return (
      heightM <= (limits.heightM ?? heightM) &&
      widthM <= (limits.widthM ?? widthM) &&
      weightT <= (limits.weightT ?? weightT)
    );
  }

  #meetsPolygon(segment: SegmentIndex, fromM: number, toM: number): boolean {
    const whole = this.#graph.lineOf(segment);
    const line = toM - fromM < this.#segments.lengthM[segment] ? sliceLine(whole, fromM, toM) : whole;
    return this.#polygons.some((polygon) => polygon.meets(line));
  }
}
