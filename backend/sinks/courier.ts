import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Delivery, Event } from "../protocol/events.ts";
import { Problem } from "../protocol/problem.ts";
import type { SinkState } from "../protocol/sinks.ts";
import { writeTime } from "../protocol/values.ts";
import type { Bookmark } from "./bookmark.ts";
import { Rebuff, type Message, type Outlet, type SinkEvent } from "./outlet.ts";

export interface Round {
  /** The query's events, with no row that starts before `from`. */
  read(from: number, signal: AbortSignal): Promise<AsyncIterable<Delivery>>;
  /** Where the query's result begins. */
  from: number;
  outlet: Outlet;
  bookmark: Bookmark;
  /** Resolves once the bookmark may be used. */
  ready: Promise<unknown>;
  /** The first wait after a failure, which doubles with each further one. */
  retryMs: number;
  onFailure(cause: string): void;
}

const LONGEST_WAIT_MS = 300_000;
/** How stale a bookmark may get while only the CTI moves. */
const SAVE_MS = 10_000;

/** Without the server's paths, which a system's message has. */
function causeOf(error: unknown): string {
  const { syscall, code, message } = error as NodeJS.ErrnoException;
  return syscall ? `the sinks folder cannot be written (${code})` : message;
}

/**
 * Takes one query's events to one sink, in order. It holds one delivery at a time, and keeps no queue: whatever a slow
 * or dead receiver has missed is worked out again from history.
 */
export class Courier {
  readonly #round: Round;
  readonly #closing = new AbortController();
  #work: Promise<unknown>;
  #status: SinkState["status"] = "running";
  #lastError?: string;
  /** Since the latest reading began. */
  #isResumed = false;
  #failuresInARow = 0;
  #sentAt = performance.now();
  #savedAt = performance.now();

  constructor(round: Round) {
    this.#round = round;
    this.#work = round.ready;
    this.resume();
  }

  get state(): Omit<SinkState, "kind" | "target"> {
    const { delivered, failures, cti } = this.#round.bookmark.marks;
    const finalUntil = cti === undefined ? null : writeTime(cti);
    return { status: this.#status, delivered, failures, lastError: this.#lastError, finalUntil };
  }

  /** Goes on with a query that had stopped, once all that came before its stop has been sent. */
  resume(): void {
    if (this.#isResumed) return;
    this.#isResumed = true;
    this.#work = this.#work.then(async () => {
      if (this.#isResumed) await this.#run();
    });
  }

  close(): Promise<void> {
    return this.#end(() => this.#round.bookmark.save());
  }

  /** For a query that is gone. What was not yet sent never will be. */
  discard(): Promise<void> {
    return this.#end(() => this.#round.bookmark.remove());
  }

  async #end(lastStep: () => Promise<void>): Promise<void> {
    this.#closing.abort();
    await this.#work;
    await lastStep().catch((error) => this.#round.onFailure(causeOf(error)));
  }

  async #run(): Promise<void> {
    this.#status = "running";
    try {
      const { bookmark } = this.#round;
      const left = await this.#persist(() => bookmark.claim());
      if (left) await this.#hand(left);
      for (let relapses = 0; ; relapses++) {
        const begunAt = performance.now();
        if (!(await this.#persist(() => this.#follow()))) break;
        if (performance.now() - begunAt > LONGEST_WAIT_MS) relapses = 0;
        await this.#wait(this.#backOffMs(relapses));
      }
    } catch {
      // It was closed, or told never to try again, which `lastError` has.
    }
    this.#status = "stopped";
  }

  /** True if it lost its place, and has to read again. */
  async #follow(): Promise<boolean> {
    const { bookmark } = this.#round;
    this.#isResumed = false;
    const reading = new AbortController();
    const stopReading = () => reading.abort();
    this.#closing.signal.addEventListener("abort", stopReading);
    try {
      const { cti = this.#round.from, runs: run } = bookmark.marks;
      const deliveries = await this.#round.read(cti, reading.signal);
      bookmark.marks.runs++;
      await bookmark.save();
      // The rows that a reset has cut short keep their ids.
      const renamed = (event: Event) =>
        run === 0 || event.kind === "cti" ? event : { ...event, id: `${event.id}~${run}` };
      let opening: SinkEvent[] | undefined = run === 0 ? [] : [{ kind: "reset", time: writeTime(cti) }];
      for await (const delivery of deliveries) {
        // This reset would begin at the present, and leave out what has become final since the bookmark.
        if (delivery.reset && !opening) return true;
        await this.#deliver([...(opening ?? []), ...delivery.events.map(renamed)], delivery);
        // This reading may have been suspended while the query itself runs on. The next one finds out.
        if (delivery.stopped) return delivery.stopped.kind === "suspended";
        opening = undefined;
      }
      return true;
    } catch (error) {
      if (error instanceof Problem && ["query-stopped", "not-found"].includes(error.code)) return false;
      throw error;
    } finally {
      stopReading();
      this.#closing.signal.removeEventListener("abort", stopReading);
    }
  }

  async #deliver(all: SinkEvent[], { approximate, rate, stopped }: Delivery): Promise<void> {
    const { outlet } = this.#round;
    for (let at = 0; at < all.length; at += outlet.mostEvents) {
      const events = all.slice(at, at + outlet.mostEvents);
      const isNews = events.some(({ kind }) => kind !== "cti") || at > 0;
      const isSent = isNews || performance.now() - this.#sentAt >= outlet.quietMs;
      await (isSent ? this.#send({ events, approximate, rate }) : this.#pass(events, false));
    }
    if (stopped && stopped.kind !== "deleted") await this.#send({ events: [], stopped });
  }

  async #send(content: Omit<Message, "id" | "createdAt">): Promise<void> {
    const message = { id: `msg_${randomUUID()}`, createdAt: writeTime(Date.now()), ...content };
    const { outlet, bookmark } = this.#round;
    if (outlet.knowsRepeats) await this.#persist(() => bookmark.announce(message));
    await this.#hand(message);
  }

  async #hand(message: Message): Promise<void> {
    await this.#persist(() => this.#round.outlet.send(message, this.#closing.signal));
    this.#sentAt = performance.now();
    await this.#pass(message.events, true);
  }

  /** Moves the bookmark past some events. */
  async #pass(events: SinkEvent[], wereSent: boolean): Promise<void> {
    const { bookmark, from } = this.#round;
    for (const event of events) {
      if (event.kind === "cti") bookmark.marks.cti = Math.max(bookmark.marks.cti ?? from, Date.parse(event.time));
      else if (event.kind !== "reset") bookmark.marks.delivered++;
    }
    if (wereSent) bookmark.delivered();
    else if (performance.now() - this.#savedAt < SAVE_MS) return;
    await this.#persist(() => bookmark.save());
    this.#savedAt = performance.now();
  }

  /** Tries until it succeeds, is closed, or is told that it never will succeed. */
  async #persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (;;) {
      this.#closing.signal.throwIfAborted();
      try {
        const result = await attempt();
        [this.#status, this.#failuresInARow] = ["running", 0];
        return result;
      } catch (error) {
        if (this.#closing.signal.aborted || this.#status === "stopped") throw error;
        const askedMs = error instanceof Rebuff ? error.waitMs : 0;
        this.#round.bookmark.marks.failures++;
        this.#lastError = causeOf(error);
        if (this.#failuresInARow === 0 || askedMs === Infinity) this.#round.onFailure(this.#lastError);
        this.#status = askedMs === Infinity ? "stopped" : "retrying";
        if (askedMs === Infinity) throw error;
        await this.#wait(Math.max(askedMs, this.#backOffMs(this.#failuresInARow++)));
      }
    }
  }

  /** Partly at random, so that the sinks of one receiver do not all come back at once. */
  #backOffMs(failures: number): number {
    return Math.min(LONGEST_WAIT_MS, this.#round.retryMs * 2 ** failures) * (0.75 + Math.random() / 4);
  }

  #wait(ms: number): Promise<void> {
    return setTimeout(ms, undefined, { signal: this.#closing.signal });
  }
}
