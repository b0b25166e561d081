/**
 * Counts tell of the roads on which they were taken. Scaled to them afresh, the routes of a what-if's map would be bent
 * back to the flows that its corrections are meant to change, so they take over the scaling of the live map's routes.
 */
import type { Assignment, Route } from "./assignment.ts";

/** Turns are numbered anew on each map, and segments are not. */
function wayOf({ cell, habit, first, end }: Route, { turns, tree }: Assignment): string {
  let hash = 0;
  for (let step = first; step < end; step++) hash = Math.imul(hash ^ tree.toOf[turns[step]], 0x9e3779b1) + 1;
  return `${cell} ${habit} ${hash}`;
}

/** A route that both have keeps its factor. A new one has that of the routes of its cell that are gone. */
export function carriedOver(scaled: Float64Array, from: Assignment, to: Assignment): Float64Array {
  const ways = to.routes.map((route) => wayOf(route, to));
  const lasting = new Set(ways);
  const sums = new Map<string, { matrix: number; scaled: number }>();
  from.routes.forEach((route, row) => {
    const way = wayOf(route, from);
    for (const key of [lasting.has(way) ? way : `gone ${route.cell}`, `all ${route.cell}`]) {
      const sum = sums.get(key) ?? { matrix: 0, scaled: 0 };
      sums.set(key, { matrix: sum.matrix + route.vehicles, scaled: sum.scaled + scaled[row] });
    }
  });
  return Float64Array.from(to.routes, ({ cell, vehicles }, row) => {
    const sum = sums.get(ways[row]) ?? sums.get(`gone ${cell}`) ?? sums.get(`all ${cell}`);
    return sum ? (vehicles * sum.scaled) / sum.matrix : vehicles;
  });
}
