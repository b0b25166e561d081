import type { Change, Row } from "../events.ts";
import type { Key } from "../operator.ts";
import type { Match } from "./box.ts";
import type { RowMatch } from "./window-stores.ts";

export function keysOfRow<Payload>(match: Match<Payload> | RowMatch<Payload>, row: Row<Payload>): readonly Key[] {
  return "keysOfRow" in match ? match.keysOfRow(row) : match.keysOf(row.payload);
}

interface Index<Payload, Reader> {
  match: Match<Payload>;
  readers: Set<Reader>;
  byKey: Map<Key, Set<Reader>>;
}

/** Those who read one box. Readers with a match are indexed, so that a change costs nothing for those it misses. */
export class Readers<Payload, Reader extends { readonly match: Match<Payload> | undefined }> {
  readonly all = new Set<Reader>();
  readonly unindexed = new Set<Reader>();
  readonly #indexes = new Map<string, Index<Payload, Reader>>();

  get indexed(): boolean {
    return this.#indexes.size > 0;
  }

  /** The keys that someone matches on. */
  keys(): Key[] {
    return [...this.#indexes.values()].flatMap(({ byKey }) => [...byKey.keys()]);
  }

  add(reader: Reader): void {
    this.all.add(reader);
    const { match } = reader;
    if (!match) return void this.unindexed.add(reader);
    const index = this.#indexes.get(match.index) ?? { match, readers: new Set(), byKey: new Map<Key, Set<Reader>>() };
    this.#indexes.set(match.index, index);
    index.readers.add(reader);
    for (const key of match.keys) index.byKey.set(key, (index.byKey.get(key) ?? new Set<Reader>()).add(reader));
  }

  delete(reader: Reader): void {
    if (!this.all.delete(reader)) return;
    const { match } = reader;
    if (!match) return void this.unindexed.delete(reader);
    const index = this.#indexes.get(match.index)!;
    for (const key of match.keys) {
      const readers = index.byKey.get(key);
      if (readers?.delete(reader) && readers.size === 0) index.byKey.delete(key);
    }
    index.readers.delete(reader);
    if (index.readers.size === 0) this.#indexes.delete(match.index);
  }

  /** The changes that concern each indexed reader. An index that throws takes only its own readers with it. */
  sort(
    changes: readonly Change<Payload>[],
    failed: (reader: Reader, error: unknown) => void,
  ): Map<Reader, Change<Payload>[]> {
    const sorted = new Map<Reader, Change<Payload>[]>();
    for (const { match, byKey, readers } of this.#indexes.values()) {
      try {
        for (const change of changes) {
          for (const key of keysOfRow(match, change)) {
            const concerned = byKey.get(key);
            if (!concerned) continue;
            for (const reader of concerned) {
              if (reader.match?.admits?.(change.payload) === false) continue;
              const own = sorted.get(reader);
              if (!own) sorted.set(reader, [change]);
              else if (own.at(-1) !== change) own.push(change);
            }
          }
        }
      } catch (error) {
        for (const reader of [...readers]) failed(reader, error);
      }
    }
    return sorted;
  }
}
