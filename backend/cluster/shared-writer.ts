import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Applied } from "../traffic/live-window.ts";
import type { LogRecord } from "../traffic/log.ts";
import type { Announcer, Writer } from "../traffic/writer.ts";
import type { Follower } from "./follower.ts";
import type { Entry, LogStream } from "./log-stream.ts";
import { contentOf, readProposal, subjectOf, writeProposal, type Proposal } from "./proposal.ts";
import type { Referee } from "./referee.ts";

const RETRY_MS = 150;
/** Longer than it takes to find that the node is cut off. This is for a stream that answers and stores nothing. */
const PATIENCE_MS = 20_000;
/** Two nodes that keep spoiling each other's proposals are drawn apart by up to this much. */
const BACK_OFF_MS = 10;

export interface SharedWriterParts {
  node: string;
  stream: LogStream;
  follower: Follower;
  referee: Referee;
  isHolder: () => boolean;
  /** Another reason to take no writes, and a check of what else they need. */
  objection: () => Problem | undefined;
  checkHistory: () => Promise<void>;
}

/** `kept` is set when the proposal comes back from the stream. */
interface Awaited {
  proposal: Proposal;
  kept?: boolean;
}

const unknownOutcome = (cause: unknown) =>
  new Problem(
    "unavailable",
    `${cause instanceof Problem ? cause.message : "the log's stream is storing nothing"}. ` +
      "This write may still take effect; send it again, with the same id or seq",
    { cause },
  );

/**
 * Writes a log that other nodes write too. It proposes each record to the stream, and applies all that the stream
 * brings, its own records like any others. So memory never holds what is not committed, and nothing is ever undone.
 */
export class SharedWriter implements Writer {
  readonly defers = true;
  readonly #journal: Announcer;
  readonly #parts: SharedWriterParts;
  readonly #awaited = new Map<number, Awaited>();
  readonly #unsettled = new Set<Promise<boolean>>();
  /** By subject, the last of this node's records, which the next has to wait for. */
  readonly #lastOn = new Map<string, Promise<unknown>>();
  #appended = 0;
  #proposed = 0;
  #closed?: Problem;

  constructor(journal: Announcer, parts: SharedWriterParts) {
    this.#journal = journal;
    this.#parts = parts;
    parts.follower
      .on("entries", (entries) => this.#apply(entries))
      .on("cut-off", (refusal) => journal.emit("failed", refusal))
      .on("in-touch", () => journal.emit("recovered"));
  }

  get refusal(): Problem | undefined {
    return this.#closed ?? this.#parts.follower.refusal ?? this.#parts.objection();
  }

  get uncommitted(): number {
    return this.#unsettled.size;
  }

  get nextSerial(): string {
    const padded = (count: number) => String(count).padStart(12, "0");
    return `${padded(this.#journal.live.mark.position + 1)}-${this.#parts.node}-${padded(this.#appended)}`;
  }

  append(record: LogRecord, onDuty: boolean): Promise<boolean> {
    const { live } = this.#journal;
    const { node, follower, isHolder } = this.#parts;
    if (onDuty && !isHolder()) throw new Problem("unavailable", "this node no longer holds the cluster's lease");
    follower.start();
    this.#appended++;
    const content = contentOf(record, record.trip && live.get(record.trip.id)?.trip);
    const proposal = { node, serial: 0, seen: live.mark.position, onDuty, ...content };
    const [subject, begun] = [subjectOf(proposal), performance.now()];
    const before = this.#lastOn.get(subject);
    // One that waits behind another of its trip was decided without that one, and will not be kept.
    const withdraw = record.trip && !before ? live.expect(record.trip) : undefined;
    const carry = () => this.#carry(subject, proposal);
    const verdict = (before ? before.then(carry, carry) : carry()).finally(() => {
      withdraw?.();
      this.#unsettled.delete(verdict);
      if (this.#lastOn.get(subject) === verdict) this.#lastOn.delete(subject);
      this.#journal.emit("timed", (performance.now() - begun) / 1000);
    });
    verdict.catch(() => {}); // Whoever cares awaits it, or `settled`.
    this.#unsettled.add(verdict);
    this.#lastOn.set(subject, verdict);
    return verdict;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#unsettled);
  }

  catchUp(): Promise<void> {
    return this.#parts.follower.catchUp();
  }

  async check(): Promise<boolean> {
    try {
      await Promise.all([this.catchUp(), this.#parts.checkHistory()]);
      return !this.refusal;
    } catch {
      return false;
    }
  }

  async close(): Promise<void> {
    this.#closed = new Problem("unavailable", "the server is shutting down");
    await Promise.allSettled(this.#unsettled);
  }

  #apply(entries: readonly Entry[]): void {
    const { live } = this.#journal;
    const { node, referee } = this.#parts;
    let group: Applied[] = [];
    for (const { position, subject, data } of entries) {
      const read = readProposal(data);
      const own = read?.node === node ? this.#awaited.get(read.serial) : undefined;
      // The author keeps its own trip or incident, which the forecast and the caller hold already.
      const record = referee.judge(subject, own && !own.proposal.note ? own.proposal : read, live);
      if (own) own.kept ??= record !== undefined;
      group.push(live.apply(record ?? { position, knownAt: live.mark.knownAt, cti: live.mark.cti }));
      // Memory must let go of reduced trips before the next record, which may book one of their ids again.
      if (referee.rewrite?.position !== position) continue;
      this.#journal.announce(group);
      group = [];
    }
    if (group.length > 0) this.#journal.announce(group);
  }

  /** A note replaces whatever its key had, so it is proposed again until it is kept or comes too late. */
  async #carry(subject: string, proposal: Proposal): Promise<boolean> {
    const { live } = this.#journal;
    const insists = proposal.note !== undefined && !proposal.note.yields && !proposal.onDuty;
    for (let { seen } = proposal; ;) {
      if (insists) seen = live.mark.position;
      if ((proposal.note?.changesFrom ?? Infinity) < live.mark.cti) return false;
      if (this.#parts.referee.lastOn(subject) > seen) return false;
      const awaited: Awaited = { proposal: { ...proposal, seen, serial: ++this.#proposed } };
      this.#awaited.set(awaited.proposal.serial, awaited);
      await this.#propose(subject, awaited).finally(() => this.#awaited.delete(awaited.proposal.serial));
      if (awaited.kept) return true;
      await sleep(Math.random() * BACK_OFF_MS);
      if (!insists) return false;
    }
  }

  /**
   * Resolves once the proposal has come back, or never can. Sending it again is safe: a second copy finds the first on
   * its subject, and is refused or blank.
   */
  async #propose(subject: string, awaited: Awaited): Promise<void> {
    const { stream, follower, referee } = this.#parts;
    const { seen } = awaited.proposal;
    const data = writeProposal(awaited.proposal);
    if (data.length > stream.mostBytes) {
      throw new Problem(
        "too-large",
        `body: makes a record of ${data.length} bytes, and NATS takes ${stream.mostBytes}`,
      );
    }
    const until = performance.now() + PATIENCE_MS;
    try {
      for (let expected = referee.lastOn(subject); referee.lastOn(subject) <= seen;) {
        const receipt = await stream.publish(subject, data, expected).catch((error: unknown) => ({ error }));
        const position = "stored" in receipt ? receipt.stored : "last" in receipt ? receipt.last : undefined;
        if (position !== undefined && position > seen) return await follower.reach(position);
        // The subject has nothing that the author had not seen: the stream has only dropped more than it knew, or less.
        if (position !== undefined && position !== expected) expected = position;
        else if (follower.refusal) throw follower.refusal;
        else if (performance.now() > until) throw new Error("No receipt came", { cause: receipt });
        else await sleep(RETRY_MS);
      }
    } catch (error) {
      if (awaited.kept === undefined) throw unknownOutcome(error);
    }
  }
}
