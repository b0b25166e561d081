import { headingOf, wrapDegrees, type Position } from "../graph/geo.ts";
import { sliceLine } from "../graph/polyline.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Roads, SegmentIndex, Span } from "../graph/roads.ts";
import type { Action, Signs } from "./manoeuvre.ts";
import { isLink, signsOf } from "./road-kinds.ts";

/** All that is known of a segment that only an earlier map had. Its index is at or above the graph's count. */
export type Shapes = Pick<Roads, "lineOf" | "nameOf" | "lengthOf">;

/** An action at the start of one of a course's spans. */
export interface Cue extends Action {
  at: number;
  /** The span whose road the instruction names. */
  onto: number;
}

const HEADING_REACH_M = 12;
/** Offsets this close are one place. */
const TOUCHING_M = 0.5;

/** One leg as it is driven. Its methods take the index of a span. */
export class Course<Part extends Span = Span> {
  readonly graph: RoadGraph;
  readonly spans: Part[];
  readonly #shapes: Shapes;
  readonly #startM = [0];

  constructor(graph: RoadGraph, shapes: Shapes, spans: Part[]) {
    this.graph = graph;
    this.spans = spans;
    this.#shapes = shapes;
    spans.forEach(({ fromM, toM }, i) => this.#startM.push(this.#startM[i] + toM - fromM));
  }

  segmentOf(index: number): SegmentIndex {
    return this.spans[index].segment;
  }

  isMapped(index: number): boolean {
    return index < this.spans.length && this.segmentOf(index) < this.graph.segmentCount;
  }

  /** From the start of one span to the start of another, or to the leg's end. */
  metresBetween(from: number, to: number): number {
    return this.#startM[to] - this.#startM[from];
  }

  /** Whether a span is reached from the one before through a junction of the map. */
  followsOn(index: number): boolean {
    if (index === 0 || !this.isMapped(index - 1) || !this.isMapped(index)) return false;
    const [before, span] = [this.spans[index - 1], this.spans[index]];
    const atJunction = before.toM > this.graph.lengthOf(before.segment) - TOUCHING_M && span.fromM < TOUCHING_M;
    return atJunction && this.graph.adjoins(before.segment, span.segment);
  }

  /** The first span from `index` on that fails the test or lies past a jump, or else the count of spans. */
  endOfRun(index: number, test: (segment: SegmentIndex) => boolean): number {
    let end = index;
    while (this.isMapped(end) && (end === index || this.followsOn(end)) && test(this.segmentOf(end))) end++;
    return end;
  }

  isLink(index: number): boolean {
    return this.isMapped(index) && isLink(this.graph, this.segmentOf(index));
  }

  nameOf(index: number): string {
    return this.#shapes.nameOf(this.segmentOf(index));
  }

  signsOf(index: number): Signs {
    if (this.isMapped(index)) return signsOf(this.graph, this.segmentOf(index));
    return { name: this.nameOf(index), mode: "driving" };
  }

  startOf(index: number): Position {
    const { segment, fromM } = this.spans[index];
    return sliceLine(this.#shapes.lineOf(segment), fromM, fromM)[0];
  }

  endOf(index: number): Position {
    const { segment, toM } = this.spans[index];
    return sliceLine(this.#shapes.lineOf(segment), toM, toM)[0];
  }

  headingInto(index: number): number {
    const { segment, fromM } = this.spans[index];
    return this.#headingAlong(segment, Math.min(fromM, this.#shapes.lengthOf(segment) - 1), HEADING_REACH_M);
  }

  headingOutOf(index: number): number {
    const { segment, toM } = this.spans[index];
    return this.#headingAlong(segment, Math.max(toM, 1), -HEADING_REACH_M);
  }

  /** The change of heading from just before one span to just after the start of another. */
  angleOver(first: number, last: number): number {
    return wrapDegrees(this.headingInto(last) - this.headingOutOf(first - 1));
  }

  #headingAlong(segment: SegmentIndex, offsetM: number, reachM: number): number {
    const [fromM, toM] = [offsetM, offsetM + reachM].sort((a, b) => a - b);
    const line = sliceLine(this.#shapes.lineOf(segment), Math.max(0, fromM), toM);
    return headingOf(line[0], line[line.length - 1]);
  }
}
