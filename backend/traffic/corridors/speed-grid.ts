import type { Plan } from "../../trips/plan.ts";
import type { Trip } from "../../trips/trip.ts";
import { Problem } from "../../protocol/problem.ts";
import { crossingsOf, entriesOn, forecastMsOf, type Entry } from "../insight/crossings.ts";
import type { Steps } from "../insight/steps.ts";
import type { Viewpoint } from "../insight/viewpoint.ts";
import { isShown, Witnesses, type LeastCount } from "../suppression.ts";
import type { Layout } from "./layout.ts";

const MOST_CELLS = 500_000;

/** How fast each leg of a corridor is in each step: by all who drove any of it, and after now by the forecast. */
export class SpeedGrid {
  readonly steps: Steps;
  readonly #layout: Layout;
  readonly #metres: Float64Array;
  readonly #ms: Float64Array;
  readonly #timed: Witnesses;
  readonly #leastCount: LeastCount;
  readonly #closures: { start: number; end: number }[][];

  private constructor(layout: Layout, steps: Steps, leastCount: LeastCount) {
    const cells = layout.legs.length * steps.count;
    if (cells > MOST_CELLS) {
      throw new Problem("invalid-request", `stepS: is too short for a corridor of ${layout.legs.length} segments`);
    }
    this.steps = steps;
    this.#layout = layout;
    this.#metres = new Float64Array(cells);
    this.#ms = new Float64Array(cells);
    this.#timed = new Witnesses(cells);
    this.#leastCount = leastCount;
    this.#closures = layout.legs.map(() => []);
  }

  /** `onTrip` is given each trip that was read, with its part of the corridor, which may be none. */
  static async survey(
    layout: Layout,
    steps: Steps,
    view: Viewpoint,
    onTrip?: (trip: Trip, entries: Entry[]) => void,
  ): Promise<SpeedGrid> {
    const grid = new SpeedGrid(layout, steps, view.leastCount);
    const { atlas } = view;
    const ahead = steps.map((step) => view.isForecast(steps.middleOf(step)));
    const measure = (plan: Plan, isPiece = false) => {
      const entries = entriesOn(plan, layout.extent, atlas);
      grid.#timed.nextVehicle(isPiece ? plan.segmentOf(0) : undefined);
      for (const { segment, toM, enterAt, exitAt, travelMs } of crossingsOf(plan, entries, view)) {
        steps.spread(enterAt, exitAt, (step, ms) => {
          for (const { leg } of layout.placings.get(segment)?.legs ?? []) grid.#timed.add(leg * steps.count + step);
          if (!ahead[step]) grid.#add(segment, step, ms / (exitAt - enterAt), travelMs / toM);
        });
      }
      return entries;
    };
    const visit = (trip: Trip) => {
      const entries = measure(trip.plan);
      onTrip?.(trip, entries);
    };
    const [incidents] = await Promise.all([
      view.incidents(steps.from, steps.to),
      view.visitTrips(steps.from, steps.to, layout.extent, visit, (plan) => measure(plan, true)),
    ]);
    for (const segment of layout.extent) {
      if (atlas.isRetired(segment)) continue;
      for (let step = ahead.indexOf(true); step >= 0 && step < steps.count; step++) {
        grid.#add(segment, step, 1, forecastMsOf(segment, steps.middleOf(step), view) / atlas.lengthOf(segment));
      }
    }
    for (const closure of incidents.filter(({ effect }) => effect === "closed")) {
      for (const segment of [...closure.segments, ...(closure.unmapped ?? [])]) {
        for (const { leg } of layout.placings.get(segment)?.legs ?? []) grid.#closures[leg].push(closure);
      }
    }
    return grid;
  }

  /** To drive the whole leg, or `undefined` if nothing tells. */
  travelMs(leg: number, step: number): number | undefined {
    const cell = leg * this.steps.count + step;
    if (!isShown(this.#timed.of(cell), this.#leastCount)) return undefined;
    return this.#metres[cell] > 0 ? (this.#ms[cell] / this.#metres[cell]) * this.#layout.legs[leg].lengthM : undefined;
  }

  isClosed(leg: number, time: number): boolean {
    return this.#closures[leg].some(({ start, end }) => start <= time && time < end);
  }

  #add(segment: number, step: number, weight: number, msPerMetre: number): void {
    if (!Number.isFinite(msPerMetre)) return;
    for (const { leg, metres } of this.#layout.placings.get(segment)?.legs ?? []) {
      this.#metres[leg * this.steps.count + step] += weight * metres;
      this.#ms[leg * this.steps.count + step] += weight * metres * msPerMetre;
    }
  }
}
