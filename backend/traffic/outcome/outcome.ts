/** Sets what happened beside what was forecast. Both sides are plans: as they stand now, and as they stood then. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import { writeTime } from "../../protocol/values.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import { rounded, type Steps } from "../insight/steps.ts";
import type { Account } from "./account.ts";

const ON_TIME_MS = 5 * MINUTE_MS;
const MOST_SEGMENTS = { drawn: 2000, ofRoad: 50 };

export interface Both<Value> {
  forecast: Value;
  outcome: Value;
}

const each = <From, To>({ forecast, outcome }: Both<From>, read: (side: From) => To): Both<To> => ({
  forecast: read(forecast),
  outcome: read(outcome),
});
const seconds = (ms: number) => Math.round(ms / 1000);
const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);
const most = (values: number[]) => values.reduce((highest, value) => Math.max(highest, value), 0);
const higher = ({ forecast, outcome }: Both<number>) => Math.max(forecast, outcome);
const isMade = ({ ended }: Trip) => ended !== "cancelled" && ended !== "lost";

/** An early arrival cuts a plan short, which is not another route. */
function leftItsRoute({ forecast, outcome }: Both<Trip>): boolean {
  const planned = new Set(forecast.plan.bookings().map(({ segment }) => segment));
  return outcome.plan.bookings().some(({ segment }) => !planned.has(segment));
}

function quantileS(ms: number[], share: number): number | null {
  return ms.length > 0 ? seconds(ms.toSorted((a, b) => a - b)[Math.ceil(share * ms.length) - 1]) : null;
}

function vehiclesOf({ trips }: Account, steps: Steps): number[] {
  const vehicleMs = new Float64Array(steps.count);
  for (const { plan } of trips.values())
    steps.spread(plan.departAt, plan.arriveAt, (step, ms) => (vehicleMs[step] += ms));
  return steps.map((step) => rounded(vehicleMs[step] / (steps.endOf(step) - steps.startOf(step)), 1));
}

export function compareAccounts(
  accounts: Both<Account>,
  steps: Steps,
  atlas: Atlas,
  roadOf: (segment: SegmentIndex) => string,
): Pick<Outcome, "totals" | "trips" | "stepS" | "steps" | "roads" | "segments"> {
  const foreseen = [...accounts.forecast.trips.values()].filter(isMade);
  const pairs = foreseen.flatMap((forecast) => {
    const outcome = accounts.outcome.trips.get(forecast.id);
    return outcome && isMade(outcome) ? { forecast, outcome } : [];
  });
  const plans = { forecast: pairs.map((pair) => pair.forecast.plan), outcome: pairs.map((pair) => pair.outcome.plan) };
  const durations = each(plans, (side) => side.map(({ departAt, arriveAt }) => arriveAt - departAt));
  const errors = pairs.map(({ forecast, outcome }) => Math.abs(outcome.plan.arriveAt - forecast.plan.arriveAt));
  const vehicles = each(accounts, (account) => vehiclesOf(account, steps));

  const segments = [...new Set([...accounts.forecast.lostMs.keys(), ...accounts.outcome.lostMs.keys()])]
    .map((segment) => ({ segment, lostVehicleS: each(accounts, ({ lostMs }) => seconds(lostMs.get(segment) ?? 0)) }))
    .sort((a, b) => higher(b.lostVehicleS) - higher(a.lostVehicleS) || a.segment - b.segment);
  const byRoad = new Map<string, string[]>();
  for (const { segment } of segments) {
    const ids = byRoad.get(roadOf(segment)) ?? [];
    if (ids.length < MOST_SEGMENTS.ofRoad) ids.push(atlas.idOf(segment));
    byRoad.set(roadOf(segment), ids);
  }
  const missOf = ({ lostVehicleS: { forecast, outcome } }: (typeof segments)[number]) => Math.abs(outcome - forecast);

  return {
    totals: {
      trips: each(accounts, ({ trips }) => trips.size),
      lostVehicleS: each(accounts, ({ lostMs }) => seconds(sum(lostMs.values()))),
      peakVehicles: each(vehicles, (counts) => Math.round(most(counts))),
      meanTripS: each(durations, (ms) => (ms.length > 0 ? seconds(sum(ms) / ms.length) : null)),
      slowTripS: each(durations, (ms) => quantileS(ms, 0.9)),
      lastArriveAt: each(plans, (side) =>
        side.length > 0 ? writeTime(most(side.map((plan) => plan.arriveAt))) : null,
      ),
    },
    trips: {
      compared: pairs.length,
      reported: pairs.filter(({ outcome }) => outcome.reportedAt !== undefined).length,
      rerouted: pairs.filter(leftItsRoute).length,
      onTime: errors.filter((ms) => ms <= ON_TIME_MS).length,
      medianErrorS: quantileS(errors, 0.5),
      unforeseen: [...accounts.outcome.trips.keys()].filter((id) => !accounts.forecast.trips.has(id)).length,
      dropped: foreseen.length - pairs.length,
    },
    stepS: steps.stepMs / 1000,
    steps: steps.map((step) => ({
      start: writeTime(steps.startOf(step)),
      vehicles: each(vehicles, (counts) => counts[step]),
    })),
    roads: [...byRoad]
      .map(([name, ids]) => {
        const road = each(accounts, ({ roads }) => roads.get(name));
        return {
          name,
          segments: ids,
          vehicles: each(road, (side) => side?.vehicles ?? 0),
          lostVehicleS: each(road, (side) => seconds(side?.lostMs ?? 0)),
          jam: each(road, (side) =>
            side?.jam ? { start: writeTime(side.jam.start), end: writeTime(side.jam.end) } : null,
          ),
        };
      })
      .sort((a, b) => higher(b.lostVehicleS) - higher(a.lostVehicleS)),
    segments: segments
      .filter(missOf)
      .sort((a, b) => missOf(b) - missOf(a))
      .slice(0, MOST_SEGMENTS.drawn)
      .map(({ segment, lostVehicleS }) => ({ id: atlas.idOf(segment), lostVehicleS })),
  };
}
