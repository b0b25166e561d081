/** A number in `[0, 1)` that depends only on its keys, and on them in no visible way. */
export function chanceOf(one: number, other: number): number {
  let bits = Math.imul(one + 1, 0x9e3779b1) ^ Math.imul(other + 1, 0x632be5ab);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** The same range, but any run of steps is spread evenly over it. */
export const evenly = (step: number): number => (0.5 + step * GOLDEN) % 1;
