interface Limits<Value> {
  most: number;
  /** The newest few are kept whatever they weigh, or what is in use could be read again and again. */
  weight?: { of(value: Value): number; most: number; spared: number };
}

/** Keeps what was used last. Those who ask for one thing at once share the making of it, and a failure is not kept. */
export class Shelf<Value> {
  readonly #held = new Map<string, { value: Promise<Value>; weight: number }>();
  readonly #limits: Limits<Value>;

  constructor(limits: Limits<Value>) {
    this.#limits = limits;
  }

  get(key: string, make: () => Promise<Value>): Promise<Value> {
    const found = this.#held.get(key);
    const item = found ?? { value: make(), weight: 0 };
    this.#held.delete(key);
    this.#held.set(key, item);
    if (found) return found.value;
    item.value.then(
      (value) => {
        item.weight = this.#limits.weight?.of(value) ?? 0;
        this.#trim();
      },
      () => this.#held.get(key) === item && this.#held.delete(key),
    );
    return item.value;
  }

  clear(): void {
    this.#held.clear();
  }

  #trim(): void {
    const { most, weight } = this.#limits;
    let total = weight ? [...this.#held.values()].reduce((sum, item) => sum + item.weight, 0) : 0;
    for (const [key, item] of this.#held) {
      const isHeavy = weight && total > weight.most && this.#held.size > weight.spared;
      if (!isHeavy && this.#held.size <= most) return;
      this.#held.delete(key);
      total -= item.weight;
    }
  }
}
