/** `[lon, lat]` in degrees. */
export type Position = [lon: number, lat: number];

/** A box whose west is greater than its east crosses longitude 180. */
export type Box = [west: number, south: number, east: number, north: number];

export const METRES_PER_DEGREE = 111_195;
const RADIANS = Math.PI / 180;

/** The short way round, so that roads on both sides of longitude 180 are neighbours. */
export function wrapDegrees(degrees: number): number {
  return degrees - 360 * Math.round(degrees / 360);
}

/** On a plane laid at the mean latitude: exact to a part in a thousand over a few hundred kilometres. */
export function distanceM([lonA, latA]: Position, [lonB, latB]: Position): number {
  const east = wrapDegrees(lonB - lonA) * Math.cos(((latA + latB) / 2) * RADIANS);
  const north = latB - latA;
  return Math.sqrt(east * east + north * north) * METRES_PER_DEGREE;
}

/** Degrees clockwise from north, in `[0, 360)`. */
export function headingOf([lonA, latA]: Position, [lonB, latB]: Position): number {
  const east = wrapDegrees(lonB - lonA) * Math.cos(((latA + latB) / 2) * RADIANS);
  return (Math.atan2(east, latB - latA) / RADIANS + 360) % 360;
}

/** The position at a share of the short way from one to another. */
export function partWay(from: Position, to: Position, share: number): Position {
  return [wrapDegrees(from[0] + wrapDegrees(to[0] - from[0]) * share), from[1] + (to[1] - from[1]) * share];
}

export function boxContains([west, south, east, north]: Box, [lon, lat]: Position): boolean {
  const withinLon = west <= east ? west <= lon && lon <= east : west <= lon || lon <= east;
  return withinLon && south <= lat && lat <= north;
}
