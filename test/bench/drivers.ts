import { Problem } from "../../backend/protocol/problem.ts";
import { Intent } from "../../backend/protocol/trips.ts";
import { seededRandom } from "../../backend/simulation/random.ts";
import { declare } from "../../backend/trips/declare.ts";
import { revise } from "../../backend/trips/revise.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { at } from "../support/times.ts";

export const START = at("07:00");
export const RUSH_MS = 2 * 3_600_000;

function routable(decide) {
  for (let tries = 0; ; tries++) {
    try {
      return decide();
    } catch (error) {
      if (!(error instanceof Problem) || tries > 100) throw error;
    }
  }
}

/** Trips between random points of the map's roads. The same calls, in the same order, draw the same trips. */
export function driversOn(network, router) {
  const random = seededRandom(1);
  function somewhere() {
    const segment = Math.floor(random() * network.segmentCount);
    return positionOf({ segment, offsetM: network.lengthOf(segment) / 2 }, network);
  }
  const situation = (now) => ({ network, router, now, cti: START });
  const departure = () => START + Math.floor(random() * RUSH_MS);
  const declared = (id, more) =>
    routable(
      () => declare(id, Intent.parse({ start: somewhere(), destination: somewhere(), ...more() }), situation(START))[0],
    );
  return {
    departure,
    /** A trip that leaves at the start, to be copied to other times. */
    route: () => declared("", () => ({})),
    book: (number) => declared(`trip-${number}`, () => ({ departAt: departure() })),
    /** A new destination half way. */
    revise(trip) {
      const halfWay = Math.floor((trip.plan.departAt + trip.plan.arriveAt) / 2);
      return routable(() => revise(trip, { kind: "replan", destination: somewhere() }, situation(halfWay)));
    },
  };
}
