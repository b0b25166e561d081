import { z } from "zod";
import { BboxText, Cursor, Heading, Id, Name, PageSize, Position, Time, Timestamp } from "./values.ts";

const MOST_POSITIONS = 20_000;

/** GeoJSON allows a height after the two degrees. */
const Spot = z
  .tuple([z.number().min(-180).max(180), z.number().min(-180).max(180)], z.number().nullable(), {
    error: "must be [lon, lat]",
  })
  .transform(([lon, lat]): Position => [lon, lat]);
const spots = (least: number) =>
  z
    .array(Spot)
    .min(least, `must have at least ${least} position${least > 1 ? "s" : ""}`)
    .max(MOST_POSITIONS);
const Rings = z.array(spots(3)).min(1);

/** Other members, such as `bbox`, are let through as GeoJSON asks. */
export const Geometry = z.discriminatedUnion(
  "type",
  [
    z.object({ type: z.literal("Point"), coordinates: Spot }),
    z.object({ type: z.literal("MultiPoint"), coordinates: spots(1) }),
    z.object({ type: z.literal("LineString"), coordinates: spots(2) }),
    z.object({ type: z.literal("MultiLineString"), coordinates: z.array(spots(2)).min(1).max(MOST_POSITIONS) }),
    z.object({ type: z.literal("Polygon"), coordinates: Rings }),
    z.object({ type: z.literal("MultiPolygon"), coordinates: z.array(Rings).min(1).max(1000) }),
  ],
  { error: "must be a GeoJSON Point, MultiPoint, LineString, MultiLineString, Polygon or MultiPolygon" },
);
export type Geometry = z.output<typeof Geometry>;

const EffectName = z.enum(["closed", "lanes", "capacity", "speed"]);
const AMOUNTS = {
  lanesLost: z.int().min(1).max(20).optional().describe("With `lanes`: how many each segment loses"),
  capacityShare: z
    .number()
    .gt(0, 'must be above 0; for none, use the effect "closed"')
    .max(1, "must be at most 1: it is the share that is left, such as 0.5")
    .optional()
    .describe("With `capacity`: the share that is left"),
  kmh: z.number().min(1).max(300).optional().describe("With `speed`: the lower limit"),
};

export const MOST_DESCRIPTION = 2000;

export const IncidentRequest = z.strictObject({
  id: Id.optional(),
  segments: z.array(Name).min(1, "must name at least one segment").optional(),
  road: Name.optional().describe("Every segment of this name or, with `geometry`, those of them that it picks"),
  geometry: Geometry.optional(),
  heading: Heading.optional().describe("With a Point: only the direction that runs this way"),
  bothDirections: z.boolean().optional().describe("Also the other direction of `segments` or of a line"),
  start: Time.optional().describe("Default: now"),
  end: Time.nullish().describe("Without it, the incident lasts until it is ended"),
  effect: EffectName,
  ...AMOUNTS,
  description: z.string().max(MOST_DESCRIPTION).nullish(),
});
export type IncidentRequest = z.output<typeof IncidentRequest>;

export const IncidentEdit = IncidentRequest.omit({ id: true }).partial();
export type IncidentEdit = z.output<typeof IncidentEdit>;

export const IncidentStatus = z.enum(["planned", "active", "ended"]);

export const Incident = z.object({
  id: z.string(),
  revision: z.number(),
  knownAt: Timestamp.describe("When this revision was made"),
  status: IncidentStatus,
  withdrawn: z.literal(true).optional().describe("It was ended before it began, so its `end` is its `start`"),
  start: Timestamp,
  end: Timestamp.nullable(),
  effect: EffectName,
  ...AMOUNTS,
  description: z.string().optional(),
  source: z.string().optional().describe("The feed that it was imported from"),
  segments: z.array(z.string()),
  unmapped: z.array(z.string()).optional().describe("Segments of an older map that the present one has lost"),
  roads: z.array(z.string()),
  geometry: z.object({ type: z.literal("MultiLineString"), coordinates: z.array(z.array(Position)) }),
});
export type Incident = z.infer<typeof Incident>;

export const IncidentQuery = z.strictObject({ knownAt: Time.optional() });

export const IncidentsQuery = IncidentQuery.extend({
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(IncidentStatus))
    .optional()
    .describe("One status, or several with commas between"),
  segment: Name.optional(),
  road: Name.optional(),
  bbox: BboxText.optional(),
  source: Name.optional(),
  from: Time.optional(),
  to: Time.optional(),
  at: Time.optional(),
  after: Cursor.optional(),
  limit: PageSize.default(100),
});
export type IncidentsQuery = z.output<typeof IncidentsQuery>;

export const IncidentPage = z.object({
  cursor: Cursor.describe("Pass it as `after` for the next page. The page after the last is empty"),
  incidents: z.array(Incident),
});
export type IncidentPage = z.infer<typeof IncidentPage>;

export const MovedTripsQuery = z.strictObject({ limit: PageSize.default(100) });

export const MovedTrip = z.object({
  id: z.string(),
  vehicle: z.string().optional(),
  rerouted: z.boolean(),
  blocked: z.boolean().describe("It waits for the closure or runs into it, for want of a better way"),
  laterS: z.number().describe("Over all its revisions for this incident; negative if sooner"),
});
export type MovedTrip = z.infer<typeof MovedTrip>;

export const MovedTripList = z.object({
  summary: z.object({ trips: z.number(), rerouted: z.number(), blocked: z.number(), laterS: z.number() }),
  trips: z.array(MovedTrip).describe("The blocked ones first, and then the largest changes"),
});
export type MovedTripList = z.infer<typeof MovedTripList>;

export const ImportQuery = z.strictObject({
  dryRun: z
    .stringbool({ truthy: ["true", "1", ""], falsy: ["false", "0"], error: "must be true or false" })
    .default(false)
    .describe("Say what would happen, and change nothing"),
  source: Id.optional().describe("What to call the feed. Default: its publisher"),
});

const Remark = z.object({
  index: z.number().describe("The feature's place in the feed, from 0"),
  id: z.string().optional(),
  cause: z.string(),
});

export const ImportResult = z.object({
  source: z.string(),
  dryRun: z.boolean(),
  created: z.array(z.string()).describe("Incidents' ids, as in the next three"),
  updated: z.array(z.string()),
  unchanged: z.array(z.string()),
  ended: z.array(z.string()),
  skipped: z.array(Remark),
  warnings: z.array(Remark).describe("Features that were imported, but deserve a look"),
});
export type ImportResult = z.infer<typeof ImportResult>;
