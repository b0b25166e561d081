import { UNITS_PER_DEGREE, type ElementSink, type Member, type Tags } from "./elements.ts";
import { ContentError } from "./map-error.ts";
import { refuseUnfinished } from "./read-xml.ts";

interface Feature {
  id?: unknown;
  properties?: Record<string, unknown> | null;
  geometry?: { type: string; coordinates: unknown } | null;
}

interface OverpassElement {
  type: string;
  id: number;
  lon: number;
  lat: number;
  nodes?: number[];
  geometry?: ({ lon: number; lat: number } | null)[];
  members?: Member[];
  tags?: Tags;
}

/** Reads Overpass's GeoJSON export, or its own JSON, one list item at a time. */
export async function readJson(texts: AsyncIterable<string>, sink: ElementSink): Promise<void> {
  let count = 0;
  const rest = await splitItems(texts, (text, list) => {
    count++;
    try {
      if (list === "features") readFeature(JSON.parse(text) as Feature, count, sink);
      else readElement(JSON.parse(text) as OverpassElement, sink);
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
      throw new ContentError(
        `has a malformed item, number ${count} of its ${list}: ${error.message.replace(/\s+/g, " ")}`,
      );
    }
  });
  refuseUnfinished(/"remark"\s*:\s*"(.*)"/.exec(rest)?.[1] ?? "");
  if (!/"(features|elements)"\s*:\s*\[/.test(rest)) {
    throw new ContentError('is JSON, but not a map: it has no list of "features" or "elements"');
  }
}

/** Hands over the text of each object in the top-level list of features or elements, and returns all other text. */
async function splitItems(texts: AsyncIterable<string>, take: (text: string, list: string) => void): Promise<string> {
  let [depth, inString, escaped, inItem] = [0, false, false, false];
  let [item, rest, list] = ["", "", ""];
  for await (const text of texts) {
    let from = 0;
    for (let i = 0; i < text.length; i++) {
      const char = text[i];
      if (inString) {
        inString = escaped || char !== '"';
        escaped = !escaped && char === "\\";
      } else if (char === '"') inString = true;
      else if (char === "{" || char === "[") {
        if (++depth !== 2 && !(depth === 3 && list)) continue;
        rest += text.slice(from, i);
        from = i;
        if (depth === 3) inItem = true;
        else list = /"(features|elements)"\s*:\s*$/.exec(rest.slice(-200))?.[1] ?? "";
      } else if ((char === "}" || char === "]") && --depth === 2 && inItem) {
        take(item + text.slice(from, i + 1), list);
        [item, from, inItem] = ["", i + 1, false];
      }
    }
    if (inItem) item += text.slice(from);
    else rest = rest.slice(0, 4096) + (rest.slice(4096) + text.slice(from)).slice(-4096);
  }
  if (depth > 0) throw new ContentError("is truncated: the JSON stops before its end. Download it again");
  return rest;
}

function readElement({ type, id, lon, lat, nodes = [], geometry, members, tags }: OverpassElement, sink: ElementSink) {
  if (type === "node") sink.node(id, lon, lat, tags);
  else if (type === "relation") sink.relation(id, members ?? [], tags ?? {});
  else if (type === "way") {
    geometry?.forEach((point, i) => point && sink.node(nodes[i], point.lon, point.lat));
    sink.way(id, nodes, tags ?? {});
  }
}

function readFeature({ id, properties, geometry }: Feature, ordinal: number, sink: ElementSink): void {
  if (!geometry) return;
  const tags: Record<string, string> = {};
  // osmtogeojson nests the tags unless it is told to flatten them.
  const nested = typeof properties?.tags === "object" ? properties.tags : undefined;
  for (const [key, value] of Object.entries(nested ?? properties ?? {})) {
    if (typeof value === "string" || typeof value === "number") tags[key] = String(value);
    else if (typeof value === "boolean") tags[key] = value ? "yes" : "no";
  }
  const addNode = ([lon, lat]: number[], nodeTags?: Tags) => {
    const nodeId = nodeIdAt(lon, lat);
    sink.node(nodeId, lon, lat, nodeTags);
    return nodeId;
  };
  const { type, coordinates } = geometry;
  if (type === "Point") addNode(coordinates as number[], tags);

  const osmId = [tags["@id"], id, tags.osm_id, properties?.id]
    .map(String)
    .find((text) => /^(\w+\/|w)?-?\d+$/.test(text));
  if (osmId?.startsWith("relation/")) return;
  const wayId = osmId === undefined ? -ordinal : Number(osmId.replace(/^\D*?(?=-?\d)/, ""));
  let lines: number[][][] = [];
  if (type === "LineString") lines = [coordinates as number[][]];
  else if (type === "MultiLineString") lines = coordinates as number[][][];
  // Some exporters write every closed way as a polygon, roundabouts too.
  else if (type === "Polygon") lines = (coordinates as number[][][]).slice(0, 1);
  // No node has the id NaN, so the parts of a multi-line are read as one way with gaps.
  const nodes = lines.flatMap((line, i) => [...(i > 0 ? [NaN] : []), ...line.map((point) => addNode(point))]);
  if (nodes.length > 0) sink.way(wayId, nodes, tags);
}

/**
 * GeoJSON has no node ids, so one is made from the low 26 bits of each coordinate. It is the same in every export, and
 * differs for any two points within 6.7 degrees of each other.
 */
function nodeIdAt(lon: number, lat: number): number {
  const lowBits = (degrees: number) => Math.round(degrees * UNITS_PER_DEGREE) & (2 ** 26 - 1);
  return lowBits(lat) * 2 ** 26 + lowBits(lon);
}
