/** The roads and their traffic at an instant, as a Mapbox Vector Tile. */
import { fromGeojsonVt } from "@maplibre/vt-pbf";
import GeoJsonVt from "geojson-vt";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { TileAddress } from "../../protocol/exports.ts";
import { tenths } from "../../protocol/values.ts";
import type { Atlas } from "../../traffic/atlas.ts";
import type { Pace } from "../../traffic/exports/pace.ts";
import { isShown, shownCount } from "../../traffic/suppression.ts";
import { loadOf } from "../../traffic/view/measures.ts";
import { lineFeature } from "./geojson.ts";
import { boxOfTile } from "./tile-grid.ts";

const EXTENT = 4096;
/** Lines run this far past the edge, so that a wide one is not cut off there. */
const BUFFER = 64;
const CUT_AT_ONCE = 300;
/** By a road's rank, from a track up to a motorway: the least zoom at which it is there even when empty. */
const LEAST_ZOOM = [14, 14, 13, 13, 12, 11, 9, 0, 0];

export const LAYER = {
  id: "roads",
  fields: {
    segment: "String",
    road: "String",
    class: "String",
    count: "Number",
    load: "Number",
    kmh: "Number",
    delayS: "Number",
    retired: "Boolean",
  },
};

export interface Instant {
  counts: Int32Array;
  /** How many vehicles each declared one stands for. */
  weight: number;
  /** Of the present map's segments only. */
  travelMsOf: (segment: SegmentIndex) => number;
  /** A segment with fewer vehicles is an empty one, with no speed. */
  leastCount?: number;
}

function featureOf(segment: SegmentIndex, { counts, weight, travelMsOf, leastCount }: Instant, atlas: Atlas) {
  const { id, name, lengthM, line, ...details } = atlas.describe(segment);
  const count = shownCount(counts[segment], leastCount);
  const load = Math.round(100 * loadOf(segment, count * weight, atlas)) / 100;
  const known = { segment: id, road: name, class: details.class, count, load };
  if (atlas.isRetired(segment)) return lineFeature(line, { ...known, retired: true });
  if (!isShown(count, leastCount)) return lineFeature(line, known);
  const travelMs = Math.max(1, travelMsOf(segment));
  const delayS = tenths(Math.max(0, travelMs - atlas.roads.freeFlowMsOf(segment)) / 1000);
  return lineFeature(line, { ...known, kmh: tenths((lengthM * 3600) / travelMs), delayS });
}

/** A segment with a vehicle on it is there at every zoom, even one that the map has since lost. */
export async function vectorTile(address: TileAddress, instant: Instant, atlas: Atlas, pace: Pace) {
  const [{ z, x, y }, { roads }, { counts, leastCount }] = [address, atlas, instant];
  const isOccupied = (segment: SegmentIndex) => shownCount(counts[segment], leastCount) > 0;
  const segments = roads
    .segmentsIn(boxOfTile(address, BUFFER / EXTENT))
    .filter((segment) => isOccupied(segment) || z >= LEAST_ZOOM[roads.rankOf(segment)]);
  for (let retired = roads.segmentRoom; retired < counts.length; retired++) {
    if (isOccupied(retired)) segments.push(retired);
  }
  const features = [];
  for (let first = 0; first < segments.length; first += CUT_AT_ONCE) {
    const some = segments.slice(first, first + CUT_AT_ONCE).map((segment) => featureOf(segment, instant, atlas));
    // At its greatest zoom the library simplifies nothing, and so drops no short segment.
    const options = { maxZoom: z, indexMaxZoom: 0, extent: EXTENT, buffer: BUFFER };
    const tile = new GeoJsonVt({ type: "FeatureCollection", features: some }, options).getTile(z, x, y);
    features.push(...(tile?.features ?? []));
    if (pace.due) await pace.rest();
  }
  return fromGeojsonVt(features.length > 0 ? { [LAYER.id]: { features } } : {}, { version: 2, extent: EXTENT });
}
