import { jetstreamManager, JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import type { JetStreamClient, JetStreamManager } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";

export const REPLICAS = 3;
/** A server that has died answers nothing, so a request is soon sent again. */
export const REQUEST_MS = 1500;
/** Room for a message's headers. */
const HEADER_BYTES = 1024;

export interface Entry {
  position: number;
  subject: string;
  data: Uint8Array;
}

/** Stored at a position, or refused since its subject's last message is at another, which is 0 for none. */
export type Receipt = { stored: number } | { last: number };

export function unlessMissing(error: unknown): undefined {
  if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound) return undefined;
  throw error;
}

/** The tail of the log, as a JetStream stream. A message's position is its sequence plus the `base`. */
export class LogStream {
  readonly name: string;
  readonly base: number;
  readonly #nats: NatsConnection;
  readonly #manager: JetStreamManager;
  readonly #client: JetStreamClient;
  readonly #prefix: string;

  private constructor(nats: NatsConnection, manager: JetStreamManager, cluster: string, base: number) {
    this.name = `${cluster}-log`;
    this.base = base;
    this.#nats = nats;
    this.#manager = manager;
    this.#client = manager.jetstream();
    this.#prefix = cluster;
  }

  static async bind(nats: NatsConnection, cluster: string, base: number): Promise<LogStream> {
    return new LogStream(nats, await jetstreamManager(nats, { checkAPI: false, timeout: REQUEST_MS }), cluster, base);
  }

  get mostBytes(): number {
    return (this.#nats.info?.max_payload ?? 2 ** 20) - HEADER_BYTES;
  }

  /**
   * The leader repeats each message to all nodes once a majority has it. A consumer would do that too, but it lives
   * on one server, and after that one's death a new one has to wait for an election and may be placed on it again.
   */
  async create(id: string): Promise<void> {
    await this.#manager.streams.add({
      name: this.name,
      description: id,
      subjects: [`${this.#prefix}.log.>`],
      republish: { src: `${this.#prefix}.log.>`, dest: `${this.#prefix}.stored.>` },
      num_replicas: REPLICAS,
      storage: "file",
    });
  }

  async delete(): Promise<void> {
    await this.#manager.streams.delete(this.name);
  }

  /** As its leader has it. It rejects while there is none. */
  async state(): Promise<{ id?: string; first: number; last: number; leader: string; current: number }> {
    const { config, state, cluster } = await this.#manager.streams.info(this.name);
    if (!cluster?.leader) throw new Error("the log's stream has no leader");
    return {
      id: config.description,
      first: this.base + Math.max(1, state.first_seq),
      last: this.base + state.last_seq,
      leader: cluster.leader,
      current: 1 + (cluster.replicas ?? []).filter(({ current }) => current).length,
    };
  }

  /** It rejects if the outcome is unknown. */
  async publish(subject: string, data: Uint8Array, expectedLast: number): Promise<Receipt> {
    const expect = { lastSubjectSequence: Math.max(0, expectedLast - this.base) };
    try {
      const { seq } = await this.#client.publish(`${this.#prefix}.log.${subject}`, data, { expect });
      return { stored: this.base + seq };
    } catch (error) {
      const isRival = error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamWrongLastSequence;
      const last = isRival ? Number(/\d+$/.exec(error.message)?.[0]) : NaN;
      if (Number.isNaN(last)) throw error;
      return { last: last && this.base + last };
    }
  }

  async read(position: number): Promise<Entry | undefined> {
    const message = await this.#manager.streams.getMessage(this.name, { seq: position - this.base });
    if (!message) return undefined;
    return { position, subject: message.subject.slice(`${this.#prefix}.log.`.length), data: message.data };
  }

  /** Hears of messages as they are stored, and misses those that come while the connection is down. */
  listen(hear: (entry: Entry) => void): () => void {
    const prefix = `${this.#prefix}.stored.`;
    const subscription = this.#nats.subscribe(`${prefix}>`, {
      callback: (error, { headers, subject, data }) => {
        const sequence = error ? 0 : Number(headers?.get("Nats-Sequence"));
        if (sequence > 0) hear({ position: this.base + sequence, subject: subject.slice(prefix.length), data });
      },
    });
    return () => subscription.unsubscribe();
  }

  async dropUpTo(position: number): Promise<void> {
    if (position > this.base) await this.#manager.streams.purge(this.name, { seq: position - this.base + 1 });
  }
}
