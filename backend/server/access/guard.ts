import type { Logger } from "pino";
import { Problem } from "../../protocol/problem.ts";
import { Id } from "../../protocol/values.ts";
import { goneTrip, unknownTrip } from "../../traffic/dispatcher.ts";
import type { Traffic } from "../../traffic/traffic.ts";
import type { Caller } from "./caller.ts";
import { RULES, type Rule } from "./rules.ts";

const UNLISTED: Rule = { roles: [] };
const TOKENS: Partial<Record<Caller["role"], string>> = { trip: "a trip's token", phone: "a paired phone" };

/** Two beliefs may differ by one trip, which would then stand out from any number of others. */
export function refuseBeliefs({ leastCount }: Caller, knownAt: unknown): void {
  if (leastCount !== undefined && knownAt !== undefined)
    throw new Problem("forbidden", "knownAt: earlier beliefs are for operators, since two can differ by a single trip");
}

/** Holds callers to the rules, on HTTP and on sockets alike, and writes the audit log. */
export class Guard {
  readonly #traffic: Traffic;
  readonly #log: Logger;

  constructor(traffic: Traffic, log: Logger) {
    this.#traffic = traffic;
    this.#log = log;
  }

  /** `id` is what the action is about. Another's trip is refused just as one that does not exist. */
  async allow(caller: Caller, action: string, id = ""): Promise<void> {
    const { roles, trip, audit } = RULES.get(action) ?? UNLISTED;
    const { role, owner, vehicle } = caller;
    if (role !== "admin" && !roles.includes(role)) {
      if (role === "nobody")
        throw new Problem("unauthorized", "key: is required; send it as `Authorization: Bearer KEY`, or sign in");
      throw new Problem(
        "forbidden",
        `key: ${TOKENS[role] ?? `the role ${role}`} may not ${action.replace(/^socket /, "")}`,
      );
    }
    const seesAll = owner === undefined && !caller.trip && vehicle === undefined;
    // A data set may have a trip to erase under an id that is gone from the log.
    if (!trip || (seesAll && audit === "erase")) return;
    if (caller.trip && caller.trip.id !== id) throw unknownTrip(id);
    const { trips, journal } = this.#traffic;
    // What is no id at all is refused by the route, which says why.
    const found = Id.safeParse(id).success ? await trips.find(id, journal.live.mark) : null;
    // Nothing is left to say whose a gone trip was.
    if (found === undefined && (await trips.isGone(id))) throw goneTrip(id);
    if (seesAll) return;
    // An id can be booked again once its trip has been erased.
    const owns = caller.trip ? found?.declaration === caller.trip.declaration : found?.controls.owner === owner;
    if (!owns || (vehicle !== undefined && found?.controls.vehicle?.id !== vehicle)) throw unknownTrip(id);
  }

  /** For an action that has succeeded. It logs no URL and no body, which may hold a position or a token. */
  audit({ role, key, owner, trip, vehicle, local }: Caller, action: string, id?: string): void {
    const audit = RULES.get(action)?.audit;
    const isOwn = owner !== undefined || trip !== undefined || vehicle !== undefined;
    const isRoutine = isOwn || (local && audit !== "change roads" && audit !== "change access");
    if (!audit || (isRoutine && audit !== "erase")) return;
    this.#log.info({ audit, action, id, by: local ? "this machine" : key?.name, keyId: key?.id, role }, "Audit");
  }
}
