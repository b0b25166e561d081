import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Closure } from "../../trips/situation.ts";
import type { Incident } from "../incidents/incident.ts";

/** Traffic squeezes past works that take every lane but do not close the road, at this share of one lane's rate. */
const SQUEEZED_LANES = 0.3;

/** What the incidents do to each segment. */
export class Restrictions {
  readonly closures = new Map<SegmentIndex, Closure[]>();
  readonly #graph: RoadGraph;
  readonly #others = new Map<SegmentIndex, Incident[]>();
  /** 1 for each segment that has any incident, which spares all others a look in the maps. */
  readonly #marked: Uint8Array;

  constructor(graph: RoadGraph, incidents: readonly Incident[]) {
    this.#graph = graph;
    this.#marked = new Uint8Array(graph.segmentCount);
    for (const incident of incidents.toSorted((a, b) => a.start - b.start)) {
      if (incident.start >= incident.end) continue;
      const lists: Map<SegmentIndex, Closure[]> = incident.effect === "closed" ? this.closures : this.#others;
      for (const segment of incident.segments) {
        if (segment >= graph.segmentCount) continue;
        this.#marked[segment] = 1;
        if (!lists.get(segment)?.push(incident)) lists.set(segment, [incident]);
      }
    }
  }

  touches(segment: SegmentIndex): boolean {
    return this.#marked[segment] === 1;
  }

  /** An incident other than a closure that is in force on a segment at a time. */
  hindranceAt(segment: SegmentIndex, time: number): Incident | undefined {
    return this.#others.get(segment)?.find(({ start, end }) => start <= time && time < end);
  }

  /** The time to drive a segment under a lower limit, or 0. No vehicle is slowed by one beyond its end. */
  limitedMs(segment: SegmentIndex, time: number): number {
    let ms = 0;
    for (const incident of this.#others.get(segment) ?? []) {
      if (incident.effect !== "speed" || time < incident.start) continue;
      const wholeMs = (this.#graph.lengthOf(segment) * 3600) / incident.kmh;
      const freeMs = this.#graph.freeFlowMsOf(segment);
      const limitedShare = Math.min(1, Math.max(0, incident.end - time) / wholeMs);
      ms = Math.max(ms, freeMs + (wholeMs - freeMs) * limitedShare);
    }
    return ms;
  }

  /** The share of a segment's capacity that is left at a time. */
  capacityShare(segment: SegmentIndex, time: number): number {
    let share = 1;
    for (const incident of this.#others.get(segment) ?? []) {
      if (time < incident.start || time >= incident.end) continue;
      const lanes = this.#graph.lanesOf(segment);
      if (incident.effect === "capacity") share = Math.min(share, incident.capacityShare);
      if (incident.effect === "lanes")
        share = Math.min(share, Math.max(SQUEEZED_LANES, lanes - incident.lanesLost) / lanes);
    }
    return share;
  }
}
