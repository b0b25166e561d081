import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Delivery } from "../protocol/events.ts";
import { Problem } from "../protocol/problem.ts";
import type { QueryRequest } from "../protocol/queries.ts";
import type { Sink, SinkState } from "../protocol/sinks.ts";
import { SOLE_DUTY, type Duty } from "../traffic/duty.ts";
import { objectionTo } from "./allowed-hosts.ts";
import { Bookmark, type SharedBookmarks } from "./bookmark.ts";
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
  /** For a node of a cluster. The bookmarks are asked for each time that it takes up the duty. */
  duty?: Duty;
  bookmarks?: () => SharedBookmarks;
}

interface Running {
  sink: Sink;
  courier: Courier;
}

/** A query string often holds a token. */
const targetOf = (sink: Sink) => (sink.kind === "file" ? sink.name : sink.url.replace(/[?#].*/s, ""));

/** Some file systems tell neither case nor the forms of an accent apart. */
const fileOf = (sink: Sink) => (sink.kind === "file" ? sink.name.normalize().toLowerCase() : undefined);

const keyOf = ({ id, createdAt }: SinkQuery, sink: Sink, index: number) =>
  createHash("sha1")
    .update(JSON.stringify([id, createdAt, index, targetOf(sink)]))
    .digest("hex");

/** The webhooks and files of all standing queries. They run only while this process holds the duty. */
export class Sinks {
  /** As the holder has them, for each query. */
  readonly statesOf: (ids: string[]) => Promise<SinkState[][]>;
  readonly #desk: Desk;
  readonly #options: SinkOptions;
  readonly #running = new Map<string, Running[]>();
  readonly #leaving = new Set<Promise<unknown>>();
  #bookmarks?: SharedBookmarks;
  #closed = false;

  constructor(desk: Desk, options: SinkOptions) {
    this.#desk = desk;
    this.#options = options;
    const { duty = SOLE_DUTY } = options;
    this.statesOf = duty.atHolder("sink-states", (ids: string[]) => Promise.resolve(ids.map((id) => this.stateOf(id))));
    desk.vet = (request) => this.#vet(request);
    desk.on("added", (query) => void (duty.held && this.#add(query, true)));
    desk.on("removed", ({ id }) => this.#remove(id));
    desk.on("resumed", ({ id }) => this.#running.get(id)?.forEach(({ courier }) => courier.resume()));
    duty.watch((held) => (held ? this.#takeUp() : this.#layDown()));
    if (duty.held) this.#takeUp();
  }

  /** Of those that run here. */
  stateOf(id: string): SinkState[] {
    return (this.#running.get(id) ?? []).map(({ sink, courier }) => ({
      kind: sink.kind,
      target: targetOf(sink),
      ...courier.state,
    }));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...[...this.#running.values()].flat().map(({ courier }) => courier.close()), ...this.#leaving]);
  }

  #takeUp(): void {
    if (this.#closed) return;
    const queries = this.#desk.list();
    this.#bookmarks = this.#options.bookmarks?.();
    const keys = queries.flatMap((query) => query.request.sinks?.map((sink, index) => keyOf(query, sink, index)) ?? []);
    // What is left if this fails, the next holder clears away.
    const tidying = this.#bookmarks?.keepOnly(keys).catch(() => {});
    if (tidying) this.#await(tidying);
    for (const query of queries) this.#add(query, false);
  }

  #layDown(): void {
    if (this.#closed) return;
    for (const { courier } of [...this.#running.values()].flat()) this.#await(courier.close());
    this.#running.clear();
  }

  /** Sinks that are added meanwhile wait for it. */
  #await(work: Promise<void>): void {
    const leaving = work.finally(() => this.#leaving.delete(leaving));
    this.#leaving.add(leaving);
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
    const { id, from, request } = query;
    const { folder, retryMs = 1000 } = this.#options;
    const running = request.sinks?.map((sink, index) => {
      const bookmark = new Bookmark(join(folder, ".progress", `${keyOf(query, sink, index)}.json`), this.#bookmarks);
      const courier = new Courier({
        read: (since, signal) => this.#desk.read(id, { from: since }, signal),
        from,
        outlet: this.#outletOf(query, sink, bookmark),
        bookmark,
        ready: Promise.all(this.#leaving).then(() => (isNew ? undefined : bookmark.load())),
        retryMs,
        onFailure: (cause) => this.#options.onFailure(id, targetOf(sink), cause),
      });
      return { sink, courier };
    });
    if (running) this.#running.set(id, running);
  }

  #remove(id: string): void {
    for (const { courier } of this.#running.get(id) ?? []) this.#await(courier.discard());
    this.#running.delete(id);
  }
}
