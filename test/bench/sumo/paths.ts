/** Ways through SUMO's network. */

/** Breadth first, along `next` or `previous`. Maps each edge found to the one it was found from. */
function explore(start, direction, { without, until } = {}) {
  const foundFrom = new Map([[start, undefined]]);
  for (const edge of foundFrom.keys()) {
    if (edge === until) break;
    for (const other of edge[direction]) if (other !== without && !foundFrom.has(other)) foundFrom.set(other, edge);
  }
  return foundFrom;
}

/** The edges that can be driven to from `start`, and back again. */
export function roundTripsFrom(start, without) {
  const back = explore(start, "previous", { without });
  return new Set([...explore(start, "next", { without }).keys()].filter((edge) => back.has(edge)));
}

/** The largest set of edges that all lead to each other. */
export function coreOf(edges) {
  const untried = new Set(edges);
  let core = new Set();
  for (const start of untried) {
    if (core.size >= untried.size) break;
    const component = roundTripsFrom(start);
    for (const edge of component) untried.delete(edge);
    if (component.size > core.size) core = component;
  }
  return core;
}

/** A route that SUMO accepts. A gap, left where a position was matched to a neighbouring edge, is bridged and counted. */
export function connect([first, ...rest]) {
  const route = [first];
  let gaps = 0;
  for (const edge of rest) {
    const last = route.at(-1);
    if (last.next.has(edge)) route.push(edge);
    else if (edge !== last) {
      const towards = explore(edge, "previous", { until: last });
      if (!towards.has(last)) throw new Error(`SUMO has no way from edge ${last.id} to edge ${edge.id}`);
      for (let step = towards.get(last); step; step = towards.get(step)) route.push(step);
      gaps++;
    }
  }
  return { route, gaps };
}

export const idsOf = (edges) => edges.map(({ id }) => id);
