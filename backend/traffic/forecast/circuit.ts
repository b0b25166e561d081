import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import { NumberList } from "../number-list.ts";
import { beats } from "./agenda.ts";
import type { Course } from "./course.ts";
import { COLUMNS, ROW, type Exits, type Row } from "./exits.ts";

/** Node's types leave it out. */
declare const WebAssembly: { Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer } };

const { ROAD, TURN, QUEUE, FIRST_FOE, END_FOE } = COLUMNS;
const ROW_BITS = Math.log2(ROW);
const WASM_PAGE_BYTES = 65_536;
/** Fewer bytes than this stay in the processor's cache, however they lie. */
const CACHED_BYTES = 2 ** 20;

/** Rows of zeros that each lie within one cache line. Only WebAssembly's memory is sure to begin at the start of one. */
export function alignedRows(count: number): Int32Array {
  const bytes = 4 * ROW * count;
  if (bytes < CACHED_BYTES) return new Int32Array(ROW * count);
  return new Int32Array(new WebAssembly.Memory({ initial: Math.ceil(bytes / WASM_PAGE_BYTES) }).buffer, 0, ROW * count);
}

/**
 * The exits that some courses take and their roads, copied for one simulation. They are in the order in which they are
 * first met, so the busy ones lie close together. Most foes are gone, since nobody gives way to a stream that is empty.
 */
export class Circuit {
  readonly rows: Int32Array;
  readonly foes = new NumberList();
  readonly roads: Row[] = [];
  /** All courses' exits, end to end, each course's followed by a 0. */
  readonly steps: Int32Array;

  readonly #exits: Exits;
  /** By the number of a row of `exits`: its copy, or 0. */
  readonly #copies: Int32Array;
  readonly #taken: Row[] = [];
  #size = ROW;

  constructor(courses: readonly Course[], exits: Exits, turnShare: number) {
    this.#exits = exits;
    this.#copies = new Int32Array(exits.rows.size / ROW);
    this.steps = new Int32Array(courses.reduce((sum, course) => sum + course.exits.length + 1, 0));
    let step = 0;
    for (const course of courses) step = this.#addSteps(course.exits, step) + 1;
    this.rows = alignedRows(this.#size / ROW);
    for (const exit of this.#taken) this.#copyExit(exit, turnShare);
  }

  #addSteps(exits: Int32Array, step: number): number {
    for (let visit = 0; visit < exits.length; visit++)
      this.steps[step++] = this.#copyOf(exits[visit]) || this.#take(exits[visit]);
    return step;
  }

  #copyOf(row: Row): Row {
    return this.#copies[row >> ROW_BITS];
  }

  #take(exit: Row): Row {
    const road = this.#exits.rows.items[exit + ROAD];
    if (this.#copyOf(road) === 0) this.roads.push(this.#place(road));
    this.#taken.push(exit);
    return this.#place(exit);
  }

  #place(row: Row): Row {
    this.#size += ROW;
    return (this.#copies[row >> ROW_BITS] = this.#size - ROW);
  }

  #copyExit(original: Row, turnShare: number): void {
    const { rows, foes } = this;
    const [from, allFoes] = [this.#exits.rows.items, this.#exits.foes.items];
    const [exit, road] = [this.#copyOf(original), this.#copyOf(from[original + ROAD])];
    for (let column = 0; column < ROW; column++) {
      rows[exit + column] = from[original + column];
      rows[road + column] = from[from[original + ROAD] + column];
    }
    rows[exit + ROAD] = road;
    rows[exit + TURN] = beats(sharedDelayMs(from[original + TURN], turnShare));
    rows[exit + QUEUE] = this.#copyOf(from[original + QUEUE]);
    rows[exit + FIRST_FOE] = foes.size;
    for (let index = from[original + FIRST_FOE]; index < from[original + END_FOE]; index += 2) {
      const foe = this.#copyOf(allFoes[index]);
      if (foe !== 0) foes.pushPair(foe, allFoes[index + 1]);
    }
    rows[exit + END_FOE] = foes.size;
  }
}
