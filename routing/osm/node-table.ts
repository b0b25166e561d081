/** The positions of a file's nodes by id, in 24 to 48 bytes a node. A Map takes more, and stops at 2²⁴. */
export class NodeTable {
  count = 0;
  ids = new Float64Array(1024);
  /** In `UNITS_PER_DEGREE`. */
  lons = new Int32Array(1024);
  lats = new Int32Array(1024);
  /** Open addressing, at most half full. A slot holds a row plus one. */
  #slots = new Int32Array(2048);

  /** The node's row, or -1. */
  rowOf(id: number): number {
    return this.#slots[this.#slotOf(id)] - 1;
  }

  set(id: number, lon: number, lat: number): number {
    if (this.count === this.ids.length) this.#grow();
    const row = (this.#slots[this.#slotOf(id)] ||= ++this.count) - 1;
    this.ids[row] = id;
    this.lons[row] = lon;
    this.lats[row] = lat;
    return row;
  }

  #slotOf(id: number): number {
    const mask = this.#slots.length - 1;
    // Runs of eight ids stay side by side, because ids come in runs and a cache miss is most of the cost.
    const mixed = Math.imul((id >>> 3) ^ Math.imul(id / 2 ** 32, 0x85ebca6b), 0x9e3779b1);
    let slot = (((mixed ^ (mixed >>> 15)) << 3) | (id & 7)) & mask;
    while (this.#slots[slot] !== 0 && this.ids[this.#slots[slot] - 1] !== id) slot = (slot + 9) & mask;
    return slot;
  }

  #grow(): void {
    const { ids, lons, lats, count } = this;
    (this.ids = new Float64Array(2 * count)).set(ids);
    (this.lons = new Int32Array(2 * count)).set(lons);
    (this.lats = new Int32Array(2 * count)).set(lats);
    this.#slots = new Int32Array(4 * count);
    for (let row = 0; row < count; row++) this.#slots[this.#slotOf(ids[row])] = row + 1;
  }
}
