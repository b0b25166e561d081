import { lengthOf } from "../graph/measure.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex, Span } from "../graph/roads.ts";
import type { Costs } from "./costs.ts";
import { HIGHWAY_MS_PER_M } from "./metric.ts";

export const MAX_ALTERNATIVES = 3;
/** An alternative costs at most this many times as much as the best route. */
export const MAX_STRETCH = 1.3;
/** At most this share of its length is on routes already chosen. */
export const MAX_SHARED = 0.75;
/** Where it leaves the best route, it costs at most this many times as much as the part that it replaces. */
const MAX_DETOUR = 1.6;
/** Each round makes the last route found this much dearer. */
const PENALTY = 1.25;
const ROUNDS_EACH = 3;

/**
 * The penalty method: search again with the routes found so far made dearer, and keep what is different enough and,
 * at its true cost, not much worse. `find` searches with the present penalties. The cheapest comes first.
 */
export function findAlternatives(
  graph: RoadGraph,
  costs: Costs,
  best: Span[][],
  count: number,
  find: () => Span[][] | undefined,
): Span[][][] {
  const bestSpans = best.flat();
  const bestCosts = costsAlong(graph, costs, bestSpans);
  const bestCost = bestCosts[bestSpans.length];
  // With `avoid-highways`, only the time may stretch, and not the length of highway that the best route needs.
  const spare = (MAX_STRETCH - 1) * (costs.metric.perMs ? bestCost % HIGHWAY_MS_PER_M || bestCost : bestCost);
  const onBest = new Set(bestSpans.map(({ segment }) => segment));
  const taken = new Set(onBest);
  const penalties = new Map<SegmentIndex, number>();
  const chosen: { legs: Span[][]; cost: number }[] = [];
  let spans = bestSpans;
  for (let round = 0; round < ROUNDS_EACH * count + 1 && chosen.length < count && bestCost > 0; round++) {
    for (const { segment } of spans) penalties.set(segment, (penalties.get(segment) ?? 1) * PENALTY);
    costs.penalties = penalties;
    const legs = find();
    costs.penalties = undefined;
    if (!legs) break;
    spans = legs.flat();
    const along = costsAlong(graph, costs, spans);
    const cost = along[spans.length];
    if (cost > bestCost + spare || legs.some((leg) => loops(graph, leg) && !best.some((one) => loops(graph, one))))
      continue;
    if (lengthOf(spans.filter(({ segment }) => taken.has(segment))) > MAX_SHARED * lengthOf(spans)) continue;
    const apart = spans.reduce((sum, { segment }, i) => (onBest.has(segment) ? sum : sum + along[i + 1] - along[i]), 0);
    if (apart > MAX_DETOUR * (apart - (cost - bestCost))) continue;
    chosen.push({ legs, cost });
    for (const { segment } of spans) taken.add(segment);
  }
  return chosen.sort((a, b) => a.cost - b.cost).map(({ legs }) => legs);
}

function loops(graph: RoadGraph, leg: Span[]): boolean {
  const turnsRound = leg.some(({ segment }, i) => i > 0 && graph.oppositeOf(segment) === leg[i - 1].segment);
  return turnsRound || new Set(leg.slice(1).map(({ segment }) => graph.tailOf(segment))).size < leg.length - 1;
}

/** The cost before each span, and after the last. */
function costsAlong(graph: RoadGraph, costs: Costs, spans: Span[]): number[] {
  const along = [0];
  let atMs = 0;
  spans.forEach(({ segment, fromM, toM }, i) => {
    const before = i > 0 ? spans[i - 1].segment : segment;
    const delayMs = before === segment ? 0 : costs.turnMs(graph.turnDelayMs(before, segment));
    along.push(along[i] + costs.metric.perMs * delayMs + costs.drive(segment, fromM, toM, atMs + delayMs));
    atMs += delayMs + costs.drivenMs;
  });
  return along;
}
