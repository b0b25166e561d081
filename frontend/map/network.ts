import Flatbush from "flatbush";
import type { MapSegments } from "../../backend/protocol/map.ts";
import type { Occupancy } from "../../backend/protocol/occupancy.ts";
import type { Position } from "../../backend/protocol/values.ts";

/** Web Mercator, with the world one unit wide and y growing southwards, as on a screen. */
export type WorldPoint = [x: number, y: number];
export type WorldBox = [left: number, top: number, right: number, bottom: number];

/** 0 for a motorway, to 4 for a service road. */
export type Rank = 0 | 1 | 2 | 3 | 4;
const RANKS: Partial<Record<string, Rank>> = {
  motorway: 0,
  trunk: 0,
  primary: 1,
  secondary: 1,
  tertiary: 2,
  service: 4,
  track: 4,
  ferry: 4,
};

function rankOf(roadClass: string): Rank {
  return roadClass.endsWith("_link") ? 2 : (RANKS[roadClass] ?? 3);
}

function joined(own: MapSegments, more: MapSegments): MapSegments {
  return {
    ids: own.ids.concat(more.ids),
    names: own.names.concat(more.names),
    classes: own.classes.concat(more.classes),
    lines: own.lines.concat(more.lines),
    opposites: own.opposites.concat(more.opposites),
  };
}

export function unproject([x, y]: WorldPoint): Position {
  const lon = (x - 0.5) * 360;
  return [lon - 360 * Math.round(lon / 360), (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI];
}

/** The road graph as the page draws it and finds its way about it. A segment is known by its index. */
export class Network {
  readonly ids: string[];
  readonly names: string[];
  readonly opposites: number[];
  readonly ranks: Rank[];
  /** 1 where traffic keeps right, -1 where it keeps left. */
  readonly side: 1 | -1;
  /** x, y, x, y, … of every segment; those of segment `s` are in `[firsts[s], firsts[s + 1])`. */
  readonly points: Float64Array;
  readonly firsts: Uint32Array;
  /** The segments of each named road: retired ones only if the map has lost the name. */
  readonly roads = new Map<string, number[]>();
  private readonly retired: [first: number, end: number];
  private readonly source: [own: MapSegments, drivingSide: "left" | "right", retired?: MapSegments];
  private readonly indexes: Map<string, number>;
  private readonly tree: Flatbush;
  private readonly anchorLon: number;

  /** The `retired` segments, which only history uses, are numbered on from the map's own, and the `opened` from those. */
  constructor(own: MapSegments, drivingSide: "left" | "right", retired?: MapSegments, opened?: MapSegments) {
    const { ids, names, classes, lines, opposites } = [retired ?? [], opened ?? []].flat().reduce(joined, own);
    this.source = [own, drivingSide, retired];
    this.retired = [own.ids.length, own.ids.length + (retired?.ids.length ?? 0)];
    opened?.opposites.forEach((opposite, index) => (opposites[opposite] = this.retired[1] + index));
    this.ids = ids;
    this.names = names;
    this.opposites = opposites;
    this.ranks = classes.map(rankOf);
    this.side = drivingSide === "right" ? 1 : -1;
    this.indexes = new Map(ids.map((id, segment) => [id, segment] as const).reverse());
    this.anchorLon = lines[0][0];
    this.points = new Float64Array(lines.reduce((sum, line) => sum + line.length, 0));
    this.firsts = new Uint32Array(lines.length + 1);
    this.tree = new Flatbush(lines.length);
    for (const [segment, line] of lines.entries()) {
      const first = this.firsts[segment];
      for (let at = 0; at < line.length; at += 2) this.points.set(this.project([line[at], line[at + 1]]), first + at);
      this.firsts[segment + 1] = first + line.length;
      this.tree.add(...this.boxOf([segment]));
      const road = this.roads.get(names[segment]);
      if (road && this.isRetired(road[0]) === this.isRetired(segment)) road.push(segment);
      else if (!road && names[segment]) this.roads.set(names[segment], [segment]);
    }
    this.tree.finish();
  }

  /** Longitudes run on past 180 where the map does, so that it is drawn in one piece. */
  project([lon, lat]: Position): WorldPoint {
    const unwrapped = lon - 360 * Math.round((lon - this.anchorLon) / 360);
    return [unwrapped / 360 + 0.5, 0.5 - Math.atanh(Math.sin((lat * Math.PI) / 180)) / (2 * Math.PI)];
  }

  isRetired(segment: number): boolean {
    return this.retired[0] <= segment && segment < this.retired[1];
  }

  /** With the directions that corrections have added to one-way roads. */
  withOpened(opened: MapSegments): Network {
    const [own, drivingSide, retired] = this.source;
    return new Network(own, drivingSide, retired, opened);
  }

  /** Of an id that has had several shapes, the map's own. */
  indexOf(id: string): number | undefined {
    return this.indexes.get(id);
  }

  /** The vehicles on each segment. */
  countsOf(occupied: Occupancy["segments"]): Uint32Array {
    const counts = new Uint32Array(this.ids.length);
    for (const { id, count } of occupied) {
      const segment = this.indexes.get(id);
      if (segment !== undefined) counts[segment] = count;
    }
    return counts;
  }

  within(box: WorldBox, wanted?: (segment: number) => boolean): number[] {
    return this.tree.search(...box, wanted);
  }

  boxOf(segments: number[]): WorldBox {
    const box: WorldBox = [Infinity, Infinity, -Infinity, -Infinity];
    for (const segment of segments) {
      for (let at = this.firsts[segment]; at < this.firsts[segment + 1]; at += 2) {
        box[0] = Math.min(box[0], this.points[at]);
        box[1] = Math.min(box[1], this.points[at + 1]);
        box[2] = Math.max(box[2], this.points[at]);
        box[3] = Math.max(box[3], this.points[at + 1]);
      }
    }
    return box;
  }

  /** Ids that the map lacks are left out. */
  indexesOf(ids: string[]): number[] {
    return ids.flatMap((id) => this.indexes.get(id) ?? []);
  }

  boxOfIds(ids: string[]): WorldBox {
    return this.boxOf(this.indexesOf(ids));
  }

  boxAround(positions: Position[]): WorldBox {
    return positions
      .map((position) => this.project(position))
      .reduce<WorldBox>(
        ([left, top, right, bottom], [x, y]) => [
          Math.min(left, x),
          Math.min(top, y),
          Math.max(right, x),
          Math.max(bottom, y),
        ],
        [Infinity, Infinity, -Infinity, -Infinity],
      );
  }

  /** In driving order. */
  lineOf(segment: number): Position[] {
    const line: Position[] = [];
    for (let at = this.firsts[segment]; at < this.firsts[segment + 1]; at += 2) {
      line.push(unproject([this.points[at], this.points[at + 1]]));
    }
    return line;
  }

  /** Where to pin some segments: on the middle one, half-way along its points. */
  middleOf(segments: number[]): Position | undefined {
    if (segments.length === 0) return undefined;
    const segment = segments[segments.length >> 1];
    const { points, firsts } = this;
    const count = (firsts[segment + 1] - firsts[segment]) / 2;
    const [before, after] = [(count - 1) >> 1, count >> 1].map((point) => firsts[segment] + 2 * point);
    return unproject([(points[before] + points[after]) / 2, (points[before + 1] + points[after + 1]) / 2]);
  }

  /** The box around the bulk of some segments: a few strays far out do not shrink the rest to a dot. */
  coreOf(segments: number[], strayShare: number): WorldBox {
    const boxes = segments.map((segment) => this.boxOf([segment]));
    const strays = Math.floor(segments.length * strayShare);
    const edge = (side: number) => Float64Array.from(boxes, (box) => box[side]).sort();
    const last = segments.length - 1 - strays;
    return [edge(0)[strays], edge(1)[strays], edge(2)[last], edge(3)[last]];
  }

  /** Degrees clockwise from north, from the segment's start to its end. */
  headingOf(segment: number): number {
    const { points } = this;
    const [first, last] = [this.firsts[segment], this.firsts[segment + 1] - 2];
    const radians = Math.atan2(points[last] - points[first], points[first + 1] - points[last + 1]);
    return ((radians * 180) / Math.PI + 360) % 360;
  }

  /** The nearest segment within `reach`. Of a two-way road, the direction that drives on the point's side. */
  nearest([x, y]: WorldPoint, reach: number, wanted?: (segment: number) => boolean): number | undefined {
    const { points, firsts } = this;
    let best: number | undefined;
    let bestDistance = reach;
    for (const segment of this.within([x - reach, y - reach, x + reach, y + reach], wanted)) {
      for (let at = firsts[segment]; at < firsts[segment + 1] - 2; at += 2) {
        const [alongX, alongY] = [points[at + 2] - points[at], points[at + 3] - points[at + 1]];
        const [toX, toY] = [x - points[at], y - points[at + 1]];
        const share = Math.max(0, Math.min(1, (toX * alongX + toY * alongY) / (alongX ** 2 + alongY ** 2) || 0));
        const distance = Math.hypot(toX - share * alongX, toY - share * alongY);
        if (distance >= bestDistance) continue;
        const opposite = this.opposites[segment];
        const onOtherSide = (alongX * toY - alongY * toX) * this.side < 0;
        best = onOtherSide && opposite >= 0 && (wanted?.(opposite) ?? true) ? opposite : segment;
        bestDistance = distance;
      }
    }
    return best;
  }
}
