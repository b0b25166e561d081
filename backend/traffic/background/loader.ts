import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { groupRows } from "../../../routing/graph/tables.ts";
import type { Incident } from "../incidents/incident.ts";
import { assign, type Assignment } from "./assignment.ts";
import { calibrate, type Tally } from "./calibration.ts";
import { rightsOfWay } from "./congestion.ts";
import { Detours, type Detour } from "./detours.ts";
import { strainsOf } from "./holding.ts";
import type { LoadingData } from "./loading.ts";
import type { Demand } from "./model.ts";
import type { Turn } from "./tree.ts";

/** All that a pass is told of the background. */
export interface BackgroundInput extends Pick<LoadingData, "digest" | "countedAt" | "slow"> {
  /** A `Demand` as JSON, which is far quicker to post than objects. */
  demand: string;
  /** The readings before the last hour, and those of it. */
  usual: Tally[];
  today: Tally[];
  /** There are readings, which can be added up only after this pass. */
  unscaled?: boolean;
  /** Take the place of the readings, for roads that are not as they were when those were taken. */
  factors?: LoadingData["factors"];
}

/** Holds on to a value for as long as it is asked for with the same keys. */
class Kept<Value> {
  #last?: { keys: unknown[]; value: Value };

  for(keys: unknown[], make: () => Value): Value {
    if (!this.#last?.keys.every((key, index) => key === keys[index])) this.#last = { keys, value: make() };
    return this.#last.value;
  }
}

type Rows = Pick<LoadingData, "firstRow" | "spanOf" | "spans" | "vehicles">;

function rowsOf(
  { routes, turns, tree, week }: Assignment,
  detours: Detour[],
  usual: Float64Array,
  today: Float64Array,
): Rows {
  const [width, turnCount] = [2 * week.length, tree.toOf.length];
  const spans: Rows["spans"] = [];
  const [turnOf, spanOf, sums]: number[][] = [[], [], []];
  const lastRow = new Int32Array(turnCount).fill(-1);
  const add = (way: Iterable<Turn>, route: number, sign: number) => {
    const column = 2 * routes[route].profile;
    for (const turn of way) {
      if (spanOf[lastRow[turn]] !== spans.length - 1) {
        lastRow[turn] = turnOf.push(turn) - 1;
        spanOf.push(spans.length - 1);
        for (let cell = 0; cell < width; cell++) sums.push(0);
      }
      sums[lastRow[turn] * width + column] += sign * usual[route];
      sums[lastRow[turn] * width + column + 1] += sign * today[route];
    }
  };
  spans.push([-Infinity, Infinity]);
  routes.forEach(({ first, end }, route) => add(turns.subarray(first, end), route, 1));
  for (const { route, from, to, first, end, instead } of detours.toSorted(
    (a, b) => a.from - b.from || a.to - b.to || 0,
  )) {
    const [lastFrom, lastTo] = spans[spans.length - 1];
    if (from !== lastFrom || to !== lastTo) spans.push([from, to]);
    add(turns.subarray(first, end), route, -1);
    add(instead, route, 1);
  }

  const { first: firstRow, rows } = groupRows(Int32Array.from(turnOf), turnCount);
  const vehicles = new Float32Array(sums.length).map(
    (_, cell) => sums[rows[Math.floor(cell / width)] * width + (cell % width)],
  );
  return { firstRow, spanOf: rows.map((row) => spanOf[row]), spans, vehicles };
}

function factorsOf({ routes }: Assignment, vehicles: Float64Array): Float32Array {
  const factors = new Float32Array((routes.at(-1)?.serial ?? 0) + 1);
  routes.forEach((route, index) => (factors[route.serial] = vehicles[index] / route.vehicles));
  return factors;
}

const scaledBy = ({ routes }: Assignment, factors: Float32Array) =>
  Float64Array.from(routes, ({ serial, vehicles }) => vehicles * (factors[serial] || 1));

/** Puts the background on the roads, in the thread of the passes. Each stage is redone only when its input changes. */
export class Loader {
  readonly #graph: RoadGraph;
  readonly #assigned = new Kept<{ assignment: Assignment; matrix: Float64Array; detours: Detours }>();
  readonly #usual = new Kept<Float64Array>();
  readonly #today = new Kept<Float64Array>();
  readonly #detours = new Kept<Detour[]>();
  readonly #rows = new Kept<Rows>();
  readonly #rights = new Kept<Pick<LoadingData, "firstFoe" | "foes">>();
  readonly #strains = new Kept<Float32Array>();

  constructor(graph: RoadGraph) {
    this.#graph = graph;
  }

  load(input: BackgroundInput, incidents: readonly Incident[], now: number): LoadingData {
    const graph = this.#graph;
    const assigned = this.#assigned.for([input.digest], () => {
      const assignment = assign(JSON.parse(input.demand) as Demand, graph);
      const matrix = Float64Array.from(assignment.routes, ({ vehicles }) => vehicles);
      return { assignment, matrix, detours: new Detours(assignment) };
    });
    const { assignment, matrix } = assigned;
    const given = input.factors;
    const usual = this.#usual.for([matrix, given, JSON.stringify(input.usual)], () =>
      given ? scaledBy(assignment, given.usual) : calibrate(assignment, matrix, input.usual),
    );
    const today = this.#today.for([usual, JSON.stringify(input.today)], () =>
      given ? scaledBy(assignment, given.today) : calibrate(assignment, usual, input.today),
    );

    const closures = incidents
      .filter(({ effect, start, end }) => effect === "closed" && start < end)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    // A way round one closure has to mind another from the moment that it begins.
    const closed = JSON.stringify(closures.map(({ segments, start, end }) => [segments, start, end, start <= now]));
    const detours = this.#detours.for([assignment, closed], () => assigned.detours.around(closures, now));
    const rows = this.#rows.for([detours, today], () => rowsOf(assignment, detours, usual, today));
    const isUsed = (turn: Turn) => rows.firstRow[turn] < rows.firstRow[turn + 1];
    const rights = this.#rights.for([detours], () => rightsOfWay(graph, assignment.tree, isUsed));
    const strains = this.#strains.for([today], () => strainsOf(assignment, today, graph, rights));

    const { routes, week, lagMs, covered, unroutedShare } = assignment;
    const total = (vehicles: Float64Array) => vehicles.reduce((sum, one) => sum + one, 0) || 1;
    const detectors = new Set([...input.usual, ...input.today].map(({ detector }) => detector)).size;
    const fit = { routes: routes.length, unroutedShare, detectors, scale: total(today) / total(matrix) };
    const factors = { usual: factorsOf(assignment, usual), today: factorsOf(assignment, today) };
    const { digest, countedAt, slow } = input;
    return { ...rows, ...rights, strains, factors, digest, week, lagMs, covered, countedAt, slow, fit };
  }
}
