import type { Lengths } from "../../trips/plan.ts";
import { REVIVAL_MS } from "../../trips/revise.ts";
import { inSlices } from "../imports/slices.ts";
import type { Journal } from "../journal.ts";
import type { LiveWindow } from "../live-window.ts";
import type { Cause, Placed, RemnantStore, WholeTrip } from "./remnant-store.ts";
import { piecesOf, Shredder } from "./remnants.ts";

/** One statement replaces a batch, and in the embedded database a commit may have to wait for it. */
export const BATCH = { trips: 100, revisions: 500 };

export interface ReducingParts {
  journal: Journal;
  atlas: Lengths;
  remnants: RemnantStore;
}

/** As many of the first trips as fit a batch, and at least one. */
export function batchOf(trips: readonly WholeTrip[]): WholeTrip[] {
  let revisions = 0;
  return trips
    .slice(0, BATCH.trips)
    .filter((trip, index) => (revisions += trip.revisions) <= BATCH.revisions || !index);
}

/** Whether it has to be cancelled before it can be erased. */
export function isOpen({ id, bookedPosition }: WholeTrip, live: LiveWindow, now: number): boolean {
  const held = live.get(id);
  return held?.bookedPosition === bookedPosition && !held.trip.ended && now < held.trip.plan.arriveAt + REVIVAL_MS;
}

/** For trips that are sealed. False if nothing was done, since another node reduced some of them meanwhile. */
export async function replaceInStore(
  trips: readonly WholeTrip[],
  cause: Cause,
  { atlas, remnants }: Omit<ReducingParts, "journal">,
): Promise<boolean> {
  const shredders = new Map<string, Shredder>();
  const positions: number[] = [];
  function* shred(page: Placed[]) {
    for (const { id, plan, position, placedAt } of page) {
      const shredder = shredders.get(id) ?? new Shredder(atlas);
      shredders.set(id, shredder);
      positions.push(position);
      if (placedAt > 0) shredder.add(placedAt, plan);
      yield;
    }
  }
  // A subscriber's cursor may stand at any position of the last day, so only older changes can be pooled.
  const pooled = cause === "retention";
  for await (const page of remnants.revisionsOf(trips, pooled)) await inSlices(shred(page));
  const left = [...shredders.values()].flatMap((shredder) => shredder.remnants);
  return positions.length === 0 || remnants.replace([...shredders.keys()], positions, left, cause);
}

/**
 * Replaces some trips with their changes of count, in the store and then in memory. The caller is rewriting under the
 * history's lock. Doing it again changes nothing.
 */
export async function reduce(trips: readonly WholeTrip[], cause: Cause, parts: ReducingParts): Promise<void> {
  const { journal, atlas } = parts;
  journal.seal(trips);
  await journal.settled();
  await replaceInStore(trips, cause, parts);

  // An id is free from the moment that the store has let go of it, so memory may hold a new trip under it already.
  const gone = trips.filter(({ id, bookedPosition }) => {
    const held = journal.live.get(id);
    return !held || held.bookedPosition === bookedPosition;
  });
  for (const { id } of gone) journal.live.reduce(id, (plan) => piecesOf(plan, atlas));
  journal.emit("reduced", new Set(gone.map(({ id }) => id)), cause);
}
