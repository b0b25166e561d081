import { z } from "zod";

export const VehicleErasureQuery = z.strictObject({
  fleet: z
    .string()
    .min(1, "must not be empty")
    .max(200, "must be at most 200 characters")
    .regex(/^\P{Cc}*$/u, "must not hold control characters")
    .optional()
    .describe("For operators: only this fleet's vehicle. Default: every vehicle with the id, whoever owns it"),
});

export const Erased = z.object({
  trips: z.number(),
  recordedTrips: z.number().describe("Those of data sets"),
  rejections: z.number().describe("Imports' rejected rows that had the id of one of the trips"),
});
export type Erased = z.infer<typeof Erased>;
