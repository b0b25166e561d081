/**
 * The demo's ground truth. Time goes in steps, and in each a vehicle covers the distance that the density of its road
 * allows. A road has limited room and lets vehicles out one headway apart, so lines form and reach back.
 */
import type { Leg, Place } from "./legs.ts";
import type { Build, Road } from "./roads.ts";
import { junctionMs, type Vehicle } from "./vehicle.ts";

/** Steps lie on a fixed grid, so the outcome does not depend on how often the clock is read. */
const STEP_MS = 2000;
/** Of one lane, for a standing vehicle. */
const SPACING_M = 7.5;
/** A shorter road is part of a junction, where a step's worth of vehicles must fit and density means little. */
const SHORTEST_M = 30;
/** The share of free-flow speed that is left on a full road. */
const CRAWL = 0.2;
/** After this long before a full road a driver squeezes in, so that a ring of full roads cannot lock for good. */
const PATIENCE_MS = 45_000;

/** What an incident leaves of a road. With no capacity nobody enters it, and those on it drive off. */
export type Hindrance = (build: Build) => Build;

export interface Arrival {
  vehicle: Vehicle;
  at: number;
}

interface Load {
  count: number;
  /** Those who wait at the end, the first one first. */
  line: Vehicle[];
  /** When the next may leave. */
  openAt: number;
  /** Since when the first in line has had no room to go on. */
  blockedAt?: number;
}

const roadOf = ({ legs, leg }: Vehicle) => legs[leg].road;

export class Motion {
  /** By the id of the segment. */
  hindrances = new Map<string, Hindrance>();
  private now: number;
  private readonly vehicles = new Set<Vehicle>();
  private readonly loads = new Map<Road, Load>();
  private readonly lined = new Set<Road>();
  /** The latest first. */
  private departures: Vehicle[] = [];
  private arrivals: Arrival[] = [];

  constructor(now: number) {
    this.now = Math.floor(now / STEP_MS) * STEP_MS;
  }

  has(vehicle: Vehicle): boolean {
    return this.vehicles.has(vehicle);
  }

  countOn(road: Road): number {
    return this.loads.get(road)?.count ?? 0;
  }

  isClosed(road: Road): boolean {
    return this.hindrances.has(road.id) && this.hindered(road).capacityVph === 0;
  }

  /** The vehicle is at that place from `at` on, and no longer where it was. */
  put(vehicle: Vehicle, legs: Leg[], place: Place, at: number): void {
    this.remove(vehicle);
    Object.assign(vehicle, place, { legs, at });
    if (at < this.now + STEP_MS) this.enter(vehicle);
    else this.departures.push(vehicle);
  }

  /** Gives a vehicle another route, of which `leg` is on its present road. It keeps its place in any line. */
  steer(vehicle: Vehicle, legs: Leg[], leg: number): void {
    if (leg === legs.length - 1 || legs[leg].toM !== vehicle.legs[vehicle.leg].toM) this.leaveLine(vehicle);
    Object.assign(vehicle, { legs, leg });
  }

  /** The vehicle stands at the side of its road, where others can pass it. */
  park(vehicle: Vehicle, until: number): void {
    this.leaveLine(vehicle);
    vehicle.at = until;
  }

  remove(vehicle: Vehicle): void {
    if (!this.vehicles.delete(vehicle)) {
      if (vehicle.legs.length > 0) this.departures = this.departures.filter((other) => other !== vehicle);
      return;
    }
    this.leaveLine(vehicle);
    this.loadOf(roadOf(vehicle)).count--;
  }

  /** Moves everyone through the whole steps that end by `time`, and gives those who arrived. */
  advance(time: number): Arrival[] {
    this.departures.sort((a, b) => b.at - a.at);
    while (this.now + STEP_MS <= time) {
      this.now += STEP_MS;
      for (let next = this.departures.at(-1); next && next.at < this.now; next = this.departures.at(-1)) {
        this.departures.pop();
        this.enter(next);
      }
      for (const vehicle of this.vehicles) if (!vehicle.waiting) this.roll(vehicle);
      // A vehicle that gets through one line may reach another within the step; the loop then comes to that road again.
      for (const road of this.lined) this.discharge(road);
    }
    return this.arrivals.splice(0);
  }

  private enter(vehicle: Vehicle): void {
    this.vehicles.add(vehicle);
    this.loadOf(roadOf(vehicle)).count++;
  }

  private roll(vehicle: Vehicle): void {
    if (vehicle.at >= this.now) return;
    const { road, toM } = vehicle.legs[vehicle.leg];
    const load = this.loadOf(road);
    const { freeFlowKmh, lanes } = this.buildOf(road);
    const density = Math.min(1, (load.count - 1) / roomOn(road, lanes));
    const trafficKmh = freeFlowKmh * (1 - (1 - CRAWL) * density * density);
    const metresPerMs = Math.min(vehicle.topKmh, trafficKmh * vehicle.factor) / 3600;

    const arriving = vehicle.leg === vehicle.legs.length - 1;
    const endM = arriving ? toM : Math.min(toM, road.lengthM - (load.line.length * SPACING_M) / lanes);
    const neededMs = Math.max(0, endM - vehicle.offsetM) / metresPerMs;
    const drivenMs = Math.min(neededMs, this.now - vehicle.at);
    vehicle.offsetM += drivenMs * metresPerMs;
    vehicle.at += drivenMs;
    if (drivenMs < neededMs) return;
    if (arriving) {
      this.remove(vehicle);
      this.arrivals.push({ vehicle, at: Math.round(vehicle.at) });
      return;
    }
    vehicle.at += junctionMs(vehicle);
    vehicle.waiting = true;
    load.line.push(vehicle);
    this.lined.delete(road);
    this.lined.add(road);
  }

  private discharge(road: Road): void {
    const load = this.loadOf(road);
    const { capacityVph, lanes } = this.buildOf(road);
    while (load.openAt < this.now) {
      const vehicle = this.nextOut(load, lanes);
      if (!vehicle) break;
      // One that was held up cannot make up for it by leaving in an earlier step.
      vehicle.at = Math.max(vehicle.at, load.openAt, this.now - STEP_MS);
      load.openAt = vehicle.at + 3_600_000 / capacityVph;
      this.leaveLine(vehicle);
      load.count--;
      vehicle.offsetM = vehicle.legs[++vehicle.leg].fromM;
      this.loadOf(roadOf(vehicle)).count++;
      this.roll(vehicle);
    }
    for (const [rank, vehicle] of load.line.entries()) {
      const placeM = Math.min(vehicle.legs[vehicle.leg].toM, road.lengthM - (rank * SPACING_M) / lanes);
      vehicle.offsetM = Math.max(vehicle.offsetM, placeM);
    }
    if (load.line.length === 0) this.lined.delete(road);
  }

  /** One vehicle without room ahead holds up a lane. One that waits for a closed road lets the others by. */
  private nextOut(load: Load, lanes: number): Vehicle | undefined {
    let blocked = 0;
    for (const vehicle of load.line) {
      const next = vehicle.legs[vehicle.leg + 1].road;
      if (vehicle.at >= this.now || this.isClosed(next)) continue;
      const hasRoom = this.countOn(next) < roomOn(next, this.buildOf(next).lanes);
      if (hasRoom || this.now - (load.blockedAt ??= this.now) >= PATIENCE_MS) {
        if (blocked === 0) load.blockedAt = undefined;
        return vehicle;
      }
      if (++blocked >= lanes) break;
    }
    return undefined;
  }

  private leaveLine(vehicle: Vehicle): void {
    if (!vehicle.waiting) return;
    const { line } = this.loadOf(roadOf(vehicle));
    line.splice(line.indexOf(vehicle), 1);
    vehicle.waiting = false;
    vehicle.at = Math.max(vehicle.at, this.now - STEP_MS);
  }

  private hindered(road: Road): Build {
    return this.hindrances.get(road.id)?.(road.build) ?? road.build;
  }

  private buildOf(road: Road): Build {
    const build = this.hindered(road);
    return build.capacityVph > 0 ? build : road.build;
  }

  private loadOf(road: Road): Load {
    let load = this.loads.get(road);
    if (!load) this.loads.set(road, (load = { count: 0, line: [], openAt: 0 }));
    return load;
  }
}

function roomOn({ lengthM }: Road, lanes: number): number {
  return (Math.max(SHORTEST_M, lengthM) * lanes) / SPACING_M;
}
