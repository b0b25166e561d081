// Cuts the bundled city out of an Overpass GeoJSON export: the ways that can be driven, and the tags that are read.
// Usage: npx tsx scripts/cut-gothenburg.ts EXPORT.json data/gothenburg.geojson.gz
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { FeatureCollection } from "geojson";
import { RULE_KEY, rulesOfWay } from "../routing/osm/way-rules.ts";

const LABEL_KEY = /^(name|ref|destination(:ref)?(:forward|:backward)?)$/;

const [source, target] = process.argv.slice(2);
if (!target) throw new Error("Usage: cut-gothenburg.ts EXPORT.json OUTPUT.geojson.gz");

const { features, ...header } = JSON.parse(readFileSync(source, "utf8")) as FeatureCollection;
const roads = features
  .filter(({ id, geometry }) => String(id).startsWith("way/") && geometry.type === "LineString")
  .filter(({ properties }) => typeof rulesOfWay(properties ?? {}) !== "string")
  .map(({ type, id, properties, geometry }) => {
    const tags = Object.entries(properties ?? {}).filter(([key]) => RULE_KEY.test(key) || LABEL_KEY.test(key));
    return { type, id, properties: Object.fromEntries(tags), geometry };
  });
writeFileSync(target, gzipSync(JSON.stringify({ ...header, features: roads }), { level: 9 }));
console.log(`Kept ${roads.length} of ${features.length} features.`);
