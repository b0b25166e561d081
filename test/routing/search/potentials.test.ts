import { expect, test } from "vitest";
import { loadMap } from "../../../routing/load-map.ts";
import { buildHierarchy, customize } from "../../../routing/search/hierarchy.ts";
import { contractionOrder } from "../../../routing/search/order.ts";
import { Potentials } from "../../../routing/search/potentials.ts";
import { bisect, FAR, NEAR, SEPARATOR } from "../../../routing/search/separator.ts";

test("on the bundled city, the hierarchy gives every junction the cost that Bellman and Ford do", async () => {
  const { tables, junctionCount } = (await loadMap("data/gothenburg.geojson.gz")).graph;
  const { tail, head } = tables.segments;
  const rank = contractionOrder(tables);
  expect(new Set(rank).size).toBe(junctionCount);

  const weights = Float64Array.from(tail, (_, segment) => (segment % 41 === 0 ? Infinity : (segment * 7919) % 1000));
  const hierarchy = buildHierarchy(tables, rank);
  const [potentials, arcWeights] = [new Potentials(hierarchy), customize(tables, hierarchy, weights)];
  for (const junctions of [[5000], [100, 9000]]) {
    const least = new Float64Array(junctionCount).fill(Infinity);
    const seeds = junctions.map((junction, i) => ({ junction, cost: (least[junction] = 500 * i) }));
    for (let changed = true; changed;) {
      changed = false;
      for (let segment = 0; segment < weights.length; segment++) {
        const cost = weights[segment] + least[head[segment]];
        if (cost < least[tail[segment]]) [least[tail[segment]], changed] = [cost, true];
      }
    }
    potentials.aim(arcWeights, seeds);
    expect(least.filter(Number.isFinite).length).toBeGreaterThan(junctionCount / 2);
    expect(least.map((_, junction) => potentials.from(junction))).toEqual(least);
  }
});

test("a town on two banks is cut at its bridges", () => {
  const [width, height, river] = [20, 10, 9];
  const [x, y] = [(node) => node % width, (node) => Math.floor(node / width)];
  const nodes = Array.from({ length: width * height }, (_, node) => node);
  const joined = (a, b) =>
    Math.abs(x(a) - x(b)) + Math.abs(y(a) - y(b)) === 1 && (x(a) + x(b) !== 2 * river + 1 || [2, 7].includes(y(a)));
  const lists = nodes.map((a) => nodes.filter((b) => joined(a, b)));
  const sides = bisect({
    first: Int32Array.from([...nodes, nodes.length], (node) => lists.slice(0, node).flat().length),
    neighbours: Int32Array.from(lists.flat()),
    x: Float32Array.from(nodes, x),
    y: Float32Array.from(nodes, y),
  });

  expect(nodes.filter((node) => sides[node] === SEPARATOR).map(y)).toEqual([2, 7]);
  expect(nodes.filter((a) => sides[a] === NEAR && lists[a].some((b) => sides[b] === FAR))).toEqual([]);
});
