import { EventEmitter } from "node:events";
import { writeTime } from "../../protocol/values.ts";
import { DAY_MS } from "../../trips/trip.ts";
import type { Journal } from "../journal.ts";
import type { History, Note } from "../log.ts";
import type { Notebook } from "../notebook.ts";

/** What memory holds. Anything older is read from the store. */
const HELD_MS = 2 * DAY_MS;
const TOPIC = "readings:";
/** Under 300 KB. */
const ROWS_IN_NOTE = 3000;

export interface Count {
  start: number;
  end: number;
  count: number;
  kmh?: number;
}

/** Tells a detector from one that had its id before, and was deleted. */
export type Serial = string;
/** Each detector's readings, in the order of their starts. */
export type Counts = Map<Serial, Count[]>;

type Row = [serial: Serial, start: number, lengthMs: number, count: number, kmh?: number];
/** Entries are never replaced: a later one overrules an earlier. */
type Entry = { rows: Row[] } | { forget: Serial; from: number; to: number };

const dayOf = (time: number) => Math.floor(time / DAY_MS);
const topicOf = (day: number) => TOPIC + writeTime(day * DAY_MS).slice(0, 10);
const daysOf = (from: number, to: number) =>
  Array.from({ length: dayOf(to - 1) - dayOf(from) + 1 }, (_, i) => dayOf(from) + i).filter((day) => day >= 0);

/** The index of the first that starts no earlier than a time. */
export function indexFrom(counts: readonly Count[], time: number): number {
  let [low, high] = [0, counts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (counts[middle].start < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const startingIn = (counts: readonly Count[], from: number, to: number) =>
  counts.slice(indexFrom(counts, from), indexFrom(counts, to));

function enter(all: Counts, entry: Entry, wanted: (serial: Serial, start: number) => boolean): Serial[] {
  if ("forget" in entry) {
    const counts = all.get(entry.forget) ?? [];
    const first = indexFrom(counts, entry.from);
    counts.splice(first, indexFrom(counts, entry.to) - first);
    return [entry.forget];
  }
  const rows = entry.rows.filter(([serial, start]) => wanted(serial, start));
  for (const [serial, start, lengthMs, count, kmh] of rows) {
    const counts = all.get(serial) ?? [];
    const index = indexFrom(counts, start);
    counts.splice(index, Number(counts.at(index)?.start === start), { start, end: start + lengthMs, count, kmh });
    all.set(serial, counts);
  }
  return [...new Set(rows.map(([serial]) => serial))];
}

export interface BookParts {
  notebook: Notebook;
  journal: Journal;
  store: Pick<History, "notes">;
  now: () => number;
}

/** The detectors' readings in the log. Each day has its own topic, so a question reads only the days that it is about. */
export class ReadingBook extends EventEmitter<{ change: [serials: Serial[]] }> {
  readonly #parts: BookParts;
  readonly #held: Counts = new Map();

  private constructor(parts: BookParts) {
    super();
    this.#parts = parts;
  }

  static async open(parts: BookParts): Promise<ReadingBook> {
    const book = new ReadingBook(parts);
    // What is committed while the store is being read must come after it.
    let waiting: Note[] | undefined = [];
    parts.journal.on("committed", (group) => {
      for (const { record } of group) {
        if (!record.note?.topic.startsWith(TOPIC)) continue;
        if (waiting) waiting.push(record.note);
        else book.#hold(record.note);
      }
    });
    const now = parts.now();
    for await (const note of book.#notes(now - HELD_MS, now + DAY_MS)) book.#hold(note);
    for (const note of waiting) book.#hold(note);
    waiting = undefined;
    return book;
  }

  /** Those that started in the last two days. */
  recent(serial: Serial): Count[] {
    return startingIn(this.#held.get(serial) ?? [], this.#parts.now() - HELD_MS, Infinity);
  }

  /** Those that start in `[from, to)`. */
  async between(serials: ReadonlySet<Serial>, from: number, to: number): Promise<Counts> {
    const now = this.#parts.now();
    const all: Counts = from >= now - HELD_MS ? this.#held : new Map<Serial, Count[]>();
    if (all !== this.#held && serials.size > 0) {
      const wanted = (serial: Serial, start: number) => serials.has(serial) && from <= start && start < to;
      for await (const { body } of this.#notes(from, Math.min(to, now + DAY_MS))) enter(all, body as Entry, wanted);
    }
    return new Map([...serials].map((serial) => [serial, startingIn(all.get(serial) ?? [], from, to)]));
  }

  /** One that is held already is not written again, so a feed may send its last hour each minute. */
  async add(readings: readonly (Count & { serial: Serial })[]): Promise<void> {
    const byDay = new Map<number, Row[]>();
    const horizon = this.#parts.now() - HELD_MS; // What memory still has from before it may have been overruled.
    const last = new Map(readings.map((reading) => [`${reading.serial} ${reading.start}`, reading]));
    for (const { serial, start, end, count, kmh } of last.values()) {
      const held = startingIn(this.#held.get(serial) ?? [], Math.max(start, horizon), start + 1).at(0);
      if (held?.end === end && held.count === count && held.kmh === kmh) continue;
      const rows = byDay.get(dayOf(start)) ?? [];
      rows.push(kmh === undefined ? [serial, start, end - start, count] : [serial, start, end - start, count, kmh]);
      byDay.set(dayOf(start), rows);
    }
    for (const [day, rows] of byDay) {
      for (let at = 0; at < rows.length; at += ROWS_IN_NOTE)
        await this.#parts.journal.answer(() => this.#write(day, { rows: rows.slice(at, at + ROWS_IN_NOTE) }));
    }
  }

  forget(serial: Serial, from: number, to: number): Promise<void> {
    return this.#parts.journal.answer(() => {
      for (const day of daysOf(from, to)) {
        const [first, last] = [Math.max(from, day * DAY_MS), Math.min(to, (day + 1) * DAY_MS)];
        this.#write(day, { forget: serial, from: first, to: last });
      }
    });
  }

  /** Lets go of a deleted detector's. */
  release(serial: Serial): void {
    this.#held.delete(serial);
  }

  #write(day: number, body: Entry): void {
    const { notebook } = this.#parts;
    const until = (day + 1) * DAY_MS + HELD_MS;
    notebook.write({ topic: topicOf(day), key: notebook.nextName, body, until });
  }

  async *#notes(from: number, to: number): AsyncIterable<Note> {
    const { store, journal } = this.#parts;
    const asOf = journal.committed.position;
    for (const day of daysOf(from, to)) {
      for await (const page of store.notes({ asOf, topic: topicOf(day) })) yield* page.map(({ note }) => note);
    }
  }

  #hold({ body }: Note): void {
    const horizon = this.#parts.now() - HELD_MS;
    const serials = enter(this.#held, body as Entry, (_, start) => start >= horizon);
    for (const counts of serials.map((serial) => this.#held.get(serial) ?? []))
      counts.splice(0, indexFrom(counts, horizon));
    if (serials.length > 0) this.emit("change", serials);
  }
}
