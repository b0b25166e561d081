import type { Worker } from "node:worker_threads";
import type { GazetteerSource } from "../../routing/places/load-gazetteer.ts";
import type { Places, PlacesQuery } from "../protocol/places.ts";
import { Problem } from "../protocol/problem.ts";
import { startWorker } from "../start-worker.ts";

export const MOST_WAITING = 500;

export interface PlaceSource extends GazetteerSource {
  /** The buffer of the loaded map. */
  map: SharedArrayBuffer;
  /** How long the first searches wait for the file to be read, before they make do with the streets. */
  patienceMs?: number;
}

export interface ToWorker {
  ticket: number;
  query: PlacesQuery;
}
export type FromWorker = { ticket: number; answer: Places } | { error: Error };

/** Searches places in a thread that the first search starts, so a server that has no drivers pays nothing for it. */
export class PlaceFinder {
  readonly #source: PlaceSource;
  readonly #onError: (error: unknown) => void;
  readonly #waiting = new Map<number, { resolve(answer: Places): void; reject(problem: Problem): void }>();
  #worker: Worker | undefined;
  #tickets = 0;

  constructor(source: PlaceSource, onError: (error: unknown) => void) {
    this.#source = source;
    this.#onError = onError;
  }

  /** If the worker fails, so do the searches under way, and the next one starts another. */
  async find(query: PlacesQuery): Promise<Places> {
    if (this.#waiting.size >= MOST_WAITING)
      throw new Problem("too-many", `${MOST_WAITING} searches are waiting; try again`);
    const ticket = ++this.#tickets;
    (this.#worker ??= this.#start()).postMessage({ ticket, query } satisfies ToWorker);
    return new Promise((resolve, reject) => this.#waiting.set(ticket, { resolve, reject }));
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    return startWorker(new URL("./place-worker.ts", import.meta.url), this.#source)
      .on("message", (message: FromWorker) => {
        if ("error" in message) return this.#onError(message.error);
        this.#waiting.get(message.ticket)?.resolve(message.answer);
        this.#waiting.delete(message.ticket);
      })
      .on("error", this.#onError)
      .on("exit", () => {
        this.#worker = undefined;
        for (const search of this.#waiting.values())
          search.reject(new Problem("unavailable", "the search for places stopped; try again"));
        this.#waiting.clear();
      });
  }
}
