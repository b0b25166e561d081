/** Loops, radars and cameras that count what passes them. */
import { z } from "zod";
import { RowReading } from "./row-imports.ts";
import { TableImport, TableQuery } from "./table-imports.ts";
import { Heading, Id, Position, Time, Timestamp } from "./values.ts";

export const MOST_DETECTORS = 10_000;
export const MOST_READINGS_IN_BATCH = 10_000;
export const MOST_READING_DAYS = 31;
export const [SHORTEST_READING_S, LONGEST_READING_S] = [10, 86_400];

export const DetectorRequest = z.strictObject({
  id: Id.describe(
    "Its own id, as its readings give it. Using one again replaces that detector, and keeps its readings",
  ),
  name: z.string().max(200).optional(),
  position: Position,
  bearing: Heading.describe("The way its traffic drives, in degrees clockwise from north"),
  lane: z.string().min(1).max(40).optional().describe("It counts one lane. The lanes of a segment are added up"),
  exitBearing: Heading.optional().describe("It counts only those who leave the next junction this way"),
  checkOnly: z.boolean().default(false).describe("It is compared with the model, which is not scaled to it"),
});
export type DetectorRequest = z.output<typeof DetectorRequest>;

export const ReadingFault = z.enum(["impossible", "stuck-at-zero", "stuck"]);
export type ReadingFault = z.infer<typeof ReadingFault>;

export const DetectorStatus = z.enum(["working", "new", "silent", ...ReadingFault.options, "off-map"]);
export type DetectorStatus = z.infer<typeof DetectorStatus>;

export const Reading = z.object({
  start: Timestamp,
  end: Timestamp,
  count: z.number(),
  vph: z.number(),
  kmh: z.number().nullable(),
  fault: ReadingFault.nullable().describe("A reading with a fault is kept, and counts for nothing"),
});
export type Reading = z.infer<typeof Reading>;

export const Detector = z.object({
  ...DetectorRequest.shape,
  checkOnly: z.boolean(),
  segment: z.string().nullable().describe("On the present map"),
  exitSegment: z.string().optional(),
  road: z.string().nullable(),
  distanceM: z.number().nullable().describe("From its position to the road"),
  status: DetectorStatus,
  dead: z.boolean().describe("It is neither working nor new"),
  cause: z.string().nullable().describe("Why it is dead"),
  latest: Reading.nullable().describe("Of the last two days"),
});
export type Detector = z.infer<typeof Detector>;

export const DetectorsQuery = z.strictObject({
  status: z.enum([...DetectorStatus.options, "dead"]).optional(),
});

export const Detectors = z.object({ detectors: z.array(Detector) });
export type Detectors = z.infer<typeof Detectors>;

export const Deleted = z.object({ deleted: z.number() });
export type Deleted = z.infer<typeof Deleted>;

const Seconds = z
  .number("must be a number of seconds")
  .min(SHORTEST_READING_S, `must be at least ${SHORTEST_READING_S}`)
  .max(LONGEST_READING_S, "must be at most a day");

export const ReadingRequest = z
  .strictObject({
    detector: Id,
    start: Time,
    end: Time.optional(),
    intervalS: Seconds.optional(),
    count: z.number(),
    kmh: z.number().nullish(),
  })
  .refine(({ end, intervalS }) => (end === undefined) !== (intervalS === undefined), "needs either end or intervalS");

/** Each is read on its own, so that a bad one does not stop the others. */
export const ReadingsRequest = z.strictObject({
  readings: z
    .array(z.unknown())
    .max(MOST_READINGS_IN_BATCH, `must be at most ${MOST_READINGS_IN_BATCH}; send more as a file`)
    .describe(
      "Each is { detector, start, end or intervalS, count, kmh? }, and replaces any with its detector and start",
    ),
});

export const ReadingsTaken = TableImport.pick({ taken: true, rejected: true, rejections: true });
export type ReadingsTaken = z.infer<typeof ReadingsTaken>;

export const ReadingsFileQuery = TableQuery.extend({
  ...RowReading.pick({ timeZone: true, repeatedHour: true, dateOrder: true, date: true }).shape,
  intervalS: z.coerce
    .number("must be a number of seconds")
    .pipe(Seconds)
    .optional()
    .describe("Of rows that do not give theirs. Default: the usual step between a detector's rows"),
});
export type ReadingsFileQuery = z.output<typeof ReadingsFileQuery>;

export const ReadingsQuery = z.strictObject({
  from: Time.optional().describe("Default: a day before `to`"),
  to: Time.optional().describe("Default: a day after `from`, or now"),
});

export const ReadingsRange = z.strictObject({ from: Time, to: Time });

export const Readings = z.object({
  readings: z.array(Reading).describe("Those that start in the range, oldest first"),
});
export type Readings = z.infer<typeof Readings>;
