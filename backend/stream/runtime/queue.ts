import type { Change } from "../events.ts";
import { Ring } from "./ring.ts";
import type { Spilled } from "./spill.ts";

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
  changes: readonly Change<Payload>[];
  cti: number | undefined;
}

/** Changes that any number of queues can hold at the price of one, in memory or on disk. */
export interface Parcel<Payload> {
  readonly changes: readonly Change<Payload>[];
  /** How many plain rows each of them weighs. */
  readonly heft: number;
  readonly shared: boolean;
  holders: number;
  copy: Spilled<Payload> | undefined;
}

/** No parcel is longer, so that writing one to disk or reading it back is a short job. */
const PARCEL_ROWS = 1024;

export function parcelsOf<Payload>(
  changes: readonly Change<Payload>[],
  heft: number,
  shared = false,
): Parcel<Payload>[] {
  if (changes.length <= PARCEL_ROWS) return [{ changes, heft, shared, holders: 0, copy: undefined }];
  return Array.from({ length: Math.ceil(changes.length / PARCEL_ROWS) }, (_, index) =>
    parcelsOf(changes.slice(index * PARCEL_ROWS, (index + 1) * PARCEL_ROWS), heft, shared),
  ).flat();
}

/** Rows in memory, by their heft, over all the queues of a runtime. */
export class QueueTotal {
  rows = 0;
  /** Those in shared parcels, counted once, and counted for each holder. */
  sharedRows = 0;
  sharedHoldings = 0;
}

/** It has either the parcel or its copy on disk. */
interface Entry<Payload> {
  stamp: Stamp;
  cti: number | undefined;
  heft: number;
  parcel: Parcel<Payload> | undefined;
  spilled: Spilled<Payload> | undefined;
}

/** The batches that wait for a box, in order of tick. */
export class Queue<Payload> {
  readonly #entries = new Ring<Entry<Payload>>();
  readonly #total: QueueTotal;
  /** How much of the first entry has been taken. */
  #taken = 0;
  /** The entries before this one have been offered to the disk. */
  #unspilled = 0;
  #ownRows = 0;
  #sharedRows = 0;
  rows = 0;
  spilledRows = 0;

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

  /** Its part of the rows in memory. */
  get chargedRows(): number {
    const { sharedRows, sharedHoldings } = this.#total;
    return this.#ownRows + (this.#sharedRows && (this.#sharedRows * sharedRows) / sharedHoldings);
  }

  get canSpill(): boolean {
    return Math.max(this.#unspilled, 1) < this.#entries.length;
  }

  push(stamp: Stamp, parcel: Parcel<Payload>, cti?: number): void {
    this.#entries.push({ stamp, cti, heft: parcel.heft, parcel, spilled: undefined });
    this.rows += parcel.changes.length;
    this.#hold(parcel, 1);
  }

  /** Takes up to `most` changes of the first tick, and stops at a CTI. */
  take(most: number): Batch<Payload> {
    const stamp = this.first;
    const batch = this.#takeOfEntry(most);
    if (batch.cti !== undefined || batch.changes.length >= most || this.first !== stamp) return batch;
    const changes = [...batch.changes];
    let cti: number | undefined;
    while (cti === undefined && changes.length < most && this.first === stamp) {
      const next = this.#takeOfEntry(most - changes.length);
      changes.push(...next.changes);
      cti = next.cti;
    }
    return { changes, cti };
  }

  /** Moves the next entry to disk, but never the first, which is about to be needed. False if the disk refuses. */
  spill(write: (changes: readonly Change<Payload>[]) => Spilled<Payload> | undefined): boolean {
    const index = Math.max(this.#unspilled, 1);
    const entry = this.#entries.at(index)!;
    const parcel = entry.parcel!;
    if (parcel.changes.length > 0) {
      if (!parcel.copy?.holders) parcel.copy = write(parcel.changes);
      if (!parcel.copy) return false;
      parcel.copy.holders++;
      [entry.spilled, entry.parcel] = [parcel.copy, undefined];
      this.spilledRows += parcel.changes.length;
      this.#hold(parcel, -1);
    }
    this.#unspilled = index + 1;
    return true;
  }

  clear(): void {
    for (let entry; (entry = this.#entries.shift());) {
      if (entry.parcel) this.#hold(entry.parcel, -1);
      entry.spilled?.release();
    }
    this.rows = this.spilledRows = this.#taken = this.#unspilled = 0;
  }

  #takeOfEntry(most: number): Batch<Payload> {
    const entry = this.#entries.at(0)!;
    const parcel = entry.parcel ?? this.#readBack(entry);
    const { changes } = parcel;
    const from = this.#taken;
    const to = Math.min(changes.length, from + most);
    this.rows -= to - from;
    if (to < changes.length) {
      this.#taken = to;
      return { changes: changes.slice(from, to), cti: undefined };
    }
    this.#entries.shift();
    this.#hold(parcel, -1);
    this.#taken = 0;
    this.#unspilled = Math.max(0, this.#unspilled - 1);
    return { changes: from === 0 ? changes : changes.slice(from), cti: entry.cti };
  }

  #readBack(entry: Entry<Payload>): Parcel<Payload> {
    const [parcel] = parcelsOf(entry.spilled!.read(), entry.heft);
    entry.spilled!.release();
    [entry.spilled, entry.parcel] = [undefined, parcel];
    this.spilledRows -= parcel.changes.length;
    this.#hold(parcel, 1);
    return parcel;
  }

  #hold(parcel: Parcel<Payload>, change: 1 | -1): void {
    const rows = parcel.changes.length * parcel.heft * change;
    parcel.holders += change;
    const firstOrLast = parcel.holders === (change > 0 ? 1 : 0);
    if (firstOrLast) this.#total.rows += rows;
    if (!parcel.shared) return void (this.#ownRows += rows);
    this.#sharedRows += rows;
    this.#total.sharedHoldings += rows;
    if (firstOrLast) this.#total.sharedRows += rows;
  }
}
