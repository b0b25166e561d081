import type { ReportBody, Trip, TripSummary } from "../protocol/trips.ts";
import type { Client } from "./client.ts";
import { MINUTE_MS } from "./demand.ts";
import type { Whereabouts } from "./deviations.ts";
import { hindrancesOf } from "./hindrances.ts";
import { legOn, legsOf, plannedPlace } from "./legs.ts";
import { Motion, type Arrival } from "./motion.ts";
import { keepsToPlan, LEAST_TOLERANCE_MS } from "./phone.ts";
import { seededRandom } from "./random.ts";
import { inGroups } from "./requests.ts";
import type { Roads } from "./roads.ts";
import { fixOf, vehicleOf, type Vehicle } from "./vehicle.ts";

/** A longer jump of the clock is not driven through: the vehicles begin again from where their plans have them. */
const LONGEST_DRIVE_MS = 15 * MINUTE_MS;
/** A driver whose `resumed` did not get through drives on all the same. */
const LONGEST_STOP_MS = 20 * MINUTE_MS;
/** An arrival that is this long past, as the plan's is too, has been presumed by the server and is not worth a report. */
const OLD_NEWS_MS = 3 * MINUTE_MS;
/** Sets a driver's draws on the road apart from those that made the trip. */
const DRIVING_KEY = 1;

/** Whose vehicles are driven, and how much trouble is taken over it. */
export interface Charge {
  /** The numbers that seed a trip's driver. Nothing for a trip that is left to a driver of its own. */
  keysOf(id: string): number[] | undefined;
  roadsAskedPerMove: number;
}

const DEMO: Charge = {
  keysOf: (id) => /^demo-(\d+)-(\d+)$/.exec(id)?.slice(1).map(Number),
  roadsAskedPerMove: 100,
};

interface Journey {
  vehicle: Vehicle;
  /** The latest that the server has told of the trip. */
  latest: Pick<TripSummary, "revision" | "distanceM"> & { departAt: number };
  /** The plan that the phone has in full. */
  held?: Pick<TripSummary, "revision" | "distanceM">;
  /** The plan goes another way from a junction that the vehicle has already passed. */
  astray?: boolean;
  stopped?: boolean;
  reportedAt?: number;
}

/** Joins the vehicles to the server, as their phones do: plans come in, and reports go out. */
export class Journeys {
  private readonly client: Client;
  private readonly roads: Roads;
  private readonly seed: number;
  private readonly onError: (error: unknown) => void;
  private readonly charge: Charge;
  private readonly journeys = new Map<string, Journey>();
  private motion = new Motion(0);
  private arrivals: Arrival[] = [];
  private now = -Infinity;
  private cursor?: string;

  constructor(client: Client, roads: Roads, seed: number, onError: (error: unknown) => void, charge = DEMO) {
    this.charge = charge;
    this.client = client;
    this.roads = roads;
    this.seed = seed;
    this.onError = onError;
  }

  /** How many vehicles have yet to arrive. */
  get size(): number {
    return this.journeys.size;
  }

  /** A trip that has been booked. */
  expect(trip: Trip | TripSummary): void {
    const keys = this.charge.keysOf(trip.id);
    if (!keys || this.journeys.has(trip.id) || isOver(trip)) return;
    const vehicle = vehicleOf(trip.id, trip.speed, seededRandom(this.seed, ...keys, DRIVING_KEY));
    const journey = { vehicle, latest: newsOf(trip) };
    this.journeys.set(trip.id, journey);
    if ("segments" in trip) this.takeUp(journey, trip);
  }

  /** Moves the vehicles up to a time, on the routes that the server has given them by then. Nothing is reported. */
  async drive(now: number): Promise<void> {
    if (now === this.now) return;
    if (now - this.now > LONGEST_DRIVE_MS) await this.beginAt(now);
    await this.readRevisions();
    await this.fetchPlans(({ latest, held }) => !held && latest.departAt <= now);
    const wanted = this.roads.wanted(this.charge.roadsAskedPerMove);
    const segments = await inGroups(wanted, (id) => this.client.segment(id), this.onError);
    this.roads.learn(segments.map(([, segment]) => segment));
    this.motion.hindrances = hindrancesOf(await this.client.activeIncidents());

    for (const arrival of this.motion.advance(now)) {
      this.journeys.delete(arrival.vehicle.id);
      this.arrivals.push(arrival);
    }
    this.now = now;
    // Only a plan of another length is another route. New times for the same one can wait until there are reports.
    await this.fetchPlans(({ latest, held }) => !!held && Math.abs(latest.distanceM - held.distanceM) > 0.1);
  }

  /** Sends what the phones have to say at the time that has been driven to. */
  async report(now: number, signal?: AbortSignal): Promise<void> {
    const arrivals = this.arrivals
      .splice(0)
      .filter(({ vehicle, at }) => Math.max(at, vehicle.legs[vehicle.legs.length - 1].exitAt) > now - OLD_NEWS_MS);
    const arrive = ({ vehicle, at }: Arrival) => this.client.report(vehicle.id, { kind: "arrived", at });
    await inGroups(arrivals, arrive, this.onError, signal);

    await this.fetchPlans(({ latest, held }) => !!held && latest.revision > held.revision, signal);
    const due = [...this.journeys.values()].flatMap((journey) => {
      const report = this.reportOf(journey, now);
      if (report) journey.reportedAt = now;
      return report ? { journey, report } : [];
    });
    const send = ({ journey, report }: (typeof due)[number]) => this.client.report(journey.vehicle.id, report);
    for (const [{ journey }, trip] of await inGroups(due, send, this.onError, signal)) {
      this.takeUp(journey, trip);
      // The server has taken the position for one on another road close by, and there is no telling it otherwise.
      if (journey.astray) this.takeUp(journey, trip, true);
    }
  }

  /** Cancels the trips of all that have yet to arrive, and says how many those were. */
  async giveUp(): Promise<number> {
    const ids = [...this.journeys.keys()];
    await inGroups(ids, (id) => this.client.report(id, { kind: "cancelled" }), this.onError);
    return ids.length;
  }

  /** Nothing for a vehicle that is not on the road. */
  whereabouts(id: string): Whereabouts | undefined {
    const vehicle = this.onRoad(id);
    return vehicle && { fix: fixOf(vehicle), passed: vehicle.legs.slice(0, vehicle.leg).map(({ road }) => road.id) };
  }

  hold(id: string, until: number): void {
    const vehicle = this.onRoad(id);
    if (vehicle) this.motion.park(vehicle, until);
  }

  /** Makes a vehicle do what its driver has just reported. */
  deviated(trip: Trip, now: number): void {
    const journey = this.journeys.get(trip.id);
    if (!journey) return;
    this.takeUp(journey, trip, trip.reason === "off-route");
    journey.reportedAt = now;
    journey.stopped = trip.reason === "stopped";
    if (journey.stopped) this.hold(trip.id, now + LONGEST_STOP_MS);
    if (trip.reason === "resumed") this.hold(trip.id, now);
  }

  private onRoad(id: string): Vehicle | undefined {
    const vehicle = this.journeys.get(id)?.vehicle;
    return vehicle && this.motion.has(vehicle) ? vehicle : undefined;
  }

  private reportOf({ vehicle, astray, stopped, reportedAt = -Infinity }: Journey, now: number): ReportBody | undefined {
    const parked = stopped && vehicle.at > now;
    if (!this.motion.has(vehicle) || parked || now - reportedAt < LEAST_TOLERANCE_MS) return undefined;
    if (!astray && keepsToPlan(vehicle, now)) return undefined;
    const barred = vehicle.waiting && this.motion.isClosed(vehicle.legs[vehicle.leg + 1].road);
    return { kind: astray ? "off-route" : barred ? "replan" : "progress", at: now, ...fixOf(vehicle) };
  }

  /** Takes over the trips that are under way, which an earlier run may have booked. */
  private async beginAt(now: number): Promise<void> {
    const { trips, cursor } = await this.client.underWay();
    for (const [id, { latest, held }] of this.journeys) if (held || latest.departAt < now) this.journeys.delete(id);
    this.motion = new Motion(now);
    this.arrivals = [];
    this.cursor = cursor;
    this.now = now;
    for (const trip of trips) this.expect(trip);
  }

  private async readRevisions(): Promise<void> {
    const { trips, cursor } = await this.client.revisions(this.cursor);
    for (const trip of trips) {
      const journey = this.journeys.get(trip.id);
      if (!journey || trip.revision <= journey.latest.revision) continue;
      journey.latest = newsOf(trip);
      if (isOver(trip)) this.end(journey);
    }
    this.cursor = cursor;
  }

  private async fetchPlans(needs: (journey: Journey) => boolean, signal?: AbortSignal): Promise<void> {
    const needy = [...this.journeys.values()].filter(needs);
    const plans = await inGroups(needy, ({ vehicle }) => this.client.trip(vehicle.id), this.onError, signal);
    for (const [journey, trip] of plans) this.takeUp(journey, trip);
  }

  /** With `moved`, or if it is not on the road yet, the vehicle is put where the plan has it. */
  private takeUp(journey: Journey, trip: Trip, moved = false): void {
    const { vehicle } = journey;
    const legs = isOver(trip) ? [] : legsOf(trip, this.roads);
    if (legs.length === 0) return this.end(journey);
    journey.held = journey.latest = newsOf(trip);
    if (moved || !this.motion.has(vehicle)) {
      journey.astray = false;
      return this.motion.put(vehicle, legs, plannedPlace(legs, this.now), Math.max(this.now, legs[0].enterAt));
    }
    const leg = legOn(legs, vehicle.legs[vehicle.leg].road, this.now);
    journey.astray = leg < 0;
    if (leg >= 0) this.motion.steer(vehicle, legs, leg);
  }

  private end({ vehicle }: Journey): void {
    this.motion.remove(vehicle);
    this.journeys.delete(vehicle.id);
  }
}

const newsOf = ({ revision, distanceM, departAt }: TripSummary) => ({
  revision,
  distanceM,
  departAt: Date.parse(departAt),
});

/** The status does not tell: a trip is presumed to have arrived while its vehicle may still be in a jam. */
const isOver = ({ reason }: TripSummary) => reason === "arrived" || reason === "cancelled" || reason === "lost";
