// One small map, in each format that is read.
import { deflateSync } from "node:zlib";
import { PbfWriter } from "pbf";

const NODES = [
  [1, 13.4, 52.5],
  [2, 13.401, 52.5],
  [3, 13.402, 52.5],
  [4, 13.401, 52.501],
];
const MAIN = { highway: "primary", name: "Main", maxspeed: "50", lanes: "2", destination: "North", maxheight: "3.5" };
const SIDE = { highway: "residential", oneway: "no", "access:conditional": "no @ (Mo-Fr 07:00-09:00)" };
const WAYS = [
  { id: 1, nodes: [1, 2, 3], tags: MAIN },
  { id: 2, nodes: [2, 4], tags: SIDE },
];
const SIGNAL = { highway: "traffic_signals" };
const BAN = { type: "restriction", restriction: "no_left_turn" };
const MEMBERS = [
  { type: "way", ref: 2, role: "from" },
  { type: "node", ref: 2, role: "via" },
  { type: "way", ref: 1, role: "to" },
];

const each = (items, write) => items.map(write).join("");
const tagsXml = (tags) => each(Object.entries(tags), ([k, v]) => `<tag k="${k}" v="${v}"/>`);
export const XML = `<?xml version="1.0" encoding="UTF-8"?>\n<osm>
${each(NODES, ([id, lon, lat]) => `<node id="${id}" lon="${lon}" lat="${lat}">${tagsXml(id === 2 ? SIGNAL : {})}</node>\n`)}
${each(WAYS, ({ id, nodes, tags }) => `<way id="${id}">${each(nodes, (ref) => `<nd ref="${ref}"/>`)}${tagsXml(tags)}</way>\n`)}
<relation id="1">${each(MEMBERS, ({ type, ref, role }) => `<member type="${type}" ref="${ref}" role="${role}"/>`)}${tagsXml(BAN)}</relation>
</osm>`;

export const OVERPASS = {
  elements: [
    ...NODES.map(([id, lon, lat]) => ({ type: "node", id, lon, lat, tags: id === 2 ? SIGNAL : undefined })),
    ...WAYS.map((way) => ({ type: "way", ...way })),
    { type: "relation", id: 1, members: MEMBERS, tags: BAN },
  ],
};

export const GEOJSON = {
  type: "FeatureCollection",
  features: [
    ...WAYS.map(({ id, nodes, tags }) => ({
      id: `way/${id}`,
      properties: tags,
      geometry: { type: "LineString", coordinates: nodes.map((node) => NODES[node - 1].slice(1)) },
    })),
    { properties: SIGNAL, geometry: { type: "Point", coordinates: NODES[1].slice(1) } },
  ],
};

/** From `[field, kind, value]`, where the kind is as in the writer's method. */
export function message(...fields) {
  const pbf = new PbfWriter();
  for (const [field, kind, value] of fields)
    pbf[`write${kind}${kind.startsWith("Packed") ? "" : "Field"}`](field, value);
  return Buffer.from(pbf.finish());
}

const STRINGS = ["", ...[MAIN, SIDE, SIGNAL, BAN].flatMap(Object.entries).flat(), "from", "via", "to"];
const indexes = (texts) => texts.map((text) => STRINGS.indexOf(text));
const deltas = (values) => values.map((value, i) => value - (values[i - 1] ?? 0));
const column = (index, scale) => deltas(NODES.map((node) => Math.round(node[index] * scale)));
const tagged = (id, tags) => [
  [1, "Varint", id],
  [2, "PackedVarint", indexes(Object.keys(tags))],
  [3, "PackedVarint", indexes(Object.values(tags))],
];
const group = (field, ...fields) => [2, "Bytes", message([field, "Bytes", message(...fields)])];

export const PBF_DATA = message(
  [1, "Bytes", message(...STRINGS.map((text) => [1, "String", text]))],
  group(
    2,
    [1, "PackedSVarint", column(0, 1)],
    [8, "PackedSVarint", column(2, 1e7)],
    [9, "PackedSVarint", column(1, 1e7)],
    [10, "PackedVarint", [0, ...indexes(Object.entries(SIGNAL)[0]), 0, 0, 0]],
  ),
  ...WAYS.map(({ id, nodes, tags }) => group(3, ...tagged(id, tags), [8, "PackedSVarint", deltas(nodes)])),
  group(
    4,
    ...tagged(1, BAN),
    [8, "PackedVarint", indexes(["from", "via", "to"])],
    [9, "PackedSVarint", deltas([2, 2, 1])],
    [10, "PackedVarint", [1, 0, 1]],
  ),
);

function block(type, bytes) {
  const blob = message([3, "Bytes", deflateSync(bytes)]);
  const header = message([1, "String", type], [3, "Varint", blob.length]);
  return Buffer.concat([Buffer.from([0, 0, 0, header.length]), header, blob]);
}

export const pbfOf = (data) =>
  Buffer.concat([block("OSMHeader", message([4, "String", "DenseNodes"])), block("OSMData", data)]);
