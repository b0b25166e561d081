import { createHash } from "node:crypto";
import type { SegmentDetails, SegmentIndex } from "../../routing/graph/roads.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { onPresentMap } from "../traffic/incidents/alongside.ts";
import { OFF_ROAD } from "../trips/plan.ts";
import type { PrismaClient } from "./generated/client.ts";

const PAGE = 5000;

/** Covers what history's answers depend on. A new speed limit or lane count does not make it another segment. */
function digestOf({ name, lengthM, line }: SegmentDetails): string {
  return createHash("sha1")
    .update(JSON.stringify([name, lengthM, line]))
    .digest("base64url")
    .slice(0, 16);
}

/**
 * The store names a segment by a small key, which stands for its stable id and its shape and never changes, whatever
 * map is loaded later. This translates between those keys and the atlas's indexes.
 */
export class SegmentKeys {
  readonly #atlas: Atlas;
  readonly #keys = new Map<SegmentIndex, number>();
  /** By key. Keys count from 0, and those from `#saved` on are not known to be in the store yet. */
  readonly #segments: SegmentIndex[] = [];
  #saved = 0;

  readonly #addOpened?: () => Promise<void>;

  /** `addOpened` gives the atlas the directions that the stored corrections have opened, which are not to be retired. */
  constructor(atlas: Atlas, addOpened?: () => Promise<void>) {
    this.#addOpened = addOpened;
    this.#atlas = atlas;
  }

  /**
   * Reads the keys that the store has beyond those saved, and retires the segments that the map lacks or has changed.
   * Those that are known to have been written with the `sameMap` need no comparing.
   */
  async load(prisma: PrismaClient, { sameMap = false } = {}): Promise<void> {
    for (const segment of this.#segments.splice(this.#saved)) this.#keys.delete(segment);
    for (let more = true; more;) {
      const where = { key: { gte: this.#saved, lt: this.#saved + PAGE } };
      const rows = await prisma.segment.findMany({
        where,
        select: { key: true, id: true, digest: true },
        orderBy: { key: "asc" },
      });
      const find = () =>
        rows.map(({ id, digest }) => {
          const segment = this.#atlas.roads.indexOf(id);
          return segment !== undefined && (sameMap || digestOf(this.#atlas.describe(segment)) === digest)
            ? segment
            : undefined;
        });
      let current = find();
      if (current.includes(undefined) && this.#addOpened) current = await this.#addOpened().then(find);
      const shapes = current.includes(undefined)
        ? await prisma.segment.findMany({ where, orderBy: { key: "asc" } })
        : [];
      current.forEach((segment, row) => {
        this.#add(segment ?? this.#atlas.retire(shapes[row].details as unknown as SegmentDetails));
      });
      this.#saved = this.#segments.length;
      more = rows.length === PAGE;
    }
  }

  segmentOf(key: number): SegmentIndex {
    return key === OFF_ROAD ? OFF_ROAD : this.#segments[key];
  }

  /** Where an incident that was stored with these keys is on the present map. */
  placeOf(keys: readonly number[]) {
    const stored = keys.map((key) => this.segmentOf(key));
    return onPresentMap(stored, this.#atlas);
  }

  /** The keys of those of the segments that a plan has ever used. */
  knownKeys(segments: Iterable<SegmentIndex>): number[] {
    return [...segments].flatMap((segment) => this.#keys.get(segment) ?? []);
  }

  /** Gives the segment a key if it has none. That must then be saved with the first record to use it. */
  keyOf(segment: SegmentIndex): number {
    return segment === OFF_ROAD ? OFF_ROAD : (this.#keys.get(segment) ?? this.#add(segment));
  }

  unsaved() {
    return this.#segments.slice(this.#saved).map((segment, index) => {
      const details = this.#atlas.describe(segment);
      return { key: this.#saved + index, id: details.id, digest: digestOf(details), details: JSON.stringify(details) };
    });
  }

  markSaved(count: number): void {
    this.#saved += count;
  }

  #add(segment: SegmentIndex): number {
    this.#keys.set(segment, this.#segments.length);
    return this.#segments.push(segment) - 1;
  }
}
