/**
 * Small counts can single out a driver, so some callers are told only what stems from at least `leastCount` vehicles.
 * What stems from fewer, be it a count or a speed, reads just as if there were none. Without a least count all is told.
 */
export type LeastCount = number | undefined;

export const DEFAULT_LEAST_COUNT = 5;

/** Whether a figure that stems from so many vehicles may be told. */
export const isShown = (vehicles: number, leastCount: LeastCount) => leastCount === undefined || vehicles >= leastCount;

export const shownCount = (vehicles: number, leastCount: LeastCount) => (isShown(vehicles, leastCount) ? vehicles : 0);

/** The sum of some segments' counts. Those that are hidden could be found by subtraction, so together they must be enough too. */
export function shownTotal(counts: Iterable<number>, leastCount: LeastCount): number {
  let [shown, hidden] = [0, 0];
  for (const count of counts) {
    if (isShown(count, leastCount)) shown += count;
    else hidden += count;
  }
  return shown + shownCount(hidden, leastCount);
}

/** Counts the vehicles behind each of some figures. They are read one by one, and one that comes round again is not two. */
export class Witnesses {
  readonly #counts: Int32Array;
  readonly #last: Int32Array;
  /** Pieces of reduced trips on different segments may be one vehicle, so only a figure's busiest segment counts. */
  readonly #pieces = new Map<number, Map<number, number>>();
  #vehicle = 0;
  #pieceOn?: number;

  constructor(figures: number) {
    this.#counts = new Int32Array(figures);
    this.#last = new Int32Array(figures);
  }

  /** `pieceOn` is the segment, if what comes is one stay of a reduced trip. */
  nextVehicle(pieceOn?: number): void {
    this.#vehicle++;
    this.#pieceOn = pieceOn;
  }

  add(figure: number): void {
    if (this.#last[figure] === this.#vehicle) return;
    this.#last[figure] = this.#vehicle;
    if (this.#pieceOn === undefined) return void this.#counts[figure]++;
    const bySegment = this.#pieces.get(figure) ?? new Map<number, number>();
    this.#pieces.set(figure, bySegment.set(this.#pieceOn, (bySegment.get(this.#pieceOn) ?? 0) + 1));
  }

  of(figure: number): number {
    return this.#counts[figure] + Math.max(0, ...(this.#pieces.get(figure)?.values() ?? []));
  }
}
