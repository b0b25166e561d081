import type { Position } from "../../routing/graph/geo.ts";
import type { MapSegments, Segment } from "../protocol/map.ts";
import { fixAlong, lengthOfLine, lineOf } from "./streets.ts";

export type Build = Pick<Segment, "lanes" | "freeFlowKmh" | "capacityVph">;

/** A segment as the simulated vehicles meet it. */
export interface Road {
  id: string;
  class: string;
  line: Position[];
  lengthM: number;
  headingIn: number;
  headingOut: number;
  build: Build;
  signal: boolean;
}

/** Stands until the first answer about a road's class. */
const PLAIN_STREET: Build = { lanes: 1, freeFlowKmh: 30, capacityVph: 1200 };
/** The interface does not tell of signals, but a lane that carries less than this share of its like ends at one. */
const SIGNAL_SHARE = 0.75;

const wayOf = ({ id }: Road) => id.slice(0, id.indexOf(":"));
const laneVphOf = ({ capacityVph, lanes }: Build) => capacityVph / lanes;

/**
 * The roads that routes have used. Each takes a request to ask about, and a city has too many to ask at once, so the
 * busiest are asked first. Until its turn, a road is taken to be like another part of its way, or else like its class.
 */
export class Roads {
  private readonly map: MapSegments;
  private readonly indexes: Map<string, number>;
  private readonly roads = new Map<string, Road>();
  /** With the number of routes that have used each. */
  private readonly unasked = new Map<Road, number>();
  private readonly ways = new Map<string, Build>();
  private readonly classes = new Map<string, { asked: number; meanKmh: number; laneVph: number }>();

  constructor(map: MapSegments) {
    this.map = map;
    this.indexes = new Map(map.ids.map((id, index) => [id, index]));
  }

  /** Nothing for a segment that only an older map had. */
  use(id: string): Road | undefined {
    const road = this.roads.get(id) ?? this.add(id);
    const uses = road && this.unasked.get(road);
    if (road && uses !== undefined) this.unasked.set(road, uses + 1);
    return road;
  }

  /** The roads most worth asking about: one of each class that is still unknown, and then the busiest. */
  wanted(most: number): string[] {
    const busiest = [...this.unasked].sort((a, b) => b[1] - a[1]).map(([road]) => road);
    const unknown = new Map(busiest.filter((road) => !this.classes.has(road.class)).map((road) => [road.class, road]));
    return [...new Set([...unknown.values(), ...busiest.slice(0, most)])].map(({ id }) => id);
  }

  learn(segments: Segment[]): void {
    for (const { id, lanes, freeFlowKmh, capacityVph } of segments) {
      const road = this.roads.get(id);
      if (!road) continue;
      road.build = { lanes, freeFlowKmh, capacityVph };
      this.unasked.delete(road);
      this.ways.set(wayOf(road), road.build);
      const kind = this.classes.get(road.class) ?? { asked: 0, meanKmh: 0, laneVph: 0 };
      kind.meanKmh += (freeFlowKmh - kind.meanKmh) / ++kind.asked;
      kind.laneVph = Math.max(kind.laneVph, laneVphOf(road.build));
      this.classes.set(road.class, kind);
    }
    if (segments.length > 0) for (const road of this.roads.values()) this.infer(road);
  }

  private infer(road: Road): void {
    const kind = this.classes.get(road.class);
    if (!kind) return;
    if (this.unasked.has(road)) {
      const { lanes, freeFlowKmh } = this.ways.get(wayOf(road)) ?? { lanes: 1, freeFlowKmh: kind.meanKmh };
      road.build = { lanes, freeFlowKmh, capacityVph: lanes * kind.laneVph };
    }
    road.signal = laneVphOf(road.build) < SIGNAL_SHARE * kind.laneVph;
  }

  private add(id: string): Road | undefined {
    const [way, from, to] = id.split(":");
    // A correction may have opened the other direction of a one-way road.
    const index = this.indexes.get(id) ?? this.indexes.get(`${way}:${to}:${from}`);
    if (index === undefined) return undefined;
    const line = lineOf(this.map.lines[index]);
    if (!this.indexes.has(id)) line.reverse();
    const shape = { line, lengthM: lengthOfLine(line) };
    const headings = { headingIn: fixAlong(line, 0).heading, headingOut: fixAlong(line, Infinity).heading };
    const road = { id, class: this.map.classes[index], ...shape, ...headings, build: PLAIN_STREET, signal: false };
    this.roads.set(id, road);
    this.unasked.set(road, 0);
    this.infer(road);
    return road;
  }
}
