import { createHash } from "node:crypto";
import { bitOf, type VehicleClass } from "../osm/access.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import type { SizeLimits } from "../osm/quantities.ts";
import { ROAD_CLASSES } from "../osm/road-classes.ts";
import { editTables } from "./edit-tables.ts";
import { MOST_OPENED, NO_EDITS, type MapEdits, type SegmentEdit } from "./edits.ts";
import type { Box, Position } from "./geo.ts";
import { localClock } from "./local-time.ts";
import { segmentsEntering, segmentsLeaving, segmentsOfStretch, segmentsOfWay, turnAngle, wayIdOf } from "./network.ts";
import type { Roads, SegmentDetails, SegmentIndex } from "./roads.ts";
import { SpatialIndex } from "./spatial-index.ts";
import { BACKWARD, BARRED, MINI_ROUNDABOUT, ROUNDABOUT, SIGNAL, TOLL } from "./tables.ts";
import type { GraphTables, JunctionIndex, SegmentTables } from "./tables.ts";
import { approachDelayMs, GREEN_SHARE, steeringDelayMs } from "./turn-delay.ts";

/** The road that a standing vehicle takes up, and the time that a moving one leaves to the one ahead. */
export const VEHICLE_M = 7.5;
const FOLLOWING_S = 1.4;

const editionOf = ({ opened, segments, bannedTurns }: MapEdits) =>
  createHash("sha256")
    .update(JSON.stringify([opened, segments, bannedTurns]))
    .digest("base64url");

/**
 * A prepared map's roads: a view of arrays that threads can share, and that never change. Edits are laid over them in
 * copies that only this view has. Whoever keeps something that follows from `tables` must see whether they are the same.
 */
export class RoadGraph implements Roads {
  /** The map as it was read. */
  readonly mapped: GraphTables;
  tables: GraphTables;
  edits = NO_EDITS;
  /** The same in every thread and process that has the same edits. */
  edition = editionOf(NO_EDITS);
  /** It grows when an edit opens a direction. An array that lasts needs `segmentRoom` rows. */
  segmentCount: number;
  /** The map's own segments, which come first. */
  readonly mappedCount: number;
  readonly segmentRoom: number;
  readonly junctionCount: number;
  readonly bounds: Box;
  readonly timeZone: string;
  readonly drivingSide: "left" | "right";
  readonly spatialIndex: SpatialIndex;
  /** Unix time plus the offset of the map's time zone. */
  readonly localMs: (unixMs: number) => number;
  #segments: SegmentTables;
  #edited = new Map<SegmentIndex, SegmentEdit>();
  #banned = new Map<SegmentIndex, SegmentIndex[]>();

  constructor(tables: GraphTables) {
    this.mapped = this.tables = tables;
    this.#segments = tables.segments;
    this.mappedCount = this.segmentCount = tables.segments.head.length;
    this.segmentRoom = this.mappedCount + MOST_OPENED;
    this.junctionCount = tables.junctions.nodeId.length;
    this.bounds = tables.bounds;
    this.timeZone = tables.timeZone;
    this.drivingSide = tables.drivingSide;
    this.spatialIndex = new SpatialIndex(tables);
    this.localMs = localClock(tables.timeZone);
  }

  /** Takes the place of all earlier edits. */
  edit(edits: MapEdits): void {
    const edition = edits === this.edits ? this.edition : editionOf(edits);
    if (edition === this.edition) return;
    this.edition = edition;
    this.tables = editTables(this.mapped, edits);
    this.edits = edits;
    this.#segments = this.tables.segments;
    this.segmentCount = this.#segments.head.length;
    this.#edited = new Map(edits.segments.map((edit) => [edit.segment, edit]));
    this.#banned = new Map();
    for (const [from, to] of edits.bannedTurns) if (!this.#banned.get(from)?.push(to)) this.#banned.set(from, [to]);
  }

  /** Another view of the same map, which leaves this one alone. */
  withEdits(edits: MapEdits): RoadGraph {
    const graph = new RoadGraph(this.mapped);
    graph.edit(edits);
    return graph;
  }

  /** Whether an edit has taken this direction away. */
  isBarred(segment: SegmentIndex): boolean {
    return (this.#segments.flags[segment] & BARRED) !== 0;
  }

  /** Whether an edit bans the turn. */
  isTurnBanned(from: SegmentIndex, to: SegmentIndex): boolean {
    return this.#banned.get(from)?.includes(to) ?? false;
  }

  idOf(segment: SegmentIndex): string {
    const { nodeId } = this.tables.junctions;
    return `${this.wayIdOf(segment)}:${nodeId[this.tailOf(segment)]}:${nodeId[this.headOf(segment)]}`;
  }

  indexOf(id: string): SegmentIndex | undefined {
    const [way, from] = id.split(":").map(Number);
    const { nodeId } = this.tables.junctions;
    return segmentsOfWay(this.tables, way).find((one) => nodeId[this.tailOf(one)] === from && this.idOf(one) === id);
  }

  nameOf(segment: SegmentIndex): string {
    return this.streetNameOf(segment) || this.refOf(segment);
  }

  /** The `name` tag alone, or empty. */
  streetNameOf(segment: SegmentIndex): string {
    return this.#segments.texts[this.#segments.name[segment]];
  }

  /** The road's number, or empty. As in the three below, several are separated by semicolons. */
  refOf(segment: SegmentIndex): string {
    return this.#segments.texts[this.#segments.ref[segment]];
  }

  /** The places that this direction is signposted to, or empty. */
  destinationOf(segment: SegmentIndex): string {
    return this.#segments.texts[this.#segments.destination[segment]];
  }

  /** The road numbers on those signs, or empty. */
  destinationRefOf(segment: SegmentIndex): string {
    return this.#segments.texts[this.#segments.destinationRef[segment]];
  }

  /** The number of the motorway exit at which the segment begins, or empty. */
  exitRefOf(segment: SegmentIndex): string {
    return this.#segments.texts[this.tables.junctions.exitRef[this.tailOf(segment)]];
  }

  /** The OSM `highway` value, or `ferry`. */
  classOf(segment: SegmentIndex): string {
    return ROAD_CLASSES[this.#segments.roadClass[segment]].name;
  }

  /** From 0 for a track to 8 for a motorway. Where roads meet, the higher rank has priority. */
  rankOf(segment: SegmentIndex): number {
    return ROAD_CLASSES[this.#segments.roadClass[segment]].rank;
  }

  lengthOf(segment: SegmentIndex): number {
    return this.#segments.lengthM[segment];
  }

  lanesOf(segment: SegmentIndex): number {
    return this.#segments.lanes[segment];
  }

  /** A car's time on an empty road, without the turn at the end. A whole number, and at least 1. */
  freeFlowMsOf(segment: SegmentIndex): number {
    return this.#segments.freeFlowMs[segment];
  }

  limitsOf(segment: SegmentIndex): SizeLimits | undefined {
    return this.#segments.rareRules[this.#segments.rare[segment]].limits;
  }

  isRoundabout(segment: SegmentIndex): boolean {
    return (this.#segments.flags[segment] & ROUNDABOUT) !== 0;
  }

  isToll(segment: SegmentIndex): boolean {
    return (this.#segments.flags[segment] & TOLL) !== 0;
  }

  /** Whether there is a traffic signal on the segment or at its end. */
  hasSignal(segment: SegmentIndex): boolean {
    return (this.#segments.flags[segment] & SIGNAL) !== 0;
  }

  endsAtMiniRoundabout(segment: SegmentIndex): boolean {
    return (this.#segments.flags[segment] & MINI_ROUNDABOUT) !== 0;
  }

  /** Whether a class of vehicle may drive it at some time, if only to start or end a trip. */
  allows(segment: SegmentIndex, vehicleClass: VehicleClass = "car"): boolean {
    return (this.#segments.classes[segment] & bitOf(vehicleClass)) !== 0;
  }

  /** Whether through traffic of a class is barred from it, at least at some times. */
  isLocalOnly(segment: SegmentIndex, vehicleClass: VehicleClass = "car"): boolean {
    return (this.#segments.localClasses[segment] & bitOf(vehicleClass)) !== 0;
  }

  wayIdOf(segment: SegmentIndex): number {
    return wayIdOf(this.tables, segment);
  }

  lineOf(segment: SegmentIndex): Position[] {
    const { lon, lat } = this.tables.stretches;
    return this.#mapPoints(segment, (point) => [lon[point] / UNITS_PER_DEGREE, lat[point] / UNITS_PER_DEGREE]);
  }

  /** The OSM id of each position of `lineOf`. */
  nodeIdsOf(segment: SegmentIndex): number[] {
    return this.#mapPoints(segment, (point) => this.tables.stretches.nodeId[point]);
  }

  /** The way the segment runs over its first few metres. */
  startHeadingOf(segment: SegmentIndex): number {
    return this.#segments.startHeading[segment] % 360;
  }

  endHeadingOf(segment: SegmentIndex): number {
    return this.#segments.endHeading[segment] % 360;
  }

  /** The share of the time in which its exit has green: 1 without a signal. */
  greenShareOf(segment: SegmentIndex): number {
    return this.hasSignal(segment) ? (this.#edited.get(segment)?.greenShare ?? GREEN_SHARE) : 1;
  }

  /** Vehicles an hour that one lane discharges while it has the right of way. */
  laneVphOf(segment: SegmentIndex): number {
    const capacityVph = this.#edited.get(segment)?.capacityVph;
    if (capacityVph !== undefined) return capacityVph / this.lanesOf(segment) / this.greenShareOf(segment);
    const headwayS = FOLLOWING_S + (VEHICLE_M * 3.6) / this.#segments.kmh[segment];
    return Math.min(3600 / headwayS, ROAD_CLASSES[this.#segments.roadClass[segment]].laneVph);
  }

  capacityVphOf(segment: SegmentIndex): number {
    return this.lanesOf(segment) * this.laneVphOf(segment) * this.greenShareOf(segment);
  }

  describe(segment: SegmentIndex): SegmentDetails {
    return {
      id: this.idOf(segment),
      name: this.nameOf(segment),
      class: this.classOf(segment),
      lengthM: this.lengthOf(segment),
      lanes: this.lanesOf(segment),
      freeFlowKmh: Math.round(this.#segments.kmh[segment] * 10) / 10,
      capacityVph: Math.round(this.capacityVphOf(segment)),
      line: this.lineOf(segment),
    };
  }

  oppositeOf(segment: SegmentIndex): SegmentIndex | undefined {
    const opposite = this.#segments.opposite[segment];
    return opposite < 0 ? undefined : opposite;
  }

  /** The junction where a segment begins. */
  tailOf(segment: SegmentIndex): JunctionIndex {
    return this.#segments.tail[segment];
  }

  /** The junction where a segment ends. */
  headOf(segment: SegmentIndex): JunctionIndex {
    return this.#segments.head[segment];
  }

  /** The segments that begin where this one ends, its opposite included, be the turns legal or not. */
  leavingEndOf(segment: SegmentIndex): SegmentIndex[] {
    return segmentsLeaving(this.tables, this.headOf(segment));
  }

  /** The segments that end where this one ends, itself included. */
  enteringEndOf(segment: SegmentIndex): SegmentIndex[] {
    return segmentsEntering(this.tables, this.headOf(segment));
  }

  /** Every segment that meets a box, and some that only pass near it. */
  segmentsIn(box: Box): SegmentIndex[] {
    return this.spatialIndex.inBox(box).flatMap((stretch) => segmentsOfStretch(this.tables, stretch));
  }

  adjoins(from: SegmentIndex, to: SegmentIndex): boolean {
    return this.headOf(from) === this.tailOf(to);
  }

  /** Whether the turn is an ordinary move, which a U-turn is only where the public road ends. A ban that depends on
   * the time, or on the road before `from`, is left aside.
   */
  isTurnLegal(from: SegmentIndex, to: SegmentIndex, vehicleClass: VehicleClass = "car"): boolean {
    const { turns } = this.tables;
    for (let turn = turns.first[from]; turn < turns.first[from + 1]; turn++) {
      if (turns.segment[turns.to[turn]] === to) return (turns.classes[turn] & bitOf(vehicleClass)) !== 0;
    }
    return false;
  }

  /** Degrees from -180 to 180: zero is straight on, and right is positive. */
  turnAngle(from: SegmentIndex, to: SegmentIndex): number {
    return turnAngle(this.tables, from, to);
  }

  turnDelayMs(from: SegmentIndex, to: SegmentIndex): number {
    const { turns } = this.tables;
    for (let turn = turns.first[from]; turn < turns.first[from + 1]; turn++) {
      if (turns.segment[turns.to[turn]] === to) return turns.delayMs[turn];
    }
    if (!this.adjoins(from, to)) return 0;
    return approachDelayMs(this.tables, from) + steeringDelayMs(this.tables, this.drivingSide, from, to);
  }

  #mapPoints<Value>(segment: SegmentIndex, valueOf: (point: number) => Value): Value[] {
    const { firstPoint } = this.tables.stretches;
    const stretch = this.#segments.stretch[segment];
    const values: Value[] = [];
    for (let point = firstPoint[stretch]; point < firstPoint[stretch + 1]; point++) values.push(valueOf(point));
    return this.#segments.flags[segment] & BACKWARD ? values.reverse() : values;
  }
}
