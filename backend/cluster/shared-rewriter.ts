import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { SqlStore } from "../storage/sql-store.ts";
import { batchOf, isOpen, replaceInStore } from "../traffic/privacy/reduce.ts";
import type { Cause, WholeTrip } from "../traffic/privacy/remnant-store.ts";
import type { Rewriter } from "../traffic/privacy/rewriter.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Turns } from "../traffic/turns.ts";
import type { Peers } from "./peers.ts";
import { rewriteNote, type Referee, type Rewrite } from "./referee.ts";
import { RewriteFollower, type Names } from "./rewrite-follower.ts";

/** So that a note stays small. */
const MOST_IN_NOTE = 10_000;
const ANSWER_MS = 2000;
const LOOK_MS = 1000;

export interface SharedRewriterParts {
  store: SqlStore;
  peers: Peers;
  referee: Referee;
  reach: (position: number) => Promise<void>;
  dropUpTo: (position: number) => Promise<void>;
  onFailure: (cause: unknown) => void;
}

/**
 * The holder's side of reducing trips. A note seals them, by the positions at which they were booked, and every node
 * stops reading history. Then history is rewritten, and a second note has every node's memory do the same. An erasure
 * then empties the stream, so a node that has missed any of this can only begin again from history.
 *
 * What was sealed is always finished, by the next holder if need be. So whatever a deposed one still does to history
 * is either due or done, and done things are refused there.
 */
export class SharedRewriter implements Rewriter {
  restartQueries?: () => Promise<void>;
  readonly #parts: SharedRewriterParts;
  readonly #turns = new Turns();
  #traffic!: Traffic;
  #follower?: RewriteFollower;
  #timer?: NodeJS.Timeout;
  /** The last rewrite that this node has seen to its very end. */
  #finished?: Rewrite;

  constructor(parts: SharedRewriterParts) {
    this.#parts = parts;
  }

  /** Before the log moves. */
  start(traffic: Traffic): void {
    const { store, peers, referee, reach, onFailure } = this.#parts;
    this.#traffic = traffic;
    const restartQueries = async () => this.restartQueries?.().catch(onFailure);
    const follower = (this.#follower = new RewriteFollower(traffic, store.remnants.lock, referee, restartQueries));
    peers.handle("replaying?", () => store.remnants.lock.replaying);
    peers.handle("rewritten?", async ({ position, names }: { position: number; names?: Names }) => {
      await reach(position);
      await follower.entered;
      if (names) follower.forget(names);
      await store.reach(position); // Until then, this node keeps the records that history may lack.
    });
    let busy = false;
    this.#timer = setInterval(() => {
      if (busy || !traffic.duty.held || referee.rewrite === this.#finished) return;
      busy = true;
      void this.#turns
        .take(() => this.#finish())
        .catch(onFailure)
        .finally(() => (busy = false));
    }, LOOK_MS);
  }

  async reduce(trips: readonly WholeTrip[], cause: Cause): Promise<WholeTrip[]> {
    const spared = [];
    for (let first = 0; first < trips.length; first += MOST_IN_NOTE) {
      const positions = trips.slice(first, first + MOST_IN_NOTE).map(({ bookedPosition }) => bookedPosition);
      spared.push(...(await this.#carryOut({ cause, trips: positions, done: false })));
    }
    return spared;
  }

  async wipe(vehicle?: Names["vehicle"]): Promise<void> {
    await this.#carryOut({ cause: "erasure", trips: [], done: true }, vehicle);
  }

  async outlastReplays(signal: AbortSignal): Promise<boolean> {
    const { store, peers } = this.#parts;
    while (await store.remnants.lock.outlastReplays(signal)) {
      const { answers } = await peers.askAll<boolean>("replaying?", undefined, ANSWER_MS);
      if (!answers.includes(true)) return true;
      if (signal.aborted) break;
      await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
    }
    return false;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#follower?.close();
  }

  #carryOut(step: Omit<Rewrite, "position" | "knownAt">, vehicle?: Names["vehicle"]): Promise<WholeTrip[]> {
    return this.#turns.take(async () => {
      await this.#finish();
      await this.#write(step, this.#finished);
      return this.#finish(vehicle);
    });
  }

  /** Takes the last rewrite from wherever it stands to its end, and gives the trips that it spared. */
  async #finish(vehicle?: Names["vehicle"]): Promise<WholeTrip[]> {
    const { referee, peers, dropUpTo } = this.#parts;
    const begun = referee.rewrite;
    if (!begun || begun === this.#finished) return [];
    const { ids, spared } = begun.done ? { ids: [], spared: [] } : await this.#rewrite(begun);
    const ended = referee.rewrite;
    if (!ended?.done) throw deposed();
    const [{ position, cause }, names] = [ended, { ids, vehicle, cause: ended.cause }];
    this.#follower?.forget(names);
    // For a node that is only paused, and so is not waited for.
    peers.tell("rewritten?", { position, names });
    await this.#awaitAll({ position, names });
    if (cause === "erasure") await dropUpTo(position);
    this.#finished = ended;
    return spared;
  }

  async #rewrite(sealed: Rewrite): Promise<{ ids: string[]; spared: WholeTrip[] }> {
    const { store, referee } = this.#parts;
    const { journal, atlas } = this.#traffic;
    const { cause, position, knownAt } = sealed;
    await Promise.all([this.#follower?.entered, this.#awaitAll({ position })]);
    const whole = await store.remnants.bookedAt(sealed.trips);
    if (referee.rewrite !== sealed) throw deposed();
    // Another node may have revived one, or an import booked it afresh, just before the seal.
    const isInUse = (trip: WholeTrip) =>
      cause === "erasure" ? isOpen(trip, journal.live, knownAt) : journal.live.get(trip.id) !== undefined;
    const [spared, due] = [whole.filter(isInUse), whole.filter((trip) => !isInUse(trip))];
    for (let rest = due; rest.length > 0;) {
      const batch = batchOf(rest);
      const isReplaced = await replaceInStore(batch, cause, { atlas, remnants: store.remnants });
      rest = isReplaced
        ? rest.slice(batch.length)
        : await store.remnants.bookedAt(rest.map(({ bookedPosition }) => bookedPosition));
    }
    const kept = new Set(spared.map(({ bookedPosition }) => bookedPosition));
    await this.#write({ cause, trips: sealed.trips.filter((trip) => !kept.has(trip)), done: true }, sealed);
    return { ids: due.map(({ id }) => id), spared };
  }

  #write(step: Omit<Rewrite, "position" | "knownAt">, after: Rewrite | undefined): Promise<void> {
    const { journal, notebook } = this.#traffic;
    return journal.answer(() => {
      if (this.#parts.referee.rewrite !== after) throw deposed();
      notebook.write(rewriteNote(step), true);
    });
  }

  /** Waits for each node for as long as it is there. One that is not waited for finds out by `RemnantStore.vigil`. */
  async #awaitAll(question: { position: number; names?: Names }): Promise<void> {
    const { peers } = this.#parts;
    const wait = async (node: string) => {
      for (let answered = false; !answered && peers.others.has(node) && this.#traffic.duty.held;) {
        answered = await peers.ask(node, "rewritten?", question, AbortSignal.timeout(ANSWER_MS)).then(
          () => true,
          (error: unknown) => error instanceof Problem,
        );
      }
    };
    await Promise.all([...peers.others.keys()].map(wait));
  }
}

const deposed = () => new Problem("unavailable", "another node has taken over the cluster's lease; ask again");
