import type { ClockReading } from "../../../backend/protocol/clock.ts";
import type { IntentBody, Trip } from "../../../backend/protocol/trips.ts";
import type { Fix } from "../../../routing/tracking/tracker.ts";
import { get, post, refusals, type Refusal } from "../../api/requests.ts";
import type { EventSocket } from "../../api/subscriptions.ts";
import { Access } from "./access.ts";
import { Drive, tripPath, type DriveParts } from "./drive.ts";
import { Lease, LEASE_S } from "./lease.ts";
import { newId } from "./new-id.ts";
import { Outbox, type Letter } from "./outbox.ts";
import type { Spot } from "./recents.ts";
import { ServerClock } from "./server-clock.ts";
import { shelf } from "./shelf.ts";

const TICK_MS = 1000;
/** Some phones give no fixes while they stand. After this long, the last one is taken to hold still. */
const STILL_AFTER_MS = 10_000;
const STILL_MS = 0.5;

export interface Listener {
  onChange(): void;
  /** A plan that the server made of its own accord. */
  onAdvice(trip: Trip): void;
  onRefused(refusal: Refusal): void;
  /** The trip was ended by someone else, or the server has forgotten it. */
  onEnded(): void;
}

/** Wires a drive to the clock, the outbox and the lease. The outbox outlasts the drive, for its last reports. */
export class Session {
  readonly clock = new ServerClock(shelf("clock"), () => get<ClockReading>("/v1/clock"));
  readonly access = new Access((admitted) => {
    if (admitted) this.resume();
    this.listener?.onChange();
  });
  readonly outbox: Outbox;
  drive?: Drive;
  listener?: Listener;
  /** Another tab has taken over. */
  closed = false;
  private readonly socket: EventSocket;
  private readonly parts: DriveParts;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private lease?: Lease;
  private hasSignal = false;
  private attempt?: { intent: string; id: string };

  constructor(socket: EventSocket) {
    this.socket = socket.on("connect", () => void this.outbox.flush());
    // Only the server's word ends a socket for good, and it gives it when a key or a session ends.
    socket.on("disconnect", (reason) => reason === "io server disconnect" && this.access.check());
    socket.on("connect_error", () => socket.active || this.access.check());
    refusals.addEventListener("key", () => this.access.check());
    this.outbox = new Outbox({
      shelf: shelf("outbox"),
      post,
      onDelivered: (letter, answer) => this.delivered(letter, answer),
      onRefused: (letter, refusal) => this.refused(letter, refusal),
      onMisdated: () => void this.clock.set(),
      onDelayed: () => this.listener?.onChange(),
    });
    this.parts = {
      shelves: { trip: shelf("trip"), state: shelf("drive") },
      now: () => this.clock.now(),
      send: (letter) => this.outbox.add(letter),
    };
    this.follow(Drive.resume(this.parts));
    this.reconnect();
  }

  reconnect(): void {
    if (this.closed) return;
    void this.clock.set();
    this.access.check();
    this.resume();
    // Closing it first skips what is left of its wait.
    if (this.lease && !this.socket.connected && this.socket.io._reconnecting) this.socket.disconnect().connect();
  }

  /** Trying again keeps the id, so that a booking whose answer was lost is not made twice. */
  async book(intent: IntentBody, destination: Spot, simulated: boolean): Promise<void> {
    const text = JSON.stringify(intent);
    if (this.attempt?.intent !== text) this.attempt = { intent: text, id: newId() };
    const booking = post<Trip>("/v1/trips", { ...intent, id: this.attempt.id, leaseS: LEASE_S });
    const [trip] = await Promise.all([booking, this.clock.set()]);
    this.attempt = undefined;
    this.follow(Drive.begin(this.parts, trip, destination, simulated));
    this.tick();
  }

  /** Undefined says that the signal is lost, and then no fix is not a sign of standing still. */
  takeFix(fix: Fix | undefined): void {
    this.hasSignal = fix !== undefined;
    if (fix && !this.drive?.state.simulation) this.act((drive) => drive.takeFix(fix));
  }

  /** Does something to the drive, and shows what came of it. */
  act(action: (drive: Drive) => void): void {
    if (!this.drive) return;
    action(this.drive);
    if (this.drive.state.arrivedAt !== undefined) this.release();
    this.listener?.onChange();
  }

  end(): void {
    this.drive?.forget();
    this.follow(undefined);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.ticker);
    this.outbox.close();
    this.follow(undefined);
  }

  /** Takes up what has waited for a key. */
  private resume(): void {
    if (this.closed || this.access.needsKey) return;
    void this.outbox.flush();
    if (this.lease && !this.socket.active) this.socket.connect();
  }

  private follow(drive: Drive | undefined): void {
    this.release();
    this.drive = drive;
    if (drive && drive.state.arrivedAt === undefined) {
      const { id } = drive.trip;
      this.lease = new Lease(
        {
          socket: this.socket,
          trip: id,
          revision: () => drive.state.revision,
          heartbeat: () => post<Trip>(`${tripPath(id)}/heartbeat`, {}),
          onTrip: (trip) => this.takeTrip(trip),
          onUnknown: () => this.endedElsewhere(),
        },
        this.clock.now() - drive.state.heardAt,
      );
    }
    this.listener?.onChange();
  }

  private release(): void {
    this.lease?.end();
    this.lease = undefined;
  }

  private tick(): void {
    this.act((drive) => {
      const { simulation, tracking } = drive.state;
      const { last } = tracking.trail;
      const at = this.clock.now();
      if (simulation) drive.simulateNow();
      else if (this.hasSignal && last && (last.speedMs ?? Infinity) < STILL_MS && !document.hidden) {
        // After a longer gap the page has been asleep, and the vehicle may be anywhere.
        if (at - last.at >= STILL_AFTER_MS && at - last.at < 2 * STILL_AFTER_MS) drive.takeFix({ ...last, at });
      }
    });
  }

  private takeTrip(trip: Trip): void {
    if (trip.id === this.drive?.trip.id && trip.status === "cancelled") return this.endedElsewhere();
    this.act((drive) => {
      if (drive.takeTrip(trip) && (trip.advice ?? trip.blockedBy ?? trip.noRoute)) this.listener?.onAdvice(trip);
    });
  }

  private delivered({ trip }: Letter, answer: unknown): void {
    if (trip === undefined || trip !== this.drive?.trip.id) return this.listener?.onChange();
    this.lease?.renewed();
    this.takeTrip(answer as Trip);
  }

  private refused({ trip, perishable }: Letter, refusal: Refusal): void {
    const isOver = ["trip-ended", "not-found", "trip-gone"].includes(refusal.problem.code);
    if (trip !== undefined && (trip !== this.drive?.trip.id || !this.lease)) return this.listener?.onChange();
    if (trip !== undefined && isOver) return this.endedElsewhere();
    // A position that the server can make nothing of, such as in a car park, is not the driver's concern.
    if (perishable) this.drive?.takeRefusal();
    else this.listener?.onRefused(refusal);
    this.listener?.onChange();
  }

  private endedElsewhere(): void {
    this.end();
    this.listener?.onEnded();
  }
}
