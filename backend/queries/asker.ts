import type { Delivery } from "../protocol/events.ts";
import { Problem } from "../protocol/problem.ts";
import type { Question, Result, ResultQuery } from "../protocol/queries.ts";
import type { Notebook } from "../traffic/notebook.ts";
import type { Moment } from "./engine/results.ts";
import type { Order } from "./engine/runs.ts";
import type { Engines } from "./engines.ts";
import type { EngineLink } from "./link.ts";

/** Runs and readers that last only as long as whoever asked for them. */
export class Asker {
  readonly #engines: Engines;
  /** A run for one asker never shares a thread with the queries of top priority. */
  readonly #link: EngineLink;
  readonly #notebook: Notebook;
  readonly #standingFor = new Map<string, string>();
  #made = 0;

  constructor(engines: Engines, notebook: Notebook) {
    this.#engines = engines;
    this.#link = engines.common;
    this.#notebook = notebook;
  }

  /** It waits for what has been written to be committed, so that the answer will have it. */
  async momentOf({ at, from, to, ...rest }: ResultQuery, { output }: Question): Promise<Moment> {
    const { knownAt: now, cti } = this.#notebook.next;
    await this.#notebook.confirmed();
    if (from !== undefined && to !== undefined) return { ...rest, from, to };
    at ??= output === "final" ? cti - 1 : now;
    return { ...rest, at, from: at, to: at + 1 };
  }

  async answer(order: Order, origin: number, moment: Moment, signal?: AbortSignal): Promise<Result> {
    const id = this.#newId();
    const giveUp = () => this.#link.tell("end", id);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", giveUp);
    return this.#link
      .call("answer", id, order, origin, moment)
      .finally(() => signal?.removeEventListener("abort", giveUp));
  }

  /** A registered query's events. If the engine's thread dies, they begin again from its successor. */
  follow(query: string, after: string | undefined, signal: AbortSignal): Promise<AsyncIterable<Delivery>> {
    let link = this.#link;
    const open = (reader: string, cursor = after) =>
      (link = this.#engines.of(query)).call("follow", reader, query, cursor);
    return this.#read(() => link, open, signal, open);
  }

  /** `query` is the registered query that the order stands for, if any. */
  ask(order: Order, signal: AbortSignal, query?: string): Promise<AsyncIterable<Delivery>> {
    const open = async (reader: string) => {
      await this.#link.call("ask", reader, order);
      if (query !== undefined && !signal.aborted) this.#standingFor.set(reader, query);
    };
    return this.#read(() => this.#link, open, signal);
  }

  endRunsOf(deleted: string): void {
    for (const [reader, query] of this.#standingFor) if (query === deleted) this.#link.tell("end", reader);
  }

  async #read(
    link: () => EngineLink,
    open: (reader: string) => Promise<void>,
    signal: AbortSignal,
    reopen?: (reader: string, cursor: string) => Promise<void>,
  ) {
    const reader = this.#newId();
    const leave = () => {
      this.#standingFor.delete(reader);
      link().tell("leave", reader);
    };
    await this.#notebook.confirmed();
    signal.throwIfAborted();
    signal.addEventListener("abort", leave, { once: true });
    await open(reader);

    return (async function* (): AsyncIterable<Delivery> {
      let cursor = "";
      const recover = async (error: unknown): Promise<Delivery | undefined> => {
        if (!(error instanceof Problem)) throw error;
        const again = await reopen?.(reader, cursor).then(
          () => true,
          () => false,
        );
        return again ? next() : { cursor, events: [], stopped: { kind: "suspended", message: error.message } };
      };
      const next = () => link().call("next", reader).catch(recover);
      try {
        for (let delivery; !signal.aborted && (delivery = await next());) {
          ({ cursor } = delivery);
          yield delivery;
          if (delivery.stopped ?? delivery.done) return;
        }
      } finally {
        signal.removeEventListener("abort", leave);
        leave();
      }
    })();
  }

  /** No id of a registered query has a tab in it. */
  #newId(): string {
    return `asked\t${++this.#made}`;
  }
}
