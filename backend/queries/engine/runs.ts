import { reasonOf } from "../../cql/error.ts";
import type { Service, Stop } from "../../protocol/queries.ts";
import { sourcesOf } from "../../stream/runtime/box.ts";
import type { QuerySettings } from "../../stream/runtime/index.ts";
import { explainedOnce } from "../explained-once.ts";
import type { Line } from "../line.ts";
import type { Sources } from "../sources/sources.ts";
import { SPEEDS } from "../sources/speeds.ts";
import { isOutage, type Host } from "./host.ts";
import { prepare, startOf, type Asked } from "./prepare.ts";
import type { Pump } from "./pump.ts";
import { Replay } from "./replay.ts";
import { Run } from "./run.ts";

/** Each replay holds the trips of its own hour in memory. */
const MOST_REPLAYS = 4;

/** One running of a question. */
export interface Order extends Asked, Service {
  /** Default: the CTI. */
  from?: number;
  to?: number;
  knownAt?: number;
  /** The time from which windows without a bound count. Default: `from`. */
  origin?: number;
  /** Its replay goes at the pace of a reader, and so must not keep others waiting for their turn. */
  paced?: boolean;
}

export const settingsOf = ({ priority, qos, approximate, leastRate, budgetMb }: Service): QuerySettings => {
  return { priority, qos: qos ?? undefined, approximate, leastRate, budgetMb };
};

/** Starts and ends the runs, each on the live feed if it can be, and by way of a replay if it needs the past. */
export class Runs {
  readonly #runs = new Map<string, Run>();
  readonly #pump: Pump;
  readonly #host: Line<Host>;
  readonly #sources: Sources;
  #replays = 0;

  constructor(pump: Pump, host: Line<Host>, sources: Sources) {
    this.#pump = pump;
    this.#host = host;
    this.#sources = sources;
  }

  get(id: string): Run | undefined {
    return this.#runs.get(id);
  }

  /** Takes the place of any run with the same id. It throws for a question that cannot be compiled. */
  start(id: string, order: Order, onStop?: (reason: Stop) => void): Run {
    const pump = this.#pump;
    this.end(id);
    pump.absorb();
    const { from = pump.mark.cti, to = Infinity, origin = from } = order;
    const query = prepare(id, order, origin, this.#sources, pump.runtime.measured());
    if (query.explain) throw explainedOnce();
    const run = new Run(id, query, from, to, (reason) => {
      this.#release(id);
      onStop?.(reason);
    });
    this.#runs.set(id, run);
    this.#bringUp(run, order).catch((error: unknown) => {
      run.metOutage = isOutage(error);
      run.stop({ kind: run.metOutage ? "suspended" : "failed", message: reasonOf(error) });
    });
    return run;
  }

  end(id: string): void {
    this.#runs.get(id)?.stop({ kind: "deleted", message: "The query was deleted" });
    this.#runs.delete(id);
  }

  /** After a pass of the forecast. */
  refreshSpeeds(): Promise<void> {
    return this.#pump.refreshSpeeds(() => this.#sourcesRead().includes(SPEEDS));
  }

  async #bringUp(run: Run, order: Order): Promise<void> {
    const [pump, { id, query, from, to }] = [this.#pump, run];
    const names = sourcesOf(query.plan);
    if (names.includes(SPEEDS) && !pump.hasSpeeds) await this.refreshSpeeds();
    if (run.stopped) return;
    const options = { ...settingsOf(order), since: query.origin };
    pump.absorb(names);
    if (to === Infinity && from >= pump.mark.cti && pump.runtime.canSeed(query.plan, query.origin)) {
      pump.runtime.add(id, query.plan, run, options);
    } else {
      await this.#inTurn(run, order, () => {
        pump.runtime.add(id, query.plan, run, { ...options, feed: id });
        return new Replay(run, pump, this.#host, this.#sources).play(order.knownAt);
      });
    }
    pump.wake();
    await pump.caughtUp(id, to < Infinity);
    if (run.stopped) return;
    run.catchUp();
    if (run.done) this.#release(id);
    pump.wake();
  }

  async #inTurn(run: Run, { paced, knownAt }: Order, replay: () => Promise<void>): Promise<void> {
    const { query, from, to } = run;
    const isInMemory =
      to < Infinity && knownAt === undefined && startOf(query.plan, from, query.origin) >= this.#pump.mark.cti;
    if (paced || isInMemory) return replay();
    await this.#pump.until(() => this.#replays < MOST_REPLAYS && ++this.#replays > 0);
    try {
      if (!run.stopped) await replay();
    } finally {
      this.#replays--;
      this.#pump.wake();
    }
  }

  #release(id: string): void {
    this.#pump.runtime.remove(id);
    this.#pump.forget(id);
    this.#sources.release(() => this.#sourcesRead());
    this.#pump.wake();
  }

  #sourcesRead(): string[] {
    return [...this.#runs.values()].flatMap(({ query, stopped, done }) =>
      stopped || done ? [] : sourcesOf(query.plan),
    );
  }
}
