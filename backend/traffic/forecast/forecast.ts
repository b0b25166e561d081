import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Jam, Prices, RouteFinder } from "../../../routing/search/routes.ts";
import type { Plan } from "../../trips/plan.ts";
import type { Outlook } from "../../trips/situation.ts";
import { HOUR_MS, type Trip } from "../../trips/trip.ts";
import type { BackgroundInput } from "../background/loader.ts";
import type { LoadingData } from "../background/loading.ts";
import type { Incident } from "../incidents/incident.ts";
import { Calendar } from "./calendar.ts";
import { Conditions } from "./conditions.ts";
import { bookedOf, drivesOf, type Booked } from "./course.ts";
import { driverOf, Drivers, type Change } from "./drivers.ts";
import { rebook } from "./fresh-bookings.ts";
import type { Knowledge } from "./knowledge.ts";
import { GUIDED_MS } from "./guide.ts";
import { harmIn } from "./harm.ts";
import { floorOf, type Floor } from "./jams.ts";
import { LEAD_IN_MS, type LaterHour } from "./later-hours.ts";
import type { Engine, PassResult } from "./pass.ts";
import { Restrictions } from "./restrictions.ts";
import { minuteOf, Timetable } from "./timetable.ts";

/** The belief about how long each segment will take: the last pass, and every booking since. */
export class Forecast implements Outlook {
  readonly knowledge: Knowledge;
  readonly drivers = new Drivers();
  conditions: Conditions;
  timetable = Timetable.empty();
  /** The time at which the last pass was made. */
  madeAt = -Infinity;
  /** Bookings count only at `catchUp`. Those that another node's pass brings before then cost nothing. */
  putsOff = false;
  /** What the router was told after that pass. */
  guide?: { leastMs: ArrayLike<number>; until: number; jams?: Jam[]; prices?: Prices };
  /** What each pass is told of the undeclared traffic. */
  backgroundAt?: (now: number) => BackgroundInput | undefined;

  readonly #graph: RoadGraph;
  readonly #engine: Engine;
  readonly #router?: RouteFinder;
  #incidents: readonly Incident[] = [];
  #afresh = false;
  #floor?: Floor;
  /** The engine may hold trips that have changed since without its being told. */
  #anew = false;
  #last?: PassResult;
  #owed: [now: number, before?: Plan, after?: Plan][] = [];
  /** The roads that the engine has worked with. */
  #edits: MapEdits;
  readonly #calendar = new Calendar();
  /** The engine holds the trips that leave before this time. */
  #reach = -Infinity;
  /** The trips that the engine has not been told of, as they were when it last was and as they are. */
  #unsent = new Map<string, { before?: Trip; after?: Trip }>();

  /** The router is told after each pass how to keep its searches by this forecast short. */
  constructor(graph: RoadGraph, knowledge: Knowledge, engine: Engine, router?: RouteFinder) {
    this.#router = router;
    this.#graph = graph;
    this.#edits = graph.edits;
    this.knowledge = knowledge;
    this.#engine = engine;
    this.conditions = new Conditions(graph, knowledge, new Restrictions(graph, []));
  }

  get incidents(): readonly Incident[] {
    return this.#incidents;
  }

  get turnShare(): number {
    return this.knowledge.turnShare;
  }

  get closures(): Outlook["closures"] {
    return this.conditions.restrictions.closures;
  }

  /** Queueing and then driving each keep vehicles in order, and so does the slowest of several such times. `jams.ts` relies on the sum. */
  readonly travelTime = (segment: SegmentIndex, enterAt: number): number => {
    const queueMs = this.queueMs(segment, enterAt);
    return Math.max(
      this.#graph.freeFlowMsOf(segment),
      queueMs + this.conditions.driveMs(segment, enterAt + queueMs),
      this.knowledge.measuredMs(segment, enterAt),
    );
  };

  readonly harmMs = (segment: SegmentIndex, enterAt: number): number =>
    harmIn(this.timetable, this.timetable.find(segment, minuteOf(enterAt)), this.knowledge.holdUpMs(segment, enterAt));

  /** What a vehicle loses on a segment beyond free flow. */
  delayMs(segment: SegmentIndex, enterAt: number): number {
    const freeMs = this.#graph.freeFlowMsOf(segment) + this.knowledge.signalMs(segment);
    return Math.max(0, this.travelTime(segment, enterAt) - freeMs);
  }

  queueMs(segment: SegmentIndex, enterAt: number): number {
    return this.timetable.queueMs(segment, enterAt);
  }

  /** Counts at once. */
  change(id: string, before: Trip | undefined, after: Trip | undefined, now: number): void {
    const [was, is] = [before && driverOf(before), after && driverOf(after)];
    if (!was && !is) return this.#count([id, before, after], now);
    const changes: Change[] = [
      // An id may pass from one owner to another.
      ...(was === is ? [] : was ? this.drivers.change(was, id, undefined) : [[id, before, undefined] as Change]),
      ...(is ? this.drivers.change(is, id, after) : [[id, undefined, after] as Change]),
    ];
    for (const change of changes) if (change[1] ?? change[2]) this.#count(change, now);
  }

  /** Counts from the next pass on, which is quicker for a great many. */
  add(trips: Iterable<Trip>): void {
    for (const trip of trips) {
      const driver = driverOf(trip);
      if (driver) for (const change of this.drivers.change(driver, trip.id, trip)) this.#note(change);
      if (driver && this.drivers.ignores(trip.plan)) continue;
      // One that is beyond the engine's reach is sent when a pass first reaches it.
      if (driver || trip.plan.departAt < this.#reach) this.#note([trip.id, undefined, trip]);
      else this.#calendar.change(trip.id, undefined, trip);
    }
  }

  setIncidents(incidents: readonly Incident[]): void {
    this.#incidents = incidents;
    this.#afresh = true;
    this.#calendar.outdate();
    this.conditions = new Conditions(
      this.#graph,
      this.knowledge,
      new Restrictions(this.#graph, incidents),
      this.conditions.background?.data,
    );
  }

  /** The graph has been edited. The background names its turns by their rows, and so is gone until the next pass. */
  roadsChanged(): void {
    this.guide = this.#floor = undefined;
    this.setBackground(undefined);
    this.setIncidents(this.#incidents);
  }

  setBackground(background: LoadingData | undefined): void {
    const was = this.conditions.background?.data;
    if (background?.digest !== was?.digest) this.#calendar.outdate();
    if (background !== was)
      this.conditions = new Conditions(this.#graph, this.knowledge, this.conditions.restrictions, background);
  }

  setDeclaredShare(share: number): void {
    this.knowledge.data.declaredShare = share;
    this.setIncidents(this.#incidents);
  }

  /**
   * Simulates the plans afresh: all of them or, if they are many, those of the next hours and of one later hour. Until
   * that is done, the last forecast holds. One pass at a time.
   */
  async pass(now: number): Promise<PassResult> {
    const reach = this.#calendar.reachAt(now);
    const { edits } = this.#graph;
    if (edits !== this.#edits) [this.#edits, this.#reach, this.#anew] = [edits, -Infinity, true];
    const request = {
      now,
      edits,
      changes: this.#takeChanges(reach),
      reach,
      later: this.#takeLaterHour(reach),
      knowledge: this.knowledge.data,
      incidents: this.#incidents,
      afresh: this.#afresh,
      anew: this.#anew,
      background: this.backgroundAt?.(now),
    };
    this.#afresh = this.#anew = false;
    const result = await this.#engine.pass(request);
    this.#goBy(result, now, this.#unsent.values());
    return result;
  }

  /** The last pass as it stands now, with every booking since, for another node to adopt. It names no trip. */
  get present(): PassResult | undefined {
    const noTrips = { ids: [], arriveAt: new Float64Array(), queuedMs: new Float32Array() };
    return this.#last && { ...this.#last, ...noTrips, timetable: this.timetable };
  }

  /** Goes by another node's pass, which lacks the changes `since`. A pass of its own then starts from nothing. */
  adopt(result: PassResult, madeAt: number, since: Iterable<{ before?: Trip; after?: Trip }>): void {
    this.#unsent.clear();
    [this.#reach, this.#anew] = [-Infinity, true];
    this.#calendar.reachAt(madeAt); // It lets go of the hours that are over.
    this.#goBy(result, madeAt, since);
  }

  /** Counts the bookings that were put off. */
  catchUp(): void {
    if (this.#owed.length === 0) return;
    for (const [now, before, after] of this.#owed.splice(0))
      rebook(this.timetable, this.conditions, now, before, after, this.#floor);
  }

  #goBy(result: PassResult, now: number, since: Iterable<{ before?: Trip; after?: Trip }>): void {
    this.#last = result;
    this.timetable = new Timetable(result.timetable);
    // What was worked out for the roads before a correction names other turns, and may promise too much.
    const isCurrent = (result.edition ?? this.#graph.edition) === this.#graph.edition;
    this.setBackground(isCurrent ? result.background : undefined);
    this.madeAt = now;
    this.knowledge.packAt(now);
    const { guide, prices, jams = [] }: Partial<PassResult> = isCurrent ? result : {};
    this.guide = {
      leastMs: guide ?? this.#graph.tables.segments.freeFlowMs,
      until: guide ? now + GUIDED_MS : 0,
      jams,
      prices,
    };
    this.#router?.tighten?.(this.travelTime, this.guide.leastMs, this.guide.until, prices);
    this.#router?.foresee?.(this.travelTime, jams);
    this.#floor = floorOf(jams, this.#graph);
    this.#owed = Array.from(since, ({ before, after }) => [now, before?.plan, after?.plan]);
    if (!this.putsOff) this.catchUp();
  }

  #count(change: Change, now: number): void {
    const [, before, after] = change;
    this.#note(change);
    this.#owed.push([now, before?.plan, after?.plan]);
    if (!this.putsOff) this.catchUp();
  }

  #note([id, before, after]: Change): void {
    this.#unsent.set(id, { before: this.#unsent.has(id) ? this.#unsent.get(id)?.before : before, after });
    this.#calendar.change(id, before, after);
  }

  #bookedOf(trip: Trip): Booked {
    const booked = bookedOf(trip);
    booked.unannounced &&= this.drivers.foretells(trip, trip.knownAt);
    return booked;
  }

  /** What the engine must be told in order to hold just the trips that leave before a time. */
  #takeChanges(reach: number): [string, Booked | undefined][] {
    const changes = new Map<string, Booked | undefined>();
    for (const [id, { before, after }] of this.#unsent) {
      if (after && after.plan.departAt < reach) changes.set(id, this.#bookedOf(after));
      else if (before && before.plan.departAt < this.#reach) changes.set(id, undefined);
    }
    for (const trip of this.#calendar.trips(reach, this.#reach)) changes.set(trip.id, undefined);
    for (const trip of this.#calendar.trips(this.#reach, reach)) {
      if (!changes.has(trip.id)) changes.set(trip.id, this.#bookedOf(trip));
    }
    this.#unsent = new Map();
    this.#reach = reach;
    return [...changes];
  }

  #takeLaterHour(reach: number): LaterHour | undefined {
    const hour = this.#calendar.takeStalest(reach);
    if (hour === undefined) return undefined;
    const trips = [...this.#calendar.trips((hour - 1) * HOUR_MS, (hour + 1) * HOUR_MS)]
      .filter(({ plan }) => plan.arriveAt > hour * HOUR_MS - LEAD_IN_MS)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    return { hour, trips: trips.map(bookedOf).flatMap(drivesOf) };
  }
}
