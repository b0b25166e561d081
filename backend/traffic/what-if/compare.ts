import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { writeTime } from "../../protocol/values.ts";
import type { WhatIf } from "../../protocol/what-if.ts";
import { sameRoute } from "../../trips/stretches.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { visitBackground } from "../background/totals.ts";
import { bottlenecksOf } from "../forecast/bottlenecks.ts";
import type { PassResult } from "../forecast/pass.ts";
import type { Visit } from "../forecast/survey.ts";
import { FLOW, minuteOf } from "../forecast/timetable.ts";
import type { Sandbox } from "./sandbox.ts";

const MOST_SEGMENTS = 5000;
const MOST_JAMS = 10;
const MOST_IN_JAM = 300;

/** A sandbox once it has settled. */
export interface Outcome {
  sandbox: Sandbox;
  pass: PassResult;
}

/** By trip. NaN for one that never arrives. */
export function arrivalsOf({ pass }: Outcome): Map<string, number> {
  return new Map(pass.ids.map((id, index) => [id, pass.arriveAt[index]]));
}

/** The trips of the first outcome whose arrival or route differs in the second, the most changed first. */
export function compareTrips(before: Outcome, after: Outcome, graph: RoadGraph): WhatIf["trips"] {
  const [was, is] = [before, after].map(arrivalsOf);
  const timeOf = (time: number) => (Number.isNaN(time) ? null : writeTime(Math.round(time)));
  const changes = [...before.sandbox.trips.values()].flatMap(({ id, plan, blockedBy: wasBlockedBy, noRoute }) => {
    const trip = after.sandbox.trips.get(id);
    if (!trip || !was.has(id)) return [];
    const [earlier, later] = [was.get(id) ?? NaN, is.get(id) ?? NaN];
    const laterS = Number.isNaN(later - earlier) ? null : Math.round((later - earlier) / 1000);
    const rerouted = trip.plan !== plan && !sameRoute(trip.plan.drive(graph), plan.drive(graph));
    if (!laterS && !rerouted && trip.blockedBy === wasBlockedBy && trip.noRoute === noRoute) return [];
    return {
      id,
      arriveAt: { before: timeOf(earlier), after: timeOf(later) },
      laterS,
      rerouted,
      blockedBy: trip.blockedBy,
      noRoute: trip.noRoute,
    };
  });
  const sizeOf = ({ laterS }: WhatIf["trips"][number]) => Math.abs(laterS ?? Number.MAX_SAFE_INTEGER);
  return changes.sort((a, b) => sizeOf(b) - sizeOf(a) || (a.id < b.id ? -1 : 1));
}

function totalsOf({ sandbox: { forecast, backgroundFrom } }: Outcome, now: number) {
  const { timetable, conditions } = forecast;
  const [vehicles, delayS] = [0, 0].map(() => new Float64Array(conditions.graph.segmentRoom));
  timetable.forEach((segment, minute, cell) => {
    if (minute < minuteOf(now) - 1) return;
    vehicles[segment] += timetable.values[cell + FLOW];
    delayS[segment] += (timetable.values[cell + FLOW] * forecast.delayMs(segment, minute * MINUTE_MS)) / 1000;
  });
  visitBackground(forecast, backgroundFrom, backgroundFrom + HOUR_MS, (segment, _, count, delayMs) => {
    vehicles[segment] += count;
    delayS[segment] += (count * delayMs) / 1000;
  });
  return { vehicles, delayS };
}

export async function jamsOf(
  { sandbox: { forecast, backgroundFrom } }: Outcome,
  graph: RoadGraph,
  now: number,
): Promise<WhatIf["jams"]> {
  const { timetable } = forecast;
  const visitDelays = (from: number, _: number, visit: Visit) => {
    const tell = (segment: SegmentIndex, minute: number, cell: number) =>
      visit(segment, minute, timetable.values[cell + FLOW], forecast.delayMs(segment, minute * MINUTE_MS));
    timetable.forEach(tell, minuteOf(from));
    visitBackground(forecast, backgroundFrom, backgroundFrom + HOUR_MS, visit);
    return Promise.resolve();
  };
  const jams = await bottlenecksOf({ visitDelays }, graph, now, Infinity);
  return jams.slice(0, MOST_JAMS).map(({ segments, lostMs, peakMs, first, last }) => ({
    name: segments.map((segment) => graph.nameOf(segment)).find(Boolean) ?? "",
    segments: segments.slice(0, MOST_IN_JAM).map((segment) => graph.idOf(segment)),
    delayVehicleS: Math.round(lostMs / 1000),
    peakS: Math.round(peakMs / 1000),
    from: writeTime(first * MINUTE_MS),
    to: writeTime((last + 1) * MINUTE_MS),
  }));
}

const change = ({ before, after }: { before: number; after: number }) => Math.abs(after - before);

function meanTripsOf(before: Outcome, after: Outcome): WhatIf["totals"]["meanTripS"] {
  const arrivals = [before, after].map(arrivalsOf);
  const ids = [...before.sandbox.trips.keys()].filter((id) => arrivals.every((arriveAt) => arriveAt.get(id)));
  const [was, is] = [before, after].map(({ sandbox: { trips } }, run) => {
    const ms = ids.reduce((sum, id) => sum + (arrivals[run].get(id) ?? 0) - (trips.get(id)?.plan.departAt ?? 0), 0);
    return Math.round(ms / 1000 / (ids.length || 1));
  });
  return { before: was, after: is };
}

/** The whole map's figures, and the segments on which the traffic or its delay differs, the most changed first. */
export function compareMaps(
  before: Outcome,
  after: Outcome,
  graph: RoadGraph,
  now: number,
): Pick<WhatIf, "totals" | "segments"> {
  const [was, is] = [before, after].map((outcome) => totalsOf(outcome, now));
  const pairOf = (earlier: number, later: number) => ({ before: Math.round(earlier), after: Math.round(later) });
  const sum = (values: Float64Array) => values.reduce((total, value) => total + value, 0);
  const segments: WhatIf["segments"] = [];
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    const vehicles = pairOf(was.vehicles[segment], is.vehicles[segment]);
    const delayVehicleS = pairOf(was.delayS[segment], is.delayS[segment]);
    if (change(vehicles) > 0 || change(delayVehicleS) > 1)
      segments.push({ id: graph.idOf(segment), vehicles, delayVehicleS });
  }
  segments.sort((a, b) => change(b.vehicles) - change(a.vehicles) || change(b.delayVehicleS) - change(a.delayVehicleS));
  return {
    totals: { delayVehicleS: pairOf(sum(was.delayS), sum(is.delayS)), meanTripS: meanTripsOf(before, after) },
    segments: segments.slice(0, MOST_SEGMENTS),
  };
}

/** The roads on which the traffic or its delay differs, the most changed first. */
export function compareRoads(before: Outcome, after: Outcome, graph: RoadGraph, now: number): WhatIf["roads"] {
  const [was, is] = [before, after].map((outcome) => totalsOf(outcome, now));
  const shiftOf = (segment: SegmentIndex) => Math.abs(is.vehicles[segment] - was.vehicles[segment]);
  const changed = new Map<string | SegmentIndex, SegmentIndex[]>();
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    if (shiftOf(segment) < 0.5 && Math.abs(is.delayS[segment] - was.delayS[segment]) < 1) continue;
    const road = graph.nameOf(segment) || segment;
    if (!changed.get(road)?.push(segment)) changed.set(road, [segment]);
  }
  const roads = [...changed.values()].map((segments) => {
    const total = (values: Float64Array) => Math.round(segments.reduce((sum, segment) => sum + values[segment], 0));
    const shifted = segments.reduce((most, segment) => (shiftOf(segment) > shiftOf(most) ? segment : most));
    return {
      name: graph.nameOf(shifted),
      segments: segments.map((segment) => graph.idOf(segment)),
      delayVehicleS: { before: total(was.delayS), after: total(is.delayS) },
      vehicles: { before: Math.round(was.vehicles[shifted]), after: Math.round(is.vehicles[shifted]) },
    };
  });
  return roads.sort(
    (a, b) => change(b.delayVehicleS) - change(a.delayVehicleS) || change(b.vehicles) - change(a.vehicles),
  );
}
