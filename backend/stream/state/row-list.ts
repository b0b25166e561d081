import { byStart, insertion, type Change, type Row } from "../events.ts";
import type { Perishable } from "./groups.ts";
import { firstWhere } from "./sorted.ts";

const MOST_IN_CHUNK = 128;

/** Some rows, never none, with bounds on their ends. The bounds may be wider than they need be. */
interface Chunk<Payload> {
  rows: Row<Payload>[];
  firstEnd: number;
  lastEnd: number;
}

function chunkOf<Payload>(rows: Row<Payload>[]): Chunk<Payload> {
  const ends = rows.map(({ end }) => end);
  return { rows, firstEnd: Math.min(...ends), lastEnd: Math.max(...ends) };
}

/** The row as a change leaves it, unless it deletes it. */
export function rowAfter<Payload>(change: Change<Payload>): Row<Payload> | undefined {
  if (change.kind === "insert") return change;
  return change.newEnd > change.start ? insertion(change.id, change.start, change.newEnd, change.payload) : undefined;
}

/** A table in order of start, in chunks, so that a search by lifetime passes over most of it a chunk at a time. */
export class RowList<Payload> implements Perishable {
  size = 0;
  firstEnd = Infinity;
  #chunks: Chunk<Payload>[] = [];

  apply(change: Change<Payload>, row = rowAfter(change)): void {
    const chunks = this.#chunks;
    if (chunks.length === 0) chunks.push({ rows: [], firstEnd: Infinity, lastEnd: -Infinity });
    const place =
      chunks.length === 1 ? 0 : Math.max(0, firstWhere(chunks, ({ rows }) => byStart(rows[0], change) > 0) - 1);
    const chunk = chunks[place];
    const { rows } = chunk;
    const index = firstWhere(rows, (other) => byStart(other, change) >= 0);
    if (change.kind === "insert") {
      rows.splice(index, 0, row ?? change);
      this.size++;
    } else if (rows.at(index)?.id !== change.id) {
      throw new RangeError(`The retraction of ${change.id} matches no row`);
    } else if (row) {
      rows[index] = row;
    } else {
      rows.splice(index, 1);
      this.size--;
    }
    if (row) {
      chunk.firstEnd = Math.min(chunk.firstEnd, row.end);
      chunk.lastEnd = Math.max(chunk.lastEnd, row.end);
      this.firstEnd = Math.min(this.firstEnd, row.end);
    }
    if (rows.length === 0) chunks.splice(place, 1);
    if (rows.length > MOST_IN_CHUNK) {
      chunks.splice(place, 1, chunkOf(rows.slice(0, MOST_IN_CHUNK / 2)), chunkOf(rows.slice(MOST_IN_CHUNK / 2)));
    }
  }

  /** The rows whose start and end lie within these bounds, all four included, in order of start. */
  within(firstStart: number, lastStart: number, firstEnd: number, lastEnd: number): Row<Payload>[] {
    const found: Row<Payload>[] = [];
    for (const chunk of this.#chunks) {
      const { rows } = chunk;
      if (chunk.lastEnd < firstEnd || chunk.firstEnd > lastEnd) continue;
      if (rows[0].start > lastStart) break;
      if (rows[rows.length - 1].start < firstStart) continue;
      for (const row of rows) {
        if (row.start >= firstStart && row.start <= lastStart && row.end >= firstEnd && row.end <= lastEnd)
          found.push(row);
      }
    }
    return found;
  }

  /** The rows that hold at some time in `[from, to)`. */
  during(from: number, to: number): Row<Payload>[] {
    return this.within(-Infinity, to - 1, from + 1, Infinity);
  }

  all(): Row<Payload>[] {
    return this.#chunks.flatMap(({ rows }) => rows);
  }

  clear(): void {
    [this.#chunks, this.size, this.firstEnd] = [[], 0, Infinity];
  }

  /** A row that ends exactly at the CTI stays, because it can still grow. */
  forget(cti: number): void {
    if (this.firstEnd >= cti) return;
    const kept: Chunk<Payload>[] = [];
    for (const chunk of this.#chunks) {
      if (chunk.firstEnd >= cti) {
        kept.push(chunk);
        continue;
      }
      const rows = chunk.rows.filter(({ end }) => end >= cti);
      this.size -= chunk.rows.length - rows.length;
      if (rows.length > 0) kept.push(chunkOf(rows));
    }
    this.#chunks = kept;
    this.firstEnd = kept.reduce((first, { firstEnd }) => Math.min(first, firstEnd), Infinity);
  }
}
