import type { Journal } from "../journal.ts";
import type { Revision, Store } from "../log.ts";

/**
 * Finds some trips, even those that have left memory. What the store said holds until more trips leave memory, since
 * any newer revision is in memory; a decision runs before that can happen.
 */
export class Recall {
  readonly #journal: Journal;
  readonly #store: Store;
  readonly #ids: readonly string[];
  #stored = new Map<string, Revision>();
  #recalledAt?: number;

  constructor({ journal, store }: { journal: Journal; store: Store }, ids: readonly string[]) {
    this.#journal = journal;
    this.#store = store;
    this.#ids = ids;
  }

  /** Only for a decision that `whenReady` runs. */
  find(id: string): Revision | undefined {
    return this.#journal.live.get(id) ?? this.#stored.get(id);
  }

  async whenReady<Result>(decide: () => Result): Promise<Awaited<Result>> {
    const { live } = this.#journal;
    while (this.#recalledAt !== live.horizon) {
      this.#recalledAt = live.horizon;
      const missing = this.#ids.filter((id) => !live.get(id));
      const found = missing.length > 0 ? await this.#store.trips(missing, live.forgottenAt) : [];
      this.#stored = new Map(found.map((revision) => [revision.trip.id, revision]));
    }
    return await decide();
  }
}
