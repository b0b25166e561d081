import type { Position } from "../graph/geo.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Span } from "../graph/roads.ts";
import type { Shapes } from "./course.ts";
import { joinSpans } from "./join-spans.ts";
import type { ManoeuvreType, Modifier } from "./manoeuvre.ts";
import { manoeuvresOf } from "./manoeuvres.ts";
import { wordingOf } from "./wording.ts";

/** One instruction, given at `position`, and how far it is from there to the next. */
export type Step = {
  text: string;
  distanceM: number;
  type: ManoeuvreType;
  modifier?: Modifier;
  exit?: number;
  /** The road's name, or else its number, or else empty. */
  name: string;
  position: Position;
};

export interface StepOptions {
  /** One that `chooseLanguage` gave. */
  language: string;
  destination?: Position;
  shapes?: Shapes;
  /** What a via is called or, with no number, the destination. */
  nameOf?: (via?: number) => string | undefined;
}

/** `via` is set on a span that ends at a via: which, counting from 1. */
type Marked = Span & { via?: number };

function legsOf(spans: readonly Marked[]): Marked[][] {
  const legs: Marked[][] = [[]];
  for (const span of spans) {
    legs[legs.length - 1].push(span);
    // The next leg begins by standing here, so that a trip whose last via is its destination still arrives.
    if (span.via) legs.push([{ segment: span.segment, fromM: span.toM, toM: span.toM }]);
  }
  return legs;
}

/** The directions for a whole trip. Distances are in whole centimetres, and add up to its length. */
export function stepsOf(graph: RoadGraph, spans: readonly Marked[], options: StepOptions): Step[] {
  const { language, destination, shapes, nameOf } = options;
  const steps: Step[] = [];
  let passedM = 0;
  let before: Span | undefined;
  for (const leg of legsOf(spans)) {
    const via = leg.at(-1)?.via || undefined;
    for (const manoeuvre of manoeuvresOf(graph, joinSpans(leg), {
      destination: via ? undefined : destination,
      shapes,
    })) {
      // "Head west" alone would not tell a driver who came from the west to turn round.
      if (manoeuvre.type === "depart" && before && turnsRound(graph, before, manoeuvre.spans[0])) {
        Object.assign(manoeuvre, { type: "continue", modifier: "uturn" });
      }
      before = manoeuvre.spans.at(-1) ?? before;
      const { type, modifier, exit, name, ref, position } = manoeuvre;
      const startCm = Math.round(passedM * 100);
      passedM += manoeuvre.distanceM;
      steps.push({
        text: wordingOf(manoeuvre, { language, drivingSide: graph.drivingSide, via, place: nameOf?.(via) }),
        distanceM: (Math.round(passedM * 100) - startCm) / 100,
        type,
        modifier,
        exit,
        name: name || (ref ?? ""),
        position,
      });
    }
  }
  return steps;
}

function turnsRound(graph: RoadGraph, before: Span, after: Span): boolean {
  return before.segment < graph.segmentCount && graph.oppositeOf(before.segment) === after.segment;
}
