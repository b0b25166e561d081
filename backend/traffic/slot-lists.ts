const NONE = new Int32Array(0);
/** Slower growth than the usual doubling, because these lists are a third of the ledger's memory. */
const GROWTH = 1.3;

/**
 * A list for each small integer key. An item is `width` numbers, of which the first is a slot. Nothing is removed
 * one at a time: `sweep` drops the items of all released slots from a list in one pass.
 */
export class SlotLists {
  readonly #width: number;
  readonly #lists: Int32Array[] = [];
  #sizes = NONE;

  constructor(width: 1 | 2) {
    this.#width = width;
  }

  get keyCount(): number {
    return this.#lists.length;
  }

  add(key: number, slot: number, second = 0): void {
    if (key >= this.#lists.length) this.#makeRoomFor(key);
    const size = this.#sizes[key];
    let list = this.#lists[key];
    if (size === list.length) list = this.#resize(key, size);
    list[size] = slot;
    if (this.#width === 2) list[size + 1] = second;
    this.#sizes[key] = size + this.#width;
  }

  /** A view that holds until the next change. */
  get(key: number): Int32Array {
    return key < this.#lists.length ? this.#lists[key].subarray(0, this.#sizes[key]) : NONE;
  }

  /** Returns how many numbers it looked at. */
  sweep(key: number, inUse: Uint8Array): number {
    const width = this.#width;
    const list = this.#lists[key];
    const size = this.#sizes[key];
    let kept = 0;
    for (let item = 0; item < size; item += width) {
      // Copying every item and then stepping over those in use spares a branch that cannot be predicted.
      const slot = (list[kept] = list[item]);
      list[kept + width - 1] = list[item + width - 1];
      kept += inUse[slot] * width;
    }
    this.#sizes[key] = kept;
    if (kept === 0) this.#lists[key] = NONE;
    else if (list.length > 2 * kept + 32) this.#resize(key, kept);
    return size;
  }

  #resize(key: number, size: number): Int32Array {
    const list = new Int32Array(2 * Math.ceil((size * GROWTH) / 2) + 16);
    list.set(this.#lists[key].subarray(0, size));
    return (this.#lists[key] = list);
  }

  #makeRoomFor(key: number): void {
    const sizes = new Int32Array(Math.ceil((key + 1) * GROWTH));
    sizes.set(this.#sizes);
    this.#sizes = sizes;
    while (this.#lists.length < sizes.length) this.#lists.push(NONE);
  }
}
