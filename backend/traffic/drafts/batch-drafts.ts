import { Problem } from "../../protocol/problem.ts";
import type { Plan } from "../../trips/plan.ts";
import type { Situation } from "../../trips/situation.ts";
import type { OwnedIntent } from "../../trips/trip.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { planIfSound } from "./draft.ts";
import type { RoutingPool, Ticket } from "./routing-pool.ts";

/** A batch of fewer trips is done before a thread has started. */
export const LEAST_TO_DRAFT = 100;
/** How many places ahead of its turn a trip is drafted. Nearer, it would be late; further, more would spoil it. */
const AHEAD = { least: 10, most: 32 };
/** Where the trips of a batch queue behind each other, each spoils the next one's draft, and drafting is given up. */
const GIVE_UP = { after: 48, usedShare: 0.25 };
/** On a running clock, a trip that is to leave now leaves when it was drafted, if that is no longer ago than this. */
const FRESH_MS = 1000;

/** The drafts for one batch. The threads take what they can, and the trips in between are routed in their turn. */
export class BatchDrafts {
  readonly #pool: RoutingPool;
  readonly #items: readonly (OwnedIntent | Problem)[];
  readonly #freshMs: number;
  readonly #tickets = new Map<number, Ticket>();
  #next = 0;
  #checked = 0;
  #used = 0;

  constructor(pool: RoutingPool, items: readonly (OwnedIntent | Problem)[], manualClock: boolean) {
    this.#pool = pool;
    this.#items = items;
    this.#freshMs = manualClock ? 0 : FRESH_MS;
    pool.wake();
  }

  /** The plan of the item whose turn it is, if it has a sound draft. Orders more. */
  take(index: number, forecast: Forecast, { now, cti }: Situation): Plan | undefined {
    const pool = this.#pool;
    const briefing = pool.briefingOf(forecast);
    pool.collect();
    const worthwhile = this.#checked < GIVE_UP.after || this.#used >= GIVE_UP.usedShare * this.#checked;
    const end = worthwhile ? Math.min(this.#items.length, index + AHEAD.most) : 0;
    for (this.#next = Math.max(this.#next, index + AHEAD.least); this.#next < end; this.#next++) {
      const intent = this.#items[this.#next];
      if (intent instanceof Problem) continue;
      const ordered = pool.order({ intent, now, cti }, briefing);
      if (!ordered) break;
      this.#tickets.set(this.#next, ordered);
    }

    const ticket = this.#tickets.get(index);
    if (!ticket) return undefined;
    this.#tickets.delete(index);
    const { draft } = ticket;
    const current = ticket.briefing === briefing && now - ticket.now <= this.#freshMs;
    const plan = draft && current ? planIfSound(draft, forecast, cti) : undefined;
    if (draft) this.#checked++;
    if (plan) this.#used++;
    pool.emit("draft", plan ? "used" : draft ? "stale" : "late");
    return plan;
  }
}
