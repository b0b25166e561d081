import { UNITS_PER_DEGREE, type ElementSink, type Member, type Tags } from "./elements.ts";
import { checkElement } from "./extract.ts";
import { itemOf, listAt, numberAt, tagsOf, textOf, type Item } from "./json-shapes.ts";
import { ContentError, refuseUnfinished } from "./map-error.ts";

/** Reads Overpass's GeoJSON export, or its own JSON, one list item at a time. */
export async function readJson(texts: AsyncIterable<string>, sink: ElementSink): Promise<void> {
  let count = 0;
  const rest = await splitItems(texts, (text, list) => {
    count++;
    try {
      if (list === "features") readFeature(JSON.parse(text) as Item, count, sink);
      else readElement(JSON.parse(text) as Item, sink);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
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
        checkElement(0, ++depth);
        if (depth !== 2 && !(depth === 3 && list)) continue;
        rest += text.slice(from, i);
        from = i;
        if (depth === 3) inItem = true;
        else list = /"(features|elements)"\s*:\s*$/.exec(rest.slice(-200))?.[1] ?? "";
      } else if ((char === "}" || char === "]") && --depth === 2 && inItem) {
        take(item + text.slice(from, i + 1), list);
        [item, from, inItem] = ["", i + 1, false];
      }
    }
    checkElement(item.length, depth);
    if (inItem) item += text.slice(from);
    else rest = rest.slice(0, 4096) + (rest.slice(4096) + text.slice(from)).slice(-4096);
  }
  if (depth > 0) throw new ContentError("is truncated: the JSON stops before its end. Download it again");
  return rest;
}

function readElement(element: Item, sink: ElementSink): void {
  const { type, lon, lat } = element;
  if (type !== "node" && type !== "way" && type !== "relation") return;
  const [id, tags] = [numberAt("id", element.id), tagsOf(element.tags)];
  // The sink judges positions, and says what is wrong with them.
  if (type === "node") return sink.node(id, lon as number, lat as number, element.tags ? tags : undefined);
  if (type === "relation") {
    const members = listAt("members", element.members ?? []).map((member) => {
      const { type, ref, role } = itemOf(member);
      return { type: textOf(type) as Member["type"], ref: numberAt("a member's ref", ref), role: textOf(role) };
    });
    return sink.relation(id, members, tags);
  }
  const nodes = listAt("nodes", element.nodes ?? []).map((node) => numberAt("each of nodes", node));
  listAt("geometry", element.geometry ?? []).forEach((point, i) => {
    if (point && i < nodes.length) sink.node(nodes[i], itemOf(point).lon as number, itemOf(point).lat as number);
  });
  sink.way(id, nodes, tags);
}

function readFeature(feature: Item, ordinal: number, sink: ElementSink): void {
  if (!feature.geometry) return;
  const properties = itemOf(feature.properties);
  // osmtogeojson nests the tags unless it is told to flatten them.
  const tags = tagsOf(properties.tags && typeof properties.tags === "object" ? properties.tags : properties);
  const addNode = (position: unknown, nodeTags?: Tags) => {
    const [lon, lat] = listAt("a position", position) as number[];
    const nodeId = typeof lon === "number" && typeof lat === "number" ? nodeIdAt(lon, lat) : NaN;
    sink.node(nodeId, lon, lat, nodeTags);
    return nodeId;
  };
  const { type, coordinates } = itemOf(feature.geometry);
  if (type === "Point") addNode(coordinates, tags);

  const osmId = [tags["@id"], feature.id, tags.osm_id, properties.id]
    .map(textOf)
    .find((text) => /^(\w+\/|w)?-?\d+$/.test(text));
  if (osmId?.startsWith("relation/")) return;
  const wayId = osmId === undefined ? -ordinal : Number(osmId.replace(/^\D*?(?=-?\d)/, ""));
  let lines: unknown[] = [];
  if (type === "LineString") lines = [coordinates];
  else if (type === "MultiLineString") lines = listAt("coordinates", coordinates);
  // Some exporters write every closed way as a polygon, roundabouts too.
  else if (type === "Polygon") lines = listAt("coordinates", coordinates).slice(0, 1);
  // No node has the id NaN, so the parts of a multi-line are read as one way with gaps.
  const nodes = lines.flatMap((line, i) => [
    ...(i > 0 ? [NaN] : []),
    ...listAt("coordinates", line).map((point) => addNode(point)),
  ]);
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
