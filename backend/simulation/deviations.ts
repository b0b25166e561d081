import type { ReportBody, Trip, TripSummary } from "../protocol/trips.ts";
import { MINUTE_MS } from "./demand.ts";
import { between, choose, type Random } from "./random.ts";
import { fixAlong, junctionsOf, lengthOfLine, type Fix } from "./streets.ts";
import type { Town } from "./town.ts";

type Kind = "turn-off" | "run-late" | "stop" | "resume" | "change-destination" | "cancel";

/** Something a driver will do that the plan does not foresee. */
export interface Deviation {
  trip: string;
  kind: Kind;
  dueAt: number;
  /** From then on it is too late, which a jump of the clock or a sleep of the machine can bring about. */
  lapsesAt: number;
  random: Random;
}

/** In a hundred drivers. */
const HABITS: [number, Kind | undefined][] = [
  [90, undefined],
  [3, "run-late"],
  [2.5, "turn-off"],
  [2, "stop"],
  [1.5, "change-destination"],
  [1, "cancel"],
];

export function drawDeviation(trip: TripSummary, random: Random): Deviation | undefined {
  const kind = choose(random, HABITS);
  if (!kind) return undefined;
  const [departAt, arriveAt] = [Date.parse(trip.departAt), Date.parse(trip.arriveAt)];
  const [dueAt, lapsesAt] =
    kind === "cancel"
      ? [departAt - between(random, 2, 10) * MINUTE_MS, departAt]
      : [departAt + between(random, 0.15, 0.7) * (arriveAt - departAt), arriveAt];
  return { trip: trip.id, kind, dueAt, lapsesAt, random };
}

/** A driver who has stopped drives on a few minutes later. */
export function sequelOf(deviation: Deviation, now: number): Deviation | undefined {
  if (deviation.kind !== "stop") return undefined;
  return { ...deviation, kind: "resume", dueAt: now + between(deviation.random, 1, 4) * MINUTE_MS, lapsesAt: Infinity };
}

/** Where the plan has the vehicle at a time. */
function plannedFix({ segments, geometry, distanceM }: Trip, time: number): Fix {
  let drivenM = 0;
  for (const segment of segments) {
    const [enterAt, exitAt] = [Date.parse(segment.enterAt), Date.parse(segment.exitAt)];
    if (time <= enterAt) break;
    drivenM += segment.distanceM * Math.min(1, (time - enterAt) / (exitAt - enterAt));
  }
  return fixAlong(geometry.coordinates, (drivenM / distanceM) * lengthOfLine(geometry.coordinates));
}

/** How many junctions back a driver may have left the route before the phone notices. */
const JUNCTIONS_UNNOTICED = 3;

/** Where a vehicle is, and the ids of the segments that it has left behind. */
export interface Whereabouts {
  fix: Fix;
  passed: string[];
}

function wrongTurn({ segments }: Trip, town: Town, passed: string[]): Fix | undefined {
  const onRoute = new Set(segments.flatMap(({ id }) => Object.values(junctionsOf(id))));
  return passed
    .slice(-JUNCTIONS_UNNOTICED)
    .flatMap((id) => town.streetsLeaving(junctionsOf(id).to))
    .findLast(({ id }) => !onRoute.has(junctionsOf(id).to))?.middle;
}

/** How much time a driver who runs late loses. */
export function dawdleMs(random: Random): number {
  return between(random, 0.75, 2.5) * MINUTE_MS;
}

/**
 * What the driver's phone sends, or nothing if the moment has passed or there is no side street to take. Without
 * `seen`, the vehicle is taken to be where its plan has it.
 */
export function reportOf(
  { kind, random }: Deviation,
  trip: Trip,
  town: Town,
  now: number,
  seen?: Whereabouts,
): ReportBody | undefined {
  if (kind === "resume") return trip.status === "stopped" ? { kind: "resumed" } : undefined;
  if (kind === "cancel") return trip.status === "planned" ? { kind: "cancelled" } : undefined;
  // A trip deviates once, so one that nobody sees and that a report has revised was played before a restart.
  if (!seen && trip.reason !== "declared" && trip.reason !== "forecast") return undefined;
  if (trip.status !== "driving") return undefined;
  switch (kind) {
    case "run-late": {
      const lateMs = Math.min(dawdleMs(random), (now - Date.parse(trip.departAt)) / 2);
      return { kind: "progress", ...plannedFix(trip, now - lateMs) };
    }
    case "turn-off": {
      const passed =
        seen?.passed ?? trip.segments.filter(({ exitAt }) => Date.parse(exitAt) <= now).map(({ id }) => id);
      const fix = wrongTurn(trip, town, passed);
      return fix && { kind: "off-route", ...fix };
    }
    case "stop":
      return { kind: "stopped", ...(seen?.fix ?? plannedFix(trip, now)) };
    case "change-destination":
      return { kind: "replan", destination: town.workplace(random), ...seen?.fix };
  }
}
