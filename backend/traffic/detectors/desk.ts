import { EventEmitter } from "node:events";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { LONGEST_READING_S, MOST_DETECTORS, SHORTEST_READING_S } from "../../protocol/detectors.ts";
import type { Detector, DetectorRequest, Reading as ToldReading } from "../../protocol/detectors.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Reading } from "../background/model.ts";
import { inSlices } from "../imports/slices.ts";
import type { Shelf } from "../notebook.ts";
import { Turns } from "../turns.ts";
import { CONTEXT_MS, faultsOf } from "./faults.ts";
import { describePost, readingOf } from "./health.ts";
import { place } from "./placing.ts";
import { postOf, sitesOf, type Post, type Registered, type Site } from "./posts.ts";
import { ReadingBook, type BookParts } from "./reading-book.ts";

const TOPIC = "detectors";
/** A detector's clock may run this far ahead of the server's. */
const SKEW_MS = 5 * MINUTE_MS;

export interface DetectorParts extends BookParts {
  graph: RoadGraph;
}

interface Placed {
  edition: string;
  posts: WeakMap<Registered, Post>;
  sites?: Site[];
}

/** The registered detectors and their readings. Its memory follows the committed log alone. */
export class DetectorDesk extends EventEmitter<{ change: [] }> {
  readonly book: ReadingBook;
  readonly #parts: DetectorParts;
  readonly #shelf: Shelf<Registered>;
  /** Or a detector whose deletion is not committed yet could hand its serial, and its readings, to a new one. */
  readonly #turns = new Turns();
  /** What follows from the map, as it is corrected now. */
  #placed?: Placed;

  private constructor(parts: DetectorParts, shelf: Shelf<Registered>, book: ReadingBook) {
    super();
    this.book = book;
    this.#parts = parts;
    this.#shelf = shelf.on("change", (now, before) => {
      if (before && before.serial !== now?.serial) book.release(before.serial);
      this.#onMap.sites = undefined;
      this.emit("change");
    });
  }

  static async open(parts: DetectorParts): Promise<DetectorDesk> {
    return new DetectorDesk(parts, await parts.notebook.shelf(TOPIC), await ReadingBook.open(parts));
  }

  get ids(): string[] {
    return this.#shelf.list().map(({ id }) => id);
  }

  /** The same list until a detector or the map changes. */
  get sites(): readonly Site[] {
    return (this.#onMap.sites ??= sitesOf(this.#shelf.list().map((detector) => this.#postOf(detector))));
  }

  has(id: string): boolean {
    return this.#shelf.get(id) !== undefined;
  }

  get(id: string): Detector {
    return this.#describe(this.#find(id));
  }

  list(): Promise<Detector[]> {
    const [all, described] = [this.#shelf.list(), [] as Detector[]];
    const describe = (detector: Registered) => described.push(this.#describe(detector));
    function* work() {
      for (const detector of all) yield describe(detector);
      return described;
    }
    return inSlices(work());
  }

  check(detector: DetectorRequest): void {
    place(this.#parts.graph, detector);
  }

  /** They must have been checked. */
  register(detectors: readonly DetectorRequest[]): Promise<void> {
    const { notebook } = this.#parts;
    return this.#decide(() => {
      if (this.#shelf.size + detectors.filter(({ id }) => !this.has(id)).length > MOST_DETECTORS)
        throw new Problem("too-large", `body: would make over ${MOST_DETECTORS} detectors; delete some first`);
      for (const detector of detectors) {
        const earlier = this.#shelf.get(detector.id);
        const { serial = notebook.nextName, registeredAt = notebook.next.knownAt } = earlier ?? {};
        const body = { ...detector, serial, registeredAt };
        if (JSON.stringify(body) !== JSON.stringify(earlier))
          notebook.write({ topic: TOPIC, key: detector.id, body, yields: true });
      }
    });
  }

  /** Their readings go with them, even if the ids are used again. */
  delete(ids: readonly string[]): Promise<void> {
    const { notebook } = this.#parts;
    return this.#decide(() => ids.forEach((key) => notebook.write({ topic: TOPIC, key })));
  }

  /** A count that cannot be is let through, since it is what shows that its detector is broken. */
  checkReading({ detector, start, end }: Reading): void {
    const now = this.#parts.now();
    if (!this.has(detector)) throw new Problem("not-found", `detector: ${JSON.stringify(detector)} is not registered`);
    if (start < 0 || end - start < SHORTEST_READING_S * 1000 || end - start > LONGEST_READING_S * 1000) {
      const length = `${(end - start) / 1000} s after the start`;
      throw new Problem(
        "invalid-request",
        `end: is ${length}, and must be from ${SHORTEST_READING_S} s to a day after it`,
      );
    }
    if (end > now + SKEW_MS) {
      const cause = `${writeTime(end)} has not come, as it is ${writeTime(now)}; is its time zone right?`;
      throw new Problem("in-the-future", `end: ${cause}`);
    }
  }

  /** They must have been checked. A speed of 0 or less is how detectors say that they have none. */
  addReadings(readings: readonly Reading[]): Promise<void> {
    return this.book.add(
      readings.flatMap(({ detector, start, end, count, kmh = 0 }) => {
        const serial = this.#shelf.get(detector)?.serial;
        const speed = kmh > 0 ? Math.round(kmh * 10) / 10 : undefined;
        return serial === undefined
          ? []
          : { serial, start: Math.round(start), end: Math.round(end), count, kmh: speed };
      }),
    );
  }

  async readings(id: string, from: number, to: number): Promise<ToldReading[]> {
    const detector = this.#find(id);
    const [counts = []] = (
      await this.book.between(new Set([detector.serial]), from - CONTEXT_MS, to + CONTEXT_MS)
    ).values();
    const faults = faultsOf(counts, this.#postOf(detector).spot);
    return counts.flatMap((one, index) => (from <= one.start && one.start < to ? readingOf(one, faults[index]) : []));
  }

  /** Gives how many there were. */
  async deleteReadings(id: string, from: number, to: number): Promise<number> {
    const { length } = await this.readings(id, from, to);
    if (length > 0) await this.book.forget(this.#find(id).serial, from, to);
    return length;
  }

  get #onMap(): Placed {
    const { edition } = this.#parts.graph;
    return this.#placed?.edition === edition ? this.#placed : (this.#placed = { edition, posts: new WeakMap() });
  }

  #decide(decide: () => void): Promise<void> {
    return this.#turns.take(() => this.#parts.journal.answer(decide));
  }

  #find(id: string): Registered {
    const detector = this.#shelf.get(id);
    if (!detector) throw new Problem("not-found", `id: there is no detector ${JSON.stringify(id)}`);
    return detector;
  }

  #postOf(detector: Registered): Post {
    const { posts } = this.#onMap;
    const post = posts.get(detector) ?? postOf(this.#parts.graph, detector);
    posts.set(detector, post);
    return post;
  }

  #describe(detector: Registered): Detector {
    const { graph, now } = this.#parts;
    return describePost(this.#postOf(detector), this.book.recent(detector.serial), graph, now());
  }
}
