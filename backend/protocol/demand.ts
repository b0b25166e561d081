/** The traffic that does not declare: zones, a matrix of trips between them, and when in the day those leave. */
import { z } from "zod";
import { TableQuery } from "./table-imports.ts";
import { Position, Timestamp } from "./values.ts";

export const MOST_DEMAND_ZONES = 5000;
export const MOST_CELLS = 1_000_000;
export const MOST_PERIODS = 20_000;
export const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

export const DemandZone = z.object({
  id: z.string(),
  name: z.string().optional(),
  position: Position.describe("Its centroid, or the middle of its polygons"),
  polygons: z
    .array(z.array(z.array(Position)))
    .optional()
    .describe("The coordinates of a MultiPolygon"),
});
export type DemandZone = z.infer<typeof DemandZone>;

export const DemandZones = z.object({
  zones: z.array(DemandZone.extend({ leaving: z.number().describe("The sum of its row"), arriving: z.number() })),
});
export type DemandZones = z.infer<typeof DemandZones>;

export const MatrixCell = z.object({
  from: z.string(),
  to: z.string(),
  vehicles: z.number().describe("What the profile's shares are shares of. With no profile, vehicles an hour"),
  profile: z.string().optional().describe("Default: the first"),
});
export type MatrixCell = z.infer<typeof MatrixCell>;

export const MatrixQuery = z.strictObject({
  from: z.string().optional().describe("Only the cells from this zone"),
  to: z.string().optional().describe("Only the cells to this zone"),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
});

export const Matrix = z.object({
  total: z.number().describe("The cells that match, on all pages"),
  cells: z.array(MatrixCell).describe("The largest first. Those of 0 are not kept"),
});
export type Matrix = z.infer<typeof Matrix>;

export const ProfilePeriod = z.object({
  profile: z.string(),
  days: z.array(z.enum(DAYS)),
  fromMin: z.number().describe("Minutes of the day on the map's clock"),
  toMin: z.number(),
  share: z.number().describe("Of a cell's vehicles, those that leave in this period"),
});
export type ProfilePeriod = z.infer<typeof ProfilePeriod>;

export const Profile = z.object({ periods: z.array(ProfilePeriod) });
export type Profile = z.infer<typeof Profile>;

export const ProfileQuery = TableQuery.extend({
  shares: z
    .enum(["factors", "percent", "weights"], "must be factors, percent or weights")
    .optional()
    .describe("Factors are taken as given, and weights are scaled so that the busiest day adds up to 1"),
});
export type ProfileQuery = z.output<typeof ProfileQuery>;

const imported = { importedAt: Timestamp };

export const DemandSummary = z.object({
  zones: z.object({ count: z.number(), ...imported }).nullable(),
  matrix: z.object({ cells: z.number(), vehicles: z.number(), ...imported }).nullable(),
  profile: z.object({ profiles: z.array(z.string()), periods: z.number(), ...imported }).nullable(),
  fit: z
    .object({
      routes: z.number().describe("The sampled routes that carry the matrix"),
      unroutedShare: z.number().describe("Of the matrix's vehicles, those for which the map has no route"),
      detectors: z.number().describe("The detectors whose readings were used"),
      scale: z.number().describe("The background now, over what the matrix alone says"),
    })
    .nullable()
    .describe("Null until a pass of the forecast has loaded the matrix"),
  warnings: z.array(z.string()).describe("What is missing, or does not fit together"),
});
export type DemandSummary = z.infer<typeof DemandSummary>;
