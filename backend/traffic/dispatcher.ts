import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { RouteFinder } from "../../routing/search/routes.ts";
import { Problem } from "../protocol/problem.ts";
import type { Intent, Report } from "../protocol/trips.ts";
import { declare, digestOf } from "../trips/declare.ts";
import { lapsed } from "../trips/lease.ts";
import { reconsider } from "../trips/reconsider.ts";
import { revise } from "../trips/revise.ts";
import type { Network, Situation } from "../trips/situation.ts";
import { prolongStop } from "../trips/stops.ts";
import { compact, type Trip } from "../trips/trip.ts";
import type { Clock } from "./clock.ts";
import type { Lookout } from "./forecast/lookout.ts";
import type { Journal } from "./journal.ts";
import { Leases } from "./leases.ts";
import type { Revision, Store } from "./log.ts";

/** A batch is booked this many trips at a time, with other requests answered in between. */
const BATCH_GROUP = 16;
/** On a running clock the CTI moves in steps, since each is a record and a message to every subscriber. */
const CTI_STEP_MS = 5000;

export interface DispatcherParts {
  journal: Journal;
  store: Store;
  network: Network;
  router: RouteFinder;
  clock: Clock;
  /** How far the CTI trails the clock. */
  graceMs: number;
  /** Without it, plans are made for empty roads and stand until a report comes. */
  lookout?: Lookout;
}

export interface Booked {
  trip: Trip;
  /** False when the same trip had been booked before. */
  created: boolean;
}

export const unknownTrip = (id: string) => new Problem("not-found", `id: there is no trip "${id}"`);

/**
 * Takes commands: decides what each one means, writes that to the log, and answers once it is committed. It emits
 * `late-report` for a report from before the CTI, which took effect at the CTI instead, and `heartbeat`.
 */
export class Dispatcher extends EventEmitter<{ "late-report": []; heartbeat: [] }> {
  readonly leases: Leases;
  readonly #parts: DispatcherParts;
  /** The last move of the clock that was asked for, if it is not done. Moves take turns. */
  #moving?: Promise<unknown>;

  constructor(parts: DispatcherParts) {
    super();
    this.#parts = parts;
    this.leases = new Leases(parts.journal.live, () => this.now);
  }

  get now(): number {
    return Math.max(this.#parts.clock.read(), this.#parts.journal.live.mark.knownAt);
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
  async bookAll(items: readonly (Intent | Problem)[]): Promise<(Booked | Problem)[]> {
    const recalled = this.#recaller(items.flatMap((item) => (item instanceof Problem ? [] : (item.id ?? []))));
    const results: (Booked | Problem)[] = [];
    const commits: Promise<Problem | void>[] = [];
    for (let first = 0; first < items.length; first += BATCH_GROUP) {
      if (first > 0) await setImmediate();
      await recalled((find) => {
        for (const item of items.slice(first, first + BATCH_GROUP)) results.push(this.#bookOne(item, find));
        commits.push(this.#parts.journal.settled().catch((refusal: Problem) => refusal));
      });
    }
    for (const refusal of await Promise.all(commits)) if (refusal) throw refusal;
    return results;
  }

  report(id: string, report: Report): Promise<Trip> {
    return this.#recaller([id])((find) =>
      this.#parts.journal.answer(() => {
        const current = find(id);
        if (!current) throw unknownTrip(id);
        // Even a report that is refused or repeated is a sign of life.
        this.leases.renew(id);
        const situation = this.situation();
        const trip = revise(current.trip, report, situation);
        if (trip === current.trip) return trip;
        this.#write(trip, current);
        this.leases.renew(id); // A trip that was lost has a lease again only now.
        if ((report.at ?? situation.now) < situation.cti) this.emit("late-report");
        return trip;
      }),
    );
  }

  /** Renews the trip's lease, and writes nothing. A lost trip stays lost, since only a report can say where it is. */
  heartbeat(id: string): Promise<Trip> {
    return this.#recaller([id])((find) =>
      this.#parts.journal.answer(() => {
        const current = find(id);
        if (!current) throw unknownTrip(id);
        this.leases.renew(id);
        this.emit("heartbeat");
        return current.trip;
      }),
    );
  }

  /**
   * Moves a manual clock, doing the work that falls due on the way at the time that it falls due. Of the forecast's
   * passes on the way, only the last is made.
   */
  setClock(to: number): Promise<void> {
    return this.#move(() => {
      this.#parts.clock.checkMove(this.now, to);
      return to;
    });
  }

  /** Does the work that fell due while nothing ran, and makes the first forecast. A restart alone revises no plan by it. */
  async start(): Promise<void> {
    await this.#parts.journal.answer(() => this.#advance(this.now));
    await this.#parts.lookout?.pass(this.now);
  }

  /** Does the work that is due by now. While an earlier tick is still at work on a forecast, it only keeps the time. */
  tick(): Promise<void> {
    return this.#moving ? this.#parts.journal.answer(() => this.#advance(this.now)) : this.#move(() => this.now);
  }

  /** What a decision made now would go by. */
  situation(now = this.now): Situation {
    const { network, router, journal, lookout } = this.#parts;
    return { network, router, now, cti: journal.live.mark.cti, outlook: lookout?.forecast };
  }

  async #move(target: () => number): Promise<void> {
    const { journal, lookout } = this.#parts;
    const work = async () => {
      const leaving = target() > this.now && this.#parts.clock.manual ? this.now : undefined;
      // Before time passes, or a long jump would drive vehicles through a closure that was known.
      const disturbed = lookout?.takeDisturbed(this.now) ?? [];
      if (disturbed.length > 0) await this.#reconsider(disturbed, leaving);
      await journal.answer(() => this.#advance(target()));
      if (lookout?.isPassDue(this.now)) await this.#reconsider(await lookout.pass(this.now));
    };
    const move = (this.#moving = this.#moving ? this.#moving.then(work, work) : work());
    try {
      await move;
    } finally {
      if (this.#moving === move) this.#moving = undefined;
    }
  }

  /**
   * One at a time, so that each sees where the others went, with other requests answered in between. What is decided
   * at a time that a manual clock is `leaving` becomes known just after it, since nobody was told of it at that time.
   */
  async #reconsider(trips: readonly { id: string; incident?: string }[], leaving?: number): Promise<void> {
    const { journal } = this.#parts;
    const commits: Promise<Problem | void>[] = [];
    for (let first = 0; first < trips.length && journal.writable; first += BATCH_GROUP) {
      for (const { id, incident } of trips.slice(first, first + BATCH_GROUP)) {
        const current = journal.live.get(id);
        if (!current) continue;
        const now = leaving === undefined ? this.now : Math.max(leaving, current.knownAt);
        const trip = reconsider(current.trip, this.situation(now), incident);
        if (trip === current.trip) continue;
        this.#write(leaving === undefined ? trip : compact({ ...trip, knownAt: leaving + 1 }), current);
      }
      commits.push(journal.settled().catch((refusal: Problem) => refusal));
      await setImmediate();
    }
    for (const refusal of await Promise.all(commits)) if (refusal) throw refusal;
  }

  #advance(to: number): void {
    const { journal, clock, graceMs } = this.#parts;
    const { live } = journal;
    for (const { id, at } of this.leases.lapsingBy(to)) {
      this.#prolongStops(at);
      const trip = live.leased.get(id);
      if (trip) this.#write(lapsed(trip, at, this.situation(Math.max(at, this.now))), live.get(id));
    }
    this.#prolongStops(to);
    const last = live.mark;
    const cti = Math.max(last.cti, to - graceMs);
    const moved = clock.manual ? to > last.knownAt || cti > last.cti : cti >= last.cti + CTI_STEP_MS;
    if (moved) journal.append({ position: last.position + 1, knownAt: to, cti });
  }

  #prolongStops(to: number): void {
    const { live } = this.#parts.journal;
    for (let due = live.nextDue(to); due; due = live.nextDue(to)) {
      const situation = this.situation(Math.max(due.at, this.now));
      for (const trip of due.trips) this.#write(prolongStop(trip, situation), live.get(trip.id));
    }
  }

  #bookOne(intent: Intent | Problem, find: (id: string) => Revision | undefined): Booked | Problem {
    if (intent instanceof Problem) return intent;
    // An id that we choose follows from the log, so the same commands give the same ids.
    const id = intent.id ?? digestOf([this.#parts.journal.live.mark.position, this.now, intent]);
    const existing = find(id)?.trip;
    if (existing) {
      if (existing.declaration === digestOf(intent)) return { trip: existing, created: false };
      return new Problem("id-conflict", `id: trip "${id}" was booked with another body; report "replan" to change it`);
    }
    let trip: Trip;
    try {
      [trip] = declare(id, intent, this.situation());
    } catch (error) {
      if (error instanceof Problem) return error;
      throw error;
    }
    this.#write(trip);
    this.leases.renew(id);
    return { trip, created: true };
  }

  #write(trip: Trip, previous?: Revision): void {
    const { journal } = this.#parts;
    const position = journal.live.mark.position + 1;
    const bookedPosition = previous?.bookedPosition ?? position;
    journal.append({ position, knownAt: trip.knownAt, cti: journal.live.mark.cti, trip, bookedPosition });
  }

  /**
   * Gives a way to run decisions that can find these trips, even those that have left memory. What the store said
   * holds until more trips leave memory, since any newer revision is in memory; a decision runs before that can happen.
   */
  #recaller(ids: readonly string[]) {
    const { journal, store } = this.#parts;
    const { live } = journal;
    let stored = new Map<string, Revision>();
    let recalledAt: number | undefined;
    return async <Result>(decide: (find: (id: string) => Revision | undefined) => Result): Promise<Awaited<Result>> => {
      while (recalledAt !== live.horizon) {
        recalledAt = live.horizon;
        const missing = ids.filter((id) => !live.get(id));
        const found = missing.length > 0 ? await store.trips(missing, journal.committed.position) : [];
        stored = new Map(found.map((revision) => [revision.trip.id, revision]));
      }
      return await decide((id) => live.get(id) ?? stored.get(id));
    };
  }
}
