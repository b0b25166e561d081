import type { Certainty } from "../../protocol/insight.ts";
import type { Plan } from "../../trips/plan.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { Forecast } from "../forecast/forecast.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Mark, Store } from "../log.ts";
import type { Extent } from "../occupancy.ts";
import { countable } from "../privacy/countable.ts";
import { SharedAnswers } from "../shared-answers.ts";
import type { LeastCount } from "../suppression.ts";
import type { Traffic } from "../traffic.ts";
import type { Census, Chronicle } from "./chronicle.ts";

export interface ViewpointParts extends Pick<
  Traffic,
  "atlas" | "journal" | "dispatcher" | "occupancy" | "lookout" | "duty"
> {
  store: Store;
  chronicle: Chronicle;
}

/** Asks a question from a viewpoint. `question` holds all that the answer depends on, and equal ones are shared. */
export type Look = <Answer>(
  question: { about: string; knownAt?: number; leastCount?: number },
  ask: (view: Viewpoint) => Promise<Answer>,
) => Promise<Answer>;

export function lookingAt(parts: ViewpointParts): Look {
  const answers = new SharedAnswers();
  return (question, ask) =>
    answers.get(question, () =>
      parts.occupancy.asKnown(question.knownAt, (mark) =>
        ask(new Viewpoint(parts, mark, question.knownAt, question.leastCount)),
      ),
    );
}

function censusOf(trips: Iterable<Trip>, from: number, to: number): Census {
  const census = { bookings: 0, departures: 0, lost: 0, drivingMs: 0 };
  for (const { plan, ended } of trips) {
    const { departAt, arriveAt } = plan;
    if (departAt >= from && departAt < to) {
      census.bookings++;
      if (ended !== "cancelled" || arriveAt > departAt) census.departures++;
    }
    if (ended === "lost" && arriveAt >= from && arriveAt < to) census.lost++;
    census.drivingMs += Math.max(0, Math.min(to, arriveAt) - Math.max(from, departAt));
  }
  return census;
}

/** The traffic as it was known at one time. As with `Occupancy`, memory is read before the first `await`. */
export class Viewpoint {
  readonly atlas: Atlas;
  readonly mark: Mark;
  readonly now: number;
  /** The present one, whatever the viewpoint. It knows what junctions cost. */
  readonly forecast: Forecast;
  readonly leastCount: LeastCount;
  readonly #isPresent: boolean;
  readonly #parts: ViewpointParts;

  constructor(parts: ViewpointParts, mark: Mark, knownAt = Infinity, leastCount?: number) {
    const { now } = parts.dispatcher;
    this.#parts = parts;
    this.atlas = parts.atlas;
    this.mark = mark;
    this.leastCount = leastCount;
    this.now = Math.min(now, knownAt);
    this.forecast = parts.lookout.forecast;
    this.#isPresent = knownAt >= now;
  }

  /** Earlier forecasts are not kept. What was believed then is told by the plans, which that forecast had timed. */
  isForecast(time: number): boolean {
    return this.#isPresent && time >= this.now;
  }

  /** Of an instant, or of a range by its last one. */
  certaintyOf(time: number): Certainty {
    return time < this.mark.cti ? "final" : time <= this.now ? "provisional" : "forecast";
  }

  /** Visits all that counts during `[from, to)`: each trip's plan, and each piece of a reduced one. */
  visitPlans(from: number, to: number, extent: Extent, visit: (plan: Plan) => void): Promise<void> {
    return this.visitTrips(from, to, extent, ({ plan }) => visit(plan), visit);
  }

  /** Visits each trip that is under way during `[from, to)`. Some may not touch the extent. */
  async visitTrips(
    from: number,
    to: number,
    extent: Extent,
    visit: (trip: Trip) => void,
    visitPiece?: (plan: Plan) => void,
  ): Promise<void> {
    const { journal, store } = this.#parts;
    const { live } = journal;
    if (this.#inMemory(from)) {
      const near = extent && new Set(live.ledger.plansDuring(from, to, extent));
      for (const trip of live.trips()) {
        if (near ? near.has(trip.plan) : trip.plan.departAt < to && trip.plan.arriveAt > from) visit(trip);
      }
      for (const piece of live.pieces()) if (piece.departAt < to && piece.arriveAt > from) visitPiece?.(piece);
      return;
    }
    await journal.confirmed();
    const selection = { asOf: this.mark.position, from, to, segments: extent };
    for await (const page of visitPiece ? countable(store, selection) : store.select(selection)) {
      for (const one of page) {
        if ("trip" in one) visit(one.trip);
        else visitPiece?.(one.plan);
      }
    }
  }

  async census(from: number, to: number): Promise<Census> {
    const { journal, chronicle } = this.#parts;
    if (this.#inMemory(from)) return censusOf(journal.live.trips(), from, to);
    await journal.confirmed();
    return chronicle.census(from, to, this.mark.position);
  }

  /** Those in force at some time during `[from, to)`. */
  async incidents(from: number, to: number): Promise<Incident[]> {
    const { journal, store } = this.#parts;
    const found: Incident[] = [];
    if (this.#inMemory(from)) {
      found.push(...journal.live.incidents.values());
    } else {
      await journal.confirmed();
      for await (const page of store.incidents?.({ asOf: this.mark.position, from }) ?? []) {
        found.push(...page.map(({ incident }) => incident));
      }
    }
    return found.filter(({ start, end }) => Math.max(start, from) < Math.min(end, to));
  }

  #inMemory(from: number): boolean {
    const { live } = this.#parts.journal;
    return this.mark === live.mark && from >= live.horizon;
  }
}
