import type { Tuple } from "../../cql/catalog.ts";
import type { Change } from "../../stream/events.ts";
import type { LogRecord, Mark } from "../../traffic/log.ts";
import { Plan } from "../../trips/plan.ts";
import { REVIVAL_MS } from "../../trips/revise.ts";
import { compact } from "../../trips/trip.ts";
import type { Line } from "../line.ts";
import { ZONES } from "../notes.ts";
import { changesOf } from "../sources/reading.ts";
import { AHEAD_MS, Scene, TRIPS } from "../sources/scene.ts";
import type { Sources } from "../sources/sources.ts";
import type { Host, Opening } from "./host.ts";

/** Small enough that reading history never keeps a commit waiting for long. Most records are trips. */
const PAGE = { withTrips: 500, without: 5000 };

export type Changes = Map<string, Change<Tuple>[]>;

/** Gives the plans of records that were posted from another thread their class back. */
export function revived(records: LogRecord[]): LogRecord[] {
  for (const record of records)
    if (record.trip) record.trip = compact({ ...record.trip, plan: Plan.revived(record.trip.plan) });
  return records;
}

/** A place in the log, which turns the records after it into changes of sources. */
export class Feed {
  readonly scene = new Scene();
  readonly #host: Line<Host>;
  readonly #sources: Sources;
  readonly #withTrips: boolean;
  /** Zones are as they were at this position for all the time before it. */
  readonly #zonesAsOf: number;
  readonly #ctis = new Map<string, { cti: number; reckonedAt: number }>();

  private constructor(host: Line<Host>, sources: Sources, withTrips: boolean, zonesAsOf: number) {
    this.#host = host;
    this.#sources = sources;
    this.#withTrips = withTrips;
    this.#zonesAsOf = zonesAsOf;
  }

  /** Opens early enough that, once it has been taken up to `last`, the topics' rows are right from `time` on. */
  static async open(
    host: Line<Host>,
    sources: Sources,
    topics: ReadonlySet<string>,
    time: number,
    last: Mark,
  ): Promise<Feed> {
    const feed = new Feed(host, sources, topics.has(TRIPS), last.position);
    const early = await host.call("lastMark", Math.max(0, time - AHEAD_MS - 2));
    const { position, cti } = (feed.scene.mark = early.position < last.position ? early : last);
    for (const topic of topics) {
      await feed.#hold({
        topic,
        asOf: topic === ZONES ? last.position : position,
        from: topic === TRIPS ? cti - REVIVAL_MS : cti,
      });
    }
    return feed;
  }

  /** Whether one more page would reach a position. */
  isNear(position: number): boolean {
    return this.#pageEnd >= position;
  }

  async nextPage(upTo: number): Promise<LogRecord[]> {
    const after = this.scene.mark.position;
    if (after >= upTo) return [];
    return revived(await this.#host.call("records", after, Math.min(upTo, this.#pageEnd), this.#withTrips));
  }

  /** Moves on through some records, and gives what they change in the named sources, of the rows that start before `to`. */
  advance(records: readonly LogRecord[], names: readonly string[], to = Infinity): Changes {
    const readers = names.flatMap((name) => {
      const reading = this.#sources.get(name);
      return reading ? [{ name, reading, changes: [] as Change<Tuple>[] }] : [];
    });
    const { topics } = this.#sources;
    for (const record of records) {
      this.scene.mark = record;
      const { note, position } = record;
      if (note && (!topics.has(note.topic) || (note.topic === ZONES && position <= this.#zonesAsOf))) continue;
      const [topic, version] = this.scene.hold(record) ?? [];
      for (const { reading, changes } of readers) {
        if (version && reading.topic === topic)
          for (const change of changesOf(reading, version, to)) changes.push(change);
      }
    }
    this.scene.sweep();
    return new Map(readers.map(({ name, changes }) => [name, changes]));
  }

  ctis(names: readonly string[]): Map<string, number> {
    const { mark } = this.scene;
    for (const name of this.#ctis.keys()) if (!names.includes(name)) this.#ctis.delete(name);
    return new Map(
      names.map((name) => {
        const reading = this.#sources.get(name);
        if (!reading?.ctiOf) return [name, mark.cti];
        // It takes a look at every trip, so it is reckoned only when the log's own CTI has moved.
        let own = this.#ctis.get(name);
        if (own?.reckonedAt !== mark.cti) {
          this.#ctis.set(
            name,
            (own = { cti: Math.max(own?.cti ?? 0, reading.ctiOf(this.scene)), reckonedAt: mark.cti }),
          );
        }
        return [name, own.cti];
      }),
    );
  }

  get #pageEnd(): number {
    return this.scene.mark.position + (this.#withTrips ? PAGE.withTrips : PAGE.without);
  }

  async #hold(opening: Opening): Promise<void> {
    const handle = await this.#host.call("open", opening);
    for (let page; (page = await this.#host.call("page", handle)).length > 0;) {
      for (const record of revived(page)) this.scene.hold(record, opening.topic === ZONES);
    }
  }
}
