/** Turns a chain of hypotheses into what was driven from each fix to the next. */
import type { Position } from "../graph/geo.ts";
import { projectOnLine, sliceLine } from "../graph/polyline.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Place, Span } from "../graph/roads.ts";
import type { TravelTime } from "../search/routes.ts";
import type { Fix, TimedSpan } from "./matches.ts";
import { searchRadiusM, type Hypothesis, type Trail } from "./model.ts";

export interface Leg {
  /** The index of the fix that it ends at. */
  fix: number;
  alternatives: number;
  /** Never empty. */
  spans: Span[];
}

/** Without its spans of no length, unless it has no others. */
function moving(spans: Span[]): Span[] {
  const driven = spans.filter(({ fromM, toM }) => toM > fromM);
  return driven.length > 0 ? driven : spans.slice(-1);
}

/** `from` is ahead of the last hypothesis's point if noise had put that behind an earlier one. */
function spansTo(graph: RoadGraph, from: Place, { point, trail }: Hypothesis): Span[] {
  const spans: Span[] = [];
  for (let step: Trail | undefined = trail; step; step = step.before) {
    const segment = graph.tables.turns.segment[step.state];
    spans.push({ segment, fromM: step.fromM, toM: graph.lengthOf(segment) });
  }
  if (!trail) spans.push({ segment: from.segment, fromM: 0, toM: 0 });
  const [first, last] = [spans[spans.length - 1], spans[0]];
  first.fromM = first.segment === from.segment ? from.offsetM : graph.lengthOf(from.segment) - from.offsetM;
  last.toM = Math.max(last.fromM, point.offsetM);
  return spans.reverse();
}

/** Neither part is empty. */
function cut(spans: Span[], atM: number): [Span[], Span[]] {
  let i = 0;
  for (; i < spans.length - 1 && atM > spans[i].toM - spans[i].fromM; i++) atM -= spans[i].toM - spans[i].fromM;
  const offsetM = Math.min(spans[i].toM, spans[i].fromM + atM);
  return [
    [...spans.slice(0, i), { ...spans[i], toM: offsetM }],
    [{ ...spans[i], fromM: offsetM }, ...spans.slice(i + 1)],
  ];
}

/** How far along its first metres a drive is nearest to a position. */
function progressM(graph: RoadGraph, spans: Span[], position: Position, withinM: number): number {
  const [near] = cut(spans, withinM);
  const line = near.flatMap(({ segment, fromM, toM }) => sliceLine(graph.lineOf(segment), fromM, toM));
  return projectOnLine(line, position).offsetM;
}

export function legsOf(graph: RoadGraph, fixes: readonly Fix[], drive: Hypothesis[]): Leg[] {
  const legs: Leg[] = [];
  let place: Place = drive[0].point;
  drive.forEach(({ observation, alternatives }, i) => {
    const next = drive.at(i + 1);
    const { segment, offsetM } = place;
    let ahead = next ? spansTo(graph, place, next) : [{ segment, fromM: offsetM, toM: offsetM }];
    for (const fix of observation.repeats) {
      const [behind, rest] = cut(
        ahead,
        progressM(graph, ahead, fixes[fix].position, searchRadiusM(observation.accuracyM)),
      );
      legs.push({ fix, alternatives, spans: moving(behind) });
      ahead = rest;
    }
    if (!next) return;
    legs.push({ fix: next.observation.index, alternatives: next.alternatives, spans: moving(ahead) });
    place = { segment: next.point.segment, offsetM: ahead[ahead.length - 1].toM };
  });
  return legs;
}

/** Shares the time between two fixes among the spans, as their free-flow times do. Without `endAt`, it is those. */
export function timeLeg(graph: RoadGraph, freeFlow: TravelTime, spans: Span[], startAt: number, endAt?: number) {
  let totalMs = 0;
  const exitsMs = spans.map(
    ({ segment, fromM, toM }) =>
      (totalMs += (freeFlow(segment, startAt) * (toM - fromM)) / (graph.lengthOf(segment) || 1)),
  );
  const tookMs = endAt === undefined ? totalMs : endAt - startAt;
  const exitAt = (i: number) => startAt + Math.round(totalMs > 0 ? (tookMs * exitsMs[i]) / totalMs : tookMs);
  return spans.map((span, i): TimedSpan => ({ ...span, enterAt: i > 0 ? exitAt(i - 1) : startAt, exitAt: exitAt(i) }));
}

/** One span for each visit to a segment. Time spent standing goes to the segment stood on. */
export function joinLegs(legs: TimedSpan[][]): TimedSpan[] {
  const joined: TimedSpan[] = [];
  for (const span of legs.flat()) {
    const last = joined.at(-1);
    if (last && span.fromM === span.toM) last.exitAt = span.exitAt;
    else if (last && last.fromM === last.toM) joined[0] = { ...span, enterAt: last.enterAt };
    else if (last?.segment === span.segment && last.toM === span.fromM)
      [last.toM, last.exitAt] = [span.toM, span.exitAt];
    else joined.push({ ...span });
  }
  return joined;
}
