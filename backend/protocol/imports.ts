import { z } from "zod";
import { Place } from "./places.ts";
import { Trip, tripFilters, TripSummary } from "./trips.ts";
import { Id, PageSize, Timestamp } from "./values.ts";

export const MOST_REJECTIONS = 100_000;

export const Switch = z.enum(["true", "false"], "must be true or false").transform((word) => word === "true");

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** What settles a file that could be read in more than one way. */
export const ReadingOptions = z.strictObject({
  timeZone: z
    .string()
    .refine(isTimeZone, "must be an IANA name such as Europe/Lisbon, or UTC")
    .optional()
    .describe("Of times with no offset. Default: the map's, or UTC in GPX"),
  repeatedHour: z
    .enum(["first", "second"], "must be first or second")
    .optional()
    .describe("Which is meant of a local time that comes twice as the clocks go back"),
  dateOrder: z.enum(["dmy", "mdy", "ymd"], "must be dmy, mdy or ymd").optional().describe("Of a date such as 02/03/26"),
  date: z.iso.date("must be a date such as 2026-03-02").optional().describe("Of times that have none"),
  coordinateOrder: z
    .enum(["lat,lon", "lon,lat"], "must be lat,lon or lon,lat")
    .optional()
    .describe("Of a position in one cell. Default: the one that fits the map"),
  column: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe("FIELD=HEADING, once for each column that is not recognised. FIELD= reads that field from none"),
  depot: z.string().trim().min(1).max(500).optional().describe("The address or position at which rounds start"),
  intervalS: z.coerce
    .number("must be a number of seconds")
    .positive("must be above 0")
    .max(3600, "must be at most 3600")
    .optional()
    .describe("Between the positions of a POLYLINE. Default: 15"),
});
export type ReadingOptions = z.output<typeof ReadingOptions>;

export const FileImportQuery = ReadingOptions.extend({
  name: Id.optional().describe("The import's id. Using it again updates that import. Default: made from the content"),
  dryRun: Switch.default(false).describe("Says what would happen, and changes nothing"),
  wait: Switch.default(true).describe("With false, it answers once the file is read, and the rest shows as progress"),
});
export type FileImportQuery = z.output<typeof FileImportQuery>;

export const Rejection = z.object({
  row: z.number().describe("From 1: the row of a CSV file, the line of JSON Lines or GPX, or the item of a JSON list"),
  id: z.string().optional(),
  cause: z.string(),
  address: z.string().optional().describe("One that was not found for sure. Correct it with POST /v1/addresses"),
  candidates: z
    .array(Place)
    .optional()
    .describe("What that address may mean, the likeliest first. `distanceM` is from the nearest stop of its round"),
  suggested: z
    .literal(true)
    .optional()
    .describe("The first candidate is the only one that is alike and near its round"),
});
export type Rejection = z.infer<typeof Rejection>;

export const FileImportSummary = z.object({
  id: z.string(),
  kind: z.enum(["trips", "traces"]),
  format: z.enum(["csv", "json", "json-lines", "geojson", "gpx"]),
  dryRun: z.boolean(),
  status: z.enum(["running", "done", "interrupted", "undone"]),
  startedAt: Timestamp,
  progress: z.object({ done: z.number(), total: z.number() }).describe("In trips or traces"),
  created: z.number(),
  updated: z.number(),
  unchanged: z.number(),
  removed: z.number().describe("Those that the file no longer has, or that undoing took away"),
  rejected: z.number(),
  stops: z.number().optional().describe("Of a sheet of stops: how many were read. Its trips are rounds"),
  fixes: z.object({ total: z.number(), matched: z.number() }).optional(),
  warnings: z.array(z.string()).describe("What was assumed or left unread"),
  error: z.string().optional().describe("Why it was interrupted"),
});
export type FileImportSummary = z.infer<typeof FileImportSummary>;

export const FileImport = FileImportSummary.extend({
  rejections: z.array(Rejection).describe("In order of row, once the import has ended; the first 100,000"),
});
export type FileImport = z.infer<typeof FileImport>;

export const FileImports = z.object({ imports: z.array(FileImportSummary) });

export const Dataset = z.object({
  id: z.string(),
  trips: z.number(),
  distanceM: z.number(),
  from: Timestamp,
  to: Timestamp,
});
export type Dataset = z.infer<typeof Dataset>;

export const Datasets = z.object({ datasets: z.array(Dataset) });
export type Datasets = z.infer<typeof Datasets>;

export const DatasetTripsQuery = z
  .strictObject({
    detail: z.enum(["summary", "full"]).default("summary"),
    id: Id.optional(),
    ...tripFilters,
    after: z
      .string()
      .regex(/^\d{1,9}$/, "is not a cursor of a data set")
      .transform(Number)
      .optional(),
    limit: PageSize.default(100),
  })
  .refine(({ at, from, to }) => at === undefined || (from ?? to) === undefined, {
    path: ["at"],
    error: "give either at, or from and to",
  })
  .refine(({ from = 0, to = Infinity }) => from <= to, { path: ["to"], error: "must not be before from" });
export type DatasetTripsQuery = z.output<typeof DatasetTripsQuery>;

const confidence = { confidence: z.number().describe("Of the matching, from 0 to 1") };
export const DatasetTrips = z.object({
  cursor: z.string().describe("Pass it as `after` for the next page. The page after the last is empty"),
  trips: z.array(z.union([Trip.extend(confidence), TripSummary.extend(confidence)])),
});
