import { z } from "zod";
import { CorrectionRequest } from "./corrections.ts";
import { IncidentRequest } from "./incidents.ts";
import { ProblemDetails } from "./problem.ts";
import { Intent } from "./trips.ts";
import { Position, Time, Timestamp } from "./values.ts";

export const MOST_EXTRA_TRIPS = 10_000;
/** Of incidents, and of corrections. */
export const MOST_CHANGES = 100;

export const Crowd = z
  .strictObject({
    position: Position,
    direction: z.enum(["to", "from"]).default("to"),
    count: z.number().int().min(1).max(MOST_EXTRA_TRIPS),
    start: Time.optional().describe("The first departure. Default: now"),
    overS: z.number().min(0).max(86_400).default(1800).describe("The departures are spread evenly over this long"),
    radiusM: z
      .number()
      .min(200)
      .max(100_000)
      .default(5000)
      .describe("The other ends lie on roads within this distance"),
    parkingM: z
      .number()
      .min(0)
      .max(5000)
      .optional()
      .describe("The cars stand on the streets within this distance of the position. Default: all at the position"),
  })
  .describe("The traffic of an event");
export type Crowd = z.output<typeof Crowd>;

export const WhatIfRequest = z
  .strictObject({
    incidents: z.array(IncidentRequest).max(MOST_CHANGES).default([]),
    corrections: z.array(CorrectionRequest).max(MOST_CHANGES).default([]),
    trips: z.array(Intent).max(MOST_EXTRA_TRIPS).default([]),
    crowds: z.array(Crowd).max(20).default([]),
    limit: z.number().int().min(1).max(1000).default(50).describe("How many roads and trips to list"),
  })
  .refine(
    ({ incidents, corrections, trips, crowds }) =>
      incidents.length + corrections.length + trips.length + crowds.length > 0,
    "give at least one of incidents, corrections, trips and crowds",
  )
  .refine(
    ({ trips, crowds }) => crowds.reduce((sum, { count }) => sum + count, trips.length) <= MOST_EXTRA_TRIPS,
    `trips and crowds come to over ${MOST_EXTRA_TRIPS} vehicles`,
  );
export type WhatIfRequest = z.output<typeof WhatIfRequest>;

const Pair = z.object({ before: z.number(), after: z.number() });

const Jam = z.object({
  name: z.string().describe("The first that its segments have"),
  segments: z.array(z.string()).describe("The one where most time is lost first, and up to 300 in all"),
  delayVehicleS: z.number(),
  peakS: z.number().describe("The most that a vehicle loses on one of its segments"),
  from: Timestamp,
  to: Timestamp,
});

export const WhatIf = z.object({
  at: Timestamp.describe("The state that was copied"),
  summary: z.object({
    trips: z.number().describe("Booked trips that are under way or still to come"),
    rerouted: z.number(),
    blocked: z.number(),
    laterS: z.number().describe("How much later they arrive, all together. Those that never arrive are left out"),
    extraTrips: z.number(),
    extraMeanS: z.number().nullable().describe("The mean duration of the extra trips"),
    extraLastArriveAt: Timestamp.nullable().describe("When the last of the extra trips arrives"),
    refusedTrips: z.number(),
  }),
  totals: z.object({
    delayVehicleS: Pair.describe("On the whole map"),
    meanTripS: Pair.describe("Of the booked trips that arrive in both runs; 0 if there are none"),
  }),
  jams: z.array(Jam).describe("With the change: the ten costliest"),
  segments: z
    .array(z.object({ id: z.string(), vehicles: Pair, delayVehicleS: Pair }))
    .describe("For drawing: up to 5,000 on which anything changes, the largest changes first"),
  roads: z
    .array(
      z.object({
        name: z.string().describe("Empty for a single segment with no name"),
        segments: z.array(z.string()).describe("Those on which anything changes"),
        delayVehicleS: Pair,
        vehicles: Pair.describe("On the one of its segments where that changes most"),
      }),
    )
    .describe("The largest changes first"),
  trips: z
    .array(
      z.object({
        id: z.string(),
        arriveAt: z.object({ before: Timestamp.nullable(), after: Timestamp.nullable() }),
        laterS: z.number().nullable(),
        rerouted: z.boolean(),
        blockedBy: z.string().optional(),
        noRoute: z.literal(true).optional().describe("Corrections leave it no legal way"),
      }),
    )
    .describe("The largest changes first"),
  refused: z
    .array(z.object({ field: z.string(), error: ProblemDetails }))
    .describe("The first extra trips that have no route"),
});
export type WhatIf = z.infer<typeof WhatIf>;
