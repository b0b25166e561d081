import { z } from "zod";
import { Certainty, Ranged, StepsQuery } from "./insight.ts";
import { LineString } from "./map.ts";
import { Position, suppressed, Timestamp } from "./values.ts";

export const MOST_CORRIDOR_POINTS = 25;

const CorridorName = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]{1,120}$/u, "must be 1 to 120 printable characters");

export const CorridorRequest = z.strictObject({
  name: CorridorName.optional().describe("Default: after its first and last road"),
  points: z.array(Position).min(2).max(MOST_CORRIDOR_POINTS).describe("Joined by the fastest route on empty roads"),
});
export type CorridorRequest = z.infer<typeof CorridorRequest>;
export const CorridorQuery = z.strictObject({
  dryRun: z.stringbool().default(false).describe("Finds the route, and saves nothing"),
});
export const CorridorChange = z.strictObject({ name: CorridorName });

export const Corridor = z.object({
  id: z.string().describe("Empty in a dry run"),
  name: z.string(),
  points: z.array(Position),
  lengthM: z.number(),
  freeFlowS: z.number().describe("On empty roads, with turns and signals"),
  unmappedM: z.number().describe("How much of it the present map has no road for"),
  segments: z.array(
    z.object({ id: z.string(), name: z.string(), fromM: z.number(), toM: z.number(), freeFlowKmh: z.number() }),
  ),
  geometry: LineString,
});
export type Corridor = z.infer<typeof Corridor>;
export const Corridors = z.object({ corridors: z.array(Corridor) });
export type Corridors = z.infer<typeof Corridors>;
export const DeletedCorridor = z.object({ deleted: z.literal(true) });

export const TravelTimes = Ranged.extend({
  ...suppressed,
  stepS: z.number(),
  freeFlowS: z.number(),
  steps: z.array(
    z.object({
      start: Timestamp,
      certainty: Certainty,
      travelS: z.number().nullable().describe("For a vehicle that enters at `start`. Null if closed, or unmeasured"),
      measuredShare: z.number().describe("Of the length. The rest, where nobody drove, is taken at free flow"),
      closed: z.literal(true).optional(),
    }),
  ),
});
export type TravelTimes = z.infer<typeof TravelTimes>;

export const DiagramQuery = StepsQuery.extend({
  trajectories: z.coerce.number().int().min(0).max(1000).default(150).describe("At most this many, picked by trip id"),
});
export const Diagram = Ranged.extend({
  stepS: z.number(),
  kmh: z
    .array(z.array(z.number().nullable()))
    .describe("For each of the corridor's segments, the speed in each step: 0 if closed, null if nobody drove"),
  trips: z.number().describe("How many drive any of it"),
  trajectories: z.array(
    z.object({
      trip: z.string(),
      lines: z
        .array(z.array(z.tuple([z.number(), z.number()])))
        .describe("[seconds after `from`, metres along]; a line for each time that it joins the corridor"),
    }),
  ),
});
export type Diagram = z.infer<typeof Diagram>;
