import type { Fix } from "../../../routing/tracking/tracker.ts";

/** How many of the latest fixes can be taken back, to make room for an older one. */
const MOST_UNDONE = 8;
const MOST_WAITING = 3600;
/** A device has a usual interval once this many have been seen. */
const LEAST_INTERVALS = 3;

/**
 * Puts one device's fixes in order of time, each once, and holds the state that they have led to. A device that has
 * been offline may empty its buffer newest first, a request at a time, so a fix that leaves a hole waits for a moment.
 */
export class Inbox<State> {
  state: State;
  readonly #waiting: Fix[] = [];
  /** The latest fixes taken, and the state before each. */
  readonly #taken: { fix: Fix; before: State }[] = [];
  /** Nothing up to this time can be taken back. */
  #finalAt = -Infinity;
  /** How the fixes that wait have come: alone, each after the last, or otherwise. */
  #order: "alone" | "forwards" | "backwards" = "alone";

  constructor(state: State) {
    this.state = state;
  }

  /** False if it has come before, or if a later fix has already had its effect. */
  add(fix: Fix): boolean {
    const [waiting, taken] = [this.#waiting, this.#taken];
    const same = ({ at }: Fix) => at === fix.at;
    if (fix.at <= this.#finalAt || waiting.some(same) || taken.some((entry) => same(entry.fix))) return false;
    const undone = taken.splice(taken.findLastIndex((entry) => entry.fix.at < fix.at) + 1);
    if (undone.length > 0) this.state = undone[0].before;
    waiting.unshift(...undone.map((entry) => entry.fix));
    const index = waiting.findLastIndex(({ at }) => at < fix.at) + 1;
    this.#order = waiting.length === 0 ? "alone" : index === waiting.length ? "forwards" : "backwards";
    waiting.splice(index, 0, fix);
    return true;
  }

  get next(): Fix | undefined {
    return this.#waiting.at(0);
  }

  /** Whether older fixes may be on their way. `beganAt` is when the first of all would have been made, if known. */
  hasHole(beganAt = -Infinity): boolean {
    const { next } = this;
    if (!next || this.#order === "forwards" || this.#waiting.length >= MOST_WAITING) return false;
    const taken = this.#taken.map(({ fix }) => fix);
    const intervals = [taken, this.#waiting.slice(0, MOST_UNDONE)]
      .flatMap((fixes) => fixes.slice(1).map(({ at }, index) => at - fixes[index].at))
      .sort((a, b) => a - b);
    if (this.#order === "alone" && intervals.length < LEAST_INTERVALS) return false;
    const usualMs = intervals[(intervals.length - 1) >> 1] ?? 0;
    return next.at - (taken.at(-1)?.at ?? beganAt) > 1.5 * usualMs;
  }

  /** Moves on past `next`. It is `final` if it had an effect beyond the state. */
  take(state: State, final: boolean): void {
    const fix = this.#waiting.shift()!;
    this.#taken.push({ fix, before: this.state });
    this.state = state;
    const forgotten = this.#taken.length > MOST_UNDONE ? this.#taken.shift() : undefined;
    this.#finalAt = Math.max(this.#finalAt, (final ? fix : forgotten?.fix)?.at ?? -Infinity);
  }
}
