import type { Plan } from "../../trips/plan.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Replay } from "../imports/replay.ts";
import type { Mark } from "../log.ts";
import type { Extent, Occupancy } from "../occupancy.ts";

/** The database compares each of a plan's segments with each wanted one, so a large extent is quicker to apply here. */
const MOST_SEGMENTS_ASKED = 500;

/** Trips that stay the same however long they take to read: the log as of one mark, or a data set. */
export interface Edition {
  /** Nothing before this will change. */
  finalUntil: number;
  /** From here on it is a forecast. */
  now: number;
  /** Those under way during `[from, to)`, and some that only touch it or that miss the extent. */
  trips(from: number, to: number, extent: Extent): AsyncIterable<Trip>;
  /** Their plans, and the pieces of reduced trips. Default: only the former. */
  plans?(from: number, to: number, extent: Extent): AsyncIterable<Plan>;
}

const narrow = (extent: Extent) => (extent && extent.size <= MOST_SEGMENTS_ASKED ? extent : undefined);

export function editionOfLog(occupancy: Occupancy, mark: Mark, now: number): Edition {
  return {
    finalUntil: mark.cti,
    now,
    trips: (from, to, extent) => occupancy.storedTrips(from, to, narrow(extent), mark),
    plans: (from, to, extent) => occupancy.storedPlans(from, to, narrow(extent), mark),
  };
}

export function editionOfDataset(replay: Replay): Edition {
  return {
    finalUntil: Infinity,
    now: Infinity,
    trips: (from, to, extent) => replay.trips(from, to, narrow(extent)),
  };
}

/** The trips of one fleet alone. */
export function ownPartOf(edition: Edition, owner: string): Edition {
  return {
    ...edition,
    plans: undefined,
    async *trips(from, to, extent) {
      for await (const trip of edition.trips(from, to, extent)) if (trip.controls.owner === owner) yield trip;
    },
  };
}

/** All that counts during `[from, to)`. */
export async function* plansIn(edition: Edition, from: number, to: number, extent: Extent): AsyncIterable<Plan> {
  if (edition.plans) yield* edition.plans(from, to, extent);
  else for await (const { plan } of edition.trips(from, to, extent)) yield plan;
}

/** An edition in the shape that a `Survey` reads. */
export function plansOf(edition: Edition): Pick<Occupancy, "visitPlans"> {
  return {
    async visitPlans(from: number, to: number, extent: Extent, _: Mark, visit: (plan: Plan) => void) {
      for await (const plan of plansIn(edition, from, to, extent)) visit(plan);
    },
  };
}
