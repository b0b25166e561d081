import { EventEmitter } from "node:events";
import { Problem } from "../protocol/problem.ts";
import type { Intent, Report } from "../protocol/trips.ts";
import { declare } from "../trips/declare.ts";
import { mayNeedRemapping, remap } from "../trips/remap.ts";
import { revise } from "../trips/revise.ts";
import type { Situation } from "../trips/situation.ts";
import type { Trip } from "../trips/trip.ts";
import { bookAll, type Booked } from "./dispatch/booking.ts";
import { Office, type DispatcherParts } from "./dispatch/office.ts";
import { Recall } from "./dispatch/recall.ts";
import { reconsiderAll } from "./dispatch/reconsidering.ts";
import { Timekeeper } from "./dispatch/timekeeper.ts";
import { SOLE_DUTY, type Duty } from "./duty.ts";
import type { Leases } from "./leases.ts";
import type { Revision } from "./log.ts";

export type { Booked, DispatcherParts };

export const unknownTrip = (id: string) => new Problem("not-found", `id: there is no trip "${id}"`);
export const goneTrip = (id: string) =>
  new Problem("trip-gone", `id: trip "${id}" was erased, or has passed the retention period; only its counts are left`);

/**
 * Takes commands: decides what each one means, writes that to the log, and answers once it is committed. It emits
 * `late-report` for a report from before the CTI, which took effect at the CTI instead, and `heartbeat`.
 */
export class Dispatcher extends EventEmitter<{ "late-report": []; heartbeat: [] }> {
  readonly leases: Leases;
  /** What else falls due with time, and is done before `setClock` answers. */
  afterClockSet?: () => Promise<void>;
  readonly #parts: DispatcherParts;
  readonly #office: Office;
  readonly #timekeeper: Timekeeper;
  readonly #duty: Duty;
  readonly #setClock: (to: number) => Promise<void>;

  constructor(parts: DispatcherParts) {
    super();
    this.#parts = parts;
    this.#office = new Office(parts);
    this.#timekeeper = new Timekeeper(this.#office);
    this.leases = this.#office.leases;
    this.#duty = parts.duty ?? SOLE_DUTY;
    this.#setClock = this.#duty.atHolder("set-clock", async (to: number) => {
      await this.#timekeeper.move(() => {
        parts.clock.checkMove(this.now, to);
        return to;
      });
      await this.afterClockSet?.();
    });
  }

  get now(): number {
    return this.#office.now;
  }

  /** The trips that an intent could become. Nothing is booked. */
  suggest(intent: Intent, alternatives: number): Trip[] {
    return declare(intent.id ?? "", intent, this.situation(), alternatives);
  }

  async book(intent: Intent): Promise<Booked> {
    const [result] = await this.bookAll([intent]);
    if (result instanceof Problem) throw result;
    return result;
  }

  /** Books in order. An item that is already a problem, or that becomes one, stops none of the others. */
  bookAll(items: readonly (Intent | Problem)[]): Promise<(Booked | Problem)[]> {
    return bookAll(this.#office, items);
  }

  report(id: string, report: Report): Promise<Trip> {
    return this.#answerFor(id, (current) => {
      // Even a report that is refused or repeated is a sign of life.
      this.leases.renew(id);
      const situation = this.situation();
      const trip = revise(current.trip, report, situation);
      if (trip === current.trip) return trip;
      this.#office.write(trip, current);
      this.leases.renew(id); // A trip that was lost has a lease again only now.
      if ((report.at ?? situation.now) < situation.cti) this.emit("late-report");
      return trip;
    });
  }

  /** Renews the trip's lease, and writes nothing. A lost trip stays lost, since only a report can say where it is. */
  heartbeat(id: string): Promise<Trip> {
    return this.#answerFor(id, ({ trip }) => {
      this.leases.renew(id);
      this.emit("heartbeat");
      return trip;
    });
  }

  /**
   * Moves a manual clock, doing the work that falls due on the way at the time that it falls due. Of the forecast's
   * passes on the way, only the last is made.
   */
  setClock(to: number): Promise<void> {
    return this.#setClock(to);
  }

  /**
   * Does the work that fell due while nothing ran, and makes the first forecast. A restart alone revises no plan by it,
   * but a trip whose road the map has lost is routed again. A node of a cluster does this whenever it takes up the duty.
   */
  async start(): Promise<void> {
    if (!this.#duty.held) return;
    await this.#timekeeper.inTurn(async () => {
      await this.#timekeeper.catchUp();
      await this.#parts.lookout?.pass(this.now);
      const offMap = [...this.#parts.journal.live.trips()].filter((trip) => mayNeedRemapping(trip, this.#parts));
      await reconsiderAll(this.#office, offMap, undefined, remap);
    });
  }

  /** Does the work that is due by now. While an earlier tick is still at work on a forecast, it only keeps the time. */
  tick(): Promise<void> {
    if (!this.#duty.held) return Promise.resolve();
    return this.#timekeeper.isMoving ? this.#timekeeper.catchUp() : this.#timekeeper.move(() => this.now);
  }

  /** What a decision made now would go by. */
  situation(now = this.now): Situation {
    return this.#office.situation(now);
  }

  #answerFor(id: string, decide: (current: Revision) => Trip): Promise<Trip> {
    const recall = new Recall(this.#parts, [id]);
    return recall.whenReady(() =>
      this.#parts.journal.answer(() => {
        const current = recall.find(id);
        if (!current) throw unknownTrip(id);
        return decide(current);
      }),
    );
  }
}
