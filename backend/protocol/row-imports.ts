/** Files of rows for the user's streams and tables, and of zones. */
import { z } from "zod";
import { Column } from "./catalog.ts";
import { ReadingOptions, Switch } from "./imports.ts";

export const MOST_REJECTED_ROWS = 1000;

export const CellType = Column.shape.type.exclude(["motion"]);
export type CellType = z.infer<typeof CellType>;

export const RowReading = z.strictObject({
  ...ReadingOptions.pick({ repeatedHour: true, dateOrder: true, date: true }).shape,
  timeZone: ReadingOptions.shape.timeZone.describe("Of times with no offset. Default: the map's"),
  decimal: z.enum(["point", "comma"], "must be point or comma").optional().describe("Of a number such as 1,234"),
  timeColumn: z.string().optional().describe("The heading of each element's time. Empty: there is none"),
  type: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe("HEADING=TYPE, once for each new column whose type is not to be inferred"),
});
export type RowReading = z.output<typeof RowReading>;

const dryRun = Switch.default(false).describe("Says what would happen, and changes nothing");

export const RowImportQuery = z.strictObject({
  ...RowReading.shape,
  dryRun,
  idColumn: z.string().optional().describe("The heading of the ids by which a stream's elements are corrected"),
  create: Switch.default(false).describe("Makes the source from the file's columns, if it does not exist"),
  kind: z.enum(["stream", "table"]).optional().describe("Of a new source. Default: a stream if the file has times"),
  key: z.string().optional().describe("Of a new table. Default: the column `id`, or else the first"),
});
export type RowImportQuery = z.output<typeof RowImportQuery>;

export const RowFormat = z.enum(["csv", "json-lines", "json", "geojson"]);
export type RowFormat = z.infer<typeof RowFormat>;

const Rejection = z.object({ row: z.number().describe("Its row, line or item, counted from 1"), cause: z.string() });
export type Rejection = z.infer<typeof Rejection>;

const outcome = {
  dryRun: z.boolean(),
  rejected: z.number(),
  rejections: z.array(Rejection).describe(`The first ${MOST_REJECTED_ROWS}`),
};

export const RowImport = z.object({
  source: z.string(),
  kind: z.enum(["stream", "table"]),
  columns: z.array(Column),
  created: z.boolean().describe("Whether the source is new"),
  format: RowFormat,
  taken: z.number().describe("Stored, or already there. In a dry run, readable"),
  adjusted: z.number().describe("Of those, late and moved to the CTI"),
  dropped: z.number().describe("Late and ignored"),
  ...outcome,
  warnings: z.array(z.string()),
});
export type RowImport = z.infer<typeof RowImport>;

export const ZoneImportQuery = z.strictObject({
  dryRun,
  nameColumn: z.string().optional().describe("The property that names a zone. Default: `name`, or else `id`"),
  name: z.string().optional().describe("Of a file's only zone"),
});
export type ZoneImportQuery = z.output<typeof ZoneImportQuery>;

export const ZoneImport = z.object({ zones: z.array(z.string()).describe("Those saved or replaced"), ...outcome });
export type ZoneImport = z.infer<typeof ZoneImport>;
