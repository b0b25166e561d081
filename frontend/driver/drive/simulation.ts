/** A vehicle for a desk. It drives its plan in real time, so that the server sees what a real one would send. */
import { distanceM, headingOf, type Position } from "../../../routing/graph/geo.ts";
import { sliceLine } from "../../../routing/graph/polyline.ts";
import {
  plannedAlongM,
  pointAt,
  type Fix,
  type Progress,
  type TrackedRoute,
} from "../../../routing/tracking/tracker.ts";

/** Off the plan, or while the plan has it standing. */
const TOWN_SPEED_MS = 11;
/** How much faster than its plan it drives to make up for a stop. */
const HURRY = 1.3;

/** Plain JSON. */
export interface Simulation {
  at: number;
  /** The plan that `alongM` is along. */
  plan: string;
  alongM: number;
  halted: boolean;
  /** A line that it drives instead, until a new plan passes where it is. */
  detour?: { line: Position[]; passedM: number };
}

export function startSimulation(route: TrackedRoute, at: number): Simulation {
  return { at, plan: route.plan, alongM: route.marksM[0], halted: false };
}

function carriedOver(route: TrackedRoute, simulation: Simulation, progress?: Progress): Simulation {
  if (simulation.plan === route.plan || !progress || (simulation.detour && !progress.onRoute)) return simulation;
  return { ...simulation, plan: route.plan, alongM: progress.alongM, detour: undefined };
}

function alongAfter(route: TrackedRoute, { alongM, at: before }: Simulation, at: number): number {
  const townM = (TOWN_SPEED_MS * (at - before)) / 1000;
  // Until the server hears that a stop is over, the plan goes nowhere.
  if (route.stoppedUntil !== undefined) return Math.min(route.lengthM, alongM + townM);
  const plannedM = plannedAlongM(route, at);
  const mostM = HURRY * Math.max(townM, plannedM - plannedAlongM(route, before));
  // A new plan may find it further along a segment than an even pace would. It then takes the rest more slowly.
  const booking = route.bookings.find(({ enterAt, exitAt }) => enterAt <= at && at < exitAt);
  const easedM = booking ? alongM + ((booking.toM - alongM) * (at - before)) / (booking.exitAt - before) : 0;
  return Math.max(alongM, Math.min(plannedM < alongM ? easedM : plannedM, alongM + mostM));
}

/** Moves the vehicle on to a time, and gives the fix that its phone would get there. */
export function simulate(
  route: TrackedRoute,
  given: Simulation,
  progress: Progress | undefined,
  at: number,
): { simulation: Simulation; fix: Fix } {
  const before = carriedOver(route, given, progress);
  const seconds = Math.max(0.001, (at - before.at) / 1000);
  const { detour, halted } = before;
  if (!detour) {
    const alongM = halted ? before.alongM : alongAfter(route, before, at);
    const speedMs = (alongM - before.alongM) / seconds;
    return { simulation: { ...before, at, alongM }, fix: { at, ...pointAt(route, alongM), speedMs } };
  }
  const passedM = detour.passedM + (halted ? 0 : TOWN_SPEED_MS * seconds);
  const driven = sliceLine(detour.line, detour.passedM, passedM);
  const [from, position] = [driven[0], driven[driven.length - 1]];
  return {
    simulation: { ...before, at, detour: { ...detour, passedM } },
    fix: { at, position, heading: headingOf(from, position), speedMs: distanceM(from, position) / seconds },
  };
}
