import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { FrameBody } from "../../protocol/view-frame.ts";
import type { Atlas } from "../atlas.ts";

/**
 * A segment's number in frames: the map's own, the retired ones, and then the opened directions. Unlike the atlas's
 * indexes these have no gap, and the only ones that grow in number come last.
 */
function numberOf(segment: SegmentIndex, { roads, retired }: Pick<Atlas, "roads" | "retired">): number {
  if (segment < roads.mappedCount) return segment;
  return segment < roads.segmentRoom ? segment + retired.length : segment - roads.segmentRoom + roads.mappedCount;
}

export function numbered(body: FrameBody, atlas: Pick<Atlas, "roads" | "retired">): FrameBody {
  if (atlas.retired.length === 0) return body;
  const cells = body.segments.map((segment, index) => [numberOf(segment, atlas), body.values[index]]);
  cells.sort(([a], [b]) => a - b);
  return {
    ...body,
    segments: cells.map(([number]) => number),
    values: cells.map(([, value]) => value),
    legs: body.legs.map((value, index) => (index % 4 === 0 ? numberOf(value, atlas) : value)),
  };
}
