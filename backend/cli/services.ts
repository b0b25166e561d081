import type { Server } from "node:http";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { Overtaken } from "../storage/store-error.ts";
import { Turns } from "../traffic/turns.ts";
import { turningAway } from "./door.ts";
import { Teardown, type Defer } from "./teardown.ts";

const RETRY_MS = 2000;
const RESTORING = "the server is restoring a backup";

/**
 * The parts of a server that hold what they have read from the database, and so must begin again after a restore,
 * or when a node has fallen behind its cluster.
 */
export class Services<Opened> {
  readonly #http: Server;
  readonly #log: Logger;
  readonly #open: (defer: Defer) => Promise<Opened>;
  readonly #teardown = new Teardown();
  readonly #turns = new Turns();
  #closed = false;

  constructor(http: Server, log: Logger, open: (defer: Defer) => Promise<Opened>) {
    this.#http = http;
    this.#log = log;
    this.#open = open;
  }

  async open(): Promise<Opened> {
    for (;;) {
      try {
        return await this.#open(this.#teardown.defer);
      } catch (error) {
        if (!(error instanceof Overtaken) || this.#closed) throw error;
        await this.#stop("this node is catching up with its cluster");
      }
    }
  }

  /** Stops them, does the work, and starts them again whether or not that went well. */
  reopen(work: () => Promise<void>, reason = RESTORING): Promise<void> {
    return this.#turns.take(async () => {
      await this.#stop(reason);
      try {
        await work();
      } finally {
        await this.#insistOnOpening(reason);
      }
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (!(await this.#turns.take(() => this.#teardown.run()))) throw new Error("The server did not stop cleanly");
  }

  async #stop(reason: string): Promise<void> {
    await this.#teardown.run();
    this.#http.removeAllListeners("upgrade").removeAllListeners("request");
    this.#http.on("request", turningAway(reason));
  }

  async #insistOnOpening(reason: string): Promise<void> {
    while (!this.#closed) {
      try {
        await this.open();
        return;
      } catch (err) {
        this.#log.error({ err }, "The server could not open its store again");
        await this.#stop(reason);
        await setTimeout(RETRY_MS);
      }
    }
  }
}
