/** Numbers in a block. The first two are its header, so that an item of either width never straddles two blocks. */
const BLOCK = 32;
const HEADER = 2;
const PAGE_BITS = 16;
const IN_PAGE = (1 << PAGE_BITS) - 1;

/** A cell's place among all the pages. The first block is left unused, so that 0 can mean none. */
type Address = number;

/**
 * A list for each small integer key, in no particular order. An item is `width` numbers, of which the first is a slot.
 * Nothing is removed one at a time: `sweep` drops the items of all released slots from a list in one pass.
 *
 * A city has a list for each segment, and most are short, so an array apiece would cost more than its items. A list is
 * instead a chain of small blocks from shared pages, each with the end of the one before it in its header.
 */
export class SlotLists {
  readonly #width: number;
  readonly #pages: Int32Array[] = [];
  /** For each key, the address after its last item. */
  #ends = new Int32Array(0);
  readonly #freeBlocks: Address[] = [];
  #lastBlock: Address = 0;

  constructor(width: 1 | 2) {
    this.#width = width;
  }

  get keyCount(): number {
    return this.#ends.length;
  }

  add(key: number, slot: number, second = 0): void {
    if (key >= this.#ends.length) this.#makeRoomFor(key);
    let end = this.#ends[key];
    if (end % BLOCK === 0) end = this.#newBlockAfter(end);
    const page = this.#pages[end >>> PAGE_BITS];
    page[end & IN_PAGE] = slot;
    if (this.#width === 2) page[(end & IN_PAGE) + 1] = second;
    this.#ends[key] = end + this.#width;
  }

  /** A copy of a list. */
  get(key: number): Int32Array {
    const last = key < this.#ends.length ? this.#ends[key] : 0;
    let size = 0;
    for (let end = last; end > 0; end = this.#endBefore(end)) size += end - blockOf(end) - HEADER;
    const items = new Int32Array(size);
    for (let end = last; end > 0; end = this.#endBefore(end)) {
      const page = this.#pages[blockOf(end) >>> PAGE_BITS];
      for (let cell = end - 1; cell >= blockOf(end) + HEADER; cell--) items[--size] = page[cell & IN_PAGE];
    }
    return items;
  }

  /** Returns how many numbers it looked at. */
  sweep(key: number, inUse: Uint8Array): number {
    let size = 0;
    let end = this.#ends[key];
    for (this.#ends[key] = 0; end > 0; end = this.#endBefore(end)) {
      const block = blockOf(end);
      const page = this.#pages[block >>> PAGE_BITS];
      for (let cell = block + HEADER; cell < end; cell += this.#width) {
        const slot = page[cell & IN_PAGE];
        if (inUse[slot]) this.add(key, slot, page[(cell & IN_PAGE) + this.#width - 1]);
      }
      size += end - block;
      this.#freeBlocks.push(block);
    }
    return size;
  }

  #endBefore(end: Address): Address {
    return this.#pages[blockOf(end) >>> PAGE_BITS][blockOf(end) & IN_PAGE];
  }

  /** Returns the address of its first item. */
  #newBlockAfter(end: Address): Address {
    const block = this.#freeBlocks.pop() ?? (this.#lastBlock += BLOCK);
    const page = (this.#pages[block >>> PAGE_BITS] ??= new Int32Array(IN_PAGE + 1));
    page[block & IN_PAGE] = end;
    return block + HEADER;
  }

  #makeRoomFor(key: number): void {
    const ends = new Int32Array(Math.ceil((key + 1) * 1.25));
    ends.set(this.#ends);
    this.#ends = ends;
  }
}

/** The block that an end belongs to. The end of a full block is the address of the next one. */
function blockOf(end: Address): Address {
  return (end - 1) & -BLOCK;
}
