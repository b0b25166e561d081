import type { Geometry } from "geojson";
import type { Box } from "../../routing/graph/geo.ts";
import type { Value } from "../cql/catalog.ts";
import { Grid } from "./grid.ts";
import { PlannedMotion } from "./motion.ts";
import { Shape } from "./shape.ts";

/** Working out a vehicle's cells costs a few walks along its plan, so it is done only after this many questions. */
const ASKED_BEFORE = 3;
const REMEMBERED_MOTIONS = 64;
const MOST_CELLS = 256;

/**
 * Rules out most of the zones that a vehicle only passes near. The index's cells are large, because a join keeps each
 * vehicle under all of its own, so one revision is tested against many zones in a row.
 */
export class Sieve {
  readonly #grid: Grid;
  readonly #zones = new WeakMap<Geometry, number[] | null>();
  readonly #motions = new Map<PlannedMotion, number | Set<number>>();

  constructor(bounds: Box) {
    this.#grid = Grid.sieving(bounds);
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
    if (!this.#zones.has(geometry)) {
      const cells = this.#grid.keysOfShape(Shape.of(geometry));
      this.#zones.set(geometry, cells.length <= MOST_CELLS ? cells : null);
    }
    return this.#zones.get(geometry)?.some((cell) => known.has(cell)) ?? true;
  }
}
