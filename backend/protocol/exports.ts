import { z } from "zod";
import { Bbox, BboxText, Id, Name, suppressed, Time } from "./values.ts";

export const MOST_EXPORT_DAYS = 366;
export const MOST_ZOOM = 22;

const source = {
  knownAt: Time.optional().describe("As it was believed then"),
  dataset: Id.optional().describe("A data set of recorded traces, instead of the log"),
};

export const TripExportQuery = z.strictObject({
  from: Time.optional().describe("Default: an hour before `to`, or the start of the data set"),
  to: Time.optional().describe("Default: an hour after `from`, or now, or the end of the data set"),
  bbox: BboxText.optional(),
  road: Name.optional(),
  segment: Name.optional(),
  ...source,
});
export type TripExportQuery = z.output<typeof TripExportQuery>;

export const SegmentExportQuery = TripExportQuery.extend({
  intervalS: z.coerce
    .number("must be a number of seconds")
    .int("must be a whole number of seconds")
    .min(10, "must be at least 10")
    .max(MOST_EXPORT_DAYS * 86_400, "must be at most a year")
    .default(300)
    .describe("Intervals follow on from `from`, and the last is cut at `to`"),
});

export const SegmentCsvQuery = SegmentExportQuery.extend({
  decimal: z
    .enum(["point", "comma"], "must be point or comma")
    .default("point")
    .describe("With `comma`, cells are parted by semicolons, as Excel expects in much of Europe"),
});

export const TileQuery = z.strictObject({ at: Time.optional().describe("Default: now"), ...source });
export type TileQuery = z.output<typeof TileQuery>;

const Whole = z.coerce.number("must be a number").int("must be a whole number").min(0, "must not be below 0");
export const TileAddress = z
  .object({ z: Whole.max(MOST_ZOOM, `must be at most ${MOST_ZOOM}`), x: Whole, y: Whole })
  .refine(({ z, x, y }) => Math.max(x, y) < 2 ** z, "x and y must be below 2 to the power of z");
export type TileAddress = z.output<typeof TileAddress>;

export const TileJson = z
  .object({
    ...suppressed,
    tilejson: z.literal("3.0.0"),
    name: z.string(),
    attribution: z.string(),
    scheme: z.literal("xyz"),
    tiles: z.array(z.string()),
    minzoom: z.number(),
    maxzoom: z.number(),
    bounds: Bbox,
    center: z.tuple([z.number(), z.number(), z.number()]),
    vector_layers: z.array(z.object({ id: z.string(), fields: z.record(z.string(), z.string()) })),
  })
  .describe("TileJSON 3.0.0");
export type TileJson = z.infer<typeof TileJson>;
