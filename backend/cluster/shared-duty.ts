import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Duty } from "../traffic/duty.ts";
import type { Follower } from "./follower.ts";
import type { Lease } from "./lease.ts";
import type { Peers } from "./peers.ts";
import type { Referee } from "./referee.ts";

/** How long a request waits for the cluster to have a holder, and then for that one's answer. */
const FIND_HOLDER_MS = 20_000;
const ANSWER_MS = 300_000;
const RETRY_MS = 200;
/** A node that takes longer is left out of what all are asked. */
const OTHERS_MS = 2000;

interface Parts {
  lease: Lease;
  referee: Referee;
  follower: Follower;
  peers: Peers;
}

/**
 * A node holds the duty while it has the lease and the last claim in the log is its own. The lease picks the holder,
 * and the claim fences off the one before: whatever that one still writes on duty is blank.
 */
export class SharedDuty implements Duty {
  readonly #parts: Parts;
  readonly #listeners: ((held: boolean) => void)[] = [];
  /** The position of the claim by which the listeners know this node to hold it. */
  #announced?: number;
  #claiming = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get held(): boolean {
    return this.#announced !== undefined && this.#announced === this.#term;
  }

  /** Grows with each change of holder. Nothing, unless this node holds it. */
  get term(): number | undefined {
    return this.held ? this.#announced : undefined;
  }

  /** The node that last claimed it, which may have died since. */
  get holder(): string | undefined {
    return this.#parts.referee.holder?.node;
  }

  get #term(): number | undefined {
    const { lease, referee, peers } = this.#parts;
    return lease.isMine && referee.holder?.node === peers.node ? referee.holder.position : undefined;
  }

  /** Begins to compete for it. `claim` writes this node's claim to the log. */
  start(claim: () => Promise<void>): void {
    const { lease, follower } = this.#parts;
    follower.on("entries", () => this.#tell());
    lease.start(() => {
      this.#tell();
      if (!lease.isMine || this.held || this.#claiming) return;
      this.#claiming = true;
      void claim()
        .catch(() => {})
        .then(() => (this.#claiming = false));
    });
  }

  watch(listener: (held: boolean) => void): void {
    this.#listeners.push(listener);
  }

  atHolder<Given extends unknown[], Result>(name: string, work: (...given: Given) => Promise<Result>) {
    const { peers, follower } = this.#parts;
    peers.handle(name, async ({ given, seen }: { given: Given; seen: number }) => {
      await follower.reach(seen);
      return this.held ? { result: await work(...given), position: follower.position } : undefined;
    });
    return async (...given: Given): Promise<Result> => {
      for (const until = performance.now() + FIND_HOLDER_MS; performance.now() < until; await sleep(RETRY_MS)) {
        if (follower.refusal) throw follower.refusal;
        if (this.held) return work(...given);
        const answer = await this.#askHolder<Result>(name, { given, seen: follower.position });
        if (answer) return follower.reach(answer.position).then(() => answer.result);
      }
      throw new Problem("unavailable", "no node holds the cluster's lease just now; try again", { retryAfterS: 5 });
    };
  }

  everywhere<Given extends unknown[], Result>(name: string, work: (...given: Given) => Result) {
    const { peers } = this.#parts;
    peers.handle(name, (given: Given) => work(...given));
    return async (...given: Given): Promise<Result[]> => {
      return [work(...given), ...(await peers.askAll<Result>(name, given, OTHERS_MS)).answers];
    };
  }

  async close(): Promise<void> {
    await this.#parts.lease.close();
    this.#tell();
  }

  /** Nothing, if there is no holder, or it goes or is replaced before it has answered. */
  async #askHolder<Result>(name: string, question: object): Promise<{ result: Result; position: number } | undefined> {
    const { peers } = this.#parts;
    const { holder } = this;
    if (holder === undefined || !peers.others.has(holder)) return undefined;
    const [stale, until] = [new AbortController(), performance.now() + ANSWER_MS];
    const watch = setInterval(() => {
      if (this.holder !== holder || !peers.others.has(holder) || performance.now() > until) stale.abort();
    }, RETRY_MS);
    try {
      return await peers.ask(holder, name, question, stale.signal);
    } catch (error) {
      if (stale.signal.aborted) return undefined;
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  #tell(): void {
    const [was, term] = [this.#announced, this.#term];
    if (was === term) return;
    this.#announced = undefined;
    if (was !== undefined) for (const listener of this.#listeners) listener(false);
    this.#announced = term;
    if (term !== undefined) for (const listener of this.#listeners) listener(true);
  }
}
