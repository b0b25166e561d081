import { VEHICLE_M, type RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { approachDelayMs, DELAYS_MS } from "../../../routing/graph/turn-delay.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import { NumberList } from "../number-list.ts";
import { foesOf, junctionAfter, type Approach, type Movement } from "./right-of-way.ts";

/** Where a row begins in `Exits.rows`. A road's row is followed by those of its exits. */
export type Row = number;

/** A row fills one cache line, with the columns that a simulation writes beside those that it reads. */
export const ROW = 16;

/** A module copies those that it needs into constants of its own, which V8 compiles in. It reads an import at each use. */
export const COLUMNS = {
  /** Of both kinds of row: the least time between two vehicles, and the state of a queue. */
  HEADWAY_MS: 0,
  FREE_AT: 1,
  HEAD: 2,
  TAIL: 3,
  /** Of a road: what holds whichever way a vehicle leaves it. */
  SEGMENT: 4,
  EXIT_COUNT: 5,
  /** In thousandths. */
  GREEN: 6,
  /** The room that is left, in hundredths of a vehicle. */
  SPACE: 7,
  ROAD_FREE_AT: 8,
  DRIVE: 9,
  SERVICE_FACTOR: 10,
  STALE_AT: 11,
  TALLY_MINUTE: 12,
  TALLY_FLOW: 13,
  TALLY_QUEUED: 14,
  TALLY_SERVED: 15,
  /** Of an exit. The first of a road's has no `TO`: it is for a trip's end, and for a turn that the map forbids. */
  ROAD: 4,
  TO: 5,
  /** In milliseconds on the map, and in a circuit the beats that drivers really lose. */
  TURN: 6,
  /** The row whose queue its vehicles wait in. On a single lane that is the road's. */
  QUEUE: 7,
  LANES: 8,
  /** Its foes are in `foes` from the one index up to the other, each as its row and the gap needed in it. */
  FIRST_FOE: 9,
  END_FOE: 10,
  RATE: 11,
  RATE_AT: 12,
  /** For the first in its queue: when it could go if there were room, and for how long after that it holds up the next. */
  CLEARED_AT: 13,
  HEADWAY: 14,
  GAP_WAIT: 15,
} as const;
const { HEADWAY_MS, SEGMENT, EXIT_COUNT, GREEN, SPACE, ROAD, TO, TURN, QUEUE, LANES, FIRST_FOE, END_FOE } = COLUMNS;

/** A turn sharper than this has one lane to itself on a road with several. */
const STRAIGHT_DEGREES = 40;
/** A queue that moves takes more room than one that stands. */
const SPACING_M = 1.2 * VEHICLE_M;

/**
 * The ways out of each segment, with their lanes and whom they give way to. A junction is worked out when a vehicle
 * first comes to it. A simulation works on a `Circuit`, which is a copy of the rows that it needs.
 */
export class Exits {
  /** Row 0 is left empty, so that 0 can mean none. */
  readonly rows = new NumberList();
  readonly foes = new NumberList();
  readonly #graph: RoadGraph;
  readonly #roadOf: Int32Array;

  constructor(graph: RoadGraph) {
    this.#graph = graph;
    this.#roadOf = new Int32Array(graph.segmentCount);
    this.#addRow();
  }

  between(from: SegmentIndex, to: SegmentIndex): Row {
    if (this.#roadOf[from] === 0) this.#addJunction(junctionAfter(this.#graph, from));
    const road = this.#roadOf[from];
    const { items } = this.rows;
    let exit = road + ROW * items[road + EXIT_COUNT];
    while (exit > road + ROW && items[exit + TO] !== to) exit -= ROW;
    return exit;
  }

  #addJunction(junction: readonly Approach[]): void {
    const rowOf = new Map<Movement, Row>();
    for (const approach of junction) this.#addRoad(approach, rowOf);
    for (const approach of junction) {
      for (const movement of approach.movements) {
        const exit = rowOf.get(movement) ?? 0;
        this.rows.items[exit + FIRST_FOE] = this.foes.size;
        for (const foe of foesOf(this.#graph, junction, approach, movement)) {
          this.foes.push(rowOf.get(foe.movement) ?? 0);
          this.foes.push(foe.gapMs);
        }
        this.rows.items[exit + END_FOE] = this.foes.size;
      }
    }
  }

  #addRoad({ segment, movements }: Approach, rowOf: Map<Movement, Row>): void {
    const graph = this.#graph;
    const lanes = graph.lanesOf(segment);
    const laneMs = HOUR_MS / graph.laneVphOf(segment) / graph.greenShareOf(segment);
    const road = (this.#roadOf[segment] = this.#addRow());
    this.rows.items[road + HEADWAY_MS] = laneMs / lanes;
    this.rows.items[road + SEGMENT] = segment;
    this.rows.items[road + EXIT_COUNT] = movements.length + 1;
    this.rows.items[road + GREEN] = Math.round(1000 * graph.greenShareOf(segment));
    this.rows.items[road + SPACE] = 100 * this.#roomOf(segment);

    const addExit = (to: SegmentIndex, delayMs: number, used: number) => {
      const exit = this.#addRow();
      const { items } = this.rows;
      items[exit + HEADWAY_MS] = laneMs / used;
      items[exit + ROAD] = road;
      items[exit + TO] = to;
      items[exit + TURN] = delayMs;
      items[exit + QUEUE] = lanes > 1 ? exit : road;
      items[exit + LANES] = used;
      return exit;
    };
    addExit(-1, 0, lanes);
    for (const movement of movements) {
      const { to, delayMs, degreesAcross } = movement;
      const turnsOff = movements.length > 1 && Math.abs(degreesAcross) > STRAIGHT_DEGREES && graph.lanesOf(to) < lanes;
      rowOf.set(movement, addExit(to, delayMs, turnsOff ? 1 : Math.min(lanes, graph.lanesOf(to))));
    }
  }

  /** How many vehicles fit on a segment: at least as many as it takes to carry its capacity, however short it is. */
  #roomOf(segment: SegmentIndex): number {
    const graph = this.#graph;
    const dwellMs = graph.freeFlowMsOf(segment) + approachDelayMs(graph.tables, segment) + DELAYS_MS.turn;
    const passing = (graph.capacityVphOf(segment) * dwellMs) / HOUR_MS;
    return Math.round(Math.max(passing + 1, (graph.lengthOf(segment) * graph.lanesOf(segment)) / SPACING_M));
  }

  #addRow(): Row {
    for (let column = 0; column < ROW; column++) this.rows.push(0);
    return this.rows.size - ROW;
  }
}
