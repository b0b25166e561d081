const LEAST_CAPACITY = 4;

/** A circular queue that doubles when it is full, and halves when it is a quarter full. */
export class Ring<Item> {
  #items = new Array<Item | undefined>(LEAST_CAPACITY);
  #first = 0;
  length = 0;

  get capacity(): number {
    return this.#items.length;
  }

  at(index: number): Item | undefined {
    if (index < 0 || index >= this.length) return undefined;
    return this.#items[(this.#first + index) & (this.capacity - 1)];
  }

  push(item: Item): void {
    if (this.length === this.capacity) this.#resize(this.capacity * 2);
    this.#items[(this.#first + this.length++) & (this.capacity - 1)] = item;
  }

  shift(): Item | undefined {
    if (this.length === 0) return undefined;
    const item = this.#items[this.#first];
    this.#items[this.#first] = undefined;
    this.#first = (this.#first + 1) & (this.capacity - 1);
    if (--this.length <= this.capacity / 4 && this.capacity > LEAST_CAPACITY) this.#resize(this.capacity / 2);
    return item;
  }

  #resize(capacity: number): void {
    const items = new Array<Item | undefined>(capacity);
    for (let i = 0; i < this.length; i++) items[i] = this.at(i);
    this.#items = items;
    this.#first = 0;
  }
}
