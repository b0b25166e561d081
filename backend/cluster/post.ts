import { headers, type Msg, type NatsConnection, type Subscription } from "@nats-io/transport-node";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { deflateRaw, inflateRaw } from "node:zlib";
import { Turns } from "../traffic/turns.ts";

const PART_BYTES = 256 * 1024;
/** Each chunk is a trip to another thread and back. */
const CHUNK_BYTES = 2 ** 20;
const PACK_FROM_BYTES = 16 * 1024;

/**
 * Carries values of any size between nodes, outside the log: at most once, and from each sender in order. `all` is
 * every other node.
 */
export class Post<Letter> {
  readonly #nats: NatsConnection;
  readonly #prefix: string;
  readonly #node: string;
  readonly #subscriptions: Subscription[];
  readonly #sending = new Turns();
  readonly #opening = new Turns();
  /** By sender, the parts of the letter that is under way. */
  readonly #parts = new Map<string, Uint8Array[]>();

  constructor(nats: NatsConnection, cluster: string, node: string, receive: (from: string, letter: Letter) => void) {
    this.#nats = nats;
    this.#prefix = `${cluster}.post`;
    this.#node = node;
    const callback = (error: Error | null, message: Msg) => void (error ?? this.#take(message, receive));
    this.#subscriptions = ["all", node].map((to) => nats.subscribe(`${this.#prefix}.${to}.*`, { callback }));
  }

  /** The letter is copied at once. */
  send(to: string, letter: Letter): void {
    const plain = serialize(letter);
    const send = async () => {
      const isPacked = plain.length >= PACK_FROM_BYTES;
      const bytes = isPacked ? await promisify(deflateRaw)(plain, { level: 1, chunkSize: CHUNK_BYTES }) : plain;
      const count = Math.ceil(bytes.length / PART_BYTES);
      for (let part = 0; part < count; part++) {
        // All at once could be more than a server holds for one reader.
        if (part > 0) await this.#nats.flush();
        const label = headers();
        label.set("Part", `${part} ${count} ${Number(isPacked)} ${plain.length}`);
        const data = bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
        this.#nats.publish(`${this.#prefix}.${to}.${this.#node}`, data, { headers: label });
      }
    };
    this.#sending.take(send).catch(() => {});
  }

  async close(): Promise<void> {
    for (const subscription of this.#subscriptions) subscription.unsubscribe();
    await this.#sending.take(() => Promise.resolve());
  }

  #take({ subject, headers: label, data }: Msg, receive: (from: string, letter: Letter) => void): void {
    const from = subject.slice(subject.lastIndexOf(".") + 1);
    if (from === this.#node && subject.startsWith(`${this.#prefix}.all.`)) return;
    const [part, count, isPacked, size = CHUNK_BYTES] = (label?.get("Part") ?? "").split(" ").map(Number);
    const parts = part === 0 ? [] : this.#parts.get(from);
    this.#parts.delete(from);
    if (parts?.length !== part) return;
    if (parts.push(data) < count) return void this.#parts.set(from, parts);
    const open = async () => {
      const bytes = Buffer.concat(parts);
      // With room for all of it, a forecast is not unpacked in pieces and then copied.
      return deserialize(isPacked ? await promisify(inflateRaw)(bytes, { chunkSize: size + 1 }) : bytes) as Letter;
    };
    this.#opening.take(open).then(
      (letter) => receive(from, letter),
      () => {},
    );
  }
}
