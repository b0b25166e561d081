/** Where a place is, and how long spans are. */
import type { Position } from "./geo.ts";
import { sliceLine } from "./polyline.ts";
import type { Place, Roads, Span } from "./roads.ts";

export function positionOf({ segment, offsetM }: Place, roads: Pick<Roads, "lineOf">): Position {
  return sliceLine(roads.lineOf(segment), offsetM, offsetM)[0];
}

export function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, { fromM, toM }) => sum + toM - fromM, 0);
}
