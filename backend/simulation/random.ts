/** Gives a number in `[0, 1)`. */
export type Random = () => number;

/** MurmurHash3's finaliser: neighbouring inputs give unrelated outputs. */
function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

const GOLDEN_RATIO_BITS = 0x9e3779b9;

/** The same keys give the same sequence, so each driver can have one that no other driver's draws disturb. */
export function seededRandom(...keys: number[]): Random {
  let state = keys.reduce((mixed, key) => scramble(mixed + GOLDEN_RATIO_BITS + scramble(key)), 0);
  return () => {
    state = (state + GOLDEN_RATIO_BITS) >>> 0;
    return scramble(state) / 2 ** 32;
  };
}

export function between(random: Random, least: number, most: number): number {
  return least + random() * (most - least);
}

/** Draws an index with a chance in proportion to its weight. At least one weight must be above zero. */
export function lottery(weights: ArrayLike<number>): (random: Random) => number {
  let total = 0;
  const cumulative = Float64Array.from(weights, (weight) => (total += weight));
  return (random) => {
    const ticket = random() * total;
    let low = 0;
    let high = cumulative.length - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (cumulative[middle] > ticket) high = middle;
      else low = middle + 1;
    }
    return low;
  };
}

export function choose<Choice>(random: Random, choices: readonly (readonly [weight: number, Choice])[]): Choice {
  return choices[lottery(choices.map(([weight]) => weight))(random)][1];
}
