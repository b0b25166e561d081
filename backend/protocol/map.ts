import { z } from "zod";
import { Bbox, Position } from "./values.ts";

export const LineString = z.object({ type: z.literal("LineString"), coordinates: z.array(Position) });

export const Segment = z.object({
  id: z.string(),
  name: z.string(),
  class: z.string(),
  lengthM: z.number(),
  lanes: z.number(),
  freeFlowKmh: z.number(),
  capacityVph: z.number(),
  greenShare: z.number().optional().describe("Of the signal at its end, if it has one"),
  barred: z
    .literal(true)
    .optional()
    .describe("A correction has taken this direction away, or the one that opened it is withdrawn"),
  bannedTurns: z.array(z.string()).optional().describe("The segments into which corrections ban turning from this one"),
  geometry: LineString,
});
export type Segment = z.infer<typeof Segment>;

export const MapSummary = z.object({
  backdrops: z.array(z.string()).optional().describe("The sites from which the page may load backdrop tiles"),
  name: z.string(),
  bounds: Bbox,
  segmentCount: z.number(),
  timeZone: z.string(),
  drivingSide: z.enum(["left", "right"]),
  attribution: z.string(),
  demo: z.boolean().describe("Whether the trips are those of simulated drivers"),
});
export type MapSummary = z.infer<typeof MapSummary>;

export const MapSegments = z
  .object({
    ids: z.array(z.string()),
    names: z.array(z.string()),
    classes: z.array(z.string()),
    lines: z.array(z.array(z.number())).describe("lon, lat, lon, lat, … in driving order"),
    opposites: z.array(z.number()).describe("The index of the other direction of the same road, or -1"),
  })
  .describe("Every segment of the map, as columns of equal length");
export type MapSegments = z.infer<typeof MapSegments>;
