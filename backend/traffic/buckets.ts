/** A token bucket's shape: `burst` may be spent at once, and comes back at `perS`. */
export interface Rate {
  perS: number;
  burst: number;
}

interface Bucket {
  tokens: number;
  at: number;
}

export const MOST_BUCKETS = 200_000;

/** Token buckets by name. When they are too many, the half that has been idle longest is forgotten, and so is full. */
export class Buckets {
  readonly #half: number;
  #recent = new Map<string, Bucket>();
  #older = new Map<string, Bucket>();

  constructor(most = MOST_BUCKETS) {
    this.#half = most / 2;
  }

  get size(): number {
    return this.#recent.size + this.#older.size;
  }

  /** Gives 0, or else takes nothing and gives the seconds to wait. What costs more than a burst takes a whole one. */
  take(name: string, { perS, burst }: Rate, cost: number, now: number): number {
    const bucket = this.#recent.get(name) ?? this.#recall(name, { tokens: burst, at: now });
    bucket.tokens = Math.min(burst, bucket.tokens + (Math.max(0, now - bucket.at) * perS) / 1000);
    bucket.at = Math.max(bucket.at, now);
    const price = Math.min(cost, burst);
    if (bucket.tokens < price) return (price - bucket.tokens) / perS;
    bucket.tokens -= price;
    return 0;
  }

  #recall(name: string, fresh: Bucket): Bucket {
    const bucket = this.#older.get(name) ?? fresh;
    this.#older.delete(name);
    if (this.#recent.size >= this.#half) [this.#older, this.#recent] = [this.#recent, new Map<string, Bucket>()];
    this.#recent.set(name, bucket);
    return bucket;
  }
}
