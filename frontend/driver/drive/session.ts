import type { Socket } from "socket.io-client";
import type { ClockReading } from "../../../backend/protocol/clock.ts";
import type { IntentBody, Trip } from "../../../backend/protocol/trips.ts";
import type { Shift as Today } from "../../../backend/protocol/vehicles.ts";
import type { Fix } from "../../../routing/tracking/tracker.ts";
import { get, post, refusals, tripPath, type Refusal } from "../../api/requests.ts";
import type { EventSocket } from "../../api/subscriptions.ts";
import { postRenumbered } from "../shift/renumber.ts";
import { Shift, type Round, type ShiftNews, type ShiftParts } from "../shift/shift.ts";
import { Access, type Pairing } from "./access.ts";
import { Drive, type DriveParts } from "./drive.ts";
import { Lease, LEASE_S } from "./lease.ts";
import { newId } from "../../api/new-id.ts";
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
  /** The dispatcher has changed the vehicle's rounds. */
  onNews(news: ShiftNews): void;
}

/** Wires a drive to the clock, the outbox, the lease and a paired phone's shift. The outbox outlasts the drive, for its last reports. */
export class Session {
  readonly clock = new ServerClock(shelf("clock"), () => get<ClockReading>("/v1/clock"));
  readonly access = new Access((admitted) => {
    this.followPairing();
    if (admitted) this.resume();
    this.listener?.onChange();
  });
  readonly outbox: Outbox;
  drive?: Drive;
  shift?: Shift;
  listener?: Listener;
  /** Another tab has taken over. */
  closed = false;
  private readonly socket: EventSocket;
  private readonly shiftSocket: ShiftParts["socket"];
  private readonly shiftShelf = shelf<Today>("shift");
  private readonly savingShelf = shelf<boolean>("savesData");
  private isSaving = this.savingShelf.read() ?? false;
  private pairing?: Pairing;
  private readonly parts: DriveParts;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private lease?: Lease;
  private hasSignal = false;
  private attempt?: { intent: string; id: string };

  /** The first socket lasts for a drive, and the second for as long as the phone is paired. */
  constructor(socket: EventSocket, shiftSocket: ShiftParts["socket"]) {
    this.socket = socket.on("connect", () => void this.outbox.flush());
    // Only the server's word ends a socket for good, and it gives it when a key or a session ends.
    for (const one of [socket, shiftSocket] as Socket[]) {
      one.on("disconnect", (reason) => reason === "io server disconnect" && this.access.check());
      one.on("connect_error", () => one.active || this.access.check());
      one.auth = (give) => give({ key: this.access.pairing?.token });
    }
    this.shiftSocket = shiftSocket;
    refusals.addEventListener("key", () => this.access.check());
    this.outbox = new Outbox({
      shelf: shelf("outbox"),
      post: (_path, _body, letter) => postRenumbered(letter),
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
    this.pairing = this.access.pairing;
    this.follow(Drive.resume(this.parts));
    this.reconnect();
    this.openShift();
  }

  reconnect(): void {
    if (this.closed) return;
    void this.clock.set();
    this.access.check();
    this.resume();
    this.shift?.reconnect();
    // Closing it first skips what is left of its wait.
    if (this.lease && !this.socket.connected && this.socket.io._reconnecting) this.socket.disconnect().connect();
  }

  /** A phone that saves data opens no socket for its drive, and so answers no pings. A paired one needs a socket anyway. */
  get savesData(): boolean {
    return this.isSaving && !this.pairing;
  }

  set savesData(saves: boolean) {
    this.isSaving = saves;
    this.savingShelf.write(saves);
    this.listen();
    this.listener?.onChange();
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

  /** Needs no network: the round is on the phone, and the server is told when it can be. */
  start(round: Round, here?: Fix["position"]): void {
    if (!("geometry" in round)) return;
    const unsent = this.outbox.waiting.filter(({ trip }) => trip === round.id).map(({ body }) => Number(body.seq));
    const seq = unsent.length > 0 ? Math.max(round.seq ?? 0, ...unsent) : round.seq;
    this.follow(Drive.takeUp(this.parts, { ...round, seq }, here));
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
    this.shift?.end();
    this.follow(undefined);
  }

  /** Takes up what has waited for a key. */
  private resume(): void {
    if (this.closed || this.access.needsKey) return;
    void this.outbox.flush();
    this.listen();
  }

  private listen(): void {
    if (!this.lease || this.savesData) this.socket.disconnect();
    else if (!this.socket.active) this.socket.connect();
  }

  /** Nothing of one pairing's rounds stays on the phone for the next, but the reports that still wait. */
  private followPairing(): void {
    if (this.closed || this.pairing === this.access.pairing) return;
    this.pairing = this.access.pairing;
    this.shift?.end();
    this.shiftShelf.write(undefined);
    if (this.pairing ?? this.drive?.state.onShift) this.end();
    this.openShift();
  }

  private openShift(): void {
    const { pairing } = this;
    this.shift =
      pairing &&
      new Shift({
        socket: this.shiftSocket,
        shelf: this.shiftShelf,
        read: () => get<Today>(`/v1/vehicles/${encodeURIComponent(pairing.vehicle)}/shift?detail=full`),
        onChange: (news) => this.takeShift(news),
      });
  }

  private takeShift(news?: ShiftNews): void {
    const { drive, shift } = this;
    if (drive?.state.onShift && shift?.today) {
      const round = shift.roundOf(drive.trip.id);
      if (!round) this.end();
      else drive.countFrom(round.seq ?? 0);
      if (round && "geometry" in round && round.revision > drive.state.revision) this.takeTrip(round);
    }
    if (news) this.listener?.onNews(news);
    this.listener?.onChange();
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
      this.listen();
    }
    this.listener?.onChange();
  }

  private release(): void {
    this.lease?.end();
    this.lease = undefined;
    this.listen();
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
    this.shift?.take(trip);
  }

  private delivered({ trip }: Letter, answer: unknown): void {
    if (trip !== undefined && trip !== this.drive?.trip.id) this.shift?.take(answer as Trip);
    if (trip === undefined || trip !== this.drive?.trip.id) return this.listener?.onChange();
    this.lease?.renewed();
    this.takeTrip(answer as Trip);
  }

  private refused({ trip, perishable, body }: Letter, refusal: Refusal): void {
    const isOver = ["trip-ended", "not-found", "trip-gone"].includes(refusal.problem.code);
    if (trip !== undefined && (trip !== this.drive?.trip.id || !this.lease)) return this.listener?.onChange();
    if (trip !== undefined && isOver) return this.endedElsewhere();
    // The server has the round under way already, and the next position puts its times right.
    const isLateStart =
      this.drive?.state.onShift &&
      "departAt" in body &&
      ["already-departed", "in-the-past"].includes(refusal.problem.code);
    // A position that the server can make nothing of, such as in a car park, is not the driver's concern.
    if (perishable) this.drive?.takeRefusal();
    else if (!isLateStart) this.listener?.onRefused(refusal);
    this.listener?.onChange();
  }

  private endedElsewhere(): void {
    const { onShift } = this.drive?.state ?? {};
    this.end();
    if (onShift) this.listener?.onNews("roundRemoved");
    else this.listener?.onEnded();
  }
}
