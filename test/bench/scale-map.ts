/**
 * A made-up country as an OSM PBF file. Towns are jittered lattices with gaps, dead ends and one-way streets, as real
 * ones have, and only main roads run from one town to the next.
 */
import { writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { PbfWriter } from "pbf";
import { seededRandom } from "../../backend/simulation/random.ts";

const TOWN_JUNCTIONS = 24;
/** In OSM's units of 1e-7 degrees: about 90 m between junctions, and 1.3 km between towns. */
const [BLOCK, COUNTRYSIDE] = [8000, 120_000];
const ORIGIN = [-50_000_000, 390_000_000];
/** Every `every`th line of the lattice is of this class, and has this share of its links. */
const LINES = [
  { every: 96, highway: "trunk", share: 1 },
  { every: 12, highway: "primary", share: 1 },
  { every: 4, highway: "tertiary", share: 0.85 },
  { every: 1, highway: "residential", share: 0.6 },
];
const BENDS_A_LINK = 3;
const ELEMENTS_A_BLOCK = 8000;

function layOut(towns) {
  const random = seededRandom(towns);
  const side = towns * TOWN_JUNCTIONS;
  const [lons, lats, ways] = [[], [], []];
  const addNode = (lon, lat, jitter) => {
    lons.push(Math.round(lon + (random() - 0.5) * jitter));
    return lats.push(Math.round(lat + (random() - 0.5) * jitter)) - 1;
  };
  const along = (i) => i * BLOCK + Math.floor(i / TOWN_JUNCTIONS) * COUNTRYSIDE;
  for (let i = 0; i < side * side; i++) {
    addNode(ORIGIN[0] + along(i % side), ORIGIN[1] + along(Math.floor(i / side)), BLOCK / 2);
  }

  function addLine(line, junctionAt) {
    const { highway, share } = LINES.find(({ every }) => line % every === 0);
    let way;
    for (let i = 1; i < side; i++) {
      const present = share === 1 || (i % TOWN_JUNCTIONS !== 0 && random() < share);
      if (!present || random() < 0.2) way = undefined;
      if (!present) continue;
      const [from, to] = [junctionAt(i - 1), junctionAt(i)];
      if (!way) {
        const oneway = highway === "residential" && random() < 0.2 ? (random() < 0.5 ? "yes" : "-1") : "no";
        ways.push((way = { nodes: [from], tags: { highway, oneway, name: `Street ${ways.length >> 1}` } }));
      }
      for (let bend = 1; bend <= BENDS_A_LINK; bend++) {
        const [lon, lat] = [lons, lats].map((all) => all[from] + ((all[to] - all[from]) * bend) / (BENDS_A_LINK + 1));
        way.nodes.push(addNode(lon, lat, BLOCK / 16));
      }
      way.nodes.push(to);
    }
  }
  for (let line = 0; line < side; line++) {
    addLine(line, (i) => line * side + i);
    addLine(line, (i) => i * side + line);
  }
  return { lons, lats, ways };
}

function message(write) {
  const writer = new PbfWriter();
  write(writer);
  return writer.finish();
}

const deltas = (values) => values.map((value, i) => value - (i > 0 ? values[i - 1] : 0));

// The field numbers below are those of OSM's fileformat.proto and osmformat.proto.
function fileBlock(type, content) {
  const blob = message((out) => {
    out.writeVarintField(2, content.length);
    out.writeBytesField(3, deflateSync(content, { level: 1 }));
  });
  const header = message((out) => {
    out.writeStringField(1, type);
    out.writeVarintField(3, blob.length);
  });
  const size = Buffer.alloc(4);
  size.writeUInt32BE(header.length);
  return Buffer.concat([size, header, blob]);
}

function dataBlock(writeGroup) {
  const strings = new Map([["", 0]]);
  const indexOf = (text) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const group = message((out) => writeGroup(out, indexOf));
  const table = message((out) => [...strings.keys()].forEach((text) => out.writeStringField(1, text)));
  const block = message((out) => [table, group].forEach((part, i) => out.writeBytesField(i + 1, part)));
  return fileBlock("OSMData", block);
}

/** A square of `towns` by `towns`. */
export function writeCountry(file, towns) {
  const { lons, lats, ways } = layOut(towns);
  const features = message((out) => ["OsmSchema-V0.6", "DenseNodes"].forEach((name) => out.writeStringField(4, name)));
  const blocks = [fileBlock("OSMHeader", features)];
  for (let first = 0; first < lons.length; first += ELEMENTS_A_BLOCK) {
    const [x, y] = [lons, lats].map((all) => all.slice(first, first + ELEMENTS_A_BLOCK));
    const dense = message((out) => {
      out.writePackedSVarint(1, deltas(x.map((_, i) => first + i + 1)));
      out.writePackedSVarint(8, deltas(y));
      out.writePackedSVarint(9, deltas(x));
    });
    blocks.push(dataBlock((out) => out.writeBytesField(2, dense)));
  }
  for (let first = 0; first < ways.length; first += ELEMENTS_A_BLOCK) {
    const writeWays = (group, indexOf) =>
      ways.slice(first, first + ELEMENTS_A_BLOCK).forEach(({ nodes, tags }, i) =>
        group.writeMessage(3, (_, out) => {
          out.writeVarintField(1, first + i + 1);
          out.writePackedVarint(2, Object.keys(tags).map(indexOf));
          out.writePackedVarint(3, Object.values(tags).map(indexOf));
          out.writePackedSVarint(8, deltas(nodes.map((node) => node + 1)));
        }),
      );
    blocks.push(dataBlock(writeWays));
  }
  writeFileSync(file, Buffer.concat(blocks));
}
