import { createHash, randomBytes } from "node:crypto";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { DAY_MS, HOUR_MS, type Trip } from "../trips/trip.ts";
import { unknownTrip } from "./dispatcher.ts";
import type { Traffic } from "./traffic.ts";

const TOKEN_BYTES = 16;
export const MOST_OF_A_TRIP = 20;
/** For this long an expired link is told from one that never was. */
const REMEMBERED_MS = 7 * DAY_MS;

export interface ArrivalLink {
  digest: string;
  tripId: string;
  expiresAt: number;
}

export interface LinkStore {
  add(link: ArrivalLink): Promise<void>;
  find(digest: string): Promise<ArrivalLink | undefined>;
  /** False if there was none. */
  remove(digest: string): Promise<boolean>;
  countOf(tripId: string, lastingBeyond: number): Promise<number>;
  removeExpiredBy(time: number): Promise<void>;
}

const digestOfToken = (token: string) => createHash("sha256").update(token).digest("base64url");

const unknownLink = () =>
  new Problem("not-found", "token: there is no such link; it was revoked, expired long ago, or is not copied whole");

/** Tokens that let someone follow one trip for a while, without learning its id, which would let them change it. */
export class ArrivalLinks {
  readonly #store: LinkStore;
  readonly #traffic: Traffic;

  constructor(store: LinkStore, traffic: Traffic) {
    this.#store = store;
    this.#traffic = traffic;
  }

  async make(tripId: string, expiresInS?: number): Promise<{ token: string; expiresAt: number }> {
    const { plan } = await this.#tripOf(tripId);
    const { now } = this.#traffic.dispatcher;
    if ((await this.#store.countOf(tripId, now)) >= MOST_OF_A_TRIP) {
      throw new Problem("too-many", `id: trip "${tripId}" has ${MOST_OF_A_TRIP} links already; revoke one first`, {
        retryAfterS: 60,
      });
    }
    await this.#store.removeExpiredBy(now - REMEMBERED_MS);
    const token = randomBytes(TOKEN_BYTES).toString("base64url");
    const expiresAt = expiresInS === undefined ? Math.max(now, plan.arriveAt) + HOUR_MS : now + expiresInS * 1000;
    await this.#store.add({ digest: digestOfToken(token), tripId, expiresAt });
    return { token, expiresAt };
  }

  async follow(token: string): Promise<{ trip: Trip; expiresAt: number }> {
    const link = await this.#store.find(digestOfToken(token));
    if (!link) throw unknownLink();
    const { tripId, expiresAt } = link;
    if (expiresAt <= this.#traffic.dispatcher.now) {
      throw new Problem("expired", `token: the link expired at ${writeTime(expiresAt)}; ask the driver for a new one`);
    }
    const { trips, journal } = this.#traffic;
    const trip = await trips.find(tripId, journal.committed);
    if (!trip) throw unknownLink();
    return { trip, expiresAt };
  }

  async revoke(token: string): Promise<void> {
    if (!(await this.#store.remove(digestOfToken(token)))) throw unknownLink();
  }

  async #tripOf(id: string): Promise<Trip> {
    const { trips, journal } = this.#traffic;
    const trip = await trips.find(id, journal.committed);
    if (!trip) throw unknownTrip(id);
    return trip;
  }
}
