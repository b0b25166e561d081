import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Delivery } from "../protocol/events.ts";
import { Problem } from "../protocol/problem.ts";
import type { QueryRequest } from "../protocol/queries.ts";
import type { Sink, SinkState } from "../protocol/sinks.ts";
import { objectionTo } from "./allowed-hosts.ts";
import { Bookmark } from "./bookmark.ts";
import { Courier } from "./courier.ts";
import { fileOutlet } from "./file.ts";
import type { Outlet } from "./outlet.ts";
import { webhookOutlet } from "./webhook.ts";

export interface SinkQuery {
  id: string;
  request: Pick<QueryRequest, "sinks">;
  createdAt: number;
  from: number;
  columns: readonly { name: string }[];
}

/** What sinks need of the standing queries. */
export interface Desk {
  vet?: (request: QueryRequest) => void;
  list(): SinkQuery[];
  on(event: "added" | "removed" | "resumed", listener: (query: SinkQuery) => void): unknown;
  read(id: string, since: { from: number }, signal: AbortSignal): Promise<AsyncIterable<Delivery>>;
}

export interface SinkOptions {
  folder: string;
  /** Each `HOST` or `HOST:PORT`. */
  allowed: readonly string[];
  onFailure(query: string, target: string, cause: string): void;
  timeoutMs?: number;
  retryMs?: number;
}

interface Running {
  sink: Sink;
  courier: Courier;
}

/** A query string often holds a token. */
export const targetOf = (sink: Sink) => (sink.kind === "file" ? sink.name : sink.url.replace(/[?#].*/s, ""));

/** Some file systems tell neither case nor the forms of an accent apart. */
const fileOf = (sink: Sink) => (sink.kind === "file" ? sink.name.normalize().toLowerCase() : undefined);

/** The webhooks and files of all standing queries. */
export class Sinks {
  readonly #desk: Desk;
  readonly #options: SinkOptions;
  readonly #running = new Map<string, Running[]>();
  readonly #leaving = new Set<Promise<unknown>>();

  constructor(desk: Desk, options: SinkOptions) {
    this.#desk = desk;
    this.#options = options;
    desk.vet = (request) => this.#vet(request);
    desk.on("added", (query) => this.#add(query, true));
    desk.on("removed", ({ id }) => this.#remove(id));
    desk.on("resumed", ({ id }) => this.#running.get(id)?.forEach(({ courier }) => courier.resume()));
    for (const query of desk.list()) this.#add(query, false);
  }

  stateOf(id: string): SinkState[] {
    return (this.#running.get(id) ?? []).map(({ sink, courier }) => ({
      kind: sink.kind,
      target: targetOf(sink),
      ...courier.state,
    }));
  }

  async close(): Promise<void> {
    await Promise.all([...[...this.#running.values()].flat().map(({ courier }) => courier.close()), ...this.#leaving]);
  }

  #writerOf(sink: Sink): string | undefined {
    const file = fileOf(sink);
    return file && [...this.#running].find(([, others]) => others.some((other) => fileOf(other.sink) === file))?.[0];
  }

  #vet({ sinks = [] }: QueryRequest): void {
    for (const [index, sink] of sinks.entries()) {
      if (sink.kind === "webhook") {
        const objection = objectionTo(sink.url, this.#options.allowed);
        if (objection) throw new Problem("invalid-request", `sinks[${index}].url: ${objection}`);
        continue;
      }
      const field = `sinks[${index}].name: ${JSON.stringify(sink.name)}`;
      if (sinks.slice(0, index).some((other) => fileOf(other) === fileOf(sink)))
        throw new Problem("invalid-request", `${field} is named twice`);
      const writer = this.#writerOf(sink);
      if (writer !== undefined)
        throw new Problem("in-use", `${field} is written by the query ${JSON.stringify(writer)}`);
      if (lstatSync(join(this.#options.folder, sink.name), { throwIfNoEntry: false })) {
        throw new Problem("in-use", `${field} is already in the sinks folder; move it away, or choose another name`);
      }
    }
  }

  #outletOf(query: SinkQuery, sink: Sink, bookmark: Bookmark): Outlet {
    const { folder, allowed, timeoutMs = 15_000 } = this.#options;
    if (sink.kind === "webhook") return webhookOutlet({ ...sink, query: query.id, allowed, timeoutMs });
    const names = query.columns.map(({ name }) => name);
    return fileOutlet(join(folder, sink.name), names, bookmark);
  }

  /** A new query starts afresh, even where a deleted one with its id has yet to clear its bookmark away. */
  #add(query: SinkQuery, isNew: boolean): void {
    const { id, createdAt, from, request } = query;
    const { folder, retryMs = 1000 } = this.#options;
    const running = request.sinks?.map((sink, index) => {
      const key = createHash("sha1")
        .update(JSON.stringify([id, createdAt, index, targetOf(sink)]))
        .digest("hex");
      const bookmark = new Bookmark(join(folder, ".progress", `${key}.json`));
      const courier = new Courier({
        read: (since, signal) => this.#desk.read(id, { from: since }, signal),
        from,
        outlet: this.#outletOf(query, sink, bookmark),
        bookmark,
        ready: isNew ? Promise.all(this.#leaving) : bookmark.load(),
        retryMs,
        onFailure: (cause) => this.#options.onFailure(id, targetOf(sink), cause),
      });
      return { sink, courier };
    });
    if (running) this.#running.set(id, running);
  }

  #remove(id: string): void {
    for (const { courier } of this.#running.get(id) ?? []) {
      const leaving = courier.discard().finally(() => this.#leaving.delete(leaving));
      this.#leaving.add(leaving);
    }
    this.#running.delete(id);
  }
}
