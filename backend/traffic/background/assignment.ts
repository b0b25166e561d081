/** From a matrix to a bounded sample of routes, each of which carries some of its vehicles. */
import { NO_EDITS } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { NumberList } from "../number-list.ts";
import { evenly } from "./chance.ts";
import { steadyDelays } from "./congestion.ts";
import { habitOf, HABITS, type Habit } from "./habits.ts";
import type { Demand } from "./model.ts";
import { Tree, type Turn } from "./tree.ts";
import { busiestShares, weekOf, type Week } from "./week.ts";
import { endsOf } from "./zones.ts";

/** Each bound is for the whole matrix. A small map needs fewer, and so does a matrix with few vehicles in its busiest hour. */
const ROUTES = { least: 10_000, most: 120_000, aSegment: 20, aVehicle: 6 };
const TREES = { most: 2400, aSegment: 4 };
/** The trees times the map's segments. */
const SEARCHED = { least: 1e7, most: 1e8, aVehicle: 1000 };
/** A zone with fewer trees than this gives each several roots, or its traffic would all jam one street. */
const LEAST_ROOTS = 24;

export interface Route {
  /** The same two ends have the same one, however the map is corrected. */
  serial: number;
  /** Its turns are those of `Assignment.turns` from the one index up to the other. */
  first: number;
  end: number;
  /** In the matrix's own unit, before any scaling. */
  vehicles: number;
  habit: number;
  /** Indexes into the demand's lists. */
  profile: number;
  cell: number;
  origin: number;
  destination: number;
}

export interface Assignment {
  routes: Route[];
  turns: Int32Array;
  tree: Tree;
  habits: Habit[];
  week: Week;
  /** By profile, the share that leaves in the busiest hour. */
  peak: number[];
  /** How long after leaving a vehicle is on a road, on average. */
  lagMs: number;
  unroutedShare: number;
  /** 1 for each segment that is used, or on which trips may begin or end. */
  covered: Uint8Array;
}

type Row = Omit<Route, "serial" | "first" | "end" | "habit"> & { weekly: number };

/** The cells by origin, with their vehicles in a week, by which those of different profiles can be compared. */
function rowsOf({ zones, cells, profiles }: Demand, week: Week): Row[][] {
  const zoneOf = new Map(zones.map(({ id }, index) => [id, index]));
  const rows = zones.map((): Row[] => []);
  cells.forEach(({ from, to, vehicles, profile: id }, cell) => {
    const [origin, destination] = [zoneOf.get(from), zoneOf.get(to)];
    const profile = id === undefined ? 0 : profiles.findIndex((one) => one.id === id);
    const weekly = vehicles * (week[profile]?.at(-1) ?? 0);
    if (origin === undefined || destination === undefined || !(weekly > 0)) return;
    rows[origin].push({ vehicles, profile, cell, origin, destination, weekly });
  });
  return rows;
}

function sampleFor(peakVph: number, segments: number): { routeCount: number; treeCount: number } {
  const searched = Math.min(SEARCHED.most, Math.max(SEARCHED.least, SEARCHED.aVehicle * peakVph));
  return {
    routeCount: Math.min(ROUTES.most, ROUTES.aSegment * segments, Math.max(ROUTES.least, ROUTES.aVehicle * peakVph)),
    treeCount: Math.min(TREES.most, TREES.aSegment * segments, searched / segments),
  };
}

const sumOf = (rows: readonly Row[]) => rows.reduce((sum, { weekly }) => sum + weekly, 0);

/**
 * Each zone gets trees of routes in proportion to its trips, and each tree an equal part of every cell from that zone.
 * A part too small for a route of its own gets one now and then, with that much more on it.
 */
export function assign(demand: Demand, graph: RoadGraph): Assignment {
  const week = weekOf(demand.profiles);
  const byOrigin = rowsOf(demand, week);
  // Corrections must not change the sample, or a what-if would show differences that are only chance.
  const ends = endsOf(demand.zones, graph.withEdits(NO_EDITS));
  const total = sumOf(byOrigin.flat());
  const { mappedCount: size } = graph;
  const byProfile = week.map(() => 0);
  for (const { profile, vehicles } of byOrigin.flat()) byProfile[profile] += vehicles;
  const peak = busiestShares(week, byProfile);
  const peakVph = byProfile.reduce((sum, vehicles, profile) => sum + vehicles * peak[profile], 0);
  const { routeCount, treeCount } = sampleFor(peakVph, size);
  const weeklyARoute = total / routeCount;
  const plantings = byOrigin
    .flatMap((rows, origin) => {
      const fair = (treeCount * sumOf(rows)) / total;
      const count =
        rows.length === 0 ? 0 : fair < 3 ? Math.ceil(fair) : HABITS.length * Math.round(fair / HABITS.length);
      return Array.from({ length: count }, (_, index) => ({ origin, index, count }));
    })
    .map((planting, seed) => ({ ...planting, seed, habit: seed % HABITS.length }));

  const tree = new Tree(graph);
  const [routes, turns, habits] = [[] as Route[], new NumberList(), [] as Habit[]];
  const draws = demand.zones.map(() => 0);
  let [owed, unrouted, serial] = [0.5, 0, 0];

  function plant({ origin, index, count, seed, habit }: (typeof plantings)[number]): void {
    const { origins } = ends[origin];
    const rootCount = origins.segments.length === 0 ? 0 : Math.ceil(LEAST_ROOTS / count);
    const roots = Array.from({ length: rootCount }, (_, root) => origins.at(evenly(index + root * count)));
    const wanted = byOrigin[origin].map((row) => {
      const fair = row.weekly / count / weeklyARoute;
      const drawn = fair >= 1 ? Math.round(fair) : Math.floor((owed = (owed % 1) + fair));
      const { destinations } = ends[row.destination];
      const targets = Array.from({ length: drawn }, () => destinations.at(evenly(draws[row.destination]++)));
      return { row, targets, part: fair >= 1 ? 1 / count : drawn / count / fair };
    });
    tree.grow(roots, { habit: habits[habit], seed, targets: new Set(wanted.flatMap(({ targets }) => targets)) });
    for (const { row, targets, part } of wanted) {
      const reached = targets.filter((target) => tree.reaches(target));
      if (reached.length === 0) unrouted += part * row.weekly;
      for (const target of targets) {
        serial++;
        if (!tree.reaches(target)) continue;
        const first = turns.size;
        for (const turn of tree.turnsTo(target)) turns.push(turn);
        const { profile, cell, destination } = row;
        const vehicles = (part * row.vehicles) / reached.length;
        routes.push({ serial, first, end: turns.size, vehicles, habit, profile, cell, origin, destination });
      }
    }
  }

  function peakDelays(): (segment: SegmentIndex) => number {
    const vph = new Float32Array(tree.toOf.length);
    for (const { first, end, vehicles, profile } of routes)
      for (let step = first; step < end; step++) vph[turns.items[step]] += vehicles * peak[profile];
    return steadyDelays(graph, tree, vph);
  }
  HABITS.forEach(({ knowsQueues }, habit) => {
    habits.push(habitOf(habit, graph, knowsQueues ? peakDelays() : undefined));
    for (const planting of plantings) if (planting.habit === habit) plant(planting);
  });

  const covered = new Uint8Array(graph.segmentCount);
  for (const zone of new Set(byOrigin.flat().flatMap(({ origin, destination }) => [origin, destination])))
    for (const segment of [...ends[zone].origins.segments, ...ends[zone].destinations.segments]) covered[segment] = 1;
  const used = turns.items.subarray(0, turns.size);
  for (const turn of used) covered[tree.toOf[turn]] = 1;
  const lagMs = lagOf(routes, used, (turn) => graph.freeFlowMsOf(tree.toOf[turn]) + graph.tables.turns.delayMs[turn]);
  return { routes, turns: used, tree, habits, week, peak, lagMs, unroutedShare: unrouted / (total || 1), covered };
}

function lagOf(routes: readonly Route[], turns: Int32Array, msOf: (turn: Turn) => number): number {
  let [entries, sumMs] = [0, 0];
  for (const { first, end, vehicles } of routes) {
    for (let step = first, elapsedMs = 0; step < end; elapsedMs += msOf(turns[step++])) sumMs += vehicles * elapsedMs;
    entries += vehicles * (end - first);
  }
  return sumMs / (entries || 1);
}
