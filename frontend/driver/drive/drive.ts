import type { IncidentKind } from "../../../backend/protocol/incident-reports.ts";
import type { MapSegments } from "../../../backend/protocol/map.ts";
import type { IntentBody, ReportBody, Trip } from "../../../backend/protocol/trips.ts";
import { afterRefusal, progressOf, routeOf, startTracking, track } from "../../../routing/tracking/tracker.ts";
import type { Fix, Progress, TrackedRoute, TrackerState } from "../../../routing/tracking/tracker.ts";
import { tripPath } from "../../api/requests.ts";
import { keyOfStop, type Stop } from "../shift/stops.ts";
import { newId } from "../../api/new-id.ts";
import type { Letter } from "./outbox.ts";
import type { Spot } from "./recents.ts";
import type { Shelf } from "./shelf.ts";
import { simulate, startSimulation, type Simulation } from "./simulation.ts";
import { wrongTurnOf } from "./wrong-turn.ts";

/** The server would no longer take a report of a trip that was due to end this long ago. */
const FORGOTTEN_AFTER_MS = 48 * 3_600_000;
const POSITION_REPORTS = ["off-route", "progress"];

/** What changes from one fix to the next. It is stored apart from the trip, which is large and changes seldom. */
export interface DriveState {
  destination: Spot;
  tracking: TrackerState;
  /** Of the last report made. */
  seq: number;
  /** The latest that the server has made. It is ahead of the trip's own if the server has given the trip up. */
  revision: number;
  /** When the server last answered. */
  heardAt: number;
  lost?: boolean;
  breakUntil?: number;
  arrivedAt?: number;
  simulation?: Simulation;
  /** It is one of a paired vehicle's rounds. */
  onShift?: true;
}

export interface DriveParts {
  shelves: { trip: Shelf<Trip>; state: Shelf<DriveState> };
  now: () => number;
  send: (letter: Letter) => void;
}

/** One booked trip on the phone: its plan, where the vehicle is on it, and the reports that follow. It has no timers. */
export class Drive {
  private readonly parts: DriveParts;
  trip: Trip;
  route: TrackedRoute;
  state: DriveState;

  private constructor(parts: DriveParts, trip: Trip, state: DriveState) {
    this.parts = parts;
    this.trip = trip;
    this.route = routeOf(trip);
    this.state = state;
  }

  static begin(parts: DriveParts, trip: Trip, destination: Spot, simulated: boolean): Drive {
    const now = parts.now();
    const state = { destination, tracking: startTracking(), seq: 0, revision: trip.revision, heardAt: now };
    const drive = new Drive(parts, trip, state);
    parts.shelves.trip.write(trip);
    drive.change({ simulation: simulated ? startSimulation(drive.route, now) : undefined });
    return drive;
  }

  /** Takes up a round that the dispatcher has booked. `seq` says that a phone has reported on it before. */
  static takeUp(parts: DriveParts, trip: Trip & { seq?: number }, here?: Fix["position"]): Drive {
    const drive = Drive.begin(parts, trip, { position: trip.destination, name: trip.lastStop?.name }, false);
    drive.change({ onShift: true, seq: trip.seq ?? 0 });
    if (trip.seq === undefined) drive.replan({ departAt: parts.now(), position: here });
    return drive;
  }

  /** The drive that was under way when the page was last open. */
  static resume(parts: DriveParts): Drive | undefined {
    const [trip, state] = [parts.shelves.trip.read(), parts.shelves.state.read()];
    if (!trip?.geometry || !state?.tracking) return undefined;
    return parts.now() - Date.parse(trip.arriveAt) < FORGOTTEN_AFTER_MS ? new Drive(parts, trip, state) : undefined;
  }

  get progress(): Progress | undefined {
    return progressOf(this.route, this.state.tracking);
  }

  /** The position for a report, if there is one that can be believed. */
  get whereabouts(): Pick<IntentBody, "heading"> & { position?: Fix["position"] } {
    const { progress } = this;
    return progress ? { position: progress.position, heading: Math.round(progress.heading) } : {};
  }

  takeFix(fix: Fix): void {
    if (this.state.arrivedAt !== undefined) return;
    // After the clock has been put back, every fix would look like an old one.
    const stale = fix.at < (this.state.tracking.trail.last?.at ?? 0) - 1000;
    const { state: tracking, reports } = track(this.route, stale ? startTracking() : this.state.tracking, fix);
    this.change({ tracking });
    for (const report of reports) this.report(report);
    this.revive();
  }

  /** Takes a revision from the server, and says whether it is a new plan. They may come twice, and out of order. */
  takeTrip(trip: Trip): boolean {
    if (trip.id !== this.trip.id) return false;
    const isNew = trip.revision > this.state.revision;
    this.change({ heardAt: this.parts.now(), revision: Math.max(trip.revision, this.state.revision) });
    if (!isNew) return false;
    // A lost trip's plan ends where it was given up, so the one before goes on guiding.
    this.change({ lost: trip.status === "lost" });
    if (this.state.lost) {
      this.revive();
      return false;
    }
    this.trip = trip;
    this.route = routeOf(trip);
    this.parts.shelves.trip.write(trip);
    if (trip.reason === "arrived") this.change({ arrivedAt: this.state.arrivedAt ?? Date.parse(trip.arriveAt) });
    return true;
  }

  /** The server could make nothing of a position, so no new plan will come of it. */
  takeRefusal(): void {
    this.change({ tracking: afterRefusal(this.state.tracking) });
  }

  replan(changes: Omit<Extract<ReportBody, { kind: "replan" }>, "kind" | "destination">, destination?: Spot): void {
    if (destination) this.change({ destination });
    this.report({ kind: "replan", ...this.whereabouts, ...changes, destination: destination?.position });
  }

  leaveNow(): void {
    const follow = this.trip.chosen && this.trip.segments.map(({ id }) => id);
    this.replan({ departAt: this.parts.now(), follow });
  }

  takeBreak(ms: number): void {
    const until = this.parts.now() + ms;
    this.change({ breakUntil: until });
    this.halt(true);
    this.report({ kind: "stopped", position: this.trip.start, ...this.whereabouts, until });
  }

  endBreak(): void {
    this.halt(false);
    this.report({ kind: "resumed", ...this.whereabouts });
  }

  /** A trip with no stops has only its end to be done with. */
  settle(kind: "done" | "skipped", stop: Stop): void {
    this.report(this.trip.legs ? { kind, leg: stop.leg } : { kind: "arrived" }, keyOfStop(stop));
  }

  /** Another phone of the same vehicle may have reported meanwhile. */
  countFrom(seq: number): void {
    if (seq > this.state.seq) this.change({ seq });
  }

  cancel(): void {
    this.report({ kind: "cancelled" });
  }

  reportIncident(kind: IncidentKind): void {
    const where = { position: this.trip.start, ...this.whereabouts };
    const body = { id: newId(), kind, ...where, at: this.parts.now(), trip: this.trip.id };
    this.parts.send({ path: "/v1/incident-reports", body });
  }

  /** Moves the simulated vehicle on to the present. */
  simulateNow(): void {
    if (!this.state.simulation) return;
    const { simulation, fix } = simulate(this.route, this.state.simulation, this.progress, this.parts.now());
    this.state = { ...this.state, simulation };
    this.takeFix(fix);
  }

  halt(halted: boolean): void {
    const { simulation } = this.state;
    if (simulation) this.change({ simulation: { ...simulation, halted } });
  }

  /** Says whether there was one to take. */
  takeWrongTurn(roads: MapSegments): boolean {
    const { simulation } = this.state;
    const line = simulation && wrongTurnOf(roads, this.trip, this.route, simulation.alongM);
    if (line) this.change({ simulation: { ...simulation, detour: { line, passedM: 0 } } });
    return line !== undefined;
  }

  forget(): void {
    this.parts.shelves.state.write(undefined);
    this.parts.shelves.trip.write(undefined);
  }

  /** With a fresh fix only: after a long silence, the last one says nothing of where the vehicle is. */
  private revive(): void {
    const { last } = this.state.tracking.trail;
    if (!this.state.lost || !last || this.parts.now() - last.at > 30_000) return;
    this.report({ kind: "progress", position: last.position, ...this.whereabouts });
  }

  /** The count is stored first. A crash between the two then skips a number, and never uses one twice. */
  private report(report: ReportBody, stop = this.stopOf(report)): void {
    const { kind } = report;
    const at = Number(report.at ?? this.parts.now());
    this.change({
      seq: this.state.seq + 1,
      lost: false,
      ...(kind === "arrived" && { arrivedAt: at }),
      ...(kind === "resumed" && { breakUntil: undefined }),
    });
    const { id } = this.trip;
    const body = { ...report, at, seq: this.state.seq };
    this.parts.send({
      path: `${tripPath(id)}/reports`,
      body,
      trip: id,
      ...(stop && "leg" in report && { stop }),
      perishable: POSITION_REPORTS.includes(kind),
    });
  }

  private stopOf(report: ReportBody): string | undefined {
    const leg = "leg" in report ? this.trip.legs?.at(report.leg) : undefined;
    return leg && keyOfStop(leg);
  }

  private change(changes: Partial<DriveState>): void {
    this.state = { ...this.state, ...changes };
    this.parts.shelves.state.write(this.state);
  }
}
