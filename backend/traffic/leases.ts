import { lapsesAt } from "../trips/lease.ts";
import type { LiveWindow } from "./live-window.ts";

/**
 * When each leased trip last gave a sign of life. This is not in the log, or every heartbeat would be a record. So a
 * restart cannot know who was silent, and gives each trip a whole lease from then.
 */
export class Leases {
  readonly #live: LiveWindow;
  readonly #now: () => number;
  readonly #openedAt: number;
  readonly #heardAt = new Map<string, number>();
  /** How many sockets hold each trip's lease. */
  readonly #holders = new Map<string, number>();

  constructor(live: LiveWindow, now: () => number) {
    this.#live = live;
    this.#now = now;
    this.#openedAt = now();
  }

  /** How many trips have a driver's socket. */
  get held(): number {
    return this.#holders.size;
  }

  renew(id: string): void {
    if (this.#live.leased.has(id)) this.#heardAt.set(id, this.#now());
  }

  /** The lease does not run until the returned function is called, once. */
  hold(id: string): () => void {
    this.#holders.set(id, (this.#holders.get(id) ?? 0) + 1);
    return () => {
      const left = (this.#holders.get(id) ?? 1) - 1;
      if (left > 0) this.#holders.set(id, left);
      else this.#holders.delete(id);
      this.renew(id);
    };
  }

  /** The leases that run out no later than a time, soonest first and then in the order of their ids. */
  lapsingBy(by: number): { id: string; at: number }[] {
    const { leased } = this.#live;
    if (this.#heardAt.size > 2 * leased.size) {
      for (const id of this.#heardAt.keys()) if (!leased.has(id)) this.#heardAt.delete(id);
    }
    const lapsing = [];
    for (const trip of this.#live.leasedLeftBy(by)) {
      const { id } = trip;
      const at = this.#holders.has(id) ? Infinity : lapsesAt(trip, this.#heardAt.get(id) ?? this.#openedAt);
      if (at <= by) lapsing.push({ id, at });
    }
    return lapsing.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
  }
}
