import { createHash } from "node:crypto";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { JunctionIndex } from "../../../routing/graph/tables.ts";
import { firstWhere } from "../../stream/state/sorted.ts";
import { OFF_ROAD, type Plan } from "../../trips/plan.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { Clock } from "../clock.ts";
import type { Lookout } from "../forecast/lookout.ts";
import type { Journal } from "../journal.ts";
import type { Extent, Occupancy } from "../occupancy.ts";
import { passingDuring } from "./holding.ts";
import type { BackgroundInput } from "./loader.ts";
import { enteringVph, turningDuring, type LoadingData } from "./loading.ts";
import type { BackgroundModel, Basis, Demand, Detector, Fit, Flow, Reading, TurningFlow } from "./model.ts";
import { Readings, type Others } from "./readings.ts";

export interface BackgroundParts {
  atlas: Atlas;
  clock: Clock;
  journal: Journal;
  lookout: Lookout;
  occupancy: Occupancy;
}

const NO_READINGS: Omit<BackgroundInput, "demand" | "digest"> = { usual: [], today: [], slow: new Map(), countedAt: 0 };

type Move = (from: SegmentIndex, to: SegmentIndex, at: number) => void;

/** Visits each move of a plan from one segment into the next during `[from, to)`. */
function visitMoves(plan: Plan, from: number, to: number, visit: Move): void {
  for (let entry = 0; entry < plan.size; entry++) {
    const [left, entered, at] = [
      entry > 0 ? plan.segmentOf(entry - 1) : OFF_ROAD,
      plan.segmentOf(entry),
      plan.enterAt(entry),
    ];
    // All that is left of a reduced trip is pieces of one segment each.
    const enters = left !== OFF_ROAD || plan.size === 1;
    if (enters && entered !== OFF_ROAD && left !== entered && at >= from && at < to) visit(left, entered, at);
  }
}

/** Holds what is known of the undeclared traffic, hands it to each pass, and answers from what the last one made of it. */
export class Background implements BackgroundModel {
  readonly #parts: BackgroundParts;
  readonly #readings: Readings;
  #matrix?: Pick<BackgroundInput, "demand" | "digest">;
  #detectors: readonly Detector[] = [];
  #input?: BackgroundInput & { holdsUntil: number };
  #recalling?: Promise<void>;

  constructor(parts: BackgroundParts) {
    this.#parts = parts;
    this.#readings = new Readings(parts.atlas.roads);
    parts.lookout.forecast.backgroundAt = (now) => this.#inputAt(now);
    parts.lookout.beforePass = () => {
      this.#recalling ??= this.#recall()
        .catch((error: unknown) => void parts.lookout.emit("pass-failed", error))
        .finally(() => (this.#recalling = undefined));
      // Days of a city's trips take a while to read, and a running clock does not wait.
      return parts.clock.manual ? this.#recalling : undefined;
    };
  }

  setDemand(demand: Demand | undefined): void {
    const json = demand && JSON.stringify(demand);
    if (json === this.#matrix?.demand) return;
    this.#matrix = json ? { demand: json, digest: createHash("sha256").update(json).digest("hex") } : undefined;
    this.#input = undefined;
    this.#parts.lookout.hurry();
  }

  setDetectors(detectors: readonly Detector[]): void {
    this.#detectors = detectors.toSorted((a, b) => (a.id < b.id ? -1 : 1));
    this.#outdate();
  }

  addReadings(readings: readonly Reading[]): void {
    for (const reading of readings) this.#readings.add(reading);
    this.#outdate();
  }

  dropReadings(detector: string, starts: readonly number[]): void {
    this.#readings.drop(detector, new Set(starts));
    this.#outdate();
  }

  get fit(): Fit | undefined {
    return this.#loaded?.fit;
  }

  /** A what-if keeps the scaling as it is. Fitted to the same counts again, its change would be undone. */
  trialInput(): BackgroundInput | undefined {
    const [matrix, loaded] = [this.#matrix, this.#loaded];
    if (!matrix || loaded?.digest !== matrix.digest) return matrix && { ...matrix, ...NO_READINGS };
    const { factors, slow, countedAt } = loaded;
    return { ...matrix, ...NO_READINGS, factors, slow, countedAt };
  }

  /** What a pass is to be told. */
  #inputAt(now: number): BackgroundInput | undefined {
    const [matrix, loaded] = [this.#matrix, this.#loaded];
    if (!matrix) return undefined;
    // What a count says of a matrix is known only once that has routes.
    if (loaded?.digest !== matrix.digest) return { ...matrix, ...NO_READINGS, unscaled: this.#counted().size > 0 };
    if (!this.#input || now >= this.#input.holdsUntil) {
      const detectors = this.#detectors.filter(({ segment }) => !this.#parts.atlas.isRetired(segment));
      this.#input = {
        ...matrix,
        ...this.#readings.sumUp(detectors, now, loaded, this.#others(loaded), this.#parts.journal.live.horizon),
      };
    }
    return this.#input;
  }

  async flows(from: number, to: number, only?: Extent): Promise<(segment: SegmentIndex) => Flow> {
    const { roads } = this.#parts.atlas;
    const declared = new Int32Array(roads.segmentCount);
    await this.#visitDeclared(from, to, only, (_, entered) => declared[entered]++);
    const [loaded, counted] = [this.#loaded, this.#counted()];
    const turning = loaded && passingDuring(loaded, roads, from, to);
    return (segment) => {
      const backgroundVph = turning && segment < roads.segmentCount ? enteringVph(roads, segment, turning) : 0;
      const flow = { backgroundVph, declaredVph: ((declared[segment] ?? 0) * HOUR_MS) / (to - from) };
      return { ...flow, basis: counted.has(segment) ? "detector" : basisOf(flow, loaded?.covered[segment] === 1) };
    };
  }

  async turns(junction: JunctionIndex, from: number, to: number): Promise<TurningFlow[]> {
    const { roads } = this.#parts.atlas;
    const { junctions, turns } = roads.tables;
    const entering = [
      ...junctions.entering.subarray(junctions.firstEntering[junction], junctions.firstEntering[junction + 1]),
    ];
    const declared = new Map(entering.map((segment) => [segment, new Map<SegmentIndex, number>()]));
    await this.#visitDeclared(from, to, new Set(entering), (left, entered) => {
      const counts = declared.get(left);
      counts?.set(entered, (counts.get(entered) ?? 0) + 1);
    });
    const loaded = this.#loaded;
    const turning = loaded && passingDuring(loaded, roads, from, to);
    return entering.flatMap((left) => {
      const background = new Map<SegmentIndex, number>();
      for (let turn = turns.first[left]; turn < turns.first[left + 1]; turn++)
        background.set(turns.segment[turns.to[turn]], turning?.(turn) ?? 0);
      return roads.leavingEndOf(left).flatMap((entered) => {
        const declaredVph = ((declared.get(left)?.get(entered) ?? 0) * HOUR_MS) / (to - from);
        const flow = { backgroundVph: background.get(entered) ?? 0, declaredVph };
        if (flow.backgroundVph + declaredVph === 0 && !roads.isTurnLegal(left, entered)) return [];
        return { from: left, to: entered, ...flow, basis: basisOf(flow, loaded?.covered[left] === 1) };
      });
    });
  }

  get #loaded(): LoadingData | undefined {
    return this.#matrix && this.#parts.lookout.forecast.conditions.background?.data;
  }

  #outdate(): void {
    this.#input = undefined;
    // On a running clock readings may never stop coming, and the next pass is near.
    if (this.#matrix && this.#parts.clock.manual) this.#parts.lookout.hurry();
  }

  #counted(): Set<SegmentIndex> {
    return new Set(this.#detectors.flatMap(({ id, segment }) => (this.#readings.has(id) ? segment : [])));
  }

  #visitDeclared(from: number, to: number, extent: Extent, visit: Move): Promise<void> {
    const { occupancy } = this.#parts;
    return occupancy.asKnown(undefined, (mark) =>
      occupancy.visitPlans(from, to, extent, mark, (plan) => visitMoves(plan, from, to, visit)),
    );
  }

  /** Has the store count the declared vehicles in readings that are older than memory, as after a restart. */
  async #recall(): Promise<void> {
    const loaded = this.#loaded;
    const old = loaded ? this.#readings.unnoted(this.#detectors, this.#parts.journal.live.horizon) : [];
    if (!loaded || old.length === 0) return;
    const entries = new Map(old.map(({ segment }) => [segment, [] as number[]]));
    const from = old.reduce((first, { reading }) => Math.min(first, reading.start), Infinity);
    const to = old.reduce((last, { reading }) => Math.max(last, reading.end), 0);
    await this.#visitDeclared(from, to, new Set(entries.keys()), (_, entered, at) => entries.get(entered)?.push(at));
    for (const times of entries.values()) times.sort((a, b) => a - b);
    const others = this.#others(loaded);
    for (const { segment, reading } of old) {
      const [first, last] = [reading.start, reading.end].map((time) =>
        firstWhere(entries.get(segment)!, (at) => at >= time),
      );
      reading.others = { segment, ...others(segment, reading.start, reading.end), declared: last - first };
    }
    this.#input = undefined;
  }

  /** Declared vehicles are counted only as far back as memory has them. */
  #others(loaded: LoadingData): Others {
    const { atlas, journal } = this.#parts;
    const { ledger, horizon } = journal.live;
    return (segment, from, to) => {
      let declared = 0;
      const countMove: Move = (_, entered) => (declared += Number(entered === segment));
      if (to > horizon)
        for (const plan of ledger.plansDuring(from, to, new Set([segment]))) visitMoves(plan, from, to, countMove);
      if (!loaded.spans.some(([start, end], span) => span > 0 && start < to && end > from))
        return { declared, kept: 1 };
      const [diverted, usual] = [false, true].map((undiverted) =>
        enteringVph(atlas.roads, segment, turningDuring(loaded, atlas.roads, from, to, undiverted)),
      );
      return { declared, kept: usual > 0 ? diverted / usual : 1 };
    };
  }
}

function basisOf({ backgroundVph, declaredVph }: Omit<Flow, "basis">, covered: boolean): Basis {
  return covered || backgroundVph > 0 ? "model" : declaredVph > 0 ? "declared" : "none";
}
