/** Routing round closures. */
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { Problem } from "../protocol/problem.ts";
import { closureMet, waitMsAt } from "./closures.ts";
import type { Finder, Situation } from "./situation.ts";
import { timed } from "./timing.ts";
import type { Controls } from "./trip.ts";

/** The result of a search, or undefined if it finds no route. */
export function ifRoutable<Result>(search: () => Result): Result | undefined {
  try {
    return search();
  } catch (error) {
    if (error instanceof Problem && error.code === "no-route") return undefined;
    throw error;
  }
}

/** The same situation with every road open. */
function ignoringClosures(situation: Situation): Situation {
  const { outlook } = situation;
  return {
    ...situation,
    outlook: outlook && {
      travelTime: outlook.travelTime,
      turnShare: outlook.turnShare,
      harmMs: outlook.harmMs,
      closures: new Map(),
    },
  };
}

/** What a search finds, or, if closures leave it no way, what it finds with every road open. */
export function despiteClosures<Result>(search: (within: Situation) => Result, situation: Situation): Result {
  if (!situation.outlook?.closures.size) return search(situation);
  return ifRoutable(() => search(situation)) ?? search(ignoringClosures(situation));
}

/**
 * A trip that is both routed and timed by the forecast waits for a closure where that beats the detour. For any other,
 * the search cannot tell when it reaches a road, so each closure that its timed route meets is barred outright, and it
 * waits only if that leaves no way.
 */
export function roundClosures(find: Finder, departAt: number, controls: Controls, situation: Situation): Finder {
  const { policy, speed } = controls;
  const searchKnowsTimes = speed.model === "forecast" && policy !== "shortest" && policy !== "free-flow";
  const waiting = (segment: SegmentIndex, reachAt: number) => waitMsAt(segment, reachAt, situation);

  return (conditions, alternatives) => {
    const barred = new Set<string>();
    const barring = (segment: SegmentIndex) =>
      situation.outlook?.closures.get(segment)?.some(({ id }) => barred.has(id)) ? Infinity : 0;
    const met = (spans: ReturnType<Finder>[number]) =>
      closureMet(timed(spans, departAt, controls, situation), departAt, situation)?.closure.id;

    while (!searchKnowsTimes) {
      const routes = ifRoutable(() => find({ ...conditions, wait: barring }, alternatives));
      if (!routes) break;
      const closure = met(routes[0]);
      if (closure === undefined) return routes.filter((spans) => met(spans) === undefined);
      if (barred.has(closure)) break;
      barred.add(closure);
    }
    const routes = ifRoutable(() => find({ ...conditions, wait: waiting }, alternatives));
    if (routes) return routes;
    const closure = met(find(conditions, 0)[0]);
    throw new Problem(
      "no-route",
      `destination: every way there is closed${closure ? `, by incident "${closure}"` : ""}`,
    );
  };
}
