import { Problem } from "../../protocol/problem.ts";

/** Work that can wait, the most urgent first. Reports, and all else that is not here, never wait. */
const KINDS = ["bookings", "suggestions", "studies"] as const;
export type Deferrable = (typeof KINDS)[number];

export const MOST_IN_BACKLOG = 2000;
export const LONGEST_IN_BACKLOG_MS = 5000;

interface Waiter {
  since: number;
  /** It is never refused. Once it is overdue, it goes first instead. */
  assured: boolean;
  start: () => void;
  refuse: (problem: Problem) => void;
}

const overloaded = (detail: string) => new Problem("overloaded", detail, { retryAfterS: LONGEST_IN_BACKLOG_MS / 1000 });

/** Starts one piece of work in each turn of the event loop, so that whatever has arrived meanwhile passes between. */
export class Backlog {
  readonly #queues: Record<Deferrable, Waiter[]> = { bookings: [], suggestions: [], studies: [] };
  readonly #overdue: Waiter[] = [];
  readonly #now: () => number;
  readonly #nextTurn: (work: () => void) => void;
  #isDue = false;

  constructor(now: () => number, nextTurn: (work: () => void) => void = setImmediate) {
    this.#now = now;
    this.#nextTurn = nextTurn;
  }

  /** Resolves when the work may start. */
  turn(kind: Deferrable, assured: boolean): Promise<void> {
    return new Promise((start, refuse) => {
      const queue = this.#queues[kind];
      if (!assured && queue.length >= MOST_IN_BACKLOG) throw overloaded(`${queue.length} ${kind} are waiting already`);
      queue.push({ since: this.#now(), assured, start, refuse });
      this.#comeBack();
    });
  }

  #comeBack(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#nextTurn(() => this.#startOne());
  }

  #startOne(): void {
    this.#isDue = false;
    const tooOld = this.#now() - LONGEST_IN_BACKLOG_MS;
    for (const kind of KINDS) {
      const queue = this.#queues[kind];
      const firstInTime = queue.findIndex(({ since }) => since >= tooOld);
      for (const waiter of queue.splice(0, firstInTime < 0 ? Infinity : firstInTime)) {
        if (waiter.assured) this.#overdue.push(waiter);
        else waiter.refuse(overloaded(`${kind} have had to wait for over ${LONGEST_IN_BACKLOG_MS / 1000} s`));
      }
    }
    const next = [this.#overdue, ...KINDS.map((kind) => this.#queues[kind])].find(({ length }) => length > 0)?.shift();
    if (!next) return;
    next.start();
    this.#comeBack();
  }
}
