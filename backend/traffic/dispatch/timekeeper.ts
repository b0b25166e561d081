import { lapsed } from "../../trips/lease.ts";
import { prolongStop } from "../../trips/stops.ts";
import type { Office } from "./office.ts";
import { reconsiderAll } from "./reconsidering.ts";

/** On a running clock the CTI moves in steps, since each is a record and a message to every subscriber. */
const CTI_STEP_MS = 5000;

/** Does the work that falls due as time passes: leases, stops, the CTI and the forecast's passes. */
export class Timekeeper {
  readonly #office: Office;
  /** The last move of the clock that was asked for, if it is not done. Moves take turns. */
  #moving?: Promise<unknown>;

  constructor(office: Office) {
    this.#office = office;
  }

  get isMoving(): boolean {
    return this.#moving !== undefined;
  }

  /** Does what is due by now, apart from the forecast. */
  catchUp(): Promise<void> {
    return this.#advance(() => this.#office.now);
  }

  move(target: () => number): Promise<void> {
    const office = this.#office;
    const { lookout, clock } = office.parts;
    return this.inTurn(async () => {
      const leaving = target() > office.now && clock.manual ? office.now : undefined;
      // Before time passes, or a long jump would drive vehicles through a closure that was known.
      const disturbed = lookout ? [...lookout.takeCorrected(office.now), ...lookout.takeDisturbed(office.now)] : [];
      if (disturbed.length > 0) await reconsiderAll(office, disturbed, leaving);
      await this.#advance(target);
      if (lookout?.isPassDue(office.now)) await reconsiderAll(office, await lookout.pass(office.now));
    });
  }

  async inTurn(work: () => Promise<void>): Promise<void> {
    const move = (this.#moving = this.#moving ? this.#moving.then(work, work) : work());
    try {
      await move;
    } finally {
      if (this.#moving === move) this.#moving = undefined;
    }
  }

  async #advance(target: () => number): Promise<void> {
    const { leases, parts } = this.#office;
    const to = target();
    if (leases.inquire) await leases.inquire(to);
    for (let done = false; !done;) done = await parts.journal.answer(() => this.#step(to));
  }

  /** False if it has to wait for memory to show what it wrote, before it can go on. */
  #step(to: number): boolean {
    const office = this.#office;
    const { journal, clock, graceMs } = office.parts;
    const { live } = journal;
    for (const { id, at } of office.leases.lapsingBy(to)) {
      if (!this.#prolongStops(at)) return false;
      const trip = live.leased.get(id);
      if (trip) office.write(lapsed(trip, at, office.situation(Math.max(at, office.now))), live.get(id), true);
    }
    if (!this.#prolongStops(to)) return false;
    const last = live.mark;
    const cti = Math.max(last.cti, to - graceMs);
    const moved = clock.manual ? to > last.knownAt || cti > last.cti : cti >= last.cti + CTI_STEP_MS;
    if (moved) journal.append({ position: last.position + 1, knownAt: Math.max(to, last.knownAt), cti }, true);
    return true;
  }

  #prolongStops(to: number): boolean {
    const office = this.#office;
    const { live, defers } = office.parts.journal;
    for (let due = live.nextDue(to); due; due = live.nextDue(to)) {
      const situation = office.situation(Math.max(due.at, office.now));
      for (const trip of due.trips) office.write(prolongStop(trip, situation), live.get(trip.id), true);
      if (defers) return false;
    }
    return true;
  }
}
