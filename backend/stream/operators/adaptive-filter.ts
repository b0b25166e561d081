import type { Change } from "../events.ts";
import type { Operator } from "../operator.ts";

export interface Condition<Payload> {
  label: string;
  /** It is pure, and may be called for any row, whatever the other conditions say. */
  test: (payload: Payload) => boolean;
  /** Microseconds a row. Default: as measured. */
  cost?: number;
  /** The share of rows that pass. Default: as measured. */
  selectivity?: number;
}

interface Ranked<Payload> {
  condition: Condition<Payload>;
  cost: number;
  /** Among the rows that pass the conditions before it. */
  selectivity: number;
}

/** How one condition has done on the rows of a trial. */
interface Score<Payload> {
  condition: Condition<Payload>;
  passed: boolean[];
  timesMs: number[];
}

/** A trial tries every condition on this many rows, which are apart because neighbours tend to be alike. */
const TRIAL_ROWS = 48;
const TRIAL_STRIDE = 5;
/** The work of a stretch of this many rows is compared with what the last trial led it to expect. */
const WATCH_ROWS = 256;
const DRIFT = 1.5;
/** Trials take about this share of the work, or the larger share while the work is not what was expected. */
const TRIAL_SHARE = 0.02;
const DRIFTING_SHARE = 0.2;
const LEAST_COST = 0.005;

/**
 * A filter for conditions that must all hold, which keeps them in the cheapest order for the rows that are coming. As
 * in STREAM's A-Greedy, each place goes to the condition that rejects most cheaply what those before it let through.
 *
 * The order never shows in the result. A condition's error counts only for a row that no other condition rejects.
 */
export class AdaptiveFilter<Payload> implements Operator<Payload, Payload> {
  #order: Ranked<Payload>[];
  readonly #now: () => number;
  #trial: Score<Payload>[] | undefined;
  #rows = 0;
  /** In microseconds, by the costs of the last trial. */
  #work = 0;
  #workSinceTrial = 0;
  #expectedWork = 0;
  #tried = false;

  /** It starts in the order given. `now` is in milliseconds. */
  constructor(conditions: readonly Condition<Payload>[], now: () => number) {
    if (conditions.length === 0) throw new RangeError("conditions: there must be at least one");
    this.#order = conditions.map((condition) => ({ condition, cost: 0, selectivity: 1 }));
    this.#now = now;
    this.#beginTrial();
  }

  get order(): string[] {
    return this.#order.map(({ condition }) => condition.label);
  }

  apply(given: readonly Change<Payload>[]): Change<Payload>[] {
    const changes: Change<Payload>[] = [];
    for (const change of given) {
      if (this.#passes(change.payload)) changes.push(change);
      this.#rows++;
      if (!this.#trial) {
        if (this.#rows === WATCH_ROWS) this.#watch();
      } else if (this.#rows % TRIAL_STRIDE === 0) {
        for (const score of this.#trial) this.#try(score, change.payload);
        if (this.#trial[0].passed.length === TRIAL_ROWS) this.#reorder(this.#trial);
      }
    }
    return changes;
  }

  advance(cti: number) {
    return { changes: [], cti };
  }

  detail(): string {
    const figures = ({ cost, selectivity }: Ranked<Payload>) =>
      this.#tried ? ` (${Number(cost.toPrecision(2))} µs, passes ${Math.round(selectivity * 100)} %)` : "";
    return this.#order.map((ranked) => ranked.condition.label + figures(ranked)).join(", then ");
  }

  #passes(payload: Payload): boolean {
    let failure: { error: unknown } | undefined;
    for (const { condition, cost } of this.#order) {
      this.#work += cost;
      try {
        if (!condition.test(payload)) return false;
      } catch (error) {
        failure ??= { error };
      }
    }
    if (failure) throw failure.error;
    return true;
  }

  #watch(): void {
    const drifting = this.#work > this.#expectedWork * WATCH_ROWS * DRIFT;
    const trialWork = TRIAL_ROWS * this.#order.reduce((sum, { cost }) => sum + cost, 0);
    this.#workSinceTrial += this.#work;
    if (this.#workSinceTrial * (drifting ? DRIFTING_SHARE : TRIAL_SHARE) >= trialWork) this.#beginTrial();
    this.#rows = this.#work = 0;
  }

  #beginTrial(): void {
    this.#trial = this.#order.map(({ condition }) => ({ condition, passed: [], timesMs: [] }));
  }

  #reorder(scores: readonly Score<Payload>[]): void {
    const unplaced = scores.map(({ condition, passed, timesMs }) => {
      // The longest call is left out, since it may have been a pause of the process.
      const ms = timesMs.reduce((sum, time) => sum + time) - Math.max(...timesMs);
      return { condition, passed, cost: Math.max(condition.cost ?? (ms * 1000) / (TRIAL_ROWS - 1), LEAST_COST) };
    });
    let left = scores[0].passed.map((_, index) => index);
    let reaching = 1;
    this.#order = [];
    this.#expectedWork = 0;
    while (unplaced.length > 0) {
      const ranks = unplaced.map(({ condition, cost, passed }) => {
        // One more row, which passes as the whole trial did, speaks where few or none are left.
        const overall = (passed.filter(Boolean).length + 0.5) / (passed.length + 1);
        const measured = (left.filter((index) => passed[index]).length + overall) / (left.length + 1);
        const selectivity = condition.selectivity ?? measured;
        return { condition, cost, selectivity, rank: cost / (1 - selectivity) };
      });
      const best = ranks.reduce((first, { rank }, index) => (rank < ranks[first].rank ? index : first), 0);
      const [{ passed }] = unplaced.splice(best, 1);
      const { condition, cost, selectivity } = ranks[best];
      this.#order.push({ condition, cost, selectivity });
      this.#expectedWork += reaching * cost;
      reaching *= selectivity;
      left = left.filter((index) => passed[index]);
    }
    this.#trial = undefined;
    this.#tried = true;
    this.#rows = this.#work = this.#workSinceTrial = 0;
  }

  #try({ condition, passed, timesMs }: Score<Payload>, payload: Payload): void {
    const start = this.#now();
    try {
      passed.push(condition.test(payload));
    } catch {
      passed.push(true);
    }
    timesMs.push(this.#now() - start);
  }
}

export function adaptiveFilter<Payload>(
  conditions: readonly Condition<Payload>[],
  now: () => number,
): AdaptiveFilter<Payload> {
  return new AdaptiveFilter(conditions, now);
}
