import { z } from "zod";
import { BboxText, Name, Position, suppressed, Time, Timestamp } from "./values.ts";

const Limit = z.coerce.number().int().min(1).max(1000);
const MultiLineString = z.object({ type: z.literal("MultiLineString"), coordinates: z.array(z.array(Position)) });

export const DeclaredShare = z
  .number()
  .min(0.01)
  .max(1)
  .describe("The share of all vehicles that declare their trips, from 0.01 to 1");
export const ForecastSettings = z.strictObject({ declaredShare: DeclaredShare });
export type ForecastSettings = z.infer<typeof ForecastSettings>;

export const ForecastQuery = z.strictObject({
  at: Time.optional().describe("Default: now"),
  bbox: BboxText.optional(),
  segment: Name.optional(),
  road: Name.optional(),
});

export const SegmentSpeeds = z.object({
  ...suppressed,
  at: Timestamp,
  source: z.enum(["forecast", "history"]).describe("The past is what the plans, as corrected, say happened"),
  madeAt: Timestamp.describe("When the last pass was made"),
  declaredShare: z.number(),
  segments: z
    .array(
      z.object({
        id: z.string(),
        name: z.string(),
        count: z.number().describe("Declared vehicles, exactly"),
        estimatedCount: z.number().describe("All vehicles, by the declared share"),
        travelS: z.number().describe("To drive the whole segment, for a vehicle that enters now"),
        delayS: z.number().describe("Of that, beyond free flow"),
        kmh: z.number(),
        closed: z.literal(true).optional(),
      }),
    )
    .describe("Those of the segment or road asked for, or else all that are occupied, slowed or closed"),
});
export type SegmentSpeeds = z.infer<typeof SegmentSpeeds>;

const inOrder = z.refine<{ from?: number; to?: number }>(({ from = 0, to = Infinity }) => from < to, {
  path: ["to"],
  error: "must be after from",
});

export const BottlenecksQuery = z
  .strictObject({
    from: Time.optional().describe("Default: now"),
    to: Time.optional().describe("Default: an hour after `from`. At most a day after it"),
    knownAt: Time.optional().describe("Gives the jams that the plans held at this time"),
    bbox: BboxText.optional(),
    limit: Limit.default(20),
    mostSegments: Limit.optional().describe(
      "Cuts each jam's `segments` and `geometry` to so many, from its worst one on",
    ),
  })
  .check(inOrder);

export const Bottlenecks = z.object({
  ...suppressed,
  from: Timestamp,
  to: Timestamp,
  bottlenecks: z.array(
    z.object({
      segment: z.string().describe("Where most time is lost"),
      name: z.string(),
      position: Position,
      lostVehicleS: z.number().describe("The delay of all vehicles together, undeclared ones included. The rank"),
      peakDelayS: z.number(),
      peakAt: Timestamp,
      start: Timestamp,
      end: Timestamp,
      lengthM: z.number(),
      segments: z.array(z.string()).describe("With those that its queue reaches back into"),
      geometry: MultiLineString,
    }),
  ),
});
export type Bottlenecks = z.infer<typeof Bottlenecks>;

export const ScoreQuery = z
  .strictObject({
    from: Time.optional().describe("Default: a day before `to`. Scores are kept by the whole hour"),
    to: Time.optional().describe("Default: now"),
  })
  .check(inOrder);

const Figure = z.number().nullable();
export const Score = z.object({
  ...suppressed,
  from: Timestamp,
  to: Timestamp,
  horizons: z.array(
    z.object({
      aheadMin: z.number(),
      passages: z.number().describe("How many drives over a segment were compared"),
      travelTimeErrorS: Figure.describe("Mean absolute error of a segment's time"),
      travelTimeError: Figure.describe("The same, as a share of the time taken"),
      freeFlowError: Figure.describe("That share for free-flow times, to compare with"),
      flowError: Figure.describe(
        "Absolute error of the vehicles entering in five minutes, as a share of those that did",
      ),
      arrivals: z.number().describe("How many trips were compared with the arrival that they reported"),
      arrivalErrorS: Figure,
    }),
  ),
});
export type Score = z.infer<typeof Score>;

export const MOST_VALID_S = 86_400;
const ValidS = z.coerce
  .number()
  .int()
  .min(1)
  .max(MOST_VALID_S)
  .default(900)
  .describe("How long the speeds hold, from now");

export const SpeedsRequest = z.strictObject({
  speeds: z
    .array(
      z
        .strictObject({ segment: Name.optional(), road: Name.optional(), kmh: z.number().min(0).max(1000) })
        .refine(({ segment, road }) => (segment === undefined) !== (road === undefined), "give either segment or road"),
    )
    .min(1),
  validS: ValidS,
});
export const SpeedsFileQuery = z.strictObject({ validS: ValidS, dryRun: z.stringbool().default(false) });

export const SpeedsTaken = z.object({
  segments: z.number().describe("How many segments were given a speed"),
  until: Timestamp,
  dryRun: z.boolean().optional(),
  rows: z.number().optional(),
  skippedRows: z.number().optional(),
  skipped: z
    .array(z.object({ row: z.number(), cause: z.string() }))
    .optional()
    .describe("The first hundred"),
});
export type SpeedsTaken = z.infer<typeof SpeedsTaken>;

export const Speeds = z.object({
  speeds: z.array(z.object({ segment: z.string(), kmh: z.number(), until: Timestamp })),
});
