import type { Tuple } from "../../cql/catalog.ts";
import { insertOf, type Change } from "../../stream/events.ts";
import { sourcesOf } from "../../stream/runtime/box.ts";
import type { LogRecord, Mark } from "../../traffic/log.ts";
import type { Line } from "../line.ts";
import type { Span } from "../sources/reading.ts";
import { TRIPS, type Scene } from "../sources/scene.ts";
import type { Sources } from "../sources/sources.ts";
import { SPEEDS } from "../sources/speeds.ts";
import { Feed } from "./feed.ts";
import { holdingHistory, type Host } from "./host.ts";
import { startOf } from "./prepare.ts";
import type { Pump } from "./pump.ts";
import { type Run } from "./run.ts";

const OPENING_ROWS = 5000;
/** No more is read while so many changes wait for the plan, or for the run's reader. */
const MOST_WAITING = 10_000;

/**
 * Gives a run its input through a feed of its own, by playing the log again just as it was played live. A run with no
 * end joins the live feed at the very record where its own stops, so there is no gap and no repeat.
 */
export class Replay {
  readonly #run: Run;
  readonly #pump: Pump;
  readonly #host: Line<Host>;
  readonly #sources: Sources;
  readonly #names: string[];

  constructor(run: Run, pump: Pump, host: Line<Host>, sources: Sources) {
    this.#run = run;
    this.#pump = pump;
    this.#host = host;
    this.#sources = sources;
    this.#names = sourcesOf(run.query.plan);
  }

  /** With `knownAt`, the log ends there. Only for a run that has an end. */
  async play(knownAt?: number): Promise<void> {
    const [pump, { query, from, to }] = [this.#pump, this.#run];
    const start = startOf(query.plan, from, query.origin);
    pump.absorb();
    const last =
      knownAt === undefined || knownAt >= pump.mark.knownAt ? pump.mark : await this.#host.call("lastMark", knownAt);
    if (to < Infinity && last === pump.mark && start >= last.cti) {
      const ctis = new Map(
        this.#names.map((name) => [name, this.#sources.get(name)?.ctiOf?.(pump.live.scene) ?? last.cti]),
      );
      await this.#open(pump.live.scene, { from: start, to }, ctis);
      return;
    }
    const topics = new Set(this.#names.flatMap((name) => this.#sources.get(name)?.topic ?? []));
    const replay = async () => {
      const feed = await Feed.open(this.#host, this.#sources, topics, start, last);
      await this.#open(feed.scene, { from: feed.scene.mark.cti, to }, feed.ctis(this.#names));
      await (to < Infinity ? this.#playUpTo(feed, last) : this.#playToLive(feed));
    };
    await (topics.has(TRIPS) ? holdingHistory(this.#host, replay) : replay());
  }

  async #open(scene: Scene, span: Span, ctis: Map<string, number>): Promise<void> {
    const contents = this.#names.map((name) => ({ name, rows: this.#sources.contents(name, scene, span) }));
    if (this.#names.includes(SPEEDS)) {
      this.#give(SPEEDS, [...this.#pump.contents(SPEEDS)].map(insertOf));
      if (span.to === Infinity) this.#pump.speedFeeds.add(this.#run.id);
    }
    for (const { name, rows } of contents) {
      let lot: Change<Tuple>[] = [];
      for (const row of rows) {
        if (lot.push(insertOf(row)) < OPENING_ROWS) continue;
        this.#give(name, lot);
        lot = [];
        if (!(await this.#mayGoOn())) return;
      }
      this.#give(name, lot);
    }
    this.#pump.feed(new Map(), ctis, this.#run.id);
  }

  async #playUpTo(feed: Feed, last: Mark): Promise<void> {
    const { scene } = feed;
    while (scene.mark.position < last.position && scene.mark.cti < this.#run.to && (await this.#mayGoOn())) {
      this.#play(feed, await feed.nextPage(last.position));
    }
  }

  async #playToLive(feed: Feed): Promise<void> {
    const pump = this.#pump;
    while ((await this.#mayGoOn()) && !feed.isNear(pump.mark.position))
      this.#play(feed, await feed.nextPage(pump.mark.position));
    if (this.#run.stopped) return;
    // The live feed moves on while the last page is read.
    const tail: LogRecord[] = [];
    pump.tails.add(tail);
    const page = await feed.nextPage(pump.mark.position).finally(() => pump.tails.delete(tail));
    if (this.#run.stopped) return;
    this.#play(feed, [...page, ...tail]);
    pump.speedFeeds.delete(this.#run.id);
    pump.runtime.goLive(this.#run.id);
  }

  #play(feed: Feed, records: readonly LogRecord[]): void {
    const changes = feed.advance(records, this.#names, this.#run.to);
    this.#pump.feed(changes, feed.ctis(this.#names), this.#run.id);
  }

  #give(name: string, changes: Change<Tuple>[]): void {
    this.#pump.feed(new Map([[name, changes]]), undefined, this.#run.id);
  }

  async #mayGoOn(): Promise<boolean> {
    const run = this.#run;
    const waiting = () => Math.max(this.#pump.runtime.backlog(run.id), run.outbox.lag);
    await this.#pump.until(() => run.stopped !== undefined || waiting() < MOST_WAITING);
    return !run.stopped;
  }
}
