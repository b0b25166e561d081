import { EventEmitter } from "node:events";
import { Problem } from "../protocol/problem.ts";
import type { Applied, LiveWindow } from "./live-window.ts";
import type { LogRecord, Mark, Store } from "./log.ts";
import { SoleWriter } from "./sole-writer.ts";
import type { Announcer, Writer } from "./writer.ts";

/** A seal need only outlast the requests that had already read the trip. */
const SEALS_KEPT = 50_000;
/** Each loss means that another writer won, so only a flood of writes to one trip gets this far. */
const MOST_TRIES = 100;

interface Events {
  committed: [readonly Applied[]];
  failed: [unknown];
  recovered: [];
  /** What the store took for a commit. */
  timed: [seconds: number];
  /** These trips are no more, and their ids may come to name others. Whoever holds anything of them lets go of it. */
  reduced: [ids: ReadonlySet<string>, cause: "retention" | "erasure"];
  /** Without an owner, everybody's vehicle of that id. */
  "vehicle-erased": [id: string, owner?: string];
}

/**
 * Writes the log, and announces what is committed. Nothing may leave the process before then: whoever has read memory
 * awaits `confirmed()` before answering, and whoever has written awaits `settled()`. `answer` does that for them.
 */
export class Journal extends EventEmitter<Events> {
  readonly live: LiveWindow;
  /** Trips that are sealed for now, by the positions at which they were booked. Some may yet be spared. */
  withheld?: ReadonlySet<number>;
  readonly #writer: Writer;
  #committed: Mark;
  /** Whether each record of the decision in hand is kept. */
  #verdicts?: Promise<boolean>[];
  /** The positions at which the sealed trips were booked, the newer lot first. */
  #sealed = [new Set<number>(), new Set<number>()];

  constructor(
    live: LiveWindow,
    store: Store,
    writerFor = (journal: Announcer): Writer => new SoleWriter(journal, store),
  ) {
    super();
    this.setMaxListeners(48); // Most parts of the server follow the log.
    this.live = live;
    this.#committed = live.mark;
    this.#writer = writerFor(this);
  }

  get committed(): Mark {
    return this.#committed;
  }

  get writable(): boolean {
    return !this.#writer.refusal;
  }

  /** Why it is not writable. */
  get refusal(): Problem | undefined {
    return this.#writer.refusal;
  }

  /** In a cluster, memory shows a record only once it is committed, and its position may be another than was given. */
  get defers(): boolean {
    return this.#writer.defers;
  }

  get uncommitted(): number {
    return this.#writer.uncommitted;
  }

  /** Something to name what is written next by. On a single server it follows from the log, and so do such names. */
  get nextSerial(): number | string {
    return this.#writer.nextSerial;
  }

  /** Anything but a note must be appended within `decide` or `answer`, which see to it that it is not lost. */
  append(record: LogRecord, onDuty = false): void {
    if (this.#writer.refusal) throw this.#writer.refusal;
    const last = this.live.mark;
    const inOrder = record.position === last.position + 1 && record.knownAt >= last.knownAt && record.cti >= last.cti;
    if (!inOrder || (record.trip && record.trip.effectiveAt < last.cti)) {
      throw new RangeError(`Record ${record.position} would undo a promise of record ${last.position}`);
    }
    if (record.trip && record.bookedPosition !== record.position && this.#isSealed(record.bookedPosition)) {
      throw new Problem("trip-gone", `id: trip "${record.trip.id}" is being erased or reduced to counts`);
    }
    const verdict = this.#writer.append(record, onDuty);
    if (verdict) this.#verdicts?.push(verdict);
  }

  /** Refuses any further revision of these trips, which would count on top of what they are reduced to. */
  seal(trips: readonly { bookedPosition: number }[]): void {
    if (this.#sealed[0].size > SEALS_KEPT) this.#sealed = [new Set(), this.#sealed[0]];
    for (const { bookedPosition } of trips) this.#sealed[0].add(bookedPosition);
  }

  /** Resolves once all that has been appended is committed, and rejects if some of it is taken back. */
  settled(): Promise<void> {
    return this.#writer.settled();
  }

  /** The same for all that memory shows. In a cluster that is committed already, so no write can delay or fail a read. */
  async confirmed(): Promise<void> {
    if (!this.defers) await this.settled();
  }

  /** Runs the work once. It throws what the work throws, and `kept` says later whether all that it wrote is in the log. */
  propose<Result>(work: () => Result): { result: Result; kept: Promise<boolean> } {
    const [outer, verdicts] = [this.#verdicts, [] as Promise<boolean>[]];
    this.#verdicts = verdicts;
    try {
      const result = work();
      const kept = this.defers
        ? Promise.all(verdicts).then((all) => !all.includes(false))
        : this.settled().then(() => true);
      return { result, kept };
    } finally {
      this.#verdicts = outer;
    }
  }

  /**
   * Runs something that writes, at once, and gives its result when that is committed. Where another node has got in
   * first, it is run again on what that one wrote. Only what the first run throws is thrown; the rest rejects.
   */
  decide<Result>(work: () => Result, triesLeft = MOST_TRIES): Promise<Result> {
    const { result, kept } = this.propose(work);
    return kept.then((isKept) => {
      if (isKept) return result;
      if (triesLeft > 1) return this.decide(work, triesLeft - 1);
      throw new Problem("overloaded", "other nodes keep changing the same thing; try again");
    });
  }

  /** The same for something that reads or writes memory. Its error too is given only once what it saw has settled. */
  async answer<Result>(work: () => Result): Promise<Result> {
    let decided: Promise<Result>;
    try {
      decided = this.decide(work);
    } catch (error) {
      await this.confirmed();
      throw error;
    }
    return decided;
  }

  /** Resolves once memory has all that any node had acknowledged before the call. */
  async catchUp(): Promise<void> {
    await this.#writer.catchUp?.();
  }

  /** Finds out whether it can write. */
  check(): Promise<boolean> {
    return this.#writer.check();
  }

  /** Commits what is pending, and takes no more. */
  close(): Promise<void> {
    return this.#writer.close();
  }

  /** For its writer to call, with records that are committed and that memory has. */
  announce(group: readonly Applied[]): void {
    this.#committed = group[group.length - 1].record;
    this.live.forget(this.#committed);
    this.emit("committed", group);
  }

  #isSealed(bookedPosition: number): boolean {
    return [...this.#sealed, this.withheld].some((lot) => lot?.has(bookedPosition));
  }
}
