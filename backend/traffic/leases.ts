import { lapsesAt } from "../trips/lease.ts";
import type { LiveWindow } from "./live-window.ts";

/**
 * When each leased trip last gave a sign of life. This is not in the log, or every heartbeat would be a record. So a
 * restart cannot know who was silent, and gives each trip a whole lease from then.
 */
export class Leases {
  /** Where others hear signs of life too, it renews by those the leases that would run out by a time. */
  inquire?: (by: number) => Promise<void>;
  readonly #live: LiveWindow;
  readonly #now: () => number;
  #openedAt: number;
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

  renew(id: string, at = this.#now()): void {
    const { leased } = this.#live;
    if (leased.has(id)) this.#heardAt.set(id, Math.max(at, this.#heardAt.get(id) ?? 0));
    if (this.#heardAt.size <= 2 * leased.size) return;
    for (const heard of this.#heardAt.keys()) if (!leased.has(heard)) this.#heardAt.delete(heard);
  }

  /** When the trip last gave a sign of life here, or 0. One whose socket is open is heard until any time. */
  heardOf(id: string, until: number): number {
    return this.#holders.has(id) ? until : (this.#heardAt.get(id) ?? 0);
  }

  /** Gives each trip a whole lease from now, since signs of life may have been missed. */
  beginAgain(): void {
    this.#openedAt = this.#now();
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
    const lapsing = [];
    for (const trip of this.#live.leasedLeftBy(by)) {
      const { id } = trip;
      const at = lapsesAt(trip, Math.max(this.heardOf(id, Infinity), this.#openedAt));
      if (at <= by) lapsing.push({ id, at });
    }
    return lapsing.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
  }
}
