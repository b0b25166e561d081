import type { Socket } from "socket.io-client";
import type { ClientMessages, EventsMessage, ServerMessages, Subscribe } from "../protocol/events.ts";
import { ForelaneError } from "./error.ts";
import { Table, type Ending, type SubscribeOptions, type Subscription, type Topic } from "./subscription.ts";

export type EventSocket = Socket<ServerMessages, ClientMessages>;

export const AGAIN_MS = 1000;
export const willPass = ({ status }: { status: number }) => status === 429 || status === 503;

/** Keeps one topic's table up to date, across reconnections. */
export class Follower<Payload> {
  /** Rejects if it ends before its first message. */
  readonly opened: Promise<Subscription<Payload>>;
  readonly #socket: EventSocket;
  readonly #topic: Topic;
  readonly #options: SubscribeOptions<Payload>;
  readonly #table: Table<Payload>;
  #onOpen!: (table: Subscription<Payload>) => void;
  #onEnd!: (ending: Ending) => void;
  #cursor?: string;
  /** The server's name for it, on the present connection. */
  #name?: string;
  #again?: ReturnType<typeof setTimeout>;
  #state: "opening" | "open" | "ended" = "opening";

  constructor(socket: EventSocket, topic: Topic, options: SubscribeOptions<Payload>) {
    this.#socket = socket;
    this.#topic = topic;
    this.#options = options;
    const ended = new Promise<Ending>((resolve) => (this.#onEnd = resolve));
    this.#table = new Table(ended, () => this.end({ kind: "closed" }));
    this.opened = new Promise((resolve, reject) => {
      this.#onOpen = resolve;
      void ended.then((ending) => reject("error" in ending ? ending.error : new Error("the subscription was closed")));
    });
  }

  get ended(): Promise<Ending> {
    return this.#table.ended;
  }

  get opening(): boolean {
    return this.#state === "opening";
  }

  /** For each connection. */
  ask(): void {
    clearTimeout(this.#again);
    this.#name = undefined;
    if (!this.#socket.connected || this.#state === "ended") return;
    const request = this.#cursor === undefined ? this.#topic : { ...this.#topic, from: undefined, after: this.#cursor };
    // A callback and no promise, since the first events can come in the same turn as the acknowledgement.
    this.#socket.emit("subscribe", request as Subscribe, (answer) => {
      if ("subscription" in answer) {
        this.#name = answer.subscription;
        if (this.#state === "ended") this.#leave();
      } else if (this.#state === "open" && willPass(answer.error)) this.#again = setTimeout(() => this.ask(), AGAIN_MS);
      else this.end({ kind: "refused", error: new ForelaneError(answer.error) });
    });
  }

  /** Each connection counts its names from the start. */
  lose(): void {
    this.#name = undefined;
  }

  receive({ subscription, ...message }: EventsMessage): void {
    if (subscription !== this.#name) return;
    const isFirst = this.#cursor === undefined;
    // A reset begins at the present, and would lose the history that was asked for.
    if (message.reset && !isFirst && "from" in this.#topic && this.#topic.from !== undefined) {
      this.#leave();
      this.#cursor = undefined;
      return this.ask();
    }
    this.#table.fold(message.events, isFirst || message.reset === true);
    this.#cursor = message.cursor;
    this.#state = "open";
    this.#onOpen(this.#table);
    if (message.stopped) this.end(message.stopped);
    this.#options.onChange?.(this.#table, message);
    if (this.#options.forgetPast) this.#table.forgetPast();
  }

  end(ending: Ending): void {
    this.#state = "ended";
    clearTimeout(this.#again);
    this.#leave();
    this.#onEnd(ending);
  }

  #leave(): void {
    if (this.#name !== undefined) this.#socket.emit("unsubscribe", { subscription: this.#name });
    this.#name = undefined;
  }
}
