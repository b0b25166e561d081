import type { Tuple } from "../../cql/catalog.ts";
import { routinesOf } from "../../cql/routines.ts";
import type { Catalog } from "../../protocol/catalog.ts";
import type { Delivery } from "../../protocol/events.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Explanation, Quality, Question, Result, Service } from "../../protocol/queries.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Row } from "../../stream/events.ts";
import { sourcesOf } from "../../stream/runtime/box.ts";
import type { Description, PolicyName } from "../../stream/runtime/index.ts";
import { cursorOf, type LogRecord } from "../../traffic/log.ts";
import type { Line } from "../line.ts";
import type { Definitions, Outline } from "../notes.ts";
import type { Sources } from "../sources/sources.ts";
import { SPEEDS } from "../sources/speeds.ts";
import { stoppedBy } from "../stopped.ts";
import { revived } from "./feed.ts";
import type { Host } from "./host.ts";
import { compiled, explanationOf, type Asked } from "./prepare.ts";
import type { Pump } from "./pump.ts";
import { Reader } from "./reader.ts";
import { resultOf, type Moment } from "./results.ts";
import type { Run } from "./run.ts";
import { Runs, settingsOf, type Order } from "./runs.ts";

export interface RunState {
  caughtUp: boolean;
  cti: number;
  lateInputs: number;
  quality: Quality;
}

/** All that the server can ask of the thread in which queries run. */
export class Engine {
  readonly #pump: Pump;
  readonly #host: Line<Host>;
  readonly #sources: Sources;
  readonly #runs: Runs;
  readonly #readers = new Map<string, Reader>();

  constructor(pump: Pump, host: Line<Host>, sources: Sources) {
    this.#pump = pump;
    this.#host = host;
    this.#sources = sources;
    this.#runs = new Runs(pump, host, sources);
  }

  committed(records: LogRecord[]): void {
    this.#pump.take(revived(records));
  }

  forecastChanged(): Promise<void> {
    return this.#runs.refreshSpeeds();
  }

  define(definitions: Definitions): void {
    const before = this.#sources.topics;
    this.#sources.define(definitions);
    const { topics } = this.#sources;
    for (const topic of before) if (!topics.has(topic)) this.#pump.live.scene.drop(topic);
  }

  catalog(): Catalog["routines"] {
    return routinesOf(this.#sources.catalog).map(({ name, kind, parameters, returns, description }) => {
      const signature = `${name}(${[...(kind === "operator" ? ["relation"] : []), ...parameters].join(", ")}): ${returns}`;
      return { name, kind, signature, description };
    });
  }

  check(question: Question): Explanation & Outline & { explain: boolean } {
    const query = compiled(question, this.#sources, this.#pump.runtime.measured());
    return { ...explanationOf(query), uses: [...query.views, ...sourcesOf(query.plan)], explain: query.explain };
  }

  /** Starts a registered query. The host is told if it stops. */
  start(id: string, order: Order): void {
    this.#pump.absorb();
    const { cti } = this.#pump.mark;
    const run: Run = this.#runs.start(id, { ...order, from: Math.max(cti, order.origin ?? cti) }, (reason) => {
      if (reason.kind !== "deleted") void this.#host.call("stopped", id, reason, run.metOutage);
    });
  }

  /** Resolves once a run has caught up with the log or has stopped, or else after a time. */
  async started(id: string, withinMs: number): Promise<void> {
    const [run, deadline] = [this.#runs.get(id), performance.now() + withinMs];
    const timer = setTimeout(() => this.#pump.wake(), withinMs + 1);
    await this.#pump.until(() => !run || run.caughtUp || run.stopped !== undefined || performance.now() >= deadline);
    clearTimeout(timer);
  }

  end(id: string): void {
    this.#runs.end(id);
  }

  configure(id: string, service: Service): void {
    this.#pump.runtime.configure(id, settingsOf(service));
  }

  states(ids: readonly string[]): (RunState | undefined)[] {
    return ids.map((id) => {
      const run = this.#runs.get(id);
      return (
        run && { caughtUp: run.caughtUp, cti: run.table.cti, lateInputs: run.query.lateInputs, quality: run.quality }
      );
    });
  }

  explain(id: string): Explanation {
    const { boxes } = this.#pump.runtime.describe();
    const explanation = explanationOf(this.#running(id).query);
    const measured = boxes.flatMap(({ queries, kind, label, detail }) => {
      const facts = [queries.length > 1 && `shared by ${queries.length} queries`, detail].filter(Boolean);
      return queries.includes(id) && facts.length > 0 ? `Now, ${kind} ${label}: ${facts.join("; ")}.` : [];
    });
    return { ...explanation, notes: [...explanation.notes, ...measured] };
  }

  /** A registered query's result, unless the time is one that its run does not hold. */
  async held(id: string, moment: Moment): Promise<Result | undefined> {
    const run = this.#running(id);
    const holds = () => moment.from >= Math.max(run.from, run.table.cti);
    if (!holds()) return undefined;
    await this.#pump.until(() => run.caughtUp || run.stopped !== undefined);
    await this.#pump.caughtUp(id);
    if (run.stopped) throw stoppedBy(run.stopped);
    return holds() ? resultOf(run, run.table.rows.during(moment.from, moment.to), moment) : undefined;
  }

  /** Runs a question once. `end(id)` gives it up. */
  async answer(id: string, question: Asked & Service, origin: number | undefined, moment: Moment): Promise<Result> {
    const { from, to, knownAt, limit } = moment;
    const run = this.#runs.start(id, { ...question, from, to, knownAt, origin });
    const bookmark = { offset: 0 };
    const rows: Row<Tuple>[] = [];
    try {
      const { cti, knownAt: now } = this.#pump.mark;
      if (sourcesOf(run.query.plan).includes(SPEEDS) && (from < cti || (knownAt ?? now) < now)) {
        throw new Problem("in-the-past", `at: speeds is a forecast, and is not kept for before ${writeTime(now)}`);
      }
      run.outbox.bookmarks.add(bookmark);
      await this.#pump.until(() => {
        for (const row of run.outbox.read(bookmark.offset, Infinity)) rows.push(row);
        bookmark.offset = run.outbox.end;
        // At an instant every row is needed, to know which come first.
        return run.done || run.stopped !== undefined || (rows.length > limit && moment.at === undefined);
      });
      if (run.stopped) throw stoppedBy(run.stopped);
      return resultOf(run, rows, moment);
    } finally {
      this.#runs.end(id);
    }
  }

  /** Opens a reader of a registered query. */
  follow(reader: string, id: string, after?: string): void {
    this.#read(reader, this.#running(id), after);
  }

  /** Opens a reader of a run of its own, which ends with it. */
  ask(reader: string, order: Order): void {
    this.#read(reader, this.#runs.start(reader, { ...order, paced: true }));
  }

  async next(reader: string): Promise<Delivery | undefined> {
    const delivery = await this.#readers.get(reader)?.next();
    this.#pump.wake(); // A replay may be waiting for this reader.
    return delivery;
  }

  leave(reader: string): void {
    this.#readers.get(reader)?.close();
    this.#readers.delete(reader);
    this.#runs.end(reader);
  }

  describe(): Description {
    return this.#pump.runtime.describe();
  }

  /** Sets the budget for all of this thread's queries, and gives the bytes that they hold. */
  allowMemory(memoryMb: number): number {
    const { runtime } = this.#pump;
    if (memoryMb !== runtime.budgets.memoryMb) {
      runtime.setBudgets({ memoryMb });
      this.#pump.wake();
    }
    return runtime.memoryBytes;
  }

  setPolicy(policy: PolicyName): void {
    this.#pump.runtime.setPolicy(policy);
  }

  #read(reader: string, run: Run, after?: string): void {
    this.#readers.set(reader, new Reader(run, () => cursorOf(this.#pump.mark), after));
  }

  #running(id: string): Run {
    const run = this.#runs.get(id);
    if (!run) throw new Problem("not-found", `id: there is no query "${id}"`);
    if (run.stopped) throw stoppedBy(run.stopped);
    return run;
  }
}
