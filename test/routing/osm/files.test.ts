import { truncate } from "node:fs/promises";
import { tmpdir } from "node:os";
import { deflateSync, gzipSync } from "node:zlib";
import { PbfWriter } from "pbf";
import { describe, expect, test } from "vitest";
import { loadMap, MapError } from "../../../routing/load-map.ts";
import { withFile } from "../../support/draw-map.ts";

const BIG = 2 ** 40 + 1;
const NODES = [
  [-7, 13.4, 52.5],
  [BIG, 13.401, 52.5],
  [3, 13.402, 52.5],
];
const NAME = 'Straße "{x}" \\';
const TAGS = { highway: "primary", name: NAME };

const nodesXml = NODES.map(([id, lon, lat]) => `<node id="${id}" lon="${lon}" lat="${lat}"/>`).join("\n");
const tagsXml = `<tag k="highway" v="primary"/><tag k="name" v='${NAME}'/>`;
const wayXml = `<way id="-5">${NODES.map(([id]) => `<nd ref="${id}"/>`).join("")}${tagsXml}</way>`;
const osm = (...parts) => `<?xml version="1.0" encoding="UTF-8"?>\n<osm>\n${parts.join("\n")}\n</osm>\n`;
const XML = osm(nodesXml, wayXml);

const line = { type: "LineString", coordinates: NODES.map(([, lon, lat]) => [lon, lat]) };
const collection = (...features) =>
  JSON.stringify({ type: "FeatureCollection", bbox: [0, 0, 1, 1], features }, null, 1);
const GEOJSON = collection({ type: "Feature", id: "way/5", properties: TAGS, geometry: line });

function message(write) {
  const pbf = new PbfWriter();
  write(pbf);
  return pbf.finish();
}

function block(type, bytes, compression = 3) {
  const blob = message((pbf) => pbf.writeBytesField(compression, compression === 1 ? bytes : deflateSync(bytes)));
  const header = message((pbf) => (pbf.writeStringField(1, type), pbf.writeVarintField(3, blob.length)));
  return Buffer.concat([Buffer.from([0, 0, 0, header.length]), header, blob]);
}

function pbfFile({ dense = true, feature = "DenseNodes", compression = 3 } = {}) {
  const deltas = (values) => values.map((value, i) => value - (values[i - 1] ?? 0));
  const [ids, lons, lats] = [1, 1e6, 1e6].map((scale, column) => NODES.map((node) => Math.round(node[column] * scale)));
  const data = message((pbf) => {
    const group = (field, write) =>
      pbf.writeBytesField(
        2,
        message((inner) => inner.writeBytesField(field, message(write))),
      );
    const strings = ["", "highway", "primary", "name", NAME, "traffic_signals"];
    pbf.writeBytesField(
      1,
      message((table) => strings.forEach((text) => table.writeStringField(1, text))),
    );
    if (dense) {
      group(2, (nodes) => {
        [
          [1, ids],
          [8, lats],
          [9, lons],
        ].forEach(([field, values]) => nodes.writePackedSVarint(field, deltas(values)));
        nodes.writePackedVarint(10, [0, 1, 5, 0, 0]);
      });
    } else {
      ids.forEach((id, i) =>
        group(1, (node) =>
          [
            [1, id],
            [8, lats[i]],
            [9, lons[i]],
          ].forEach((pair) => node.writeSVarintField(...pair)),
        ),
      );
    }
    group(3, (way) => {
      way.writeVarintField(1, -5);
      way.writePackedVarint(2, [1, 3]);
      way.writePackedVarint(3, [2, 4]);
      way.writePackedSVarint(8, deltas(ids));
    });
    pbf.writeVarintField(17, 1000);
  });
  return Buffer.concat([
    block(
      "OSMHeader",
      message((pbf) => pbf.writeStringField(4, feature)),
    ),
    block("OSMData", data, compression),
  ]);
}

const load = (content, options?) => withFile(content, (file) => loadMap(file, options));

describe("one road, however it is written", () => {
  const geometry = NODES.map(([, lon, lat]) => ({ lon, lat }));
  test.each([
    ["PBF", pbfFile()],
    ["PBF with plain nodes and no compression", pbfFile({ dense: false, compression: 1 })],
    ["XML", XML],
    ["gzipped XML", gzipSync(XML)],
    ["XML with a byte order mark", `\ufeff${XML}`],
    ["XML after a blank line", `\r\n${XML}`],
    ["XML in UTF-16", Buffer.from(`\ufeff${XML}`, "utf16le")],
    ["XML in Latin-1", Buffer.from(XML.replace("UTF-8", "ISO-8859-1"), "latin1")],
    ["XML with ways before nodes", osm(wayXml, nodesXml)],
    ["XML with everything twice", osm(nodesXml, wayXml, nodesXml, wayXml)],
    ["XML with a deleted way", osm(nodesXml, wayXml, wayXml.replace('id="-5"', 'id="6" action="delete"'))],
    [
      "XML from out geom",
      osm(
        `<way id="-5">${NODES.map(([id, lon, lat]) => `<nd ref="${id}" lon="${lon}" lat="${lat}"/>`).join("")}${tagsXml}</way>`,
      ),
    ],
    [
      "Overpass JSON",
      JSON.stringify({ elements: [{ type: "way", id: -5, nodes: NODES.map(([id]) => id), geometry, tags: TAGS }] }),
    ],
  ])("%s", async (_, content) => {
    const { graph } = await load(content);
    expect(graph.segmentCount).toBe(2);
    expect(graph.nodeIdsOf(0)).toEqual([-7, BIG, 3]);
    expect(graph.describe(0)).toMatchObject({ id: "-5:-7:3", name: NAME, line: line.coordinates });
    expect(graph.indexOf("-5:3:-7")).toBe(1);
  });

  test.each([
    ["GeoJSON", GEOJSON],
    ["gzipped GeoJSON with a byte order mark", gzipSync(`\ufeff${GEOJSON}`)],
    ["GeoJSON with nested tags", collection({ properties: { id: 5, tags: TAGS }, geometry: line }, { geometry: null })],
    [
      "GeoJSON longer than a chunk",
      collection({ id: "way/5", properties: { note: '\\"}é'.repeat(100_000), ...TAGS }, geometry: line }),
    ],
    [
      "a multi-line",
      collection({
        properties: { osm_id: "5", ...TAGS },
        geometry: { type: "MultiLineString", coordinates: [line.coordinates] },
      }),
    ],
  ])("%s", async (_, content) => {
    const { graph } = await load(content);
    expect(graph.segmentCount).toBe(2);
    expect(graph.describe(0)).toMatchObject({
      id: (await load(GEOJSON)).graph.idOf(0),
      name: NAME,
      line: line.coordinates,
    });
    expect(graph.wayIdOf(0)).toBe(5);
  });

  test("a node's tags are read from dense PBF nodes and from GeoJSON points", async () => {
    const signal = {
      properties: { highway: "traffic_signals" },
      geometry: { type: "Point", coordinates: line.coordinates[1] },
    };
    for (const content of [pbfFile(), collection(signal, { properties: TAGS, geometry: line })]) {
      expect((await load(content)).graph.hasSignal(0)).toBe(true);
    }
  });
});

describe("a map that cannot be used says why", () => {
  const damaged = pbfFile();
  damaged.fill(7, damaged.length - 30, damaged.length - 10);
  const inMetres = {
    type: "LineString",
    coordinates: [
      [1491681, 6891041],
      [1491781, 6891041],
    ],
  };
  test.each([
    ["is empty", ""],
    ["is truncated", pbfFile().subarray(0, -9)],
    ["is truncated", XML.slice(0, -30)],
    ["is truncated", GEOJSON.slice(0, -30)],
    ["is truncated", gzipSync(XML).subarray(0, -20)],
    ["is a damaged PBF file", damaged],
    ["is a history file", pbfFile({ feature: "HistoricalInformation" })],
    ["is compressed with Zstandard", pbfFile({ compression: 7 })],
    ['is an HTML page ("429 Too Many Requests")', "<!DOCTYPE html><html><title>429 Too Many Requests</title>"],
    ["is an HTML page", '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml"></html>'],
    [
      "Overpass said: runtime error: Query timed out",
      osm(nodesXml, wayXml, "<remark> runtime error: Query timed out </remark>"),
    ],
    ["Overpass said: runtime error", JSON.stringify({ elements: [], remark: "runtime error: out of memory" })],
    ["it begins with <gpx>", "<gpx></gpx>"],
    ["is not well-formed XML", XML.replace("</way>", "</node>")],
    ['has lat="52,5", which is no number, on line 3', XML.replace("52.5", "52,5")],
    ["is JSON, but not a map", '{"error": "rate limit"}'],
    ["has a malformed item, number 1", GEOJSON.replace('"Feature"', "Feature")],
    ["not [lon, lat] in WGS 84 degrees", collection({ properties: TAGS, geometry: inMetres })],
    ["is a bzip2 archive", "BZh91AY&SY"],
    ["is not OSM PBF, OSM XML or an Overpass GeoJSON export", "lon,lat\n1,2\n"],
    ["has no roads: there are no ways in it", osm(nodesXml)],
    ["has no roads to drive on", XML.replace("primary", "footway")],
    ["has ways but none of their nodes", osm(wayXml)],
  ])("%s", async (cause, content) => {
    const error = await load(content).catch((error) => error);
    expect(error).toBeInstanceOf(MapError);
    expect(error.message).toContain(cause);
  });

  test.each([
    [{ timeZone: "Mars/Olympus" }, "Use an IANA name"],
    [{ drivingSide: "middle" }, '"left" or "right"'],
    [{ bbox: [13, 53, 14, 52] }, "south below north"],
    [{ bbox: [52, 13, 53, 14] }, "has no roads inside the box"],
  ])("%j", async (options, cause) => {
    await expect(load(XML, options)).rejects.toThrow(cause);
  });

  test("a file too large to be worth reading", async () => {
    const refusal = withFile(pbfFile(), async (file) => {
      await truncate(file, 401e6);
      return loadMap(file);
    });
    await expect(refusal).rejects.toThrow("more than 400 MB. Choose a part of it with --bbox");
  });

  test("a missing file, or a folder", async () => {
    await expect(loadMap("no-such.osm")).rejects.toThrow("The map no-such.osm does not exist.");
    await expect(loadMap(tmpdir())).rejects.toThrow("is a folder");
  });
});

test.each([
  ["after", XML],
  ["before", osm(wayXml, nodesXml)],
])("a box clips ways that come %s their nodes", async (_, content) => {
  const { graph, report } = await load(content, { bbox: [13.3, 52.4, 13.4015, 52.6] });
  expect(graph.idOf(0)).toBe(`-5:-7:${BIG}`);
  expect(report).toMatchObject({ read: { nodes: 3, ways: 1 }, kept: { ways: 1 }, gaps: { ways: 1, missingNodes: 1 } });
});
