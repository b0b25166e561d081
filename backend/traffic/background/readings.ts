import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { approachDelayMs } from "../../../routing/graph/turn-delay.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import type { Tally } from "./calibration.ts";
import { LONGEST_DELAY_MS } from "./congestion.ts";
import { CRAWLING } from "./delays.ts";
import type { BackgroundInput } from "./loader.ts";
import type { LoadingData } from "./loading.ts";
import { KEPT_READINGS, type Detector, type Reading } from "./model.ts";
import { sharesDuring } from "./week.ts";

/** The readings of about the last hour tell of today. The line moves in steps, so that the older ones seldom change. */
const TODAY = { ms: HOUR_MS, stepMs: 15 * MINUTE_MS };
/** Among today's, one that is this much older than the latest counts for half. */
const HALF_LIFE_MS = 30 * MINUTE_MS;

/** What else a count holds: declared vehicles, and the factor that closures put on the background's there. */
export type Others = (segment: SegmentIndex, from: number, to: number) => { declared: number; kept: number };

/** When a matrix's vehicles pass. */
type Timing = Pick<LoadingData, "digest" | "week" | "lagMs">;
type Sums = Pick<BackgroundInput, "usual" | "today" | "slow" | "countedAt"> & { holdsUntil: number };

interface Kept extends Reading {
  /** Noted when it is first used, since plans and closures leave memory sooner than readings do. */
  others?: { segment: SegmentIndex } & ReturnType<Others>;
  shares?: number[];
}

const isNoted = ({ others }: Kept, segment: SegmentIndex) => others?.segment === segment;

/** The latest readings of each detector, and what they add up to. */
export class Readings {
  readonly #graph: RoadGraph;
  /** In order of their start. */
  readonly #byDetector = new Map<string, Kept[]>();
  #timing: Timing = { digest: "", week: [], lagMs: 0 };

  constructor(graph: RoadGraph) {
    this.#graph = graph;
  }

  has(detector: string): boolean {
    return this.#byDetector.has(detector);
  }

  add(reading: Reading): void {
    const own = this.#byDetector.get(reading.detector) ?? [];
    this.#byDetector.set(reading.detector, own);
    const before = own.findLastIndex(({ start }) => start < reading.start);
    own.splice(before + 1, Number(own[before + 1]?.start === reading.start), { ...reading });
    if (own.length > KEPT_READINGS) own.shift();
  }

  drop(detector: string, starts: ReadonlySet<number>): void {
    const kept = this.#byDetector.get(detector)?.filter(({ start }) => !starts.has(start)) ?? [];
    if (kept.length > 0) this.#byDetector.set(detector, kept);
    else this.#byDetector.delete(detector);
  }

  /** Those that started before a time, and of which it is not noted what else they hold. */
  unnoted(detectors: readonly Detector[], before: number): { segment: SegmentIndex; reading: Kept }[] {
    return detectors.flatMap(({ id, segment }) =>
      (this.#byDetector.get(id) ?? []).flatMap((reading) =>
        reading.start < before && !isNoted(reading, segment) ? { segment, reading } : [],
      ),
    );
  }

  /**
   * Of those that have ended, but for the `unnoted` ones before the `horizon`, from which on `others` knows. `holdsUntil`
   * is when that would next be different, though nothing were added.
   */
  sumUp(
    detectors: readonly Detector[],
    now: number,
    { digest, week, lagMs }: Timing,
    others: Others,
    horizon: number,
  ): Sums {
    if (digest !== this.#timing.digest)
      for (const own of this.#byDetector.values()) for (const reading of own) reading.shares = undefined;
    this.#timing = { digest, week, lagMs };
    const graph = this.#graph;
    const todayFrom = Math.floor((now - TODAY.ms) / TODAY.stepMs) * TODAY.stepMs;
    let [countedAt, holdsUntil] = [0, todayFrom + TODAY.ms + TODAY.stepMs];
    for (const { id } of detectors) {
      for (const { end } of this.#byDetector.get(id) ?? []) {
        if (end <= now) countedAt = Math.max(countedAt, end);
        else holdsUntil = Math.min(holdsUntil, end);
      }
    }
    const [usual, today]: Tally[][] = [[], []];
    const slow: BackgroundInput["slow"] = new Map();
    for (const detector of detectors) {
      const { id, segment } = detector;
      const isUsable = (one: Kept) => one.end <= now && (one.start >= horizon || isNoted(one, segment));
      const past = this.#byDetector.get(id)?.filter(isUsable) ?? [];
      const [older, recent] = [past.filter(({ end }) => end <= todayFrom), past.filter(({ end }) => end > todayFrom)];
      if (older.length > 0) usual.push(this.#tallyOf(detector, older, others, () => 1));
      if (recent.length === 0) continue;
      today.push(this.#tallyOf(detector, recent, others, (end) => 0.5 ** ((countedAt - end) / HALF_LIFE_MS)));
      const { kmh, count, end } = recent[recent.length - 1];
      if (!kmh || count === 0) continue;
      const emptyMs = graph.freeFlowMsOf(segment) + approachDelayMs(graph.tables, segment);
      const delayMs = Math.min(LONGEST_DELAY_MS, (graph.lengthOf(segment) * 3600) / kmh - emptyMs);
      if (delayMs > (slow.get(segment)?.delayMs ?? 0)) slow.set(segment, { delayMs, at: end });
    }
    return { usual, today, slow, countedAt, holdsUntil };
  }

  #tallyOf({ id, segment }: Detector, readings: Kept[], others: Others, weightAt: (end: number) => number): Tally {
    const graph = this.#graph;
    const { week, lagMs } = this.#timing;
    const crawlingKmh = (CRAWLING * 3600 * graph.lengthOf(segment)) / graph.freeFlowMsOf(segment);
    const shares = week.map(() => 0);
    let [count, jammedMs, allMs] = [0, 0, 0];
    for (const reading of readings) {
      const { start, end, kmh } = reading;
      const weight = weightAt(end);
      if (reading.others?.segment !== segment) reading.others = { segment, ...others(segment, start, end) };
      const { declared, kept } = reading.others;
      reading.shares ??= sharesDuring(week, graph, start - lagMs, end - lagMs);
      reading.shares.forEach((share, profile) => (shares[profile] += weight * share * kept));
      count += weight * (reading.count - declared);
      allMs += weight * (end - start);
      if (kmh !== undefined && kmh < crawlingKmh) jammedMs += weight * (end - start);
    }
    return { detector: id, segment, count: Math.max(0, count), shares, jammed: jammedMs / (allMs || 1) };
  }
}
