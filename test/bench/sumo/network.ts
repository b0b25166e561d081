/** SUMO's network of an extract, and the same roads as a map for Forelane. */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { METRES_PER_DEGREE } from "../../../routing/graph/geo.ts";
import { cachedFolder, digest } from "./cache.ts";
import { writeMatchingMap } from "./matching-map.ts";
import { execute, QUIET, sumoVersion, TYPE_MAPS } from "./programs.ts";
import { readXml } from "./xml.ts";

const LINKED = ["motorway", "trunk", "primary", "secondary", "tertiary"];
const HIGHWAYS = [...LINKED.flatMap((name) => [name, `${name}_link`]), "unclassified", "residential", "living_street"];
const CONVERSION = [
  "--keep-edges.by-vclass=passenger",
  "--keep-edges.components=1",
  "--no-internal-links",
  "--output.street-names",
  "--tls.cycle.time=60",
  "--tls.discard-simple",
  "--tls.guess-signals",
  "--tls.join",
];

const numbers = (text) => text.split(",").map(Number);

/** From SUMO's plane to positions, about the centre of the map. The projection is sinusoidal, to keep lengths. */
function projectionOf({ convBoundary, origBoundary }) {
  const centre = ([left, bottom, right, top]) => [(left + right) / 2, (bottom + top) / 2];
  const [[x0, y0], [lon0, lat0]] = [centre(numbers(convBoundary)), centre(numbers(origBoundary))];
  return ([x, y]) => {
    const lat = lat0 + (y - y0) / METRES_PER_DEGREE;
    const lon = lon0 + (x - x0) / METRES_PER_DEGREE / Math.cos((lat * Math.PI) / 180);
    return [Number(lon.toFixed(7)), Number(lat.toFixed(7))];
  };
}

function takesCars({ allow, disallow = "" }) {
  const namesCars = (list) => /\b(passenger|all)\b/.test(list);
  return allow === undefined ? !namesCars(disallow) : namesCars(allow);
}

async function readNetwork(path) {
  const [drafts, junctions, turns, circular] = [[], new Map(), [], new Set()];
  let project;
  await readXml(path, {
    location: (location) => (project = projectionOf(location)),
    edge: (edge) => drafts.push({ ...edge, lanes: [] }),
    lane: (lane) => drafts.at(-1).lanes.push(lane),
    junction: ({ id, x, y, type }) =>
      junctions.set(id, { position: project([+x, +y]), signals: type === "traffic_light", exits: [] }),
    connection: (turn) => turns.push(turn),
    roundabout: ({ edges }) => edges.split(" ").forEach((id) => circular.add(id)),
  });

  const edges = drafts.map(({ id, name = "", type, lanes, ...ends }, index) => {
    const [from, to, inmost] = [junctions.get(ends.from), junctions.get(ends.to), lanes.at(-1)];
    // A lane lies beside the road's axis, so a position tells the two directions apart.
    const shape = inmost.shape.split(" ").map((point) => project(numbers(point)));
    return {
      id,
      way: index + 1,
      name,
      highway: /highway\.(\w+)/.exec(type)[1],
      roundabout: circular.has(id),
      carLanes: lanes.flatMap((lane) => (takesCars(lane) ? [lane.index] : [])),
      lengthM: Number(inmost.length),
      kmh: Math.round(inmost.speed * 3.6),
      from,
      to,
      line: [from.position, ...shape, to.position],
      next: new Set(),
      previous: new Set(),
    };
  });
  const byId = new Map(edges.map((edge) => [edge.id, edge]));
  for (const edge of edges) edge.from.exits.push(edge);
  for (const turn of turns) {
    const [from, to] = [byId.get(turn.from), byId.get(turn.to)];
    if (!from.carLanes.includes(turn.fromLane) || !to.carLanes.includes(turn.toLane)) continue;
    from.next.add(to);
    to.previous.add(from);
  }
  return { edges, byId, junctions: [...junctions.values()] };
}

/** Without `bbox` it is the whole extract. SUMO's file is cached in `work`, and the matching map written to `scratch`. */
export async function buildNetwork({ map, bbox, lefthand = false, work, scratch }) {
  const options = [...CONVERSION, `--lefthand=${lefthand}`];
  const inputs = [digest(readFileSync(map)), bbox, HIGHWAYS, options, await sumoVersion()];
  const folder = await cachedFolder(work, "network", inputs, async (draft) => {
    const [box, roads] = [join(draft, "box.osm.pbf"), join(draft, "roads.osm")];
    if (bbox) await execute("osmium", ["extract", `--bbox=${bbox}`, `--output=${box}`, map]);
    await execute("osmium", ["tags-filter", `--output=${roads}`, bbox ? box : map, `w/highway=${HIGHWAYS}`]);
    const files = [`--osm-files=${roads}`, `--type-files=${TYPE_MAPS}`, `--output-file=${join(draft, "net.xml")}`];
    await execute("netconvert", [...files, ...options, ...QUIET]);
    for (const path of [box, roads]) rmSync(path, { force: true });
  });
  const netFile = join(folder, "net.xml");
  const network = await readNetwork(netFile);
  return {
    ...network,
    inputs,
    netFile,
    mapFile: writeMatchingMap(join(scratch, "matching.osm"), network),
    edgeOfSegment: (id) => network.edges[parseInt(id) - 1],
  };
}

export const isMainRoad = ({ highway, name }) => name !== "" && /^(motorway|trunk|primary|secondary)/.test(highway);
