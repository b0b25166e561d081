import createGraph from "ngraph.graph";
import { nba } from "ngraph.path";
import { METRES_PER_DEGREE, wrapDegrees } from "../../routing/graph/geo.ts";

/**
 * ngraph as its manual would have it: junctions as nodes, fixed free-flow weights, and the straight line at the map's
 * top speed as the heuristic. It knows no turns, so it has a smaller graph and an easier task than our search.
 */
export function plainNgraph(graph) {
  const [west, south, , north] = graph.bounds;
  const eastScale = Math.cos((((south + north) / 2) * Math.PI) / 180);
  const metresOf = ([lon, lat]) => ({
    x: wrapDegrees(lon - west) * eastScale * METRES_PER_DEGREE,
    y: (lat - south) * METRES_PER_DEGREE,
  });
  const plain = createGraph({ multigraph: true });
  let leastMsPerM = Infinity;
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    if (!graph.allows(segment)) continue;
    const line = graph.lineOf(segment);
    plain.addNode(graph.tailOf(segment), metresOf(line[0]));
    plain.addNode(graph.headOf(segment), metresOf(line.at(-1)));
    plain.addLink(graph.tailOf(segment), graph.headOf(segment), { ms: graph.freeFlowMsOf(segment) });
    leastMsPerM = Math.min(leastMsPerM, graph.freeFlowMsOf(segment) / graph.lengthOf(segment));
  }
  const finder = nba(plain, {
    oriented: true,
    distance: (_from, _to, link) => link.data.ms,
    heuristic: ({ data: a }, { data: b }) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2) * leastMsPerM,
  });
  return ([from, to]) => finder.find(graph.headOf(from.segment), graph.tailOf(to.segment));
}
