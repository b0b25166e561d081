/**
 * Closed forms, on a plane in metres, for a point that goes from `(x, y)` to `(x + dx, y + dy)`. Each gives the shares
 * of that way, from 0 to 1, for which something holds.
 */
import { METRES_PER_DEGREE } from "../../routing/graph/geo.ts";

/** Things this close touch. It is far below a map's precision, and far above the rounding of a longitude. */
export const TOUCH_M = 0.001;

/** Both ends belong to it, and they may be equal. */
export type Shares = [from: number, to: number];

/** Metres in a degree of longitude. */
export function eastScaleAt(lat: number): number {
  return METRES_PER_DEGREE * Math.cos((lat * Math.PI) / 180);
}

/** How many degrees of longitude a distance may span, from anywhere between two latitudes. */
export function eastReach(metres: number, south: number, north: number): number {
  const poleward = Math.min(90, Math.max(-south, north) + metres / METRES_PER_DEGREE);
  return Math.min(360, metres / eastScaleAt(poleward));
}

function shares(from: number, to: number): Shares | undefined {
  return from <= to && from <= 1 && to >= 0 ? [Math.max(0, from), Math.min(1, to)] : undefined;
}

/** When a value that goes from `value` to `value + change` is from `least` to `most`. */
export function between(value: number, change: number, least: number, most: number): Shares | undefined {
  if (change === 0) return least <= value && value <= most ? [0, 1] : undefined;
  return change > 0
    ? shares((least - value) / change, (most - value) / change)
    : shares((most - value) / change, (least - value) / change);
}

/** When it is within a radius of the origin. The roots are taken about the nearest approach, which loses no digits. */
export function inDisc(x: number, y: number, dx: number, dy: number, radius: number): Shares | undefined {
  const squared = dx * dx + dy * dy;
  if (squared === 0) return x * x + y * y <= radius * radius ? [0, 1] : undefined;
  const spare = radius * radius - (x * dy - y * dx) ** 2 / squared;
  if (spare < 0) return undefined;
  const nearest = -(x * dx + y * dy) / squared;
  const half = Math.sqrt(spare / squared);
  return shares(nearest - half, nearest + half);
}

/** When it is within a radius of the edge from the origin to `(ex, ey)`: of either end, or of the strip between. */
export function nearEdge(x: number, y: number, dx: number, dy: number, ex: number, ey: number, radius: number) {
  const length = Math.sqrt(ex * ex + ey * ey);
  if (length === 0) return inDisc(x, y, dx, dy, radius);
  const across = between((x * ey - y * ex) / length, (dx * ey - dy * ex) / length, -radius, radius);
  if (!across) return undefined;
  const along = between((x * ex + y * ey) / length, (dx * ex + dy * ey) / length, 0, length);
  let all = along && shares(Math.max(along[0], across[0]), Math.min(along[1], across[1]));
  // The three make one convex figure, so there is nothing between them to leave out.
  for (const end of [inDisc(x, y, dx, dy, radius), inDisc(x - ex, y - ey, dx, dy, radius)]) {
    if (end) all = all ? [Math.min(all[0], end[0]), Math.max(all[1], end[1])] : end;
  }
  return all;
}

/** The share at which it is nearest to the origin. */
export function nearestShare(x: number, y: number, dx: number, dy: number): number {
  return Math.max(0, Math.min(1, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
}

/** The same ranges in order, with those that meet made one. It keeps those of no length, and reuses what it is given. */
export function united(ranges: [number, number][]): [number, number][] {
  if (ranges.length < 2) return ranges;
  const all: [number, number][] = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const last = all.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else all.push(range);
  }
  return all;
}
