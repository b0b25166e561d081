import type { Span } from "../graph/roads.ts";
import type { GraphTables } from "../graph/tables.ts";
import { DELAYS_MS } from "../graph/turn-delay.ts";
import type { Costs } from "./costs.ts";
import type { Progress, Search } from "./search.ts";
import { coincide, type Stop } from "./stops.ts";

/** A route as far as some stop. */
export interface Journey extends Progress {
  legs: Span[][];
}

/**
 * The cheapest journey through all the stops, or the index of the first that cannot be reached. Every way of arriving
 * at a via is carried on, since the quickest way in may be the wrong way round for the next leg.
 */
export function driveLegs(
  tables: GraphTables,
  search: Search,
  costs: Costs,
  stops: Stop[],
  turnAtVias: boolean,
): Journey | number {
  let journeys = setOut(stops[0]);
  for (let i = 1; i < stops.length; i++) {
    const stop = stops[i];
    if (coincide(stops[i - 1], stop)) {
      journeys = journeys.map((journey) => stayPut(tables, journey));
      continue;
    }
    if (i > 1 && turnAtVias && !stops[i - 1].directed) {
      journeys = [...journeys, ...journeys.flatMap((journey) => turnRound(tables, costs, journey))];
    }
    // At a junction, arriving on a segment says all there is to say: the turn off it belongs to the next leg.
    const arriving = stop.places.filter(({ offsetM }) => offsetM > 0);
    const groups =
      i === stops.length - 1 ? [stop.places] : (arriving.length > 0 ? arriving : stop.places).map((place) => [place]);
    journeys = groups.flatMap((targets) => {
      search.aim(costs, targets);
      return driveOn(search, journeys) ?? [];
    });
    if (journeys.length === 0) return i;
  }
  return journeys.reduce((best, journey) => (journey.cost < best.cost ? journey : best));
}

export function setOut({ places, state }: Stop): Journey[] {
  return places.map(({ segment, offsetM }) => ({ state: state ?? segment, offsetM, cost: 0, atMs: 0, legs: [] }));
}

/** Adds a leg to where the search is aimed. */
export function driveOn(search: Search, journeys: Journey[]): Journey | undefined {
  const arrival = search.run(journeys);
  if (!arrival) return undefined;
  const { source, spans, state, offsetM, cost, atMs } = arrival;
  const driven = spans.filter(({ fromM, toM }) => toM > fromM);
  return { state, offsetM, cost, atMs, legs: [...source.legs, driven.length > 0 ? driven : spans.slice(-1)] };
}

export function stayPut({ turns }: GraphTables, journey: Journey): Journey {
  const span = { segment: turns.segment[journey.state], fromM: journey.offsetM, toM: journey.offsetM };
  return { ...journey, legs: [...journey.legs, [span]] };
}

/** A vehicle that has called at a via on a two-way road may leave the way it came, unless a sign forbids it. */
function turnRound({ segments, turns }: GraphTables, costs: Costs, journey: Journey): Journey[] {
  const segment = turns.segment[journey.state];
  const opposite = segments.opposite[segment];
  if (opposite < 0 || !costs.canUse(opposite)) return [];
  const offsetM = segments.lengthM[segment] - journey.offsetM;
  const turned = (state: number, delayMs: number) => {
    const ms = costs.turnMs(delayMs);
    return [{ ...journey, state, offsetM, cost: journey.cost + costs.metric.perMs * ms, atMs: journey.atMs + ms }];
  };
  if (offsetM > 0) return turned(opposite, DELAYS_MS.uTurn);
  for (let turn = turns.first[journey.state]; turn < turns.first[journey.state + 1]; turn++) {
    if (turns.segment[turns.to[turn]] !== opposite || costs.turn(turn, journey.atMs) === Infinity) continue;
    return turned(turns.to[turn], turns.delayMs[turn]);
  }
  return [];
}
