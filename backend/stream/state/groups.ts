import FlatQueue from "flatqueue";
import type { Key } from "../operator.ts";

/** State that CTIs wear away. */
export interface Perishable {
  readonly size: number;
  /** No CTI up to this time frees anything. */
  readonly firstEnd: number;
  forget(cti: number): void;
}

interface Entry<Group> {
  key: Key;
  group: Group;
  dueAt: number;
}

/** State by key. A group exists while it holds something, and a CTI visits only those in which it frees something. */
export class Groups<Group extends Perishable> {
  readonly #entries = new Map<Key, Entry<Group>>();
  readonly #due = new FlatQueue<Entry<Group>>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  get(key: Key): Group | undefined {
    return this.#entries.get(key)?.group;
  }

  all(): Group[] {
    return Array.from(this.#entries.values(), ({ group }) => group);
  }

  update(key: Key, make: () => Group, change: (group: Group) => void): void {
    let entry = this.#entries.get(key);
    if (!entry) this.#entries.set(key, (entry = { key, group: make(), dueAt: Infinity }));
    this.#change(entry, change);
  }

  forget(cti: number): void {
    const forget = (group: Group) => group.forget(cti);
    for (let dueAt; (dueAt = this.#due.peekValue() ?? Infinity) < cti;) {
      const entry = this.#due.pop()!;
      if (entry.dueAt !== dueAt) continue; // It has since been queued for an earlier time, or has gone.
      entry.dueAt = Infinity;
      this.#change(entry, forget);
    }
    this.#due.shrink();
  }

  #change(entry: Entry<Group>, change: (group: Group) => void): void {
    const { group } = entry;
    this.#size -= group.size;
    change(group);
    this.#size += group.size;
    if (group.size === 0) {
      this.#entries.delete(entry.key);
      entry.dueAt = Infinity;
    } else if (group.firstEnd < entry.dueAt) {
      this.#due.push(entry, (entry.dueAt = group.firstEnd));
    }
  }
}

/** Keeps the order within each key. */
export function byKey<Item extends { payload: Payload }, Payload>(
  items: readonly Item[],
  keyOf: (payload: Payload) => Key,
): Map<Key, Item[]> {
  const lists = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item.payload);
    if (!lists.get(key)?.push(item)) lists.set(key, [item]);
  }
  return lists;
}
