import { z } from "zod";
import { SegmentCsvQuery } from "./exports.ts";
import { Id, PageSize, Time, Timestamp } from "./values.ts";

const asked = {
  crowd: Id.optional().describe("Only the trips of this event"),
  from: Time.optional().describe("Default: the event's first departure, or else an hour before `to`"),
  to: Time.optional().describe(
    "Default: the event's last arrival, or else an hour after `from`, or else now. At most a day after `from`",
  ),
  knownAt: Time.optional().describe("The forecast is the plans as they were at this time. Default: `from`, or now"),
  stepS: z.coerce.number().int().min(60).max(86_400).default(60),
};
export const OutcomeQuery = z.strictObject({ ...asked, limit: PageSize.default(20).describe("How many roads") });
export type OutcomeQuery = z.output<typeof OutcomeQuery>;
export const OutcomeCsvQuery = z.strictObject({ ...asked, decimal: SegmentCsvQuery.shape.decimal });

const both = <Value extends z.ZodType>(value: Value) => z.object({ forecast: value, outcome: value });
const [Amounts, Durations] = [both(z.number()), both(z.number().nullable())];

export const Outcome = z.object({
  crowd: z.string().optional(),
  from: Timestamp,
  to: Timestamp,
  knownAt: Timestamp,
  final: z.boolean().describe("Whether the outcome can no longer change"),
  totals: z.object({
    trips: Amounts.describe("Under way at some time in the range"),
    lostVehicleS: Amounts,
    peakVehicles: Amounts.describe("The highest of the steps"),
    meanTripS: Durations.describe("Of the trips that are `compared`, from end to end"),
    slowTripS: Durations.describe("Nine in ten of them take no longer"),
    lastArriveAt: both(Timestamp.nullable()),
  }),
  trips: z.object({
    compared: z.number().describe("Forecast and made, and neither cancelled nor lost"),
    reported: z.number().describe("Those of them whose vehicle ever reported. The others are taken to be on plan"),
    rerouted: z.number().describe("Those that took another route"),
    onTime: z.number().describe("Those that arrived within five minutes of the forecast"),
    medianErrorS: z.number().nullable().describe("Half of them arrived nearer than this to the forecast"),
    unforeseen: z.number().describe("Made, and not forecast"),
    dropped: z.number().describe("Forecast, and then cancelled, lost or moved out of the range"),
  }),
  stepS: z.number(),
  steps: z.array(z.object({ start: Timestamp, vehicles: Amounts.describe("The mean count on the road") })),
  roads: z
    .array(
      z.object({
        name: z.string().describe('An unnamed road is "Towards" the named one that it leads to'),
        segments: z.array(z.string()).describe("Up to 50, those where most time is lost first"),
        vehicles: Amounts,
        lostVehicleS: Amounts,
        jam: both(z.object({ start: Timestamp, end: Timestamp }).nullable()).describe(
          "From the first to the last vehicle that loses over a minute on the road",
        ),
      }),
    )
    .describe("By the time lost, as forecast or as it turned out, whichever is more"),
  segments: z
    .array(z.object({ id: z.string(), lostVehicleS: Amounts }))
    .describe("For drawing: up to 2,000, the largest differences first"),
});
export type Outcome = z.infer<typeof Outcome>;
