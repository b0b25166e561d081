import type { IncomingMessage } from "node:http";
import { Problem } from "../../protocol/problem.ts";
import { Buckets, type Rate } from "../../traffic/buckets.ts";
import { driverOf } from "../../traffic/forecast/drivers.ts";
import type { Traffic } from "../../traffic/traffic.ts";
import type { Caller } from "../access/caller.ts";
import { addressOf } from "./address.ts";
import { ALLOWANCES, AT_ONCE, DRIVER, ERASURES, MOST_UNCOMMITTED, SIGN_INS, WRONG_KEYS } from "./allowances.ts";
import { Backlog } from "./backlog.ts";

export interface LimiterSettings {
  /** Multiplies every rate and burst. */
  rateScale?: number;
  behindProxy?: boolean;
  /** Real milliseconds, whatever the traffic's clock is. */
  now?: () => number;
  backlog?: Backlog;
}

/** Gives back what was held. Calling it again does nothing. */
export type Release = () => void;

const accountOf = ({ key, trip }: Caller) => (trip ? `${key?.id} trip ${trip.id}` : (key?.id ?? ""));
const nounOf = ({ trip }: Caller) => (trip ? "a trip's token" : "this key");

/** Holds each caller to their allowance, on HTTP and on sockets alike. One on the server's own machine has no limit. */
export class Limiter {
  readonly backlog: Backlog;
  readonly #traffic: Traffic;
  readonly #settings: LimiterSettings;
  readonly #now: () => number;
  /** Apart, so that no number of addresses or tokens can make the server forget what a key has spent. */
  readonly #buckets = { keys: new Buckets(), tokens: new Buckets(), addresses: new Buckets() };
  readonly #held = new Map<string, number>();

  constructor(traffic: Traffic, settings: LimiterSettings = {}) {
    this.#traffic = traffic;
    this.#settings = settings;
    this.#now = settings.now ?? (() => performance.now());
    this.backlog = settings.backlog ?? new Backlog(this.#now);
  }

  spend(caller: Caller, cost: number, request: IncomingMessage): void {
    if (caller.local || cost === 0) return;
    const { keys, tokens, addresses } = this.#buckets;
    const { role, key, trip } = caller;
    if (!key) {
      const address = addressOf(request, this.#settings.behindProxy ?? false);
      return this.#take(addresses, address, ALLOWANCES[role], cost, "requests from this address");
    }
    this.#take(trip ? tokens : keys, accountOf(caller), ALLOWANCES[role], cost, `requests with ${nounOf(caller)}`);
    if (!trip || key.fleet !== undefined) return;
    // Or a driver could multiply their rate by booking trips. Of a trip that is long over, the owner is not at hand.
    const live = this.#traffic.journal.live.get(trip.id)?.trip;
    if (!live || driverOf(live))
      this.#take(keys, `${key.id} tokens`, ALLOWANCES.driver, cost, "requests with the tokens of this key");
  }

  /** What to tell one whose key has been refused: why, or after too many of those, to wait. */
  refusalOf(error: unknown, request: IncomingMessage): unknown {
    if (!(error instanceof Problem && error.code === "unauthorized")) return error;
    try {
      this.spendWrongKey(request);
      return error;
    } catch (tooMany) {
      return tooMany;
    }
  }

  spendWrongKey(request: IncomingMessage): void {
    const address = addressOf(request, this.#settings.behindProxy ?? false);
    this.#take(this.#buckets.addresses, `${address} wrong keys`, WRONG_KEYS, 1, "wrong keys from this address");
  }

  spendSignIn(keyId: string): void {
    this.#take(this.#buckets.keys, `${keyId} sign-ins`, SIGN_INS, 1, "sign-ins with this key");
  }

  spendErasure({ role, key, trip }: Caller): void {
    if (!key || role === "admin" || role === "operator") return;
    const rate = ERASURES[(trip?.bookedBy ?? role) === "driver" ? "driver" : "fleet"];
    const whose = trip ? "the tokens of this key" : "this key";
    this.#take(this.#buckets.keys, `${key.id} erasures with ${whose}`, rate, 1, `erasures with ${whose}`);
  }

  hold(caller: Caller, what: keyof typeof AT_ONCE | "sockets" | "subscriptions"): Release {
    if (caller.local) return () => {};
    const most = what === "sockets" || what === "subscriptions" ? ALLOWANCES[caller.role][what] : AT_ONCE[what];
    return this.#hold(`${what} ${accountOf(caller)}`, most, `key: ${nounOf(caller)} may have ${most} ${what} at once`);
  }

  /** For the time until the booking is answered, so that those sent together cannot all pass for the last one. */
  holdBooking(caller: Caller, tripId: unknown): Release {
    const { journal, lookout, dispatcher } = this.#traffic;
    const { local, role, owner } = caller;
    if (!local && journal.uncommitted > MOST_UNCOMMITTED)
      throw new Problem("overloaded", "the store is behind, so no trip is booked for now", { retryAfterS: 2 });
    if (role !== "driver" || owner === undefined) return () => {};
    const unfinished = lookout.forecast.drivers.unfinished(owner, dispatcher.now);
    if (unfinished.some((id) => id === tripId)) return () => {};
    const detail = `key: a driver may have ${DRIVER.unfinishedTrips} unfinished trips; cancel one first`;
    const release = this.#hold(`bookings ${owner}`, DRIVER.unfinishedTrips - unfinished.length, detail, 60);
    try {
      this.#take(this.#buckets.keys, `${owner} bookings`, DRIVER.bookings, 1, "bookings with this key");
    } catch (error) {
      release();
      throw error;
    }
    return release;
  }

  #take(buckets: Buckets, name: string, { perS, burst }: Rate, cost: number, what: string): void {
    const { rateScale = 1 } = this.#settings;
    const waitS = buckets.take(name, { perS: perS * rateScale, burst: burst * rateScale }, cost, this.#now());
    if (waitS === 0) return;
    const retryAfterS = Math.ceil(waitS);
    throw new Problem("too-many", `rate: there are too many ${what}; try again in ${retryAfterS} s`, { retryAfterS });
  }

  #hold(name: string, most: number, refusal: string, retryAfterS?: number): Release {
    const held = this.#held;
    const count = held.get(name) ?? 0;
    if (count >= most) throw new Problem("too-many", refusal, { retryAfterS });
    held.set(name, count + 1);
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      const left = (held.get(name) ?? 1) - 1;
      if (left > 0) held.set(name, left);
      else held.delete(name);
    };
  }
}
