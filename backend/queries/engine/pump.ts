import { setTimeout } from "node:timers/promises";
import type { Tuple } from "../../cql/catalog.ts";
import type { Row } from "../../stream/events.ts";
import type { Match } from "../../stream/runtime/box.ts";
import { Runtime, type RuntimeOptions } from "../../stream/runtime/index.ts";
import type { LogRecord, Mark } from "../../traffic/log.ts";
import type { Line } from "../line.ts";
import type { Sources } from "../sources/sources.ts";
import { Speeds, SPEEDS } from "../sources/speeds.ts";
import { Feed, type Changes } from "./feed.ts";
import { holdingHistory, isOutage, OUTAGE_MS, type Host } from "./host.ts";

/** The runtime works this long before the thread looks for messages. */
const SLICE_MS = 1;
/** A new query's first rows are made as it needs them, so they neither stop the thread nor fill its queues. */
const SEED_LOT_ROWS = 256;

export type Tuning = Omit<RuntimeOptions<Tuple>, "now" | "contents">;

/** Keeps the runtime fed with what is committed, and keeps it working. */
export class Pump {
  readonly runtime: Runtime<Tuple>;
  readonly live: Feed;
  /** Each is told of all the records that the live feed takes. */
  readonly tails = new Set<LogRecord[]>();
  /** The private feeds that read the forecast, which they cannot get from the log. */
  readonly speedFeeds = new Set<string>();
  readonly #host: Line<Host>;
  readonly #sources: Sources;
  readonly #fedUpTo = new Map<string, number>();
  #speeds?: Speeds;
  #refreshing: Promise<void> = Promise.resolve();
  #inbox: LogRecord[][] = [];
  #waiters: { ready(): boolean; resolve(): void }[] = [];
  #epoch = 0;
  #scheduled = false;

  private constructor(host: Line<Host>, sources: Sources, live: Feed, tuning: Tuning) {
    this.#host = host;
    this.#sources = sources;
    this.live = live;
    this.runtime = new Runtime({
      ...tuning,
      seedLotRows: SEED_LOT_ROWS,
      now: () => performance.now(),
      contents: (source, match) => this.contents(source, match),
    });
  }

  /** Reads the log up to `mark`, waiting for the store if it must. What comes after it is to be given to `take`. */
  static async open(host: Line<Host>, sources: Sources, mark: Mark, tuning: Tuning): Promise<Pump> {
    const read = async () => {
      const live = await Feed.open(host, sources, sources.topics, mark.cti, mark);
      while (live.scene.mark.position < mark.position) live.advance(await live.nextPage(mark.position), []);
      return new Pump(host, sources, live, tuning);
    };
    for (; ; await setTimeout(OUTAGE_MS)) {
      try {
        return await holdingHistory(host, read);
      } catch (error) {
        if (!isOutage(error)) throw error;
      }
    }
  }

  get mark(): Mark {
    return this.live.scene.mark;
  }

  get hasSpeeds(): boolean {
    return this.#speeds !== undefined;
  }

  take(records: LogRecord[]): void {
    this.#inbox.push(records);
    this.wake();
  }

  /** Feeds all that has been committed as one epoch. `also` are sources that are about to be read. */
  absorb(also: readonly string[] = []): void {
    if (this.#inbox.length === 0 && also.length === 0) return;
    const records = this.#inbox.splice(0).flat();
    for (const tail of this.tails) for (const record of records) tail.push(record);
    const read = this.runtime.sources();
    const changes = this.live.advance(records, read);
    this.feed(changes, this.live.ctis([...new Set([...read, ...also])]));
  }

  feed(changes: Changes, ctis?: Map<string, number>, feed?: string): void {
    this.runtime.feed({ epoch: ++this.#epoch, changes, ctis }, feed);
    if (feed !== undefined) this.#fedUpTo.set(feed, this.#epoch);
    this.wake();
  }

  /** Resolves once a query's sink has the effect of all that is committed, or that its private feed has been given. */
  async caughtUp(id: string, privately = false): Promise<void> {
    await this.#refreshing;
    this.absorb();
    const epoch = privately ? (this.#fedUpTo.get(id) ?? 0) : this.#epoch;
    await this.until(() => this.runtime.doneUpTo(id) >= epoch);
  }

  forget(feed: string): void {
    this.#fedUpTo.delete(feed);
    this.speedFeeds.delete(feed);
  }

  contents(source: string, match?: Match<Tuple>): Iterable<Row<Tuple>> {
    const { scene } = this.live;
    if (source === SPEEDS) return this.#speeds?.contents(scene.mark.cti) ?? [];
    return this.#sources.contents(source, scene, { from: scene.mark.cti, to: Infinity }, match);
  }

  /** Brings `speeds` up to date with the forecast, or lets go of it if nothing reads it. */
  refreshSpeeds(wanted: () => boolean): Promise<void> {
    return (this.#refreshing = this.#refreshing.then(async () => {
      if (!wanted()) return void (this.#speeds = undefined);
      const forecast = await this.#host.call("forecast");
      this.absorb();
      const changes = (this.#speeds ??= new Speeds(this.#sources.names)).update(forecast, this.mark.cti);
      for (const feed of [undefined, ...this.speedFeeds]) this.feed(new Map([[SPEEDS, changes]]), undefined, feed);
    }));
  }

  /** `ready` is asked after each slice of work, and after `wake`. */
  until(ready: () => boolean): Promise<void> {
    return ready() ? Promise.resolve() : new Promise((resolve) => this.#waiters.push({ ready, resolve }));
  }

  wake(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.absorb();
      const more = this.runtime.run(SLICE_MS);
      this.#scheduled = false;
      this.#waiters = this.#waiters.filter((waiter) => !waiter.ready() || waiter.resolve());
      if (more) this.wake();
    });
  }
}
