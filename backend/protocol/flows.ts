/** Vehicles an hour on segments and through turns, modelled beside measured. */
import { z } from "zod";
import { SegmentCsvQuery } from "./exports.ts";
import { BboxText, Name, Time, Timestamp } from "./values.ts";

export const MOST_FLOW_DAYS = 31;
export const MOST_FLOW_STEPS = 200;
/** Modellers take a flow with a GEH below this to match its count. */
export const GOOD_GEH = 5;

const range = {
  from: Time.optional().describe("Default: a quarter of an hour before `to`; for several intervals, an hour"),
  to: Time.optional().describe("Default: as long after `from`, or the end of the last whole quarter of an hour"),
};
const extent = { bbox: BboxText.optional(), road: Name.optional(), segment: Name.optional() };
const only = z
  .enum(["known", "measured"], "must be known or measured")
  .optional()
  .describe("Leaves out the unknown, or all that no detector measured");
const intervalS = z.coerce
  .number("must be a number of seconds")
  .int("must be a whole number of seconds")
  .min(60, "must be at least 60")
  .max(86_400, "must be at most a day")
  .default(900)
  .describe("Intervals follow on from `from`, and the last is cut at `to`");

export const FlowsQuery = z.strictObject({ ...range, ...extent, only });
export const FlowSeriesQuery = z.strictObject({ ...range, segment: Name, intervalS });
export const TurnsQuery = z.strictObject({ ...range, segment: Name.describe("The junction is the one at its end") });
export const FlowExportQuery = FlowsQuery.extend({ intervalS });
export type FlowExportQuery = z.output<typeof FlowExportQuery>;
export const FlowCsvQuery = FlowExportQuery.extend({ decimal: SegmentCsvQuery.shape.decimal });

export const Comparison = z.object({
  basis: z
    .enum(["detector", "model", "declared", "unknown"])
    .describe("A detector here; the matrix; declared trips alone, which is only a floor; or nothing"),
  modelledVph: z.number().nullable().describe("Background and declared. Null is unknown, and not empty"),
  backgroundVph: z.number().nullable(),
  declaredVph: z.number(),
  measuredVph: z.number().nullable().describe("Null unless sound readings cover half of the time"),
  measuredKmh: z.number().nullable(),
  geh: z.number().nullable(),
});
export type Comparison = z.infer<typeof Comparison>;

const period = { from: Timestamp, to: Timestamp };
const Agreement = z.object({
  compared: z.number(),
  good: z.number().describe(`Those with a GEH under ${GOOD_GEH}`),
});

export const SegmentFlow = z.object({ segment: z.string(), ...Comparison.shape });
export type SegmentFlow = z.infer<typeof SegmentFlow>;

export const SegmentFlows = z.object({
  ...period,
  bases: z.record(Comparison.shape.basis, z.number()).describe("The segments asked about, those left out included"),
  scaledTo: Agreement.describe("At the detectors that the model is scaled to"),
  checked: Agreement.describe("At those that only check it"),
  flows: z.array(SegmentFlow),
});
export type SegmentFlows = z.infer<typeof SegmentFlows>;

export const FlowSeries = z.object({
  segment: z.string(),
  intervals: z.array(z.object({ start: Timestamp, end: Timestamp, ...Comparison.shape })),
});
export type FlowSeries = z.infer<typeof FlowSeries>;

export const TurnFlow = z.object({
  fromSegment: z.string(),
  fromRoad: z.string(),
  toSegment: z.string(),
  toRoad: z.string(),
  turn: z.enum(["left", "straight", "right", "u-turn"]),
  angle: z.number().describe("Degrees: 0 is straight on, and right is positive"),
  ...Comparison.shape,
});
export type TurnFlow = z.infer<typeof TurnFlow>;

export const TurnFlows = z.object({
  ...period,
  junction: z.string().describe("Its OSM node"),
  turns: z.array(TurnFlow),
});
export type TurnFlows = z.infer<typeof TurnFlows>;
