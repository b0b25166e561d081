import type { io } from "socket.io-client";
import { ForelaneError, isProblem } from "./error.ts";
import { AGAIN_MS, Follower, willPass, type EventSocket } from "./follower.ts";
import type { SubscribeOptions, Subscription, Topic } from "./subscription.ts";
import type { ClientOptions } from "./transport.ts";

/** The one socket of a client's subscriptions. It is open only while there are any, so a program can end by itself. */
export class Connection {
  readonly #url: URL;
  readonly #options: ClientOptions;
  readonly #followers = new Set<Pick<Follower<unknown>, "ask" | "lose" | "receive" | "end" | "opening">>();
  readonly #abort = () => this.#followers.forEach((follower) => follower.end({ kind: "closed" }));
  #socket?: EventSocket;
  #again?: ReturnType<typeof setTimeout>;

  constructor(url: string, options: ClientOptions) {
    this.#url = new URL(url);
    this.#options = options;
  }

  async subscribe<Payload>(topic: Topic, options: SubscribeOptions<Payload>): Promise<Subscription<Payload>> {
    // Here, so that a page or a program that only sends requests does not load it.
    const library = await import("socket.io-client");
    this.#options.signal?.throwIfAborted();
    const follower = new Follower((this.#socket ??= this.#open(library.io)), topic, options);
    this.#followers.add(follower);
    void follower.ended.then(() => {
      this.#followers.delete(follower);
      if (this.#followers.size === 0) this.#close();
    });
    follower.ask();
    return follower.opened;
  }

  #open(connect: typeof io): EventSocket {
    const { key, signal, retries = 3 } = this.#options;
    const socket: EventSocket = connect(this.#url.origin, {
      path: `${this.#url.pathname.replace(/\/$/, "")}/socket.io`,
      auth: key ? { key } : {},
      transports: ["websocket", "polling"],
      tryAllTransports: true,
      forceNew: true,
    });
    // socket.io reconnects by itself, unless it was the server that refused or ended the connection.
    const persist = () => {
      if (!socket.active && this.#socket === socket) this.#again = setTimeout(() => socket.connect(), AGAIN_MS);
    };
    let failures = 0;
    socket.on("events", (message) => this.#followers.forEach((follower) => follower.receive(message)));
    socket.on("connect", () => {
      failures = 0;
      for (const follower of this.#followers) follower.ask();
    });
    socket.on("disconnect", () => {
      for (const follower of this.#followers) follower.lose();
      persist();
    });
    socket.on("connect_error", (cause: Error & { data?: unknown }) => {
      const refusal = isProblem(cause.data) ? new ForelaneError(cause.data) : undefined;
      const error = refusal ?? new Error(`cannot connect to ${this.#url.origin}: ${cause.message}`, { cause });
      const hopeless = refusal !== undefined && !willPass(refusal);
      failures++;
      for (const follower of this.#followers)
        if (hopeless || (follower.opening && failures > retries)) follower.end({ kind: "refused", error });
      persist();
    });
    signal?.addEventListener("abort", this.#abort);
    return socket;
  }

  #close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    clearTimeout(this.#again);
    this.#options.signal?.removeEventListener("abort", this.#abort);
    socket?.close();
  }
}
