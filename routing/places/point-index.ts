import Flatbush from "flatbush";
import { distanceM, wrapDegrees, type Position } from "../graph/geo.ts";

/** Finds the nearest of some things that are all within one map. */
export class PointIndex<Item extends { position: Position }> {
  readonly #items: readonly Item[];
  readonly #tree?: Flatbush;

  constructor(items: readonly Item[]) {
    this.#items = items;
    if (items.length === 0) return;
    this.#tree = new Flatbush(items.length);
    for (const { position } of items) this.#tree.add(...this.#onPlane(position));
    this.#tree.finish();
  }

  /** Nearest first. */
  nearest(position: Position, most: number, withinM: number): Item[] {
    const found = this.#tree?.neighbors(...this.#onPlane(position), most) ?? [];
    return found.map((index) => this.#items[index]).filter((item) => distanceM(item.position, position) <= withinM);
  }

  #onPlane([lon, lat]: Position): [number, number] {
    const [originLon, originLat] = this.#items[0].position;
    return [wrapDegrees(lon - originLon) * Math.cos((originLat * Math.PI) / 180), lat];
  }
}
