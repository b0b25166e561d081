/** Slower growth than the usual doubling, because these lists are a third of the ledger's memory. */
const roomFor = (size: number) => Math.ceil(size * 1.15) + 16;

/** A growing list of 32-bit integers. Its users read and filter `items` in place, up to `size`. */
export class NumberList {
  items: Int32Array;
  size = 0;

  constructor(room = roomFor(0)) {
    this.items = new Int32Array(room);
  }

  push(value: number): void {
    if (this.size === this.items.length) this.#resize();
    this.items[this.size++] = value;
  }

  pushPair(first: number, second: number): void {
    if (this.size + 2 > this.items.length) this.#resize();
    const { items, size } = this;
    items[size] = first;
    items[size + 1] = second;
    this.size = size + 2;
  }

  truncate(size: number): void {
    this.size = size;
    if (this.items.length > roomFor(roomFor(size))) this.#resize();
  }

  #resize(): void {
    const items = new Int32Array(roomFor(this.size));
    items.set(this.items.subarray(0, this.size));
    this.items = items;
  }
}
