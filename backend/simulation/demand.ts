import { distanceM, type Position } from "../../routing/graph/geo.ts";
import type { IntentBody, Policy, Speed } from "../protocol/trips.ts";
import { between, choose, seededRandom, type Random } from "./random.ts";
import type { Town } from "./town.ts";

export const MINUTE_MS = 60_000;
/** From one peak to the next. Far shorter than a day, so that whoever looks sees one coming or going. */
export const RUSH_PERIOD_MS = 100 * MINUTE_MS;
const TROUGH_SHARE = 0.3;

const PEAK_TRIPS_PER_HOUR_PER_KM = 8;
const LEAST_PEAK_TRIPS_PER_HOUR = 120;
/** Keeps the start short and the demo light on a large map. */
const MOST_PEAK_TRIPS_PER_HOUR = 10_000;

/** A commute this much longer is e times less likely. */
const COMMUTE_DECAY_M = 7000;
const WALKING_DISTANCE_M = 800;
const CANDIDATES = 4;

/** Many drivers who go the same way. */
export interface Crowd {
  starts: Position[];
  destinations: Position[];
  peakVph: number;
  /** From the town's peak to its own. */
  lagMs: number;
}

export interface Demand {
  town: Town;
  seed: number;
  /** The time of any one peak of departures. */
  peakAt: number;
  /** They are a part of the town's trips, and not more of them. */
  crowds?: Crowd[];
}

export interface Driver {
  intent: IntentBody & { id: string; departAt: number };
  /** For all that this driver goes on to do. */
  random: Random;
  inCrowd: boolean;
}

function shareOfPeak(sincePeakMs: number): number {
  const swell = (1 + Math.cos((2 * Math.PI * sincePeakMs) / RUSH_PERIOD_MS)) / 2;
  return TROUGH_SHARE + (1 - TROUGH_SHARE) * swell;
}

export function tripsPerHour({ town, peakAt }: Demand, time: number): number {
  const scaled = town.roadKm * PEAK_TRIPS_PER_HOUR_PER_KM;
  const peak = Math.min(MOST_PEAK_TRIPS_PER_HOUR, Math.max(LEAST_PEAK_TRIPS_PER_HOUR, scaled));
  return peak * shareOfPeak(time - peakAt);
}

function worthDriving(awayM: number): number {
  return Math.exp(-awayM / COMMUTE_DECAY_M) * (awayM < WALKING_DISTANCE_M ? 0.01 : 1);
}

/** Two ends of a trip: the second is the one of a few candidates that its distance makes appealing. */
function pair(
  random: Random,
  first: Position,
  drawSecond: () => Position,
  appeal: (awayM: number) => number,
): [Position, Position] {
  const candidates = Array.from({ length: CANDIDATES }, drawSecond);
  const weighted = candidates.map((second) => [appeal(distanceM(first, second)), second] as const);
  return [first, choose(random, weighted)];
}

function drawEnds(town: Town, random: Random): Position[] {
  const commute = () => pair(random, town.home(random), () => town.workplace(random), worthDriving);
  const errand = () => pair(random, town.home(random), () => town.home(random), worthDriving);
  const inbound = () => pair(random, town.gateway(random), () => town.workplace(random), worthDriving);
  const through = () => pair(random, town.gateway(random), () => town.gateway(random), Math.sqrt);
  return choose<() => Position[]>(random, [
    [50, commute],
    [12, () => commute().reverse()],
    [10, errand],
    [14, inbound],
    [14, through],
  ])();
}

const POLICIES: [number, Policy][] = [
  [62, "fastest"],
  [15, "free-flow"],
  [10, "cooperative"],
  [7, "shortest"],
  [6, "avoid-highways"],
];

/** Most of a crowd drives by habit, or its jam would melt away at the first forecast. */
const CROWD_POLICIES: [number, Policy][] = [
  [80, "free-flow"],
  [20, "fastest"],
];
/** Each crowd numbers its drivers from a multiple of this, which is more than ever leave in a minute. */
const NUMBERS_PER_CROWD = 1000;

function drawSpeed(random: Random): Speed {
  return choose<Speed>(random, [
    [65, { model: "forecast" }],
    [30, { model: "free-flow", factor: Math.round(between(random, 60, 100)) / 100 }],
    [5, { model: "constant", kmh: Math.round(between(random, 25, 40)) }],
  ]);
}

/**
 * Those who leave in a minute, counted from 1970. An id stands for the same intent whenever the peak is, so a demo that
 * restarts on its old store finds its bookings again and does not double them.
 */
export function driversOf(demand: Demand, minute: number): Driver[] {
  const { town, seed, peakAt, crowds = [] } = demand;
  const time = minute * MINUTE_MS;
  const flow = (first: number, vph: number, policies: typeof POLICIES, ends: (random: Random) => Position[]) =>
    Array.from({ length: Math.floor(vph / 60 + seededRandom(seed, minute)()) }, (_, later) => {
      const random = seededRandom(seed, minute, first + later);
      const [start, destination] = ends(random);
      const intent = {
        id: `demo-${minute}-${first + later}`,
        start,
        destination,
        departAt: Math.floor((minute + random()) * MINUTE_MS),
        policy: choose(random, policies),
        speed: drawSpeed(random),
      };
      return { intent, random, inCrowd: first > 0 };
    });

  const crowdedVph = crowds.reduce((sum, { peakVph }) => sum + peakVph, 0) * shareOfPeak(time - peakAt);
  return [
    ...flow(0, tripsPerHour(demand, time) - crowdedVph, POLICIES, (random) => drawEnds(town, random)),
    ...crowds.flatMap(({ starts, destinations, peakVph, lagMs }, index) =>
      flow((index + 1) * NUMBERS_PER_CROWD, peakVph * shareOfPeak(time - peakAt - lagMs), CROWD_POLICIES, (random) =>
        [starts, destinations].map((places) => places[Math.floor(random() * places.length)]),
      ),
    ),
  ];
}
