import type { Change } from "../events.ts";
import { Ring } from "./ring.ts";

/** Marks all that follows from one epoch, or from the seeding of one query. */
export interface Stamp {
  /** The runtime's own order of epochs and seedings. */
  tick: number;
  epoch: number;
  /** The last epoch before this tick. */
  previous: number;
  /** When it came, by the runtime's clock. */
  at: number;
}

/** Changes, and the CTI that follows them if there is a new one. */
export interface Batch<Payload> {
  stamp: Stamp;
  changes: readonly Change<Payload>[];
  cti: number | undefined;
}

/** Changes that lie on disk. Reading or discarding them frees their place. */
export interface Spilled<Payload> {
  read(): Change<Payload>[];
  discard(): void;
}

/** Rows in memory, over all the queues of a runtime. */
export interface QueueTotal {
  rows: number;
}

interface Entry<Payload> extends Batch<Payload> {
  spilled: Spilled<Payload> | undefined;
}

/** No entry is longer, so that writing one to disk or reading it back is a short job. */
const ENTRY_ROWS = 1024;

/** The batches that wait for a box, in order of tick. */
export class Queue<Payload> {
  readonly #entries = new Ring<Entry<Payload>>();
  readonly #total: QueueTotal;
  /** How much of the first entry has been taken. */
  #taken = 0;
  /** The entries before this one have been offered to the disk. */
  #unspilled = 0;
  rows = 0;
  rowsInMemory = 0;

  constructor(total: QueueTotal) {
    this.#total = total;
  }

  get batches(): number {
    return this.#entries.length;
  }

  get first(): Stamp | undefined {
    return this.#entries.at(0)?.stamp;
  }

  get last(): Stamp | undefined {
    return this.#entries.at(this.#entries.length - 1)?.stamp;
  }

  push(stamp: Stamp, changes: readonly Change<Payload>[], cti?: number): void {
    let from = 0;
    for (; changes.length - from > ENTRY_ROWS; from += ENTRY_ROWS) {
      this.#entries.push({
        stamp,
        changes: changes.slice(from, from + ENTRY_ROWS),
        cti: undefined,
        spilled: undefined,
      });
    }
    this.#entries.push({ stamp, changes: from === 0 ? changes : changes.slice(from), cti, spilled: undefined });
    this.rows += changes.length;
    this.#hold(changes.length);
  }

  /** Takes up to `most` changes of the first tick, and stops at a CTI. */
  take(most: number): Batch<Payload> {
    const batch = this.#takeOfEntry(most);
    if (batch.cti !== undefined || batch.changes.length >= most || this.first !== batch.stamp) return batch;
    const changes = [...batch.changes];
    let cti: number | undefined;
    while (cti === undefined && changes.length < most && this.first === batch.stamp) {
      const next = this.#takeOfEntry(most - changes.length);
      changes.push(...next.changes);
      cti = next.cti;
    }
    return { stamp: batch.stamp, changes, cti };
  }

  /** Moves about `rows` rows to disk, but never the first entry, which is needed next. Says how many went. */
  spill(rows: number, write: (changes: readonly Change<Payload>[]) => Spilled<Payload> | undefined): number {
    const before = this.rowsInMemory;
    this.#unspilled = Math.max(this.#unspilled, 1);
    for (; this.#unspilled < this.#entries.length && before - this.rowsInMemory < rows; this.#unspilled++) {
      const entry = this.#entries.at(this.#unspilled)!;
      if (entry.changes.length === 0) continue;
      entry.spilled = write(entry.changes);
      if (!entry.spilled) break;
      this.#hold(-entry.changes.length);
      entry.changes = [];
    }
    return before - this.rowsInMemory;
  }

  clear(): void {
    while (this.#entries.length > 0) this.#entries.shift()!.spilled?.discard();
    this.#hold(-this.rowsInMemory);
    this.rows = this.#taken = this.#unspilled = 0;
  }

  #takeOfEntry(most: number): Batch<Payload> {
    const entry = this.#entries.at(0)!;
    if (entry.spilled) {
      entry.changes = entry.spilled.read();
      entry.spilled = undefined;
      this.#hold(entry.changes.length);
    }
    const from = this.#taken;
    const to = Math.min(entry.changes.length, from + most);
    this.rows -= to - from;
    this.#hold(from - to);
    if (to < entry.changes.length) {
      this.#taken = to;
      return { stamp: entry.stamp, changes: entry.changes.slice(from, to), cti: undefined };
    }
    this.#entries.shift();
    this.#taken = 0;
    this.#unspilled--;
    return from === 0 ? entry : { stamp: entry.stamp, changes: entry.changes.slice(from), cti: entry.cti };
  }

  #hold(rows: number): void {
    this.rowsInMemory += rows;
    this.#total.rows += rows;
  }
}
