export interface RoadClass {
  /** The OSM `highway` value, or `ferry`. */
  name: string;
  /** Where roads meet, the higher rank has priority. */
  rank: number;
  /** The speed on an empty road that has no limit tagged. */
  kmh: number;
  /** No faster than this whatever the limit: a lane with a national limit of 100 is still a lane. */
  topKmh: number;
  /** The most vehicles an hour that one lane carries between junctions. */
  laneVph: number;
  /** Set where a car needs a tag that lets it in. */
  closed?: true;
}

export const ROAD_CLASSES: readonly RoadClass[] = [
  { name: "motorway", rank: 8, kmh: 105, topKmh: 125, laneVph: 2000 },
  { name: "motorway_link", rank: 6, kmh: 60, topKmh: 90, laneVph: 1800 },
  { name: "trunk", rank: 7, kmh: 85, topKmh: 110, laneVph: 1900 },
  { name: "trunk_link", rank: 6, kmh: 50, topKmh: 80, laneVph: 1800 },
  { name: "primary", rank: 6, kmh: 65, topKmh: 95, laneVph: 1800 },
  { name: "primary_link", rank: 5, kmh: 45, topKmh: 65, laneVph: 1800 },
  { name: "secondary", rank: 5, kmh: 55, topKmh: 85, laneVph: 1800 },
  { name: "secondary_link", rank: 4, kmh: 40, topKmh: 60, laneVph: 1800 },
  { name: "tertiary", rank: 4, kmh: 45, topKmh: 75, laneVph: 1800 },
  { name: "tertiary_link", rank: 3, kmh: 35, topKmh: 55, laneVph: 1800 },
  { name: "unclassified", rank: 3, kmh: 40, topKmh: 65, laneVph: 1800 },
  { name: "residential", rank: 2, kmh: 30, topKmh: 50, laneVph: 1800 },
  { name: "road", rank: 2, kmh: 25, topKmh: 50, laneVph: 1800 },
  { name: "living_street", rank: 1, kmh: 10, topKmh: 20, laneVph: 600 },
  { name: "service", rank: 1, kmh: 15, topKmh: 30, laneVph: 600 },
  { name: "track", rank: 0, kmh: 10, topKmh: 25, laneVph: 300 },
  { name: "busway", rank: 3, kmh: 35, topKmh: 70, laneVph: 1200, closed: true },
  { name: "pedestrian", rank: 0, kmh: 7, topKmh: 15, laneVph: 300, closed: true },
  { name: "ferry", rank: 0, kmh: 15, topKmh: 70, laneVph: 200, closed: true },
];

/** Rows of `ROAD_CLASSES` by name. */
export const ROAD_CLASS_ROWS = new Map(ROAD_CLASSES.map(({ name }, row) => [name, row]));
