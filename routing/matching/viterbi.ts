import { distanceM } from "../graph/geo.ts";
import { BEAM, COSTS, emissionCost, MAX_OUTLIERS, type Hypothesis, type Observation } from "./model.ts";
import type { Source, Transitions } from "./transitions.ts";

/** A hypothesis within this of the best is about a twentieth as likely, or more. */
const RIVAL_COST = 3;
/** So many outliers before a drive may be a drive of their own, with no road between the two. */
const LEAST_APART = 3;
/** A few fixes that get no farther than this are too little to call a drive. */
const SCRAP_M = 300;

/** Of the hypotheses for one observation, those worth going on with. */
function survivorsOf(hypotheses: Hypothesis[]): Hypothesis[] {
  const best = Math.min(...hypotheses.map(({ cost }) => cost));
  const rivals = new Set(hypotheses.filter(({ cost }) => cost < best + RIVAL_COST).map(({ point }) => point.segment));
  for (const one of hypotheses) one.alternatives = rivals.size - Number(rivals.has(one.point.segment));
  return hypotheses.filter(({ cost }) => cost < best + BEAM);
}

/** The hypotheses of the latest layers, each charged for the layers after it, which going on from it leaves out. */
function sourcesOf(layers: Hypothesis[][]): Source[] {
  return layers.flatMap((layer, i) =>
    layer.map((hypothesis) => ({ hypothesis, cost: hypothesis.cost + (layers.length - 1 - i) * COSTS.outlier })),
  );
}

/** Follows a run from one of its observations for as long as a legal drive can. Gives the likeliest drive's end. */
function* follow(run: Observation[], first: number, transitions: Transitions): Generator<void, Hypothesis | undefined> {
  const layers: Hypothesis[][] = [];
  for (let i = first, seen = 0; i < run.length; i++) {
    const observation = run[i];
    const candidates = transitions.candidatesOf(observation);
    yield;
    // A fix with no road near it is left out of every drive alike.
    if (candidates.length === 0) continue;
    const sources = sourcesOf(layers);
    const reached = transitions.advance(sources, observation, candidates);
    // The drive may also begin here, if those before were outliers.
    if (seen <= MAX_OUTLIERS) {
      for (const point of candidates) {
        const [state, cost] = [point.segment, seen * COSTS.outlier + emissionCost(observation, point)];
        if (cost < (reached.get(state)?.cost ?? Infinity)) {
          reached.set(state, { observation, point, state, cost, alternatives: 0 });
        }
      }
    }
    seen++;
    if (reached.size === 0 && layers.slice(-MAX_OUTLIERS).every(({ length }) => length === 0)) break;
    if (layers.push(survivorsOf([...reached.values()])) > MAX_OUTLIERS + 1) layers.shift();
  }
  const ends = sourcesOf(layers);
  return ends.reduce((best, end) => (end.cost < best.cost ? end : best), ends[0])?.hypothesis;
}

function* allDrives(run: Observation[], transitions: Transitions): Generator<void, Hypothesis[][]> {
  const drives: Hypothesis[][] = [];
  for (let first = 0; first < run.length;) {
    const end = yield* follow(run, first, transitions);
    if (!end) break;
    const drive: Hypothesis[] = [];
    for (let step: Hypothesis | undefined = end; step; step = step.previous) drive.push(step);
    drive.reverse();
    const passedOver = run.slice(first, run.indexOf(drive[0].observation, first));
    if (passedOver.length >= LEAST_APART) drives.push(...(yield* allDrives(passedOver, transitions)));
    if (drive.length > 1) drives.push(drive);
    first = run.indexOf(end.observation, first) + 1;
  }
  return drives;
}

/**
 * The likeliest drives through a run of observations, each as a hypothesis for every observation that it keeps. A scrap
 * that joins no longer drive, as on a forecourt or past a newer one-way sign, is left out, as it would be in mid-trace.
 */
export function* likeliestDrives(run: Observation[], transitions: Transitions): Generator<void, Hypothesis[][]> {
  const drives = yield* allDrives(run, transitions);
  const isScrap = (drive: Hypothesis[]) =>
    drive.length <= MAX_OUTLIERS &&
    drive.every(({ point }) => distanceM(point.position, drive[0].point.position) < SCRAP_M);
  return drives.every(isScrap) ? drives : drives.filter((drive) => !isScrap(drive));
}
