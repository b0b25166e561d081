import { GREEN_SHARE, VEHICLE_M, type RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { approachDelayMs, DELAYS_MS } from "../../../routing/graph/turn-delay.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import { NumberList } from "../number-list.ts";
import { degreesAcross, foesOf, movementsOf } from "./right-of-way.ts";

/** A row of `Exits`. Those of one segment are neighbours, and the first is for a vehicle whose turn the map forbids. */
export type Exit = number;

/** A turn sharper than this has one lane to itself on a road with several. */
const STRAIGHT_DEGREES = 40;
/** A queue that moves takes more room than one that stands. */
const SPACING_M = 1.2 * VEHICLE_M;

/** The columns of a row. */
export const FROM = 0;
/** -1 in a segment's first row. */
export const TO = 1;
export const TURN_MS = 2;
/** The row whose queue its vehicles wait in. On a single lane, all share the segment's first. */
export const QUEUE = 3;
/** The least time between two vehicles of that queue. */
export const HEADWAY_MS = 4;
/** Its foes are listed in `foes`, each as its row and the gap needed in it, from this index up to the next column's. */
export const FIRST_FOE = 5;
export const END_FOE = 6;
/** In a segment's first row: how many rows follow. In the others: the lanes that the movement may use. */
export const COUNT = 7;
/** In a segment's first row: how many vehicles it holds. */
export const ROOM = 8;
export const COLUMNS = 9;

/**
 * The ways out of each segment, with their lanes and whom they give way to. A junction is worked out when a vehicle
 * first comes to it, so the rows in use lie close together however large the map is.
 */
export class Exits {
  readonly rows = new NumberList(1024);
  readonly foes = new NumberList();
  readonly #graph: RoadGraph;
  readonly #firstRow: Int32Array;

  constructor(graph: RoadGraph) {
    this.#graph = graph;
    this.#firstRow = new Int32Array(graph.segmentCount).fill(-1);
  }

  get count(): number {
    return this.rows.size / COLUMNS;
  }

  firstOf(segment: SegmentIndex): Exit {
    if (this.#firstRow[segment] < 0) this.#addJunctionAfter(segment);
    return this.#firstRow[segment];
  }

  between(from: SegmentIndex, to: SegmentIndex): Exit {
    const first = this.firstOf(from);
    const { items } = this.rows;
    for (let exit = first + items[first * COLUMNS + COUNT]; exit > first; exit--) {
      if (items[exit * COLUMNS + TO] === to) return exit;
    }
    return first;
  }

  /** How many vehicles fit on a segment: at least as many as it takes to carry its capacity. */
  #roomOf(segment: SegmentIndex): number {
    const graph = this.#graph;
    const dwellMs = graph.freeFlowMsOf(segment) + approachDelayMs(graph.tables, segment) + DELAYS_MS.turn;
    const passing = (graph.capacityVphOf(segment) * dwellMs) / HOUR_MS;
    return Math.max(passing + 1, (graph.lengthOf(segment) * graph.lanesOf(segment)) / SPACING_M);
  }

  #addJunctionAfter(segment: SegmentIndex): void {
    const graph = this.#graph;
    const approaches = graph.enteringEndOf(segment).map((from) => ({ from, movements: movementsOf(graph, from) }));
    const rowOfTurn = new Map<number, Exit>();
    let next = this.count;
    for (const { from, movements } of approaches) {
      this.#firstRow[from] = next++;
      for (const { turn } of movements) rowOfTurn.set(turn, next++);
    }
    for (const { from, movements } of approaches) {
      const [first, lanes] = [this.count, graph.lanesOf(from)];
      const laneMs = HOUR_MS / graph.laneVphOf(from) / (graph.hasSignal(from) ? GREEN_SHARE : 1);
      this.#addRow([from, -1, 0, first, laneMs / lanes, 0, 0, movements.length, this.#roomOf(from)]);
      for (const movement of movements) {
        const { turn, to } = movement;
        const turning = movements.length > 1 && Math.abs(degreesAcross(graph, movement)) > STRAIGHT_DEGREES;
        const used = turning && graph.lanesOf(to) < lanes ? 1 : Math.min(lanes, graph.lanesOf(to));
        const firstFoe = this.foes.size;
        for (const foe of foesOf(graph, movement)) {
          this.foes.push(rowOfTurn.get(foe.turn) ?? first);
          this.foes.push(Math.round(foe.gapMs));
        }
        const queue = lanes > 1 ? this.count : first;
        this.#addRow([
          from,
          to,
          graph.tables.turns.delayMs[turn],
          queue,
          laneMs / used,
          firstFoe,
          this.foes.size,
          used,
          0,
        ]);
      }
    }
  }

  #addRow(columns: number[]): void {
    for (const value of columns) this.rows.push(Math.round(value));
  }
}
