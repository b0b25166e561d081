import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Place } from "../../../routing/graph/roads.ts";
import { Matcher } from "../../../routing/matching/matcher.ts";
import type { RouteFinder } from "../../../routing/search/routes.ts";
import { faultOf, OLDEST_MS } from "../../../routing/tracking/fixes.ts";
import {
  afterRefusal,
  DEFAULT_TOLERANCES,
  startTracking,
  track,
  type DropReason,
  type Fix,
  type TrackedRoute,
  type TrackerState,
} from "../../../routing/tracking/tracker.ts";
import { Problem } from "../../protocol/problem.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Traffic } from "../traffic.ts";
import { Turns } from "../turns.ts";
import { Inbox } from "./inbox.ts";
import { drivesIn, NOT_SEEN, placeOf, roam, type Roaming } from "./roaming.ts";
import { Roster, vehicleKey } from "./roster.ts";

const FORGET_MS = 60 * MINUTE_MS;
/** A vehicle is observed for this long after its last fix. */
const OBSERVED_MS = 2 * MINUTE_MS;
/** A drive is held against the forecast of its time, which is not kept for long. */
const STALE_LESSON_MS = 15 * MINUTE_MS;
/** Other requests are answered after each group of this many fixes or vehicles. */
const GROUP = 32;

export interface DevicesParts {
  traffic: Pick<Traffic, "atlas" | "journal" | "dispatcher" | "lookout" | "duty">;
  router: RouteFinder;
  routeOf(trip: Trip): TrackedRoute;
  /** How long, by the wall clock, a device must be quiet before the fixes that wait for older ones are taken. */
  settleMs?: number;
  /** Beyond this many, the one that has been silent for longest is forgotten. */
  mostDevices?: number;
}

/** What is known of a vehicle: how it follows its trip, or else how it roams. */
type Knowledge = { trip: string; tracker: TrackerState; roaming?: undefined } | { trip?: undefined; roaming: Roaming };

interface Device {
  id: string;
  inbox: Inbox<Knowledge>;
  heardAt: number;
  /** Of its requests. */
  turns: Turns;
  timer?: NodeJS.Timeout;
}

export interface Observation {
  vehicle: string;
  owner?: string;
  fix: Fix;
  place: Place;
}

export type Drops = Partial<Record<DropReason, number>>;

/**
 * Does for trackers that only send positions what a driver's phone does for itself. None of what it holds is stored.
 * It emits `fix` for each one received, `dropped` with the reason, and `failed` for an error that no request is told of.
 * In a cluster the holder follows them all, since one device's fixes may come to any node.
 */
export class Devices extends EventEmitter<{ fix: []; dropped: [DropReason]; failed: [unknown] }> {
  /** Takes fixes in any order. It answers once the reports that they led to are stored, unless they have to wait. */
  readonly receive: (vehicle: string, fixes: readonly Fix[], owner?: string) => Promise<Drops>;
  /** The vehicles that are on a road now, and have no trip. */
  readonly observed: () => Promise<Observation[]>;
  readonly #parts: Required<DevicesParts>;
  readonly #roster: Roster;
  readonly #matcher: Matcher;
  /** The one that has been silent for longest comes first. */
  readonly #devices = new Map<string, Device>();
  readonly #routes = new WeakMap<Trip, TrackedRoute>();
  readonly #places = new WeakMap<Roaming, Place | undefined>();

  constructor(parts: DevicesParts) {
    super();
    this.#parts = { settleMs: 2000, mostDevices: 20_000, ...parts };
    this.#roster = new Roster(parts.traffic.journal);
    this.#matcher = new Matcher(parts.traffic.atlas.roads, parts.router);
    const { journal, duty } = parts.traffic;
    this.receive = duty.atHolder("fixes", this.#receive.bind(this));
    this.observed = duty.atHolder("observed", this.#observed.bind(this));
    duty.watch(() => this.#forget(() => true));
    journal.on("reduced", (ids) =>
      this.#forget(({ inbox: { state } }) => state.trip !== undefined && ids.has(state.trip)),
    );
    journal.on("vehicle-erased", (vehicle, owner) =>
      this.#forget(({ id }) =>
        owner === undefined ? id.split("\n")[0] === vehicle : id === vehicleKey(vehicle, owner),
      ),
    );
  }

  get size(): number {
    return this.#devices.size;
  }

  async #receive(vehicle: string, fixes: readonly Fix[], owner?: string): Promise<Drops> {
    const id = vehicleKey(vehicle, owner);
    const { now } = this.#parts.traffic.dispatcher;
    const drops: Drops = {};
    const sound = fixes.filter((fix) => {
      this.emit("fix");
      const fault = faultOf(fix, now - OLDEST_MS, now, DEFAULT_TOLERANCES.worstAccuracyM);
      if (fault) this.#drop(fault, drops);
      return !fault;
    });
    if (sound.length === 0) return drops;

    const device = this.#heardFrom(id, now);
    await device.turns.take(async () => {
      const { inbox } = device;
      for (const fix of sound.sort((a, b) => a.at - b.at))
        if (!inbox.add({ ...fix, receivedAt: now })) this.#drop("repeated", drops);
      clearTimeout(device.timer);
      const trip = this.#roster.tripOf(id, now);
      if (trip) await this.#parts.traffic.dispatcher.heartbeat(trip.id);
      if (!inbox.hasHole(trip?.plan.departAt)) return this.#empty(device, drops);
      const settle = () => device.turns.take(() => this.#empty(device, {}));
      device.timer = setTimeout(() => void settle().catch((error) => this.emit("failed", error)), this.#parts.settleMs);
      device.timer.unref();
    });
    return drops;
  }

  async #observed(): Promise<Observation[]> {
    const { now } = this.#parts.traffic.dispatcher;
    const found: Observation[] = [];
    let matched = 0;
    for (const { id, inbox } of [...this.#devices.values()]) {
      const { roaming } = inbox.state;
      const fix = roaming?.fixes.at(-1);
      if (!roaming || !fix || fix.at <= now - OBSERVED_MS || this.#roster.tripOf(id, now)) continue;
      if (!this.#places.has(roaming)) {
        this.#places.set(roaming, placeOf(roaming, this.#matcher, this.#parts.router));
        if (++matched % GROUP === 0) await setImmediate();
      }
      const place = this.#places.get(roaming);
      const [vehicle, owner] = id.split("\n");
      if (place) found.push({ vehicle, owner, fix, place });
    }
    return found;
  }

  #forget(isErased: (device: Device) => boolean): void {
    for (const device of this.#devices.values()) {
      if (!isErased(device)) continue;
      clearTimeout(device.timer);
      this.#devices.delete(device.id);
    }
  }

  #drop(reason: DropReason, drops: Drops): void {
    drops[reason] = (drops[reason] ?? 0) + 1;
    this.emit("dropped", reason);
  }

  #heardFrom(id: string, now: number): Device {
    const devices = this.#devices;
    const device = devices.get(id) ?? {
      id,
      inbox: new Inbox<Knowledge>({ roaming: NOT_SEEN }),
      heardAt: now,
      turns: new Turns(),
    };
    device.heardAt = now;
    devices.delete(id);
    for (const oldest of devices.values()) {
      if (devices.size < this.#parts.mostDevices && oldest.heardAt > now - FORGET_MS) break;
      devices.delete(oldest.id);
    }
    devices.set(id, device);
    return device;
  }

  /** If the store fails, the fix stays where it is, and is taken when the device sends anything again. */
  async #empty({ id, inbox }: Device, drops: Drops): Promise<void> {
    for (let fix = inbox.next, count = 1; fix; fix = inbox.next, count++) {
      const trip = this.#roster.tripOf(id, fix.at);
      const { known, final, dropped } = trip
        ? await this.#follow(trip, inbox.state, fix)
        : this.#watch(inbox.state, fix);
      inbox.take(known, final);
      if (dropped) this.#drop(dropped, drops);
      if (count % GROUP === 0) await setImmediate();
    }
  }

  async #follow(trip: Trip, before: Knowledge, fix: Fix) {
    const route = this.#routes.get(trip) ?? this.#parts.routeOf(trip);
    this.#routes.set(trip, route);
    const { state, reports, dropped } = track(route, before.trip === trip.id ? before.tracker : startTracking(), fix);
    let tracker = state;
    for (const report of reports) {
      const revised = await this.#parts.traffic.dispatcher.report(trip.id, report).catch((error: unknown) => {
        if (!(error instanceof Problem) || error.code === "unavailable") throw error;
        return trip;
      });
      if (revised.revision === trip.revision) tracker = afterRefusal(tracker);
    }
    return { known: { trip: trip.id, tracker }, final: reports.length > 0, dropped };
  }

  #watch(before: Knowledge, fix: Fix) {
    const { dispatcher, lookout } = this.#parts.traffic;
    const { roaming, dropped, lesson } = roam(before.roaming ?? NOT_SEEN, fix);
    const fresh = lesson && fix.at > dispatcher.now - STALE_LESSON_MS;
    for (const spans of fresh ? drivesIn(lesson, this.#matcher) : [])
      lookout.observed(spans, spans[0].enterAt, spans[spans.length - 1].exitAt);
    return { known: { roaming }, final: lesson !== undefined, dropped };
  }
}
