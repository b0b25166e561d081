import type { Feature, LineString } from "geojson";

/** To OpenStreetMap's own precision, about a centimetre. */
export const roundDegrees = (degrees: number) => Math.round(degrees * 1e7) / 1e7;

export function lineFeature(coordinates: number[][], properties: object): Feature<LineString> {
  return { type: "Feature", properties, geometry: { type: "LineString", coordinates } };
}

/** A feature a line. Only the last line closes it, so one that was cut short is not JSON. */
export async function* featureCollectionOf(features: AsyncIterable<Feature>): AsyncIterable<string> {
  let separator = "";
  yield '{"type":"FeatureCollection","features":[';
  for await (const feature of features) {
    yield `${separator}\n${JSON.stringify(feature)}`;
    separator = ",";
  }
  yield "\n]}\n";
}
