const FIRST_MS = 2000;
const LONGEST_MS = 60_000;

/** The wait after so many failures in a row. It is spread, so that phones that lost the server together return apart. */
export function backoffMs(failures: number, random: () => number = Math.random): number {
  return Math.min(LONGEST_MS, FIRST_MS * 2 ** (failures - 1)) * (0.5 + random() / 2);
}
