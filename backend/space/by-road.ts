import type { Geometry, Position } from "geojson";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { SAME_PLACE_M, snapAll } from "../../routing/search/snap.ts";
import type { Interval } from "../stream/operator.ts";
import { between, united, TOUCH_M } from "./crossings.ts";
import type { PlannedMotion } from "./motion.ts";
import { geometryOf, wrapped } from "./parts.ts";
import { together } from "./pieces.ts";
import { RoadSearch, type Reach } from "./road-search.ts";
import { SegmentLines } from "./segment-lines.ts";
import { reached, Shape } from "./shape.ts";
import { Spells } from "./spells.ts";
import { whenNearEachOther } from "./straight-line.ts";

/** Parts of segments, as ranges of metres from their starts. It has both directions of a two-way road. */
type Stretches = Map<SegmentIndex, [fromM: number, toM: number][]>;

/** The roads from which a place can be reached, or those that can be reached from it. */
export type Direction = "to" | "from";

/** How many ranges of catchments are remembered. */
const MOST_KEPT = 500_000;

/**
 * Nearness by the distance that a car would drive from one thing to another. On a two-way road it may set off, and
 * arrive, in either direction, so the answer depends on where vehicles are and not on which way they face.
 */
export class ByRoad {
  readonly #graph: RoadGraph;
  readonly #search: RoadSearch;
  #catchments = new WeakMap<Geometry, Map<string, Stretches>>();
  #keptSize = 0;

  constructor(graph: RoadGraph) {
    this.#graph = graph;
    this.#search = new RoadSearch(graph);
  }

  whenNearEachOther(
    one: PlannedMotion,
    other: PlannedMotion,
    metres: number,
    since: number,
    until: number,
  ): Interval[] {
    const limitM = metres + TOUCH_M;
    const spells = new Spells();
    // No road is shorter than the straight line, so nothing need be searched while that is too long.
    for (const [from, to] of whenNearEachOther(one, other, 1.001 * metres + 1, since, until)) {
      const [a, b] = [one.pieces(from), other.pieces(from)];
      together(a, b, to, (start, end) => {
        const targets = this.#bothWays(b.segment, b.offsetAt(start), b.metresPerMs * (end - start));
        for (const source of this.#bothWays(a.segment, a.offsetAt(start), a.metresPerMs * (end - start))) {
          const reach = this.#isOnMap(source.segment) ? this.#search.reachOf(source.segment, limitM) : undefined;
          for (const target of targets) {
            const [aheadM, change] = [target.offsetM - source.offsetM, target.change - source.change];
            if (source.segment === target.segment) spells.add(start, end, between(aheadM, change, -TOUCH_M, limitM));
            const linkM = reach?.get(target.segment);
            if (linkM === undefined) continue;
            const driveM = this.#graph.lengthOf(source.segment) + linkM + aheadM;
            spells.add(start, end, between(driveM, change, -Infinity, limitM));
          }
        }
      });
    }
    return spells.intervals();
  }

  whenNear(motion: PlannedMotion, direction: Direction, place: Geometry, metres: number): Interval[] {
    const catchment = this.#catchmentOf(place, direction, metres);
    const spells = new Spells();
    for (const piece = motion.pieces(); piece.next();) {
      const { start, end, offsetM, metresPerMs } = piece;
      for (const [fromM, toM] of catchment.get(piece.segment) ?? []) {
        spells.add(start, end, between(offsetM, metresPerMs * (end - start), fromM, toM));
      }
    }
    return spells.intervals();
  }

  isNear(from: Geometry, to: Geometry, metres: number): boolean {
    const catchment = this.#catchmentOf(to, "to", metres);
    return [...this.#stretchesOf(from)].some(([segment, ranges]) =>
      ranges.some(([fromM, toM]) => catchment.get(segment)?.some((range) => range[0] <= toM && fromM <= range[1])),
    );
  }

  /** The geometry with each of its points moved to the road that it counts as being on. Null if nothing is left. */
  onRoads(geometry: Geometry): Geometry | null {
    const { parts } = Shape.of(geometry);
    if (parts.points.length === 0) return geometry;
    return geometryOf({
      ...parts,
      points: parts.points.flatMap((point) => this.#snap(point).map((on) => on.position)),
    });
  }

  #snap(point: Position) {
    return snapAll(this.#graph, wrapped(point), undefined, (segment) => this.#graph.allows(segment));
  }

  #isOnMap(segment: SegmentIndex): boolean {
    return segment < this.#graph.segmentCount;
  }

  #bothWays(segment: SegmentIndex, offsetM: number, change: number) {
    const ways = [{ segment, offsetM, change }];
    const opposite = this.#isOnMap(segment) ? this.#graph.oppositeOf(segment) : undefined;
    if (opposite === undefined) return ways;
    return [...ways, { segment: opposite, offsetM: this.#graph.lengthOf(opposite) - offsetM, change: -change }];
  }

  #add(stretches: Stretches, segment: SegmentIndex, fromM: number, toM: number): void {
    for (const { segment: way, offsetM, change } of this.#bothWays(segment, fromM, toM - fromM)) {
      const range: [number, number] = [offsetM + Math.min(0, change), offsetM + Math.max(0, change)];
      stretches.set(way, united([...(stretches.get(way) ?? []), range]));
    }
  }

  /** A point is on the nearest road. A line or a polygon is on the roads that it meets. */
  #stretchesOf(geometry: Geometry): Stretches {
    const stretches: Stretches = new Map();
    const shape = Shape.of(geometry);
    for (const { segment, offsetM } of shape.parts.points.flatMap((point) => this.#snap(point))) {
      this.#add(stretches, segment, offsetM, offsetM);
    }
    if (shape.edges.length === shape.parts.points.length) return stretches;
    const [west, south, east, north] = shape.box;
    const lines = SegmentLines.of(this.#graph);
    for (const segment of this.#graph.segmentsIn([west - 1e-5, south - 1e-5, east + 1e-5, north + 1e-5])) {
      const corners = lines.cornersOf(segment);
      for (let cell = 3; cell < corners.length; cell += 3) {
        const [fromM, lon, lat, toM, toLon, toLat] = corners.slice(cell - 3, cell + 3);
        for (const [from, to] of reached(shape.cut(lon, lat, toLon - lon, toLat - lat, SAME_PLACE_M / 2))) {
          this.#add(stretches, segment, fromM + (toM - fromM) * from, fromM + (toM - fromM) * to);
        }
      }
    }
    return stretches;
  }

  #catchmentOf(place: Geometry, direction: Direction, metres: number): Stretches {
    const key = `${direction} ${metres}`;
    const kept = this.#catchments.get(place)?.get(key);
    if (kept) return kept;
    const catchment = this.#spread(this.#stretchesOf(place), direction, metres + TOUCH_M);
    if (this.#keptSize > MOST_KEPT) [this.#catchments, this.#keptSize] = [new WeakMap(), 0];
    this.#keptSize += catchment.size + 1;
    this.#catchments.set(place, (this.#catchments.get(place) ?? new Map<string, Stretches>()).set(key, catchment));
    return catchment;
  }

  #spread(stretches: Stretches, direction: Direction, limitM: number): Stretches {
    const catchment: Stretches = new Map();
    const seeds: Reach = new Map();
    const isOnward = direction === "from";
    const cover = (segment: SegmentIndex, fromM: number, toM: number) => {
      const lengthM = this.#graph.lengthOf(segment);
      this.#add(catchment, segment, Math.max(0, fromM) - TOUCH_M, Math.min(lengthM, toM) + TOUCH_M);
    };
    for (const [segment, ranges] of stretches) {
      for (const [fromM, toM] of ranges)
        cover(segment, isOnward ? fromM : fromM - limitM, isOnward ? toM + limitM : toM);
      seeds.set(segment, isOnward ? this.#graph.lengthOf(segment) - ranges[ranges.length - 1][1] : ranges[0][0]);
    }
    const reach = isOnward ? this.#search.onFrom(seeds, limitM) : this.#search.backFrom(seeds, limitM);
    for (const [segment, metres] of reach) {
      if (isOnward) cover(segment, 0, limitM - metres);
      else cover(segment, this.#graph.lengthOf(segment) - (limitM - metres), Infinity);
    }
    return catchment;
  }
}
