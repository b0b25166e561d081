/** What each caller may ask for. docs/reference/limits.md states the same figures. */
import type { Rate } from "../../traffic/buckets.ts";
import type { Caller } from "../access/caller.ts";

export interface Allowance extends Rate {
  sockets: number;
  subscriptions: number;
}

const STAFF = { perS: 2000, burst: 20_000, sockets: 20_000, subscriptions: 100_000 };
const NO_FEEDS = { sockets: 10, subscriptions: 0 };

/** For each key. A trip's token has its own, and so has each address that shows no key. */
export const ALLOWANCES: Record<Caller["role"], Allowance> = {
  admin: STAFF,
  operator: STAFF,
  fleet: { perS: 1000, burst: 10_000, sockets: 20_000, subscriptions: 100_000 },
  viewer: { perS: 100, burst: 2000, sockets: 500, subscriptions: 20_000 },
  driver: { perS: 10, burst: 300, sockets: 20, subscriptions: 200 },
  trip: { perS: 2, burst: 300, sockets: 10, subscriptions: 20 },
  phone: { perS: 10, burst: 300, sockets: 10, subscriptions: 20 },
  tracker: { perS: 2000, burst: 20_000, ...NO_FEEDS },
  detector: { perS: 500, burst: 10_000, ...NO_FEEDS },
  tiles: { perS: 500, burst: 5000, ...NO_FEEDS },
  osrm: { perS: 200, burst: 2000, ...NO_FEEDS },
  nobody: { perS: 20, burst: 600, ...NO_FEEDS },
};

/** What one key may have under way. */
export const AT_ONCE = { batches: 16, uploads: 8, exports: 8, queries: 100 };

export const DRIVER = {
  unfinishedTrips: 100,
  bookings: { perS: 1 / 10, burst: 120 },
};

/** For each address. It never holds up a valid key, so those who share an address cannot lock each other out. */
export const WRONG_KEYS = { perS: 1, burst: 100 };
/** For each key, since each is written to the log. */
export const SIGN_INS = { perS: 1, burst: 100 };
/** Each starts the queries again. A key's tokens share a second allowance of the same size; staff have no limit. */
export const ERASURES = { driver: { perS: 4 / 86_400, burst: 5 }, fleet: { perS: 6 / 3600, burst: 60 } };

/** A request or a message costs 1, and 1 more for each of these. */
export const COST = { bodyBytes: 16_384, publishedRows: 100 };
/** Of a request that finds many routes. */
export const MANY_ROUTES_COST = 20;

export const MOST_MESSAGE_BYTES = 1_000_000;
/** For a body that is not a file. */
export const SLOWEST_BODY_MS = 30_000;
/** With more records than this uncommitted, bookings are refused, so that reports are not kept waiting behind them. */
export const MOST_UNCOMMITTED = 20_000;
