import type { Geometry } from "geojson";
import type { Box } from "../../routing/graph/geo.ts";
import type { Value } from "../cql/catalog.ts";
import { Grid } from "./grid.ts";
import { PlannedMotion } from "./motion.ts";
import { Shape } from "./shape.ts";

/** Listing a vehicle's cells costs about a walk along its plan, so it is done only after this many questions. */
const ASKED_BEFORE = 3;
const REMEMBERED_MOTIONS = 64;
const MOST_COARSE_CELLS = 4;

/**
 * Rules out most of the zones that a vehicle only passes near. The index's cells are large, because a join keeps each
 * vehicle under all of its own, so one revision is tested against many zones in a row.
 */
export class Sieve {
  readonly #grid: Grid;
  readonly #coarse: Grid;
  readonly #zones = new WeakMap<Geometry, number[] | null>();
  readonly #motions = new Map<PlannedMotion, number | Set<number>>();

  constructor(bounds: Box) {
    this.#grid = Grid.sieving(bounds);
    this.#coarse = Grid.coarse(bounds, 0);
  }

  /** False only for a vehicle and a geometry that it never touches. */
  mayTouch(motion: Value, geometry: Value): boolean {
    if (!(motion instanceof PlannedMotion) || typeof geometry !== "object" || !geometry || geometry.type === "Motion")
      return true;
    let known = this.#motions.get(motion) ?? 0;
    if (typeof known === "number") {
      if (this.#motions.size >= REMEMBERED_MOTIONS) this.#motions.clear();
      known = known < ASKED_BEFORE ? known + 1 : new Set(this.#grid.keysOfMotion(motion, false));
      this.#motions.set(motion, known);
      if (typeof known === "number") return true;
    }
    let cells = this.#zones.get(geometry);
    if (cells === undefined) this.#zones.set(geometry, (cells = this.#cellsOf(geometry)));
    if (!cells) return true;
    for (const cell of cells) if (known.has(cell)) return true;
    return false;
  }

  /** Nothing for a large one, whose cells would take longer to list and look through than they save. */
  #cellsOf(geometry: Geometry): number[] | null {
    const shape = Shape.of(geometry);
    if (this.#coarse.keysOfShape(shape).length > MOST_COARSE_CELLS) return null;
    return this.#grid.keysOfShape(shape);
  }
}
