import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Tuple } from "../../cql/catalog.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Atlas } from "../../traffic/atlas.ts";

/** What rows call segments and roads. Each text is made once, since millions of rows hold it. */
export class Names {
  readonly atlas: Atlas;
  readonly #ids: (string | undefined)[];
  readonly #roads: (string | undefined)[];
  readonly #spellings = new Map<string, string>();
  #segments?: Tuple[];

  constructor(atlas: Atlas) {
    this.atlas = atlas;
    this.#ids = new Array<undefined>(atlas.segmentCount);
    this.#roads = new Array<undefined>(atlas.segmentCount);
  }

  idOf(segment: SegmentIndex): string {
    return (this.#ids[segment] ??= this.atlas.idOf(segment));
  }

  roadOf(segment: SegmentIndex): string {
    return (this.#roads[segment] ??= this.spell(this.atlas.nameOf(segment)));
  }

  /** One spelling for all that name the same road, so that a query counts what the road's timeline counts. */
  spell(road: string): string {
    let spelling = this.#spellings.get(road);
    if (spelling !== undefined) return spelling;
    try {
      const [first] = this.atlas.segmentsOf({ road })!;
      this.#spellings.set(road, (spelling = this.atlas.nameOf(first)));
      return spelling;
    } catch (error) {
      if (error instanceof Problem) return road;
      throw error;
    }
  }

  /** The rows of `segments`: the map's own, and the newest form of each that only history has. */
  get segments(): Tuple[] {
    if (this.#segments) return this.#segments;
    const rows = new Map<string, Tuple>();
    for (const segment of [...Array(this.atlas.roads.segmentCount).keys(), ...this.atlas.retired]) {
      const { id, class: roadClass, lengthM, lanes, freeFlowKmh, capacityVph, line } = this.atlas.describe(segment);
      if (this.atlas.isRetired(segment) && this.atlas.roads.indexOf(id) !== undefined) continue;
      const geometry = { type: "LineString" as const, coordinates: line };
      rows.set(id, [
        this.idOf(segment),
        this.roadOf(segment),
        roadClass,
        lengthM,
        lanes,
        freeFlowKmh,
        capacityVph,
        geometry,
      ]);
    }
    return (this.#segments = [...rows.values()]);
  }
}
