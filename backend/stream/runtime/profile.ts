/** How quickly a rate forgets. */
const MEMORY_MS = 5000;

/** Counts something by the second. */
export class Meter {
  total = 0;
  #recent = 0;
  #at = 0;

  add(count: number, now: number): void {
    this.#recent = this.#faded(now) + count;
    this.#at = now;
    this.total += count;
  }

  perSecond(now: number): number {
    return (this.#faded(now) * 1000) / MEMORY_MS;
  }

  #faded(now: number): number {
    return this.#recent && this.#recent * Math.exp((this.#at - now) / MEMORY_MS);
  }
}

/** What is left of the past after each turn of a box. */
const KEPT = 0.95;
/** Assumed until a box has run, and the least that is believed of any clock. */
const FIRST_COST_MS = 0.001;
const LEAST_COST_MS = 0.00001;

/** What a box has been measured to do, with more weight on its last few dozen turns. */
export class Profile {
  readonly rowsIn = new Meter();
  readonly busyMs = new Meter();
  rowsOut = 0;
  turns = 0;
  /** From the coming of an epoch until this box had dealt with it. */
  latencyMs = 0;
  #in = 0;
  #out = 0;
  #ms = 0;

  /** For one row. */
  get costMs(): number {
    return this.#in > 0 ? Math.max(this.#ms / this.#in, LEAST_COST_MS) : FIRST_COST_MS;
  }

  /** Rows out for each row in. */
  get selectivity(): number {
    return this.#in > 0 ? this.#out / this.#in : 1;
  }

  record(rowsIn: number, rowsOut: number, ms: number, latencyMs: number, now: number): void {
    this.rowsIn.add(rowsIn, now);
    this.busyMs.add(ms, now);
    this.rowsOut += rowsOut;
    this.latencyMs += (latencyMs - this.latencyMs) * (this.turns++ === 0 ? 1 : 0.2);
    if (rowsIn === 0) return;
    this.#in = this.#in * KEPT + rowsIn;
    this.#out = this.#out * KEPT + rowsOut;
    this.#ms = this.#ms * KEPT + ms;
  }
}
