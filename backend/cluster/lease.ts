import { jetstream } from "@nats-io/jetstream";
import { Kvm, type KV } from "@nats-io/kv";
import type { NatsConnection } from "@nats-io/transport-node";
import { setTimeout as sleep } from "node:timers/promises";
import { REPLICAS, REQUEST_MS } from "./log-stream.ts";

export const LEASE_MS = 6000;
const RENEW_MS = 1000;
const KEY = "holder";

const bucketsOf = (nats: NatsConnection) => new Kvm(jetstream(nats, { timeout: REQUEST_MS }));
const bucketName = (cluster: string) => `${cluster}-lease`;

/** Only the leader answers reads, since a replica may be behind. */
export async function createLeaseBucket(nats: NatsConnection, cluster: string): Promise<void> {
  await bucketsOf(nats).create(bucketName(cluster), { replicas: REPLICAS, history: 1, allow_direct: false });
}

export async function deleteLeaseBucket(nats: NatsConnection, cluster: string): Promise<void> {
  await (await bucketsOf(nats).open(bucketName(cluster))).destroy();
}

/**
 * A key that its holder writes again every second, each time on condition of its last revision. Another node takes it
 * on the same condition, once it has seen one revision stand for a whole lease. Each node measures that by its own
 * clock, and the holder from before it wrote, so the holder gives up first.
 */
export class Lease {
  readonly #bucket: KV;
  readonly #node: string;
  readonly #closing = new AbortController();
  #mine?: { revision: number; until: number };
  #seen = { revision: -1, since: 0 };
  #running?: Promise<void>;

  private constructor(bucket: KV, node: string) {
    this.#bucket = bucket;
    this.#node = node;
  }

  static async bind(nats: NatsConnection, cluster: string, node: string): Promise<Lease> {
    return new Lease(await bucketsOf(nats).open(bucketName(cluster), { allow_direct: false }), node);
  }

  get isMine(): boolean {
    return performance.now() < (this.#mine?.until ?? 0);
  }

  /** `look` is called after each try. */
  start(look: () => void): void {
    const { signal } = this.#closing;
    const run = async () => {
      while (!signal.aborted) {
        // Whatever went wrong, the next try reads the key afresh.
        await this.#try().catch(() => (this.#mine &&= { ...this.#mine, revision: 0 }));
        look();
        await sleep(RENEW_MS, undefined, { signal }).catch(() => {});
      }
    };
    this.#running ??= run();
  }

  /** Hands it back, so that the next holder need not wait. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running;
    const revision = this.#mine?.revision;
    this.#mine = undefined;
    if (revision) await this.#bucket.update(KEY, "", revision).catch(() => {});
  }

  async #try(): Promise<void> {
    const revision = this.#mine?.revision || (await this.#revisionToTake());
    if (revision === undefined) return void (this.#mine = undefined);
    const until = performance.now() + LEASE_MS;
    this.#mine = { revision: await this.#bucket.put(KEY, this.#node, { previousSeq: revision }), until };
  }

  async #revisionToTake(): Promise<number | undefined> {
    const entry = await this.#bucket.get(KEY);
    const [revision, holder] = [entry?.revision ?? 0, entry?.string() ?? ""];
    if (revision !== this.#seen.revision) this.#seen = { revision, since: performance.now() };
    const isFree = holder === "" || holder === this.#node || performance.now() > this.#seen.since + LEASE_MS;
    return isFree ? revision : undefined;
  }
}
