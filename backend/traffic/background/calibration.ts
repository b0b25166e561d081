/**
 * Scales routes to counts. The logarithm of a route's factor is a sum of unknown errors that it shares with others: of
 * the whole matrix, of its habit, profile, zones and cell, and of how popular each counted road is that it passes. The
 * likeliest errors are found by Gauss-Newton steps. So a count corrects every road that its routes use, and roads
 * that only share their zones, each as far as the other counts allow.
 */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Assignment } from "./assignment.ts";

/** How far each is expected to be out, as the standard deviation of a logarithm. */
const DOUBT = { matrix: 0.3, habit: 2, profile: 0.15, origin: 0.1, destination: 0.1, cell: 0.3, road: 0.3 };
/** What a detector and the model of its road may be out by, however long it counts. */
const COUNT_ERROR = 0.07;
/** Added to both counts, so that a handful of vehicles more or less is no large ratio. */
const FEW = 5;
/** A count that is out by more standard deviations than this pulls no harder than one that is out by this many. */
const MOST_SURPRISE = 2;
/** A jam lets fewer pass than want to, so a low count in one is trusted this many times less. */
const JAMMED_DOUBT = 4;
const STEPS = 5;
const STEP_SHARE = 0.8;
const MOST_ROUNDS = 40;
const MOST_FACTOR = 100;

/** A detector's readings, added up. */
export interface Tally {
  detector: string;
  segment: SegmentIndex;
  /** Of the background alone. */
  count: number;
  /** By profile, the share of a cell that should have passed meanwhile. */
  shares: number[];
  /** The share of the time in which traffic crawled. */
  jammed: number;
}

/** The routes that pass each tally's segment. */
function passing({ routes, turns, tree }: Assignment, tallies: readonly Tally[]): number[][] {
  const bySegment = new Map(tallies.map(({ segment }) => [segment, [] as number[]]));
  const isCounted = Uint8Array.from(tree.toOf, (segment) => Number(bySegment.has(segment)));
  routes.forEach(({ first, end }, route) => {
    for (let step = first; step < end; step++)
      if (isCounted[turns[step]] === 1) bySegment.get(tree.toOf[turns[step]])?.push(route);
  });
  return tallies.map(({ segment }) => bySegment.get(segment) ?? []);
}

const dot = (one: Float64Array, other: Float64Array) => one.reduce((sum, value, row) => sum + value * other[row], 0);

/** Conjugate gradients, for a symmetric and positive system that is given by its product. */
function solve(times: (vector: Float64Array) => Float64Array, wanted: Float64Array): Float64Array {
  const [solution, rest] = [new Float64Array(wanted.length), wanted.slice()];
  let [direction, size] = [rest.slice(), dot(rest, rest)];
  for (let round = 0, enough = 1e-4 * size; round < MOST_ROUNDS && size > enough; round++) {
    const image = times(direction);
    const length = size / dot(direction, image);
    direction.forEach((value, row) => {
      solution[row] += length * value;
      rest[row] -= length * image[row];
    });
    const kept = dot(rest, rest) / size;
    size *= kept;
    direction = direction.map((value, row) => rest[row] + kept * value);
  }
  return solution;
}

/** Returns each route's vehicles, from those that it was believed to have. */
export function calibrate(assignment: Assignment, believed: Float64Array, tallies: readonly Tally[]): Float64Array {
  if (tallies.length === 0) return believed;
  const { routes } = assignment;
  const passers = passing(assignment, tallies);
  const groupings = (["habit", "profile", "origin", "destination", "cell"] as const).map((kind) => {
    const groupOf = Int32Array.from(routes, (route) => route[kind]);
    const sums = new Float64Array(groupOf.reduce((most, group) => Math.max(most, group), 0) + 1);
    return { groupOf, sums, variance: DOUBT[kind] ** 2 };
  });

  /** Multiplies by the covariance of the routes' errors. */
  function spread(pulls: Float64Array): Float64Array {
    const errors = new Float64Array(routes.length).fill(DOUBT.matrix ** 2 * pulls.reduce((sum, pull) => sum + pull, 0));
    for (const { groupOf, sums, variance } of groupings) {
      sums.fill(0);
      for (let route = 0; route < errors.length; route++) sums[groupOf[route]] += pulls[route];
      for (let route = 0; route < errors.length; route++) errors[route] += variance * sums[groupOf[route]];
    }
    for (const own of new Set(passers)) {
      let sum = 0;
      for (const route of own) sum += pulls[route];
      for (const route of own) errors[route] += DOUBT.road ** 2 * sum;
    }
    return errors;
  }

  let errors: Float64Array = new Float64Array(routes.length);
  const scaled = () => believed.map((vehicles, route) => vehicles * Math.min(MOST_FACTOR, Math.exp(errors[route])));
  for (let step = 0; step < STEPS; step++) {
    const vehicles = scaled();
    // Each row is divided by its count's standard deviation.
    const rows = tallies.map(({ count, shares, jammed }, tally) => {
      const parts = Float64Array.from(passers[tally], (route) => vehicles[route] * shares[routes[route].profile]);
      const modelled = parts.reduce((sum, part) => sum + part, FEW);
      const surprise = Math.log((count + FEW) / modelled);
      let doubt = Math.sqrt(2 / (count + FEW + modelled) + COUNT_ERROR ** 2);
      if (surprise < 0) doubt *= 1 + (JAMMED_DOUBT - 1) * jammed;
      doubt *= Math.sqrt(Math.max(1, Math.abs(surprise) / doubt / MOST_SURPRISE));
      return { slopes: parts.map((part) => part / modelled / doubt), surprise: surprise / doubt };
    });
    const effectOf = (changes: Float64Array) =>
      Float64Array.from(rows, ({ slopes }, tally) => {
        let sum = 0;
        for (let index = 0; index < slopes.length; index++) sum += slopes[index] * changes[passers[tally][index]];
        return sum;
      });
    const errorsBy = (weights: Float64Array) => {
      const pulls = new Float64Array(routes.length);
      rows.forEach(({ slopes }, tally) => {
        for (let index = 0; index < slopes.length; index++)
          pulls[passers[tally][index]] += weights[tally] * slopes[index];
      });
      return spread(pulls);
    };
    const wanted = effectOf(errors).map((explained, tally) => explained + rows[tally].surprise);
    const best = errorsBy(
      solve((weights) => effectOf(errorsBy(weights)).map((sum, row) => sum + weights[row]), wanted),
    );
    errors = errors.map((error, route) => error + STEP_SHARE * (best[route] - error));
  }
  return scaled();
}
