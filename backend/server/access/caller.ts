import type { Role } from "../../protocol/keys.ts";

/** Whoever has made a request. */
export interface Caller {
  /** `trip` is the holder of a trip's token, `phone` is paired with a vehicle, and `nobody` has shown nothing. */
  role: Role | "trip" | "phone" | "nobody";
  /** The key that was shown, or that a token or a session stems from. */
  key?: { id: string; name: string; fleet?: string };
  /** For a fleet, its trackers and a driver: what their trips are marked with. They see no others. */
  owner?: string;
  /** The one trip of a token, and the role of the key that booked it. */
  trip?: { id: string; declaration: string; bookedBy?: Role };
  /** The one vehicle of a paired phone, among those of `owner`. */
  vehicle?: string;
  /** The hash of the session by which a browser is signed in. */
  session?: string;
  /** For those who get aggregates only: what stems from fewer vehicles is suppressed. */
  leastCount?: number;
  /** On the server's own machine, or the server itself: it has no limits, and what it reads is not logged. */
  local?: true;
}

export const LOCAL: Caller = { role: "admin", local: true };
export const NOBODY: Caller = { role: "nobody" };
