import { REACHED_FROM_CORE, REACHES_CORE } from "../graph/connectivity.ts";
import { extended } from "../graph/edit-tables.ts";
import { wrapDegrees, type Position } from "../graph/geo.ts";
import { lengthOf } from "../graph/measure.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { GraphTables } from "../graph/tables.ts";
import { findAlternatives, MAX_ALTERNATIVES } from "./alternatives.ts";
import { Costs, travelTimeOf, turnShareOf, type Conditions } from "./costs.ts";
import { Foresight } from "./foresight.ts";
import { buildHierarchy, type ArcWeights, type Hierarchy } from "./hierarchy.ts";
import { driveLegs, driveOn, setOut, stayPut, type Journey } from "./legs.ts";
import { boundsOf, Metric } from "./metric.ts";
import { contractionOrder } from "./order.ts";
import { buildProfile, type Profile } from "./profile.ts";
import { RouteError } from "./routes.ts";
import type {
  Avoid,
  Jam,
  Prices,
  Route,
  RouteFinder,
  RouteRequest,
  TravelTime,
  Vehicle,
  VehicleClass,
  Waypoint,
} from "./routes.ts";
import { Search } from "./search.ts";
import { MAX_SNAP_M, offMap, pointsWithin, snapAll, type RoadPoint } from "./snap.ts";
import { ALWAYS_OPEN, coincide, isDependable, reachNeeded, reachOf, stopOf, zonesOf, type Stop } from "./stops.ts";

/** What the search needs beyond the graph. A car's part is prepared; the rest is made when first asked for. */
export interface SearchTables {
  hierarchy: Hierarchy;
  car: Profile;
  carBounds: ArcWeights;
}

export interface SearchRequest extends RouteRequest {
  /** Forbids turning round at a via. */
  continueStraight?: boolean;
}

export interface TableCell {
  durationMs: number;
  distanceM: number;
}

export interface NearestOptions {
  /** With `headingRange`, keeps only segments that run within that many degrees of it. The default range is 90. */
  heading?: number;
  headingRange?: number;
  /** Default: the distance at which a position is off the map. */
  radiusM?: number;
  vehicle?: Vehicle;
  avoid?: Avoid;
}

/** Each set of bounds takes about as much memory as the hierarchy. */
const MAX_BOUNDS = 8;
const IN_TRAFFIC = " in traffic";

export function prepareSearch(tables: GraphTables): SearchTables {
  return searchOver(tables, buildHierarchy(tables, contractionOrder(tables)));
}

function searchOver(tables: GraphTables, hierarchy: Hierarchy): SearchTables {
  const car = buildProfile(tables, "car");
  return { hierarchy, car, carBounds: boundsOf(tables, hierarchy, car, new Metric(tables, car, "fastest")) };
}

/** Finds routes on one map. It keeps scratch space, so each thread needs its own. */
export class Router implements RouteFinder {
  readonly #graph: RoadGraph;
  /** For the map as it was read. */
  readonly #mapped: SearchTables;
  /** The tables that all below was made for. */
  #tables: GraphTables;
  #prepared: SearchTables;
  #search: Search;
  readonly #profiles = new Map<VehicleClass, Profile>();
  /** The most recently used is last. */
  readonly #bounds = new Map<string, ArcWeights>();
  #traffic: { travelTime: TravelTime; leastMs: ArrayLike<number>; until: number; prices: Prices } | undefined;
  #foreseen: { travelTime: TravelTime; foresight: Foresight } | undefined;

  constructor(graph: RoadGraph, prepared: SearchTables) {
    this.#graph = graph;
    this.#mapped = this.#prepared = prepared;
    this.#tables = graph.mapped;
    this.#search = new Search(graph.mapped, prepared.hierarchy);
    this.#profiles.set("car", prepared.car);
  }

  over(graph: RoadGraph): Router {
    return new Router(graph, this.#mapped);
  }

  /** How many segments the last search reached: a measure of its work that does not depend on the machine. */
  get lastSearchSize(): number {
    return this.#search.reached;
  }

  route(request: SearchRequest): Route {
    return { legs: this.#plan(request, this.#costsOf(request)).journey.legs };
  }

  alternatives(request: SearchRequest, count: number): Route[] {
    const costs = this.#costsOf(request);
    const { journey, stops } = this.#plan(request, costs);
    const others = findAlternatives(this.#graph, costs, journey.legs, Math.min(count, MAX_ALTERNATIVES), () => {
      const other = this.#drive(request, costs, stops);
      return typeof other === "number" ? undefined : other.legs;
    });
    return [journey.legs, ...others].map((legs) => ({ legs }));
  }

  /**
   * The time and length of the route from each source (a row) to each destination, or undefined where there is none.
   * @throws RouteError for a position off the map; its `waypoint` counts the sources and then the destinations
   */
  table(sources: Waypoint[], destinations: Waypoint[], conditions: Conditions): (TableCell | undefined)[][] {
    const [graph, costs, search] = [this.#graph, this.#costsOf(conditions), this.#search];
    const starts = sources.map((source, i) => stopOf(graph, costs, source, i, 0));
    const ends = destinations.map((destination, i) => stopOf(graph, costs, destination, sources.length + i, 0));
    const rows = sources.map((): (TableCell | undefined)[] => []);
    ends.forEach((end, column) => {
      let aimed = false;
      starts.forEach((start, row) => {
        let journey: Journey | undefined;
        if (coincide(start, end)) journey = stayPut(graph.tables, setOut(start)[0]);
        else if (reachOf(costs, start) & REACHES_CORE && reachOf(costs, end) & REACHED_FROM_CORE) {
          if (!aimed) search.aim(costs, end.places);
          aimed = true;
          costs.zones = zonesOf(costs, [start, end]);
          journey = driveOn(search, setOut(start));
        }
        if (!journey) {
          aimed = false;
          const found = this.#attempt(
            { ...conditions, waypoints: [sources[row], destinations[column]] },
            costs,
          ).journey;
          if (typeof found !== "number") journey = found;
        }
        rows[row][column] = journey && {
          durationMs: journey.atMs,
          distanceM: lengthOf(journey.legs[0]),
        };
      });
    });
    return rows;
  }

  snap(position: Position, { heading, vehicle }: { heading?: number; vehicle?: Vehicle } = {}): RoadPoint {
    const costs = this.#costsOf({ policy: "fastest", departAt: 0, vehicle });
    const snap = (islands: boolean) =>
      snapAll(
        this.#graph,
        position,
        heading,
        (segment) => (islands || costs.profile.reach[segment] !== 0) && costs.canUse(segment),
      );
    const point = snap(false).at(0) ?? snap(true).at(0);
    if (!point) throw offMap(this.#graph, position, 0);
    return point;
  }

  /** The nearest point of each of the nearest roads, islands too, nearest first. A two-way road comes once. */
  nearest(position: Position, count: number, options: NearestOptions = {}): RoadPoint[] {
    const { heading, headingRange = 90, radiusM = MAX_SNAP_M, vehicle, avoid } = options;
    const costs = this.#costsOf({ policy: "fastest", departAt: 0, vehicle, avoid });
    // No two places on Earth are farther apart.
    const limitM = Math.min(radiusM, 40_000_000);
    for (let reachM = Math.min(50, limitM); ; reachM = Math.min(3 * reachM, limitM)) {
      const points = pointsWithin(this.#graph, position, reachM, (segment) => costs.canUse(segment))
        .filter((point) => heading === undefined || Math.abs(wrapDegrees(point.heading - heading)) <= headingRange)
        .filter(({ segment }, i, all) => i === 0 || all[i - 1].segment !== this.#graph.oppositeOf(segment));
      if (points.length >= count || !(reachM < limitM)) return points.slice(0, count);
    }
  }

  /**
   * Keeps searches short in heavy traffic. `leastMs` has, for each segment, a time that `travelTime` never beats from
   * now on. Requests that carry this very function are then guided by bounds made from those times. Routes stay optimal
   * as long as the promise holds: call again when the forecast changes. Requests that depart from `until` on are
   * left alone. `prices` does the same for the surcharge of a request that has a `priceShare`.
   */
  tighten(travelTime: TravelTime, leastMs: ArrayLike<number>, until = Infinity, prices: Prices = new Map()): void {
    if (leastMs.length !== this.#graph.segmentCount) throw new RangeError("leastMs needs a time for every segment");
    this.#followEdits();
    this.#traffic = { travelTime, leastMs, until, prices };
    for (const key of this.#bounds.keys()) if (key.endsWith(IN_TRAFFIC)) this.#bounds.delete(key);
  }

  /**
   * Does the same for the requests that `tighten` leaves alone, by times that hold for a while. Routes stay optimal, also
   * those that outlast a jam, as long as the promise holds.
   */
  foresee(travelTime: TravelTime, jams: readonly Jam[]): void {
    this.#followEdits();
    this.#foreseen = { travelTime, foresight: new Foresight(this.#graph.tables, this.#prepared.hierarchy, jams) };
  }

  freeFlow(vehicle?: Vehicle): TravelTime {
    const { freeFlowMs } = this.#profileOf(vehicle);
    return (segment) => freeFlowMs[segment];
  }

  #plan(request: SearchRequest, costs: Costs): { journey: Journey; stops: Stop[] } {
    if (request.waypoints.length < 2) throw new RangeError("A route needs a start and a destination");
    const { journey, stops } = this.#attempt(request, costs);
    if (typeof journey !== "number") return { journey, stops };
    const from = journey === 1 ? "the start" : "the via before it";
    throw new RouteError("no-route", journey, `cannot be reached from ${from} by any road that this trip may use`);
  }

  /** Tries the nearest roads, which may all be on one island, then those that connect, then those always open too. */
  #attempt(request: SearchRequest, costs: Costs): { journey: Journey | number; stops: Stop[] } {
    const { waypoints } = request;
    const nearest = waypoints.map((waypoint, i) => stopOf(this.#graph, costs, waypoint, i, 0));
    const reaches = nearest.map((stop) => reachOf(costs, stop));
    // Finding out by search that a road cannot be reached could take a search of the whole map.
    const hopeless = reaches.some(
      (reach, i) => i > 0 && (reaches[i - 1] & ~reach & REACHED_FROM_CORE) | (reach & ~reaches[i - 1] & REACHES_CORE),
    );
    let journey = hopeless ? undefined : this.#drive(request, costs, nearest);
    let stops = nearest;
    for (const more of [0, ALWAYS_OPEN]) {
      if (typeof journey === "object") break;
      const tried = stops;
      stops = tried.map((stop, i) => {
        const needed = reachNeeded(i, waypoints.length) | more;
        const stays = stop.exact || stop.places.every(({ segment }) => isDependable(costs, segment, needed));
        return stays ? stop : stopOf(this.#graph, costs, waypoints[i], i, needed);
      });
      if (journey === undefined || stops.some((stop, i) => stop !== tried[i]))
        journey = this.#drive(request, costs, stops);
    }
    return { journey: journey as Journey | number, stops };
  }

  #drive(request: SearchRequest, costs: Costs, stops: Stop[]): Journey | number {
    costs.zones = zonesOf(costs, stops);
    const drive = () => driveLegs(this.#graph.tables, this.#search, costs, stops, !request.continueStraight);
    const foreseen = this.#foreseen;
    if (!foreseen || foreseen.travelTime !== travelTimeOf(request) || this.#leastMsOf(request)) return drive();
    const prospect = (costs.prospect = foreseen.foresight.prospectOf(request.departAt, costs.profile, costs.metric));
    const journey = drive();
    costs.prospect = undefined;
    return prospect && typeof journey === "number" ? drive() : journey;
  }

  /** The hierarchy holds for any weights, and an opened direction shares the other's arc, so only bounds are made anew. */
  #followEdits(): void {
    const { tables, mapped, edits } = this.#graph;
    if (tables === this.#tables) return;
    const { hierarchy } = this.#mapped;
    const asMapped = tables.turns === mapped.turns && tables.segments.freeFlowMs === mapped.segments.freeFlowMs;
    this.#prepared = asMapped
      ? this.#mapped
      : searchOver(tables, { ...hierarchy, arc: extended(hierarchy.arc, edits.opened) });
    this.#tables = tables;
    this.#search = new Search(tables, this.#prepared.hierarchy);
    this.#traffic = this.#foreseen = undefined;
    this.#bounds.clear();
    this.#profiles.clear();
    this.#profiles.set("car", this.#prepared.car);
  }

  #profileOf(vehicle: Vehicle | undefined): Profile {
    this.#followEdits();
    const vehicleClass = vehicle?.class ?? "car";
    const profile = this.#profiles.get(vehicleClass) ?? buildProfile(this.#graph.tables, vehicleClass);
    this.#profiles.set(vehicleClass, profile);
    return profile;
  }

  #costsOf(conditions: Conditions): Costs {
    const profile = this.#profileOf(conditions.vehicle);
    const metric = new Metric(
      this.#graph.tables,
      profile,
      conditions.policy,
      conditions.avoid,
      turnShareOf(conditions),
    );
    return new Costs(this.#graph, profile, metric, this.#boundsOf(profile, metric, conditions), conditions);
  }

  #leastMsOf(conditions: Conditions): ArrayLike<number> | undefined {
    const traffic = this.#traffic;
    const guided = traffic && travelTimeOf(conditions) === traffic.travelTime && conditions.departAt < traffic.until;
    return guided ? traffic.leastMs : undefined;
  }

  #boundsOf(profile: Profile, metric: Metric, conditions: Conditions): ArcWeights {
    const leastMs = this.#leastMsOf(conditions);
    const share = conditions.priceShare ?? 0;
    const prices = leastMs && share > 0 ? this.#traffic?.prices : undefined;
    const key = leastMs ? `${metric.key} ${prices?.size ? share : 0}${IN_TRAFFIC}` : metric.key;
    if (key === "car fastest") return this.#prepared.carBounds;
    const bounds =
      this.#bounds.get(key) ??
      boundsOf(
        this.#graph.tables,
        this.#prepared.hierarchy,
        profile,
        metric,
        leastMs,
        Array.from(prices ?? [], ([segment, ms]) => [segment, Math.floor(share * ms)]),
      );
    this.#bounds.delete(key);
    this.#bounds.set(key, bounds);
    if (this.#bounds.size > MAX_BOUNDS) this.#bounds.delete([...this.#bounds.keys()][0]);
    return bounds;
  }
}
