import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import type { Atlas } from "../atlas.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { coveredBy, wellCovered } from "../incidents/alongside.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Leg } from "./corridor.ts";

/** The part of a corridor that a segment stands for, and how many metres of each leg that is. */
export interface Placing {
  fromM: number;
  toM: number;
  legs: { leg: number; metres: number }[];
}

/** Every form that an id has had. A segment that no plan has used is not remembered once the map has lost it. */
function formsOf(id: string, atlas: Atlas): Iterable<SegmentIndex> {
  try {
    return atlas.segmentsOf({ segment: id }) ?? [];
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

/**
 * A corridor laid over the atlas. Its legs stay as they were saved, so that its figures can be compared across maps.
 * A leg is measured by every form of its id, and where the present map lacks that, by the segments under its line.
 */
export class Layout {
  readonly legs: readonly Leg[];
  /** Where each leg begins, and last where the corridor ends. */
  readonly offsetsM = [0];
  readonly placings = new Map<SegmentIndex, Placing>();
  readonly extent: ReadonlySet<SegmentIndex>;
  readonly unmappedM: number = 0;
  readonly #atlas: Atlas;
  /** Each leg's own segment on the present map. */
  readonly #own: (SegmentIndex | undefined)[];

  constructor(legs: readonly Leg[], atlas: Atlas) {
    this.legs = legs;
    this.#atlas = atlas;
    this.#own = legs.map(({ id }) => atlas.roads.indexOf(id));
    for (const { lengthM } of legs) this.offsetsM.push(this.lengthM + lengthM);
    legs.forEach(({ id }, leg) => {
      for (const segment of formsOf(id, atlas)) this.#place(segment, this.offsetsM[leg], this.offsetsM[leg + 1]);
    });
    // Lost legs that follow each other are looked for together, since one new segment may stand for several.
    for (let first = 0; first < legs.length; first++) {
      if (this.#own[first] !== undefined) continue;
      let end = first + 1;
      while (end < legs.length && this.#own[end] === undefined) end++;
      this.unmappedM += this.#placeSuccessors(first, end);
      first = end;
    }
    this.extent = new Set(this.placings.keys());
  }

  get lengthM(): number {
    return this.offsetsM[this.offsetsM.length - 1];
  }

  /** By the present map where it can be, since that may have a new speed limit. */
  freeFlowMsOf(leg: number): number {
    const [own, { roads }] = [this.#own[leg], this.#atlas];
    const { freeFlowMs, lengthM } = this.legs[leg];
    return own === undefined || lengthM === 0 ? freeFlowMs : (roads.freeFlowMsOf(own) * lengthM) / roads.lengthOf(own);
  }

  /** What the junction at a leg's end costs on empty roads, by what the forecast has learned of junctions. */
  junctionMsOf(leg: number, { turnShare, knowledge }: Forecast): number {
    const own = this.#own[leg];
    if (leg === this.legs.length - 1) return 0;
    return Math.max(
      0,
      sharedDelayMs(this.legs[leg].turnMs, turnShare) + (own === undefined ? 0 : knowledge.signalMs(own)),
    );
  }

  freeFlowMs(forecast: Forecast): number {
    return this.legs.reduce((sum, _, leg) => sum + this.freeFlowMsOf(leg) + this.junctionMsOf(leg, forecast), 0);
  }

  /** Returns the metres for which there is none. */
  #placeSuccessors(first: number, end: number): number {
    const { roads } = this.#atlas;
    const covered = coveredBy(
      this.legs.slice(first, end).flatMap(({ line }) => line),
      roads,
    );
    const successors = wellCovered(covered, roads).filter((segment) => !this.placings.has(segment));
    const coveredM = successors.reduce((sum, segment) => sum + (covered.get(segment) ?? 0), 0);
    const lostM = this.offsetsM[end] - this.offsetsM[first];
    if (coveredM < lostM / 2) return lostM;
    let fromM = this.offsetsM[first];
    for (const segment of successors) {
      this.#place(segment, fromM, (fromM += ((covered.get(segment) ?? 0) * lostM) / coveredM));
    }
    return 0;
  }

  #place(segment: SegmentIndex, fromM: number, toM: number): void {
    const legs = this.legs.flatMap((_, leg) => {
      const metres = Math.min(toM, this.offsetsM[leg + 1]) - Math.max(fromM, this.offsetsM[leg]);
      return metres > 0.01 ? { leg, metres } : [];
    });
    this.placings.set(segment, { fromM, toM, legs });
  }
}
