import { booleanPointInPolygon } from "@turf/boolean-point-in-polygon";
import Flatbush from "flatbush";
import type { Geometry, Position } from "geojson";
import { METRES_PER_DEGREE, type Box } from "../../routing/graph/geo.ts";
import { eastReach, eastScaleAt, united, nearEdge, nearestShare, TOUCH_M, type Shares } from "./crossings.ts";
import { beside, partsOf, type Parts } from "./parts.ts";

/** A point is an edge with both ends at one place. */
export type Edge = readonly [from: Position, to: Position];

/** How a straight way lies to a shape. */
export interface Cut {
  /** Where it is within reach of a point, a line or the outline of a polygon. */
  near: readonly Shares[];
  /** Where it is not, and is inside a polygon. */
  inside: readonly Shares[];
}

/** Up to this many edges, trying them all is quicker than an index. */
const FEW_EDGES = 24;
/** A tenth of a millimetre. */
const SAME_DEGREES = 1e-9;
const OUTSIDE: Cut = { near: [], inside: [] };
const INSIDE: Cut = { near: [], inside: [[0, 1]] };

const prepared = new WeakMap<Geometry, Shape>();

export function boxOf(positions: readonly Position[]): Box {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lon, lat] of positions) {
    box[0] = Math.min(box[0], lon);
    box[1] = Math.min(box[1], lat);
    box[2] = Math.max(box[2], lon);
    box[3] = Math.max(box[3], lat);
  }
  return box;
}

/** A geometry that is ready to be compared with many others. Its longitudes, and those of its box, run on past 180. */
export class Shape {
  readonly parts: Parts;
  readonly edges: readonly Edge[];
  readonly box: Box;
  readonly middleLon: number;
  readonly #index: Flatbush | undefined;
  /** Where the last way that was clear of all edges ended. One that goes on from there is on the same side. */
  #clear = { lon: NaN, lat: NaN, cut: OUTSIDE };
  #reach = { metres: NaN, lon: 0, lat: 0 };

  constructor(geometry: Geometry) {
    const { points, lines, polygons } = (this.parts = partsOf(geometry));
    const edges = points.map((point): Edge => [point, point]);
    for (const line of [...lines, ...polygons.flat()]) {
      for (let i = 1; i < line.length; i++) edges.push([line[i - 1], line[i]]);
    }
    this.edges = edges;
    this.box = boxOf(edges.flat());
    this.middleLon = (this.box[0] + this.box[2]) / 2;
    if (edges.length <= FEW_EDGES) return;
    this.#index = new Flatbush(edges.length);
    for (const edge of edges) this.#index.add(...boxOf(edge));
    this.#index.finish();
  }

  /** Points are too many to keep, and lines nearly so, and a short one is quickly made again. */
  static of(geometry: Geometry): Shape {
    let shape = prepared.get(geometry);
    if (shape) return shape;
    shape = new Shape(geometry);
    if (shape.#index || shape.parts.polygons.length > 0) prepared.set(geometry, shape);
    return shape;
  }

  /** Whether a position is in one of its polygons. On an outline, either answer may come. */
  encloses(lon: number, lat: number): boolean {
    const { polygons } = this.parts;
    const [west, south, east, north] = this.box;
    const x = beside(lon, this.middleLon);
    if (polygons.length === 0 || x < west || x > east || lat < south || lat > north) return false;
    return booleanPointInPolygon([x, lat], { type: "MultiPolygon", coordinates: polygons });
  }

  /** Every edge whose box meets a box, and perhaps others. */
  edgesIn(west: number, south: number, east: number, north: number): readonly Edge[] {
    return this.#index?.search(west, south, east, north).map((edge) => this.edges[edge]) ?? this.edges;
  }

  /** An edge that is near a position, though perhaps not the nearest. */
  edgeNear([lon, lat]: Position): Edge {
    return this.edges[this.#index?.neighbors(lon, lat, 1)[0] ?? 0];
  }

  /** For the way from a position that goes so many degrees east and north. */
  cut(fromLon: number, lat: number, east: number, north: number, reachM = TOUCH_M): Cut {
    const lon = beside(fromLon + east / 2, this.middleLon) - east / 2;
    const { box } = this;
    if (this.#reach.metres !== reachM) {
      this.#reach = { metres: reachM, lon: eastReach(reachM, box[1], box[3]), lat: reachM / METRES_PER_DEGREE };
    }
    const left = lon + Math.min(0, east) - this.#reach.lon;
    const right = lon + Math.max(0, east) + this.#reach.lon;
    const bottom = lat + Math.min(0, north) - this.#reach.lat;
    const top = lat + Math.max(0, north) + this.#reach.lat;
    if (right < box[0] || top < box[1] || left > box[2] || bottom > box[3]) return OUTSIDE;

    const found: Shares[] = [];
    for (const edge of this.edgesIn(left, bottom, right, top)) {
      const a = edge[0];
      const b = edge[1];
      if (Math.max(a[0], b[0]) < left || Math.min(a[0], b[0]) > right) continue;
      if (Math.max(a[1], b[1]) < bottom || Math.min(a[1], b[1]) > top) continue;
      const shares = nearOn(edge, lon, lat, east, north, reachM);
      if (shares) found.push(shares);
    }
    const near = united(found);
    if (this.parts.polygons.length === 0) return { near, inside: [] };
    if (near.length === 0) return this.#sideOf(lon, lat, east, north);
    const inside: Shares[] = [];
    for (let i = 0; i <= near.length; i++) {
      const [from, to] = [i > 0 ? near[i - 1][1] : 0, i < near.length ? near[i][0] : 1];
      const middle = (from + to) / 2;
      if (from < to && this.encloses(lon + east * middle, lat + north * middle)) inside.push([from, to]);
    }
    return { near, inside };
  }

  cutEdge([from, to]: Edge, reachM?: number): Cut {
    return this.cut(from[0], from[1], to[0] - from[0], to[1] - from[1], reachM);
  }

  #sideOf(lon: number, lat: number, east: number, north: number): Cut {
    const clear = this.#clear;
    const goesOn = Math.abs(lon - clear.lon) + Math.abs(lat - clear.lat) < SAME_DEGREES;
    if (!goesOn) clear.cut = this.encloses(lon, lat) ? INSIDE : OUTSIDE;
    clear.lon = lon + east;
    clear.lat = lat + north;
    return clear.cut;
  }
}

/** All of a cut that is within reach, inside or not. */
export function reached({ near, inside }: Cut): Shares[] {
  return united([...near, ...inside].map(([from, to]) => [from, to]));
}

/** As in `distanceM`, the plane is laid at the mean latitude, here of the way and the nearest of the edge. */
function nearOn([a, b]: Edge, lon: number, lat: number, east: number, north: number, reachM: number) {
  const middleLat = lat + north / 2;
  const rough = eastScaleAt(middleLat) / METRES_PER_DEGREE;
  const share = nearestShare((a[0] - lon - east / 2) * rough, a[1] - middleLat, (b[0] - a[0]) * rough, b[1] - a[1]);
  const scale = eastScaleAt((middleLat + a[1] + (b[1] - a[1]) * share) / 2);
  return nearEdge(
    (lon - a[0]) * scale,
    (lat - a[1]) * METRES_PER_DEGREE,
    east * scale,
    north * METRES_PER_DEGREE,
    (b[0] - a[0]) * scale,
    (b[1] - a[1]) * METRES_PER_DEGREE,
    reachM,
  );
}
