/** What a row of a file does to its trip. Pure. */
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { declare, digestOf } from "../../trips/declare.ts";
import { revise } from "../../trips/revise.ts";
import { isRound } from "../../trips/round.ts";
import type { Situation } from "../../trips/situation.ts";
import { compact, statusAt, type Trip } from "../../trips/trip.ts";
import type { Claim } from "./archive.ts";
import type { TripRow } from "./contents.ts";
import { changeOfStops, leavingInTime } from "./decide-round.ts";

/** Stands for the declaration of a trip that its import took back, so that the same row books it again. */
const WITHDRAWN = "withdrawn";

export interface Decision {
  outcome: "created" | "updated" | "unchanged";
  generation: number;
  /** The revision to write, if there is one. */
  trip?: Trip;
}

export function tripIdOf({ key, generation }: Pick<Claim, "key" | "generation">): string {
  return generation === 1 ? key : `${[...key].slice(0, 120).join("")}~${generation}`;
}

const isOver = (trip: Trip, now: number) => ["arrived", "cancelled"].includes(statusAt(trip, now));

/** Nothing of it has been driven, so another plan can take its place without rewriting the past. */
const isUndriven = ({ plan, stop }: Trip, now: number) =>
  plan.departAt === plan.arriveAt || (now <= plan.departAt && !stop);

function declared(id: string, intent: TripRow["intent"], situation: Situation): Trip {
  if (!intent.lastStop) return declare(id, intent, situation)[0];
  return compact({ ...declare(id, leavingInTime(intent, situation), situation)[0], declaration: digestOf(intent) });
}

function replanned(trip: Trip, intent: TripRow["intent"], situation: Situation): Trip {
  if (intent.lastStop) return revise(trip, changeOfStops(trip, intent, situation), situation);
  const { departAt = trip.plan.departAt, destination, via, policy, speed } = intent;
  const settled = ["start", "vehicle", "avoid", "arriveBy"] as const;
  const changed = settled.find((field) => digestOf([intent[field]]) !== digestOf([trip.controls[field]]));
  if (changed) {
    throw new Problem(
      "already-departed",
      `${changed}: cannot change, as the trip departed at ${writeTime(trip.plan.departAt)}`,
    );
  }
  return revise(trip, { kind: "replan", departAt, destination, via, policy, speed }, situation);
}

export function decide(
  importId: string,
  intent: TripRow["intent"],
  claim: Claim | undefined,
  find: (id: string) => Trip | undefined,
  situation: Situation,
): Decision {
  const [key, declaration, { now }] = [intent.id, digestOf(intent), situation];
  const generation = claim?.generation ?? 1;
  const trip = find(tripIdOf({ key, generation }));
  if (!trip)
    return { outcome: "created", generation, trip: declared(tripIdOf({ key, generation }), intent, situation) };
  if (trip.controls.owner !== intent.owner) throw new Problem("id-conflict", `id: "${trip.id}" is in use`);
  if (claim && claim.importId !== importId && !isOver(trip, now)) {
    const remedy = "import under that name to update it, or undo that import";
    throw new Problem("id-conflict", `id: trip "${trip.id}" belongs to the import "${claim.importId}"; ${remedy}`);
  }
  // This also takes up a trip whose claim was not yet stored when the server stopped.
  if (trip.declaration === declaration) return { outcome: "unchanged", generation };
  if (!claim) throw new Problem("id-conflict", `id: trip "${trip.id}" exists already, and no import booked it`);

  if (isUndriven(trip, now)) {
    const fresh = declared(trip.id, intent, situation);
    const effectiveAt = Math.min(fresh.effectiveAt, now);
    const next = compact({
      ...fresh,
      revision: trip.revision + 1,
      reason: trip.ended ? "declared" : "replan",
      effectiveAt,
    });
    return { outcome: trip.ended ? "created" : "updated", generation, trip: next };
  }
  if (!isOver(trip, now)) {
    return { outcome: "updated", generation, trip: compact({ ...replanned(trip, intent, situation), declaration }) };
  }
  if (isRound(trip.controls) && trip.ended !== "cancelled" && (intent.departAt ?? Infinity) < trip.plan.arriveAt) {
    throw new Problem("trip-ended", `id: the round "${trip.id}" is over, and can no longer change`);
  }
  const successor = { key, generation: generation + 1, importId };
  const taken = find(tripIdOf(successor));
  if (taken && taken.declaration !== declaration) {
    throw new Problem("id-conflict", `id: trip "${trip.id}" is over, and the next id, "${taken.id}", is in use`);
  }
  return decide(importId, intent, successor, find, situation);
}

/** The revision that cancels an imported trip, unless it is over. */
export function withdrawn(trip: Trip, situation: Situation): Trip | undefined {
  if (isOver(trip, situation.now)) return undefined;
  return compact({ ...revise(trip, { kind: "cancelled" }, situation), declaration: WITHDRAWN });
}
