/** From corrections to the edits of one map. */
import { NO_EDITS, type MapEdits, type SegmentEdit } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { byPrecedence, type Correction } from "./correction.ts";
import { placementOf, type Placement } from "./locate.ts";

/** Lays corrections on the map with some directions opened. Where one lies does not depend on the others. */
export class Drawing {
  readonly opened: readonly SegmentIndex[];
  readonly #roads: RoadGraph;
  readonly #placements = new WeakMap<Correction, Placement>();

  constructor(roads: RoadGraph, opened: readonly SegmentIndex[]) {
    this.opened = opened;
    this.#roads = roads.withEdits({ ...NO_EDITS, opened });
  }

  placementOf(correction: Correction): Placement {
    const placement = this.#placements.get(correction) ?? placementOf(correction, this.#roads);
    this.#placements.set(correction, placement);
    return placement;
  }

  editsOf(corrections: readonly Correction[]): MapEdits {
    const edits = new Map<SegmentIndex, SegmentEdit>();
    const bannedTurns: [SegmentIndex, SegmentIndex][] = [];
    for (const correction of corrections.toSorted(byPrecedence)) {
      const { segments } = this.placementOf(correction);
      if (correction.bansTurn && segments.length > 0) bannedTurns.push([segments[0], segments[1]]);
      const own = segments.flatMap((segment) => this.#editsAt(segment, correction));
      // A longer green for a whole road is meant for its signals, and not to put one at every corner.
      const hasSignals = own.some(({ segment, open }) => open !== false && this.#roads.hasSignal(segment));
      for (const edit of own) {
        if (hasSignals && !this.#roads.hasSignal(edit.segment)) edit.greenShare = undefined;
        const set = Object.entries(edit).filter(([, value]) => value !== undefined);
        if (set.length > 1)
          edits.set(edit.segment, Object.assign(edits.get(edit.segment) ?? { ...edit }, Object.fromEntries(set)));
      }
    }
    return {
      opened: this.opened,
      segments: [...edits.values()].map((edit) => this.#sharingLanes(edit, edits)),
      bannedTurns,
    };
  }

  /** The figures are for the directions that the correction leaves open. */
  #editsAt(segment: SegmentIndex, { direction, lanes, kmh, capacityVph, greenShare }: Correction): SegmentEdit[] {
    const figures = { lanes, kmh, capacityVph, greenShare };
    if (direction === undefined) return [{ segment, ...figures }];
    const opposite = this.#roads.oppositeOf(segment);
    const directed = (one: SegmentIndex, open: boolean) => ({ segment: one, open, ...(open && figures) });
    if (opposite === undefined) return direction === "reversed" ? [] : [directed(segment, true)];
    return [directed(segment, direction !== "reversed"), directed(opposite, direction !== "one-way")];
  }

  /** A one-way road gets no wider by being opened: the new direction has the smaller half of its lanes. */
  #sharingLanes(edit: SegmentEdit, edits: ReadonlyMap<SegmentIndex, SegmentEdit>): SegmentEdit {
    const roads = this.#roads;
    const opposite = roads.oppositeOf(edit.segment) ?? -1;
    const wasOneWay = Math.max(edit.segment, opposite) >= roads.mappedCount;
    if (edit.lanes !== undefined || !wasOneWay || !edit.open || !edits.get(opposite)?.open) return edit;
    const half = roads.lanesOf(edit.segment) / 2;
    return { ...edit, lanes: Math.max(1, edit.segment > opposite ? Math.floor(half) : Math.ceil(half)) };
  }
}
