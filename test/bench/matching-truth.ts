/** Traces whose true drive is known, and checks of a matched drive that share no code with the matcher. */
import { between } from "../../backend/simulation/random.ts";
import { distanceM, METRES_PER_DEGREE } from "../../routing/graph/geo.ts";
import { lengthOf, positionOf } from "../../routing/graph/measure.ts";
import { RouteError } from "../../routing/search/routes.ts";

const START = Date.UTC(2026, 2, 2, 12);
const CLOSE_M = 0.01;

/** Whether a car may drive the spans one after the other. It may turn round on a two-way road, as at a trip's via. */
export function isLegal(graph, spans) {
  const { turns } = graph.tables;
  let state = spans[0].segment;
  return spans.every(({ segment, fromM, toM }, i) => {
    if (!graph.allows(segment) || fromM > toM) return false;
    if (i === 0) return true;
    const last = spans[i - 1];
    const restM = graph.lengthOf(last.segment) - last.toM;
    if (restM > CLOSE_M) {
      state = segment;
      return segment === graph.oppositeOf(last.segment) && Math.abs(fromM - restM) < CLOSE_M;
    }
    for (let turn = turns.first[state]; turn < turns.first[state + 1]; turn++) {
      if (turns.segment[turns.to[turn]] !== segment || !(turns.lastResortClasses[turn] & 1)) continue;
      state = turns.to[turn];
      return fromM < CLOSE_M;
    }
    return false;
  });
}

/** The metres that two drives have in common, direction included. A metre driven twice must be matched twice. */
export function sharedM(truth, matched) {
  let total = 0;
  for (const segment of new Set(truth.map((span) => span.segment))) {
    const drives = [truth, matched].map((spans) => spans.filter((span) => span.segment === segment));
    const marks = drives.flat().flatMap(({ fromM, toM }) => [fromM, toM]);
    marks.sort((a, b) => a - b);
    for (let i = 1; i < marks.length; i++) {
      const passes = drives.map((spans) => spans.filter(({ fromM, toM }) => fromM <= marks[i - 1] && toM >= marks[i]));
      total += (marks[i] - marks[i - 1]) * Math.min(passes[0].length, passes[1].length);
    }
  }
  return total;
}

/** A route of over 1 km through random places, each within 4 km of the one before. Half are shortest, half fastest. */
function randomDrive({ graph, router }, random, vias) {
  for (;;) {
    const waypoints = [];
    while (waypoints.length < vias + 2) {
      const segment = Math.floor(random() * graph.segmentCount);
      const position = positionOf({ segment, offsetM: random() * graph.lengthOf(segment) }, graph);
      if (distanceM(position, waypoints.at(-1)?.position ?? position) < 4000) waypoints.push({ position });
    }
    try {
      const policy = random() < 0.5 ? "fastest" : "shortest";
      const spans = router.route({ waypoints, policy, departAt: START }).legs.flat();
      if (lengthOf(spans) > 1000) return spans;
    } catch (error) {
      if (!(error instanceof RouteError)) throw error;
    }
  }
}

/** The vehicle drives each segment at 60 to 110 % of free flow, and waits up to 40 s at half of the signals. */
export function simulatedTrace(map, random, { intervalS, noiseM, vias }) {
  const { graph } = map;
  const truth = randomDrive(map, random, vias);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const fixes = [];
  const record = (place, at) => {
    const [lon, lat] = positionOf(place, graph);
    const degrees = noiseM / METRES_PER_DEGREE;
    fixes.push({
      position: [lon + (normal() * degrees) / Math.cos((lat * Math.PI) / 180), lat + normal() * degrees],
      at,
    });
  };
  let [now, due] = [START, START];
  for (const { segment, fromM, toM } of truth) {
    const driveMs = (graph.freeFlowMsOf(segment) * (toM - fromM)) / graph.lengthOf(segment) / between(random, 0.6, 1.1);
    const waitMs = graph.hasSignal(segment) && random() < 0.5 ? between(random, 0, 40_000) : 0;
    for (; due < now + driveMs + waitMs; due += 1000 * intervalS) {
      record({ segment, offsetM: fromM + (toM - fromM) * Math.min(1, (due - now) / driveMs) }, due);
    }
    now += driveMs + waitMs;
  }
  record({ segment: truth.at(-1).segment, offsetM: truth.at(-1).toM }, Math.round(now));
  return { truth, fixes };
}
