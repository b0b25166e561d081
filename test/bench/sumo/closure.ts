import { UsageError } from "../../../backend/cli/flags.ts";
import { isMainRoad } from "./network.ts";
import { idsOf, roundTripsFrom } from "./paths.ts";
import { element } from "./xml.ts";

const [START_S, END_S] = [600, 1200];
/** A driver sees the closure from this far, which leaves room to change lanes. */
const SIGHT_M = 100;

/** The busiest edge of a main road that every trip can do without, even one that is already at its entrance. */
export function chooseClosure(trips, routes) {
  const passes = new Map();
  for (const route of routes.values()) for (const edge of route) passes.set(edge, (passes.get(edge) ?? 0) + 1);
  const ends = new Set(trips.flatMap(({ origin, target }) => [origin, target]));
  const edge = [...passes.keys()]
    .filter((candidate) => isMainRoad(candidate) && !ends.has(candidate))
    .sort((a, b) => passes.get(b) - passes.get(a))
    .find((candidate) => {
      const open = roundTripsFrom(trips[0].origin, candidate);
      return [...candidate.previous, ...ends].every((needed) => open.has(needed));
    });
  if (!edge) throw new UsageError("--case closure: the map has no main road that every trip can do without.");
  return { edge, passes: passes.get(edge), startS: START_S, endS: END_S };
}

/** Bars the edge in SUMO, and sends round it whoever comes within sight still meaning to use it. */
export function rerouterOf({ edge, startS, endS }) {
  const inSight = new Set();
  (function lookBack(from, leftM) {
    for (const approach of from.previous) {
      if (approach === edge) continue;
      inSight.add(approach);
      if (approach.lengthM < leftM) lookBack(approach, leftM - Math.max(approach.lengthM, SIGHT_M / 10));
    }
  })(edge, SIGHT_M);
  return element("rerouter", { id: "closure", edges: idsOf([...inSight]).join(" ") }, [
    element("interval", { begin: startS, end: endS }, [element("closingReroute", { id: edge.id, disallow: "all" })]),
  ]);
}

/** Whether a plan has yet to enter the closed edge, and would do so before it opens. */
export function runsInto({ edge, endS }, plan, nowS) {
  return plan.visits.some((visit) => visit.edge === edge && visit.enterS >= nowS && visit.enterS < endS);
}
