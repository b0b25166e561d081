import { EventEmitter } from "node:events";
import { MessageChannel, receiveMessageOnPort, type MessagePort, type Worker } from "node:worker_threads";
import { startWorker } from "../../start-worker.ts";
import type { OwnedIntent } from "../../trips/trip.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { Briefer, type Briefing } from "./briefing.ts";
import type { Draft } from "./draft.ts";

/** Enough to keep a thread busy while the main one routes a trip itself, or commits a group. */
const ORDERS_IN_HAND = 5;
const IDLE_MS = 60_000;

export interface Order {
  intent: OwnedIntent;
  now: number;
  cti: number;
  /** Only if the thread has not had it yet. */
  briefing?: Briefing;
}

export interface Reply {
  draft?: Draft;
}

/** An order, and once it has been collected, its draft. */
export interface Ticket extends Reply {
  now: number;
  briefing: Briefing;
}

interface Thread {
  worker: Worker;
  port: MessagePort;
  /** In the order in which they will be answered. */
  tickets: Ticket[];
  briefing?: Briefing;
}

/**
 * Threads that make drafts on the shared map. Nobody ever waits for one, so a thread that is slow, starting or dead
 * costs only speed. They end after a minute without work. It emits `lost` when one fails, and `draft` for each that
 * was ordered, once its turn has come.
 */
export class RoutingPool extends EventEmitter<{ lost: [cause: unknown]; draft: [outcome: "used" | "stale" | "late"] }> {
  readonly size: number;
  readonly #map: SharedArrayBuffer;
  readonly #threads = new Set<Thread>();
  #briefer = new Briefer();
  #idle?: NodeJS.Timeout;

  constructor(map: SharedArrayBuffer, size: number) {
    super();
    this.#map = map;
    this.size = size;
  }

  get workers(): Worker[] {
    return [...this.#threads].map(({ worker }) => worker);
  }

  /** Starts the threads that are missing. */
  wake(): void {
    while (this.#threads.size < this.size) this.#start();
    (this.#idle ??= setTimeout(() => void this.close(), IDLE_MS).unref()).refresh();
  }

  briefingOf(forecast: Forecast): Briefing {
    return this.#briefer.briefingOf(forecast);
  }

  /** Undefined if every thread has its hands full. */
  order(order: Order, briefing: Briefing): Ticket | undefined {
    const [thread] = [...this.#threads].sort((a, b) => a.tickets.length - b.tickets.length);
    if (!thread || thread.tickets.length >= ORDERS_IN_HAND) return undefined;
    thread.port.postMessage(thread.briefing === briefing ? order : { ...order, briefing });
    thread.briefing = briefing;
    const ticket = { now: order.now, briefing };
    thread.tickets.push(ticket);
    return ticket;
  }

  /** Puts the drafts that are ready on their tickets. */
  collect(): void {
    for (const { port, tickets } of this.#threads) {
      for (let reply; tickets.length > 0 && (reply = receiveMessageOnPort(port)); tickets.shift()) {
        tickets[0].draft = (reply.message as Reply).draft;
      }
    }
  }

  async close(): Promise<void> {
    const { workers } = this;
    clearTimeout(this.#idle);
    this.#idle = undefined;
    this.#threads.clear();
    this.#briefer = new Briefer();
    await Promise.all(workers.map((worker) => worker.terminate()));
  }

  #start(): void {
    const { port1, port2 } = new MessageChannel();
    const source = new URL("./draft-worker.ts", import.meta.url);
    const worker = startWorker(source, { map: this.#map, port: port2 }, { transferList: [port2] });
    const thread = { worker, port: port1, tickets: [] };
    const lose = (cause: unknown) => void (this.#threads.delete(thread) && this.emit("lost", cause));
    worker.on("error", lose).on("exit", (code) => lose(new Error(`It ended with code ${code}`)));
    worker.unref();
    this.#threads.add(thread);
  }
}
