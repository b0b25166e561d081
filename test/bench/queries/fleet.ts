import { Problem } from "../../../backend/protocol/problem.ts";
import { Intent } from "../../../backend/protocol/trips.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { Plan } from "../../../backend/trips/plan.ts";
import { revise } from "../../../backend/trips/revise.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { at } from "../../support/times.ts";

export const START = at("07:00");
export const RUSH_MS = 2 * 3_600_000;
/** Routing is not what is measured, so each route is driven by this many trips, at different times. */
const TRIPS_A_ROUTE = 10;

/** Trips between random points of the map's roads, as the records that the sources read. */
export function fleetOn(network, router, count) {
  const random = seededRandom(1);
  function somewhere() {
    const segment = Math.floor(random() * network.segmentCount);
    return positionOf({ segment, offsetM: network.lengthOf(segment) / 2 }, network);
  }
  const situation = (now) => ({ network, router, now, cti: START });
  function routable(decide) {
    for (let tries = 0; ; tries++) {
      try {
        return decide();
      } catch (error) {
        if (!(error instanceof Problem) || tries > 100) throw error;
      }
    }
  }
  const routes = Array.from({ length: Math.ceil(count / TRIPS_A_ROUTE) }, () =>
    routable(() => declare("", Intent.parse({ start: somewhere(), destination: somewhere() }), situation(START))[0]),
  );
  let position = 0;
  const recordOf = (trip) => ({ trip, position: ++position, knownAt: START, cti: START });
  const versions = Array.from({ length: count }, (_, number) => {
    const trip = routes[number % routes.length];
    const { distanceM, entries, cuts } = trip.plan;
    const plan = new Plan(START + Math.floor(random() * RUSH_MS), distanceM, entries.slice(), cuts);
    return { record: recordOf({ ...trip, id: `trip-${String(number).padStart(7, "0")}`, plan }) };
  });
  return {
    versions,
    /** Gives a trip a new destination half way, and returns its new version. */
    revise(number) {
      const previous = versions[number];
      const { trip } = previous.record;
      const halfWay = Math.floor((trip.plan.departAt + trip.plan.arriveAt) / 2);
      const next = routable(() => revise(trip, { kind: "replan", destination: somewhere() }, situation(halfWay)));
      return (versions[number] = { record: recordOf(next), previous });
    },
  };
}
