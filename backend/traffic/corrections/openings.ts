/**
 * The directions that corrections have ever needed. Plans go on naming an opened direction after its correction is
 * withdrawn, and its index follows from its place among these notes, so they are never changed or deleted.
 */
import { MOST_OPENED } from "../../../routing/graph/edits.ts";
import { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { NoteRevision } from "../log.ts";
import { reversed, type Correction, type Shape } from "./correction.ts";
import { byId, byShape } from "./locate.ts";

export const OPENINGS = "opened-directions";

export function directionsNeededBy({ direction, shapes }: Correction): Shape[] {
  if (direction === undefined) return [];
  return [...(direction === "reversed" ? [] : shapes), ...(direction === "one-way" ? [] : shapes.map(reversed))];
}

/** The one-way segments of the map as it was read against which these directions run, each once and in their order. */
export function oneWaysAgainst(directions: readonly Shape[], { mapped }: RoadGraph): SegmentIndex[] {
  if (directions.length === 0) return [];
  const roads = new RoadGraph(mapped);
  const against = directions.flatMap((shape) => {
    if (byId(shape, roads) !== undefined) return [];
    const other = reversed(shape);
    return byId(other, roads) ?? (byShape(shape, roads).length > 0 ? [] : byShape(other, roads));
  });
  return [...new Set(against)].filter((segment) => roads.oppositeOf(segment) === undefined);
}

/** Gives the graph the segments that the store's plans may name. They stay barred until corrections open them. */
export async function addOpened(notes: AsyncIterable<NoteRevision[]>, roads: RoadGraph): Promise<void> {
  const directions: Shape[] = [];
  for await (const page of notes) for (const { note } of page) directions.push(...(note.body as Shape[]));
  const opened = oneWaysAgainst(directions, roads).slice(0, MOST_OPENED);
  if (opened.length > roads.edits.opened.length) roads.edit({ ...roads.edits, opened });
}
