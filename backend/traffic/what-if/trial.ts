import type { RouteFinder } from "../../../routing/search/routes.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Intent } from "../../protocol/trips.ts";
import { writeTime } from "../../protocol/values.ts";
import type { WhatIf, WhatIfRequest } from "../../protocol/what-if.ts";
import { Plan } from "../../trips/plan.ts";
import type { Atlas } from "../atlas.ts";
import { incidentOf } from "../incidents/decide.ts";
import { arrivalsOf, compareMaps, compareRoads, compareTrips, type Outcome } from "./compare.ts";
import { tripsOf } from "./crowds.ts";
import { Sandbox, type Snapshot } from "./sandbox.ts";

export interface Trial {
  snapshot: Snapshot;
  request: WhatIfRequest;
}

const MOST_REFUSALS = 20;

/**
 * Plays the present state forward twice, as it is and with a change, and compares the two. Both get the same rounds of
 * reconsidering, so that only the change makes them differ.
 *
 * @throws Problem
 */
export async function runTrial({ snapshot, request }: Trial, atlas: Atlas, router: RouteFinder): Promise<WhatIf> {
  const { now } = snapshot;
  const incidents = request.incidents.map((incident, index) => {
    try {
      return incidentOf(incident, { atlas, now });
    } catch (error) {
      throw error instanceof Problem ? error.within(`incidents[${index}]`) : error;
    }
  });
  const extra: [field: string, Intent][] = [
    ...request.trips.map((trip, index): [string, Intent] => [`trips[${index}]`, trip]),
    ...request.crowds.flatMap((crowd, index) =>
      tripsOf(crowd, `crowds[${index}]`, atlas.roads, now).map((trip): [string, Intent] => [`crowds[${index}]`, trip]),
    ),
  ];
  const trips = snapshot.trips.map(({ plan, ...trip }) => ({
    ...trip,
    plan: Plan.revived(plan),
  }));
  const starts = [...incidents, ...request.crowds].map(({ start = now }) => Math.max(now, start));
  const backgroundFrom = starts.length > 0 ? Math.min(...starts) : now;
  const play = async (change: (sandbox: Sandbox) => void): Promise<Outcome> => {
    const sandbox = new Sandbox({ ...snapshot, trips, backgroundFrom }, atlas, router);
    await sandbox.pass();
    change(sandbox);
    return { sandbox, pass: await sandbox.settle() };
  };

  const refused: WhatIf["refused"] = [];
  const before = await play(() => {});
  const after = await play((sandbox) => {
    sandbox.addIncidents(incidents);
    extra.forEach(([field, intent], index) => {
      try {
        sandbox.book(`\n${index}`, intent); // No real id has a line break.
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        refused.push({ field, error: error.toJSON() });
      }
    });
  });

  const changed = compareTrips(before, after, atlas.roads);
  const arrivals = arrivalsOf(after);
  const extraS = [...after.sandbox.trips.values()]
    .filter(({ id }) => !before.sandbox.trips.has(id))
    .map(({ id, plan }) => ((arrivals.get(id) || plan.arriveAt) - plan.departAt) / 1000);
  return {
    at: writeTime(now),
    summary: {
      trips: trips.length,
      rerouted: changed.filter(({ rerouted }) => rerouted).length,
      blocked: changed.filter(({ blockedBy }) => blockedBy !== undefined).length,
      laterS: changed.reduce((sum, { laterS }) => sum + (laterS ?? 0), 0),
      extraTrips: extraS.length,
      extraMeanS: extraS.length > 0 ? Math.round(extraS.reduce((sum, one) => sum + one) / extraS.length) : null,
      refusedTrips: refused.length,
    },
    ...compareMaps(before, after, atlas.roads, now),
    roads: compareRoads(before, after, atlas.roads, now).slice(0, request.limit),
    trips: changed.slice(0, request.limit),
    refused: refused.slice(0, MOST_REFUSALS),
  };
}
