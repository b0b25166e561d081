import { Plan } from "../../../backend/trips/plan.ts";
import { driversOn, START } from "../drivers.ts";

/** Routing is not what is measured, so each route is driven by this many trips, at different times. */
const TRIPS_A_ROUTE = 10;

/** Random trips, as the records that the sources read. */
export function fleetOn(network, router, count) {
  const drivers = driversOn(network, router);
  const routes = Array.from({ length: Math.ceil(count / TRIPS_A_ROUTE) }, drivers.route);
  let position = 0;
  const recordOf = (trip) => ({ trip, position: ++position, knownAt: START, cti: START });
  const versions = Array.from({ length: count }, (_, number) => {
    const trip = routes[number % routes.length];
    const { distanceM, entries, cuts } = trip.plan;
    const plan = new Plan(drivers.departure(), distanceM, entries.slice(), cuts);
    return { record: recordOf({ ...trip, id: `trip-${String(number).padStart(7, "0")}`, plan }) };
  });
  return {
    versions,
    /** Gives a trip a new destination half way, and returns its new version. */
    revise(number) {
      const previous = versions[number];
      return (versions[number] = { record: recordOf(drivers.revise(previous.record.trip)), previous });
    },
  };
}
