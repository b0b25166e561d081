import type { LineString, MultiLineString } from "geojson";
import { distanceM, wrapDegrees, type Position } from "../../routing/graph/geo.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { sliceLine } from "../../routing/graph/polyline.ts";
import type { Motion } from "../cql/catalog.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import { endOf, splitAtTime } from "../trips/stretches.ts";
import { TOUCH_M } from "./crossings.ts";
import { Pieces } from "./pieces.ts";
import { SegmentLines, type Drawn } from "./segment-lines.ts";

/** A vehicle that keeps to a plan. There is one for every live trip, so it works everything out when it is asked. */
export class PlannedMotion implements Motion {
  readonly type = "Motion";
  readonly plan: Plan;
  readonly #lines: SegmentLines;

  constructor(plan: Plan, network: Drawn) {
    this.plan = plan;
    this.#lines = SegmentLines.of(network);
  }

  get lines(): SegmentLines {
    return this.#lines;
  }

  pieces(from = -Infinity, reused = new Pieces()): Pieces {
    return reused.open(this.plan, this.#lines, from);
  }

  /** Whether the time is in a gap of the plan, when nobody knows where the vehicle was. */
  isMissingAt(time: number): boolean {
    const { plan } = this;
    return plan.departAt <= time && time < plan.arriveAt && plan.segmentAt(time) === OFF_ROAD;
  }

  /** In a gap, it is where the gap began. */
  at(time: number): Position {
    const during = Math.max(time, this.plan.departAt);
    const piece = this.pieces(during);
    if (piece.next() && piece.start <= during) return [wrapDegrees(piece.lonAt(during)), piece.latAt(during)];
    const { network } = this.#lines;
    return positionOf(endOf(splitAtTime(this.plan.drive(network), during)[0]), network);
  }

  /** A stop is two points at one place, and a jump two at one time. One that has arrived has a single point. */
  track(from: number): { coordinates: Position[]; times: number[] } {
    const coordinates: Position[] = [];
    const times: number[] = [];
    const piece = this.pieces(from);
    const pass = (time: number) => {
      const position: Position = [wrapDegrees(piece.lonAt(time)), piece.latAt(time)];
      const rounded = Math.round(time);
      if (rounded === times.at(-1) && distanceM(position, coordinates[coordinates.length - 1]) < TOUCH_M) return;
      coordinates.push(position);
      times.push(rounded);
    };
    while (piece.next()) {
      pass(Math.max(from, piece.start));
      pass(piece.end);
    }
    const { arriveAt } = this.plan;
    return times.length > 0 ? { coordinates, times } : { coordinates: [this.at(arriveAt)], times: [arriveAt] };
  }

  /** The whole way that it drives, in several lines if it jumps. */
  path(): LineString | MultiLineString {
    const { network } = this.#lines;
    const lines: Position[][] = [];
    for (const { segment, fromM, toM, broken, parked } of this.plan.drive(network)) {
      if ((broken && !parked) || lines.length === 0) lines.push([]);
      extend(lines[lines.length - 1], sliceLine(network.lineOf(segment), fromM, toM));
    }
    return lines.length > 1
      ? { type: "MultiLineString", coordinates: lines }
      : { type: "LineString", coordinates: lines[0] };
  }
}

/** Adds a part to a line without repeating a position, unless the line would be left with only one. */
export function extend(line: Position[], part: readonly Position[]): Position[] {
  if (line.length === 2 && distanceM(line[0], line[1]) < TOUCH_M) line.pop();
  for (const position of part) {
    if (line.length === 0 || distanceM(line[line.length - 1], position) >= TOUCH_M) line.push(position);
  }
  if (line.length === 1) line.push(line[0]);
  return line;
}

/** Only a plan says exactly where a vehicle is between the points of its track. */
export function planned(motion: Motion): PlannedMotion {
  if (motion instanceof PlannedMotion) return motion;
  throw new TypeError("only the position of a vehicle can be used as a moving point");
}
