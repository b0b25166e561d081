import { EventEmitter } from "node:events";
import type { Journal } from "./journal.ts";
import type { Note, NoteKeys, NoteRevision, Store } from "./log.ts";

/** Commits the note that a decision gives, and says whether it gave one. */
type Write<Body> = (decide: () => Pick<Note<Body>, "key" | "body" | "yields"> | undefined) => Promise<boolean>;

/** The committed notes of one topic, in memory, in the order in which their keys were first written. */
export class Shelf<Body> extends EventEmitter<{ change: [now: Body | undefined, before: Body | undefined] }> {
  readonly #bodies = new Map<string, Body>();
  readonly #write: Write<Body>;

  constructor(write: Write<Body>) {
    super();
    this.#write = write;
  }

  get size(): number {
    return this.#bodies.size;
  }

  get(key: string): Body | undefined {
    return this.#bodies.get(key);
  }

  list(): Body[] {
    return [...this.#bodies.values()];
  }

  /** Both resolve once the change is committed and on the shelf. */
  async put(key: string, body: Body): Promise<void> {
    await this.#write(() => ({ key, body }));
  }

  async delete(key: string): Promise<void> {
    await this.#write(() => ({ key }));
  }

  /**
   * Puts what `change` makes of a key's body, unless there is none or it gives nothing, and says whether it has. If
   * another node writes the key first, `change` is asked again, so this never brings back what was deleted there.
   */
  update(key: string, change: (body: Body) => Body | undefined): Promise<boolean> {
    return this.#write(() => {
      const before = this.get(key);
      const body = before === undefined ? undefined : change(before);
      return body === undefined ? undefined : { key, body, yields: true };
    });
  }

  apply({ key, body }: Note<Body>): void {
    const before = this.#bodies.get(key);
    if (body === undefined) this.#bodies.delete(key);
    else this.#bodies.set(key, body);
    this.emit("change", body, before);
  }
}

/** Writes notes to the log, and reads them back. */
export class Notebook {
  readonly #journal: Journal;
  readonly #store: Pick<Store, "notes" | "emptyDeleted">;
  readonly #now: () => number;
  readonly #shelves = new Map<string, Pick<Shelf<unknown>, "apply">>();

  constructor(journal: Journal, store: Pick<Store, "notes" | "emptyDeleted">, now: () => number) {
    this.#journal = journal;
    this.#store = store;
    this.#now = now;
    journal.on("committed", (group) => {
      for (const { record } of group) if (record.note) this.#shelves.get(record.note.topic)?.apply(record.note);
    });
  }

  /** The mark that the next record will have. */
  get next() {
    const { position, cti } = this.#journal.live.mark;
    return { position: position + 1, knownAt: this.#now(), cti };
  }

  /** Something to name a new note by, which no other has. Those of one node sort in the order in which they came. */
  get nextName(): string {
    const serial = this.#journal.nextSerial;
    return typeof serial === "number" ? String(serial + 1) : serial;
  }

  /** It is stored once `settled` resolves. */
  write(note: Note, onDuty = false): void {
    this.#journal.append({ ...this.next, note }, onDuty);
  }

  /** Runs work that writes notes with a `changesFrom`. `kept` says later whether they came in time. */
  propose<Result>(work: () => Result): { result: Result; kept: Promise<boolean> } {
    return this.#journal.propose(work);
  }

  settled(): Promise<void> {
    return this.#journal.settled();
  }

  confirmed(): Promise<void> {
    return this.#journal.confirmed();
  }

  /** The latest committed notes of a topic, or of some of its keys. */
  async read<Body>(topic: string, keys?: readonly string[]): Promise<NoteRevision<Body>[]> {
    const pages = [];
    for await (const page of this.#store.notes?.({ asOf: this.#journal.committed.position, topic, keys }) ?? [])
      pages.push(page);
    return pages.flat() as NoteRevision<Body>[];
  }

  /** A deleted key's notes stay in the log. This is for those that must not, once their deletion is committed. */
  async emptyDeleted(keys: NoteKeys): Promise<void> {
    await this.#store.emptyDeleted?.(keys);
  }

  /** To be opened before anything is written to the topic. With `onDuty`, only the holder of the duty can write it. */
  async shelf<Body>(topic: string, onDuty = false): Promise<Shelf<Body>> {
    const shelf = new Shelf<Body>((decide) =>
      this.#journal.answer(() => {
        const note = decide();
        if (note) this.write({ topic, ...note }, onDuty);
        return note !== undefined;
      }),
    );
    for (const { note } of await this.read<Body>(topic)) shelf.apply(note);
    this.#shelves.set(topic, shelf);
    return shelf;
  }
}
