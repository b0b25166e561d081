import { EventEmitter } from "node:events";
import type { View } from "../protocol/catalog.ts";
import type { Delivery } from "../protocol/events.ts";
import { Problem } from "../protocol/problem.ts";
import type { Explanation, Query, QueryEdit, QueryRequest, Question, Stop } from "../protocol/queries.ts";
import type { Result, ResultQuery, RunRequest, StreamRequest } from "../protocol/queries.ts";
import { writeTime } from "../protocol/values.ts";
import { SOLE_DUTY, type Duty } from "../traffic/duty.ts";
import type { Notebook } from "../traffic/notebook.ts";
import { digestOf } from "../trips/declare.ts";
import { Asker } from "./asker.ts";
import type { Engines } from "./engines.ts";
import { explainedOnce } from "./explained-once.ts";
import { stoppedBy } from "./stopped.ts";
import { Keeper, orderOf } from "./keeper.ts";
import type { Outline, Standing } from "./notes.ts";
import { resumable } from "./resuming.ts";
import type { Shelves } from "./shelves.ts";

/** A query that needs longer to catch up is answered for as `starting`. */
const START_WAIT_MS = 2000;

/**
 * Takes all that is asked of queries: the registered ones, and those asked once. In a cluster the holder changes the
 * registered ones and says how they stand, and any node reads them.
 */
export class QueryDesk extends EventEmitter<Record<"added" | "removed" | "resumed", [Standing]>> {
  /** May refuse a query before it is registered, by throwing a `Problem`. */
  vet?: (request: QueryRequest) => void;
  /** `created` is false when the same query had been registered before. */
  readonly register: (request: QueryRequest) => Promise<{ standing: Standing; created: boolean }>;
  readonly edit: (id: string, edit: QueryEdit) => Promise<Standing>;
  readonly remove: (id: string) => Promise<Standing>;
  /** Starts a query that has stopped again, from history. One that is running is left alone. */
  readonly resume: (id: string) => Promise<Standing>;
  /** As users see them, but for their sinks. */
  readonly describe: (queries: readonly Standing[]) => Promise<Omit<Query, "sinks">[]>;
  readonly explain: (id: string) => Promise<Explanation>;
  readonly addView: (view: View) => Promise<boolean>;
  readonly #startIfStopped: (id: string) => Promise<unknown>;
  readonly #isAlone: boolean;
  readonly #engines: Engines;
  readonly #shelves: Shelves;
  readonly #notebook: Notebook;
  readonly #keeper: Keeper;
  readonly #asker: Asker;

  constructor(engines: Engines, shelves: Shelves, notebook: Notebook, duty: Duty = SOLE_DUTY) {
    super();
    this.#engines = engines;
    this.#shelves = shelves;
    this.#notebook = notebook;
    this.#keeper = new Keeper(engines, shelves.queries, duty);
    this.#asker = new Asker(engines, notebook);
    this.#isAlone = duty === SOLE_DUTY;
    this.register = duty.atHolder("register-query", this.#register.bind(this));
    this.edit = duty.atHolder("edit-query", this.#edit.bind(this));
    this.remove = duty.atHolder("remove-query", this.#remove.bind(this));
    this.resume = duty.atHolder("resume-query", this.#resume.bind(this));
    this.describe = duty.atHolder("describe-queries", this.#describe.bind(this));
    this.explain = duty.atHolder("explain-query", (id: string) => engines.of(id).call("explain", this.#running(id).id));
    this.addView = duty.atHolder("add-view", (view: View) =>
      shelves.addView(view, () => this.outline({ cql: view.cql })),
    );
    this.#startIfStopped = duty.everywhere("start-query", (id: string) => {
      const standing = shelves.queries.get(id);
      if (!standing || !this.#keeper.stopOf(id)) return;
      this.#keeper.start(standing);
      this.emit("resumed", standing);
    });
    shelves.queries.on("change", (now, before) => {
      if (now && !before) this.emit("added", now);
      if (!before || now) return;
      this.#asker.endRunsOf(before.id);
      this.emit("removed", before);
    });
  }

  list(): Standing[] {
    return this.#shelves.queries.list();
  }

  /** Why a query is not running, if it is not. */
  stopOf(id: string): Stop | undefined {
    return this.#keeper.stopOf(id);
  }

  async #register(request: QueryRequest): Promise<{ standing: Standing; created: boolean }> {
    const registered = await this.#shelves.turns.take(async () => {
      const declaration = digestOf(request);
      const existing = request.id === undefined ? undefined : this.#shelves.queries.get(request.id);
      if (existing?.declaration === declaration) return { standing: existing, created: false };
      if (existing) throw new Problem("id-conflict", `id: query "${existing.id}" was registered with another body`);
      this.#shelves.checkRoom("queries");
      this.vet?.(request);
      const { area } = this.#located(request);
      const outline = await this.outline(request);
      const { position, knownAt: createdAt, cti } = this.#notebook.next;
      const id = request.id ?? digestOf([position, createdAt, declaration]);
      const standing = { id, request, declaration, createdAt, from: request.from ?? cti, area, ...outline };
      await this.#shelves.queries.put(id, standing);
      return { standing, created: true };
    });
    const { id } = registered.standing;
    await this.#engines.of(id).call("started", id, START_WAIT_MS);
    return registered;
  }

  #edit(id: string, edit: QueryEdit): Promise<Standing> {
    return this.#shelves.turns.take(async () => {
      const before = this.#shelves.query(id);
      const standing = { ...before, request: { ...before.request, ...edit } };
      await this.#shelves.queries.put(id, standing);
      return standing;
    });
  }

  #remove(id: string): Promise<Standing> {
    return this.#shelves.turns.take(async () => {
      const standing = this.#shelves.query(id);
      await this.#shelves.queries.delete(id);
      return standing;
    });
  }

  async #resume(id: string): Promise<Standing> {
    const standing = this.#shelves.query(id);
    await this.#startIfStopped(id);
    await this.#engines.of(id).call("started", id, START_WAIT_MS);
    return standing;
  }

  async #describe(queries: readonly Standing[]): Promise<Omit<Query, "sinks">[]> {
    const running = queries.some(({ id }) => !this.#keeper.stopOf(id));
    const states = running ? await this.#engines.states(queries.map(({ id }) => id)) : undefined;
    return queries.map(({ id, request: { sinks, ...request }, createdAt, from, kind, columns }) => {
      const [stop, { caughtUp = false, cti = 0, lateInputs = 0, quality = {} } = {}] = [
        this.#keeper.stopOf(id),
        states?.get(id),
      ];
      const status = stop ? (stop.kind === "failed" ? "failed" : "suspended") : caughtUp ? "running" : "starting";
      const times = {
        createdAt: writeTime(createdAt),
        from: writeTime(from),
        finalUntil: caughtUp ? writeTime(cti) : null,
      };
      return { ...request, id, ...times, kind, columns, status, message: stop?.message, lateInputs, quality };
    });
  }

  async check(question: Question): Promise<Explanation> {
    const { kind, columns, plan, notes } = await this.#engines.common.call("check", question);
    return { kind, columns, plan, notes };
  }

  /** What is to be stored with a query or a view. It throws for one that is not valid. */
  async outline(question: Question): Promise<Outline> {
    const { kind, columns, uses, explain } = await this.#engines.common.call("check", question);
    if (explain) throw explainedOnce();
    return { kind, columns, uses };
  }

  /** From its run where that holds the time, and else from history. */
  async result(id: string, query: ResultQuery, signal?: AbortSignal): Promise<Result> {
    const standing = this.#running(id);
    const moment = await this.#asker.momentOf(query, standing.request);
    const leave = query.knownAt === undefined ? this.#keeper.admit(standing) : undefined;
    const held = leave && (await this.#engines.of(id).call("held", id, moment).finally(leave));
    return held ?? this.#asker.answer(orderOf(standing), standing.from, moment, signal);
  }

  /** Answers once. At an instant, a window without a bound holds all history; over a range, it counts from `from`. */
  async run({ at, from, to, knownAt, limit, ...question }: RunRequest, signal?: AbortSignal): Promise<Result> {
    const { explain, plan, notes } = await this.#engines.common.call("check", question);
    if (explain)
      return {
        columns: [{ name: "plan", type: "text" }],
        rows: [...plan, ...notes].map((line) => ({ plan: line })),
        final: true,
      };
    const moment = await this.#asker.momentOf({ at, from, to, knownAt, limit }, question);
    return this.#asker.answer(this.#located(question), from ?? 0, moment, signal);
  }

  read(
    id: string,
    { after, from }: { after?: string; from?: number },
    signal: AbortSignal,
  ): Promise<AsyncIterable<Delivery>> {
    const standing = this.#running(id, "query");
    const follow = (cursor: string | undefined) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", this.#keeper.admit(standing), { once: true });
      return this.#asker.follow(id, cursor, signal);
    };
    const since = (time: number) => this.#asker.ask({ ...orderOf(standing), from: time }, signal, id);
    if (this.#isAlone) return from === undefined ? follow(after) : since(from);
    return resumable({ follow, since, cti: () => this.#notebook.next.cti }, { after, from }, signal);
  }

  stream(request: StreamRequest, signal: AbortSignal): Promise<AsyncIterable<Delivery>> {
    return this.#asker.ask(this.#located(request), signal);
  }

  #located<Request extends Question>(request: Request) {
    const { zone, area } = request.region ?? {};
    return { ...request, area: zone === undefined ? area : this.#shelves.zone(zone, "region.zone").geometry };
  }

  #running(id: string, field?: string): Standing {
    const standing = this.#shelves.query(id, field);
    const stop = this.#keeper.stopOf(id);
    if (stop) throw stoppedBy(stop);
    return standing;
  }
}
