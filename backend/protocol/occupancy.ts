import { z } from "zod";
import { BboxText, Name, suppressed, Time, Timestamp } from "./values.ts";

export const OccupancyQuery = z.strictObject({
  at: Time.optional().describe("Default: now"),
  knownAt: Time.optional(),
  bbox: BboxText.optional(),
  segment: Name.optional(),
  road: Name.optional(),
});

export const Occupancy = z.object({
  ...suppressed,
  at: Timestamp,
  final: z.boolean().describe("Whether the instant is before the CTI, so that the counts will never change"),
  segments: z.array(z.object({ id: z.string(), count: z.number() })),
});
export type Occupancy = z.infer<typeof Occupancy>;

export const TimelineQuery = z
  .strictObject({
    from: Time,
    to: Time,
    knownAt: Time.optional(),
    segment: Name.optional(),
    road: Name.optional(),
    scope: z.literal("map").optional().describe("Counts the vehicles on the whole map"),
    stepS: z.coerce.number().int().min(1).optional().describe("Gives the peak count of each step after `from` instead"),
  })
  .refine(({ from, to }) => from <= to, { path: ["to"], error: "must not be before from" })
  .refine(
    ({ segment, road, scope }) => [segment, road, scope].filter((given) => given !== undefined).length === 1,
    "give exactly one of segment, road and scope=map",
  );

export const Timeline = z.object({
  ...suppressed,
  finalUntil: Timestamp,
  intervals: z.array(z.object({ start: Timestamp, end: Timestamp, count: z.number() })),
});
export type Timeline = z.infer<typeof Timeline>;
