import { element, writeXml } from "./xml.ts";

const tagged = (tags) => Object.entries(tags).flatMap(([k, v]) => (v ? [element("tag", { k, v })] : []));

/** Writes SUMO's network as OSM: a one-way way for each edge, and a restriction for each turn that it does not have. */
export function writeMatchingMap(path, { edges, junctions }) {
  const [nodes, ways, relations] = [[], [], []];
  const addNode = ([lon, lat], tags = {}) =>
    nodes.push(element("node", { id: nodes.length + 1, lon, lat }, tagged(tags)));
  const nodeOf = new Map(
    junctions.map((junction) => [
      junction,
      addNode(junction.position, { highway: junction.signals && "traffic_signals" }),
    ]),
  );

  for (const { way, from, to, line, next, highway, name, kmh, carLanes, roundabout } of edges) {
    const refs = [nodeOf.get(from), ...line.slice(1, -1).map((position) => addNode(position)), nodeOf.get(to)];
    const junction = roundabout && "roundabout";
    const tags = tagged({ highway, name, maxspeed: kmh, lanes: carLanes.length, oneway: "yes", junction });
    ways.push(element("way", { id: way }, [...refs.map((ref) => element("nd", { ref })), ...tags]));

    for (const exit of to.exits.filter((edge) => !next.has(edge))) {
      relations.push(
        element("relation", { id: relations.length + 1 }, [
          element("member", { role: "from", type: "way", ref: way }),
          element("member", { role: "via", type: "node", ref: nodeOf.get(to) }),
          element("member", { role: "to", type: "way", ref: exit.way }),
          // The members say which turn is meant; only the "no" of the value counts.
          ...tagged({ type: "restriction", restriction: "no_straight_on" }),
        ]),
      );
    }
  }
  return writeXml(path, "osm", [...nodes, ...ways, ...relations], { version: "0.6" });
}
