import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { RouteFinder } from "../../../routing/search/routes.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Intent } from "../../protocol/trips.ts";
import { writeTime } from "../../protocol/values.ts";
import type { WhatIf, WhatIfRequest } from "../../protocol/what-if.ts";
import { Plan } from "../../trips/plan.ts";
import type { Atlas } from "../atlas.ts";
import { Loader } from "../background/loader.ts";
import { correctionOf, openedFor } from "../corrections/decide.ts";
import { Drawing } from "../corrections/edits.ts";
import { incidentOf } from "../incidents/decide.ts";
import { arrivalsOf, compareMaps, compareRoads, compareTrips, jamsOf, type Outcome } from "./compare.ts";
import { tripsOf } from "./crowds.ts";
import { Sandbox, type Snapshot } from "./sandbox.ts";

export interface Trial {
  snapshot: Snapshot;
  request: WhatIfRequest;
}

const MOST_REFUSALS = 20;

function naming<Result>(field: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof Problem ? error.within(field) : error;
  }
}

/** Each correction is read on the map that those before it have made. One with the id of a live one takes its place. */
function editsWith({ snapshot: { now, corrections = [] }, request }: Trial, atlas: Atlas): MapEdits {
  const { roads } = atlas;
  const all = new Map(corrections.map((correction) => [correction.id, correction]));
  let position = Math.max(0, ...corrections.map((correction) => correction.position));
  for (const [index, wanted] of (request.corrections ?? []).entries()) {
    naming(`corrections[${index}]`, () => {
      const correction = correctionOf(wanted, { atlas, knownAt: now, position: ++position });
      all.set(correction.id, correction);
      roads.edit(new Drawing(roads, openedFor(correction, roads.edits.opened, roads)).editsOf([...all.values()]));
    });
  }
  return roads.edits;
}

/**
 * Plays the present state forward twice, as it is and with a change, and compares the two. Both get the same rounds of
 * reconsidering, so that only the change makes them differ.
 *
 * @throws Problem
 */
export async function runTrial({ snapshot, request }: Trial, live: Atlas, liveRouter: RouteFinder): Promise<WhatIf> {
  const { now, edits: liveEdits = live.roads.edits } = snapshot;
  // The live roads may be read by others meanwhile, and corrected too, so the trial has views of its own.
  const atlas = live.withRoads(live.roads.withEdits(liveEdits));
  const edits = editsWith({ snapshot, request }, atlas);
  const incidents = request.incidents.map((incident, index) =>
    naming(`incidents[${index}]`, () => incidentOf(incident, { atlas, now })),
  );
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
  const liveRoads = live.roads.withEdits(liveEdits);
  const liveLoader = new Loader(liveRoads);
  const loaderFor = (roads: RoadGraph) => (roads.edition === liveRoads.edition ? liveLoader : new Loader(roads));
  const play = async (change: (sandbox: Sandbox) => Promise<void>): Promise<Outcome> => {
    const roads = live.roads.withEdits(liveEdits);
    const sandbox = new Sandbox(
      { ...snapshot, trips, backgroundFrom },
      live.withRoads(roads),
      liveRouter.over?.(roads) ?? liveRouter,
      loaderFor,
    );
    await sandbox.pass();
    await change(sandbox);
    return { sandbox, pass: await sandbox.settle() };
  };

  const refused: WhatIf["refused"] = [];
  const before = await play(() => Promise.resolve());
  const after = await play(async (sandbox) => {
    await sandbox.editRoads(edits);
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
  const extras = [...after.sandbox.trips.values()]
    .filter(({ id }) => !before.sandbox.trips.has(id))
    .map(({ id, plan }) => ({ departAt: plan.departAt, arriveAt: arrivals.get(id) || plan.arriveAt }));
  const extraS = extras.map(({ departAt, arriveAt }) => (arriveAt - departAt) / 1000);
  const lastArriveAt = Math.max(...extras.map(({ arriveAt }) => Math.round(arriveAt)));
  return {
    at: writeTime(now),
    summary: {
      trips: trips.length,
      rerouted: changed.filter(({ rerouted }) => rerouted).length,
      blocked: changed.filter(({ blockedBy, noRoute }) => blockedBy !== undefined || noRoute).length,
      laterS: changed.reduce((sum, { laterS }) => sum + (laterS ?? 0), 0),
      extraTrips: extraS.length,
      extraMeanS: extraS.length > 0 ? Math.round(extraS.reduce((sum, one) => sum + one) / extraS.length) : null,
      extraLastArriveAt: extras.length > 0 ? writeTime(lastArriveAt) : null,
      refusedTrips: refused.length,
    },
    ...compareMaps(before, after, atlas.roads, now),
    jams: await jamsOf(after, atlas.roads, now),
    roads: compareRoads(before, after, atlas.roads, now).slice(0, request.limit),
    trips: changed.slice(0, request.limit),
    refused: refused.slice(0, MOST_REFUSALS),
  };
}
