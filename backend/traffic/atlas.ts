import type { Position } from "../../routing/graph/geo.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentDetails, SegmentIndex } from "../../routing/graph/roads.ts";
import { Problem } from "../protocol/problem.ts";
import type { Network } from "../trips/situation.ts";

/** Equal for names that differ only in case, spacing, the shape of an apostrophe or how accents are composed. */
function roadKey(name: string): string {
  return name.normalize("NFKC").replace(/[‘’ʼ]/g, "'").replace(/\s+/g, " ").trim().toUpperCase().toLowerCase();
}

function addTo<Key>(index: Map<Key, SegmentIndex[]>, key: Key, segment: SegmentIndex): void {
  const segments = index.get(key);
  if (segments) segments.push(segment);
  else index.set(key, [segment]);
}

/** What a question or a subscription is about. */
export interface Topic {
  segment?: string;
  road?: string;
}

/**
 * Every segment that a plan may name: the map's own, and after them the retired ones, which history holds but the map
 * has lost or changed. One id may so have several indexes, one for each shape or name that it has had. Between the two
 * lie the indexes kept for the directions that corrections open, and those not yet taken stand for nothing.
 */
export class Atlas implements Network {
  readonly roads: RoadGraph;
  readonly retired: SegmentIndex[] = [];
  readonly #retired: SegmentDetails[] = [];
  readonly #retiredById = new Map<string, SegmentIndex[]>();
  readonly #byRoad = new Map<string, SegmentIndex[]>();

  constructor(roads: RoadGraph) {
    this.roads = roads;
    const byName = new Map<string, SegmentIndex[]>();
    for (let segment = 0; segment < roads.mappedCount; segment++) addTo(byName, roads.nameOf(segment), segment);
    byName.delete("");
    for (const [name, segments] of byName) {
      const key = roadKey(name);
      this.#byRoad.set(key, segments.concat(this.#byRoad.get(key) ?? []));
    }
  }

  /** Every index is below it. To visit them all, count up to `roads.segmentCount` and then take `retired`. */
  get segmentCount(): number {
    return this.retired.length > 0 ? this.roads.segmentRoom + this.retired.length : this.roads.segmentCount;
  }

  /** The same segments on another view of the map. */
  withRoads(roads: RoadGraph): Atlas {
    const atlas = new Atlas(roads);
    for (const details of this.#retired) atlas.retire(details);
    return atlas;
  }

  retire(details: SegmentDetails): SegmentIndex {
    const segment = this.roads.segmentRoom + this.retired.length;
    this.retired.push(segment);
    this.#retired.push(details);
    addTo(this.#retiredById, details.id, segment);
    if (details.name) addTo(this.#byRoad, roadKey(details.name), segment);
    return segment;
  }

  isRetired(segment: SegmentIndex): boolean {
    return segment >= this.roads.segmentCount;
  }

  /** The segments of a topic, the newest form of an id first. `undefined` is the whole map. */
  segmentsOf({ segment, road }: Topic): Set<SegmentIndex> | undefined {
    let found: SegmentIndex[] | undefined;
    if (segment !== undefined) {
      const current = this.roads.indexOf(segment);
      found = [...(current === undefined ? [] : [current]), ...(this.#retiredById.get(segment) ?? []).toReversed()];
      if (found.length === 0) throw new Problem("not-found", `segment: the map has no segment "${segment}"`);
    }
    if (road !== undefined) {
      const named = this.#byRoad.get(roadKey(road))?.flatMap((own) => {
        const opposite = this.oppositeOf(own) ?? -1;
        return opposite >= this.roads.mappedCount ? [own, opposite] : own;
      });
      if (!named) throw new Problem("not-found", `road: the map has no road named "${road}"`);
      found = found?.filter((index) => named.includes(index)) ?? named;
    }
    return found && new Set(found);
  }

  describe(segment: SegmentIndex): SegmentDetails {
    return this.#asRetired(segment) ?? this.roads.describe(segment);
  }

  idOf(segment: SegmentIndex): string {
    return this.#asRetired(segment)?.id ?? this.roads.idOf(segment);
  }

  nameOf(segment: SegmentIndex): string {
    return this.#asRetired(segment)?.name ?? this.roads.nameOf(segment);
  }

  lengthOf(segment: SegmentIndex): number {
    return this.#asRetired(segment)?.lengthM ?? this.roads.lengthOf(segment);
  }

  lineOf(segment: SegmentIndex): Position[] {
    return this.#asRetired(segment)?.line ?? this.roads.lineOf(segment);
  }

  oppositeOf(segment: SegmentIndex): SegmentIndex | undefined {
    return this.isRetired(segment) ? undefined : this.roads.oppositeOf(segment);
  }

  adjoins(from: SegmentIndex, to: SegmentIndex): boolean {
    return !this.isRetired(from) && !this.isRetired(to) && this.roads.adjoins(from, to);
  }

  forbids(from: SegmentIndex | undefined, to: SegmentIndex): boolean {
    return this.roads.isBarred(to) || (from !== undefined && this.roads.isTurnBanned(from, to));
  }

  turnDelayMs(from: SegmentIndex, to: SegmentIndex): number {
    return this.adjoins(from, to) ? this.roads.turnDelayMs(from, to) : 0;
  }

  #asRetired(segment: SegmentIndex): SegmentDetails | undefined {
    return this.isRetired(segment) ? this.#retired[segment - this.roads.segmentRoom] : undefined;
  }
}
