import FlatQueue from "flatqueue";
import { endAfter, endBefore, insertion, moveEnd, type Change, type Row } from "../events.ts";
import { lotOf } from "../operators/rows.ts";

/** A note of a row, as against the row itself. */
const NOTE_ROWS = 0.3;

/**
 * Samples one input of a box. The id's hash decides an insertion, and a retraction goes where its insertion went, which
 * the gate must remember because the rate changes.
 */
export class Gate<Payload> {
  rate = 1;
  /** It drops nothing up to this tick, since readers further on may have had those rows by another way. */
  after = 0;
  /** The end of each row that it dropped. Not needed if it has known every row that passed. */
  readonly #dropped: Map<string, number> | undefined;
  /** Kept for a box that holds these rows anyway, so that it can be made to give some up. */
  readonly #passed: Map<string, Row<Payload>> | undefined;
  readonly #due = new FlatQueue<string>();
  readonly #salt: number;
  #lostUntil = -Infinity;
  #lostOpen = 0;

  /** Gates with different salts, and CQL's own `Sample`, choose independently of each other. */
  constructor(salt: number, { evicts, fromStart }: { evicts: boolean; fromStart: boolean }) {
    this.#salt = 4099 + 2 * salt * (salt + 1013);
    this.#passed = evicts ? new Map() : undefined;
    this.#dropped = evicts && fromStart ? undefined : new Map();
  }

  get size(): number {
    return Math.ceil(((this.#dropped?.size ?? 0) + (this.#passed?.size ?? 0)) * NOTE_ROWS);
  }

  /** The last end of a row that it kept out. */
  get lostUntil(): number {
    return this.#lostOpen > 0 ? Infinity : this.#lostUntil;
  }

  admit(given: readonly Change<Payload>[], tick: number): Change<Payload>[] {
    return given.filter((change) => {
      const { id, start, payload } = change;
      const passes =
        change.kind === "insert"
          ? tick <= this.after || this.#wins(id)
          : this.#dropped
            ? !this.#dropped.has(id)
            : this.#passed!.has(id);
      const end = endAfter(change);
      if (!passes) this.#lose(id, start, endBefore(change), end);
      else if (this.#passed) this.#note(this.#passed, id, start, end, insertion(id, start, end, payload));
      return passes;
    });
  }

  /** Takes back, from the CTI on, the rows that it would not let in at its present rate. */
  *evict(cti: number): Generator<Change<Payload>> {
    for (const row of this.#passed?.values() ?? []) {
      if (this.#wins(row.id)) continue;
      this.#passed!.delete(row.id);
      this.#lose(row.id, row.start, row.start, row.end);
      const changes: Change<Payload>[] = [];
      moveEnd(changes, row, cti);
      yield* changes;
    }
  }

  forget(cti: number): void {
    while ((this.#due.peekValue() ?? Infinity) < cti) {
      const id = this.#due.pop()!;
      if ((this.#dropped?.get(id) ?? Infinity) < cti) this.#dropped!.delete(id);
      if ((this.#passed?.get(id)?.end ?? Infinity) < cti) this.#passed!.delete(id);
    }
    this.#due.shrink();
  }

  #wins(id: string): boolean {
    return this.rate === 1 || (lotOf(id) * this.#salt) % 1 < this.rate;
  }

  #lose(id: string, start: number, before: number, end: number): void {
    this.#lostOpen += Number(end === Infinity) - Number(before === Infinity);
    if (end < Infinity) this.#lostUntil = Math.max(this.#lostUntil, end);
    if (this.#dropped) this.#note(this.#dropped, id, start, end, end);
  }

  #note<Note>(notes: Map<string, Note>, id: string, start: number, end: number, note: Note): void {
    if (end === start) return void notes.delete(id);
    notes.set(id, note);
    if (end < Infinity) this.#due.push(id, end);
  }
}
