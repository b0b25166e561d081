import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";

/**
 * Where the time comes from. The time in force is the later of this and the log's last known time, so a clock that is
 * set back stands still, and a manual clock moves only by what is written to the log.
 */
export class Clock {
  #read: () => number;
  #manual: boolean;

  private constructor(read: () => number, manual: boolean) {
    this.#read = read;
    this.#manual = manual;
  }

  static manual(start: number): Clock {
    return new Clock(() => start, true);
  }

  static running(read: () => number): Clock {
    return new Clock(read, false);
  }

  get manual(): boolean {
    return this.#manual;
  }

  read(): number {
    return this.#read();
  }

  /** Hands a manual clock over to a running one, as the demo does once it has played its past. */
  run(read: () => number): void {
    this.#read = read;
    this.#manual = false;
  }

  checkMove(from: number, to: number): void {
    if (!this.#manual) throw new Problem("clock-not-manual", "now: only a server started with --clock can be set");
    if (to < from) throw new Problem("in-the-past", `now: the clock stands at ${writeTime(from)}, and cannot go back`);
  }
}
