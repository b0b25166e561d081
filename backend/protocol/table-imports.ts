/** What the files of zones, matrices, profiles, detectors and readings have in common. */
import { z } from "zod";
import { ReadingOptions, Rejection, Switch } from "./imports.ts";
import { MOST_REJECTED_ROWS, RowFormat, RowReading } from "./row-imports.ts";

export const TableQuery = z.strictObject({
  dryRun: Switch.default(false).describe("Says what would happen, and changes nothing"),
  column: ReadingOptions.shape.column,
  decimal: RowReading.shape.decimal,
});
export type TableQuery = z.output<typeof TableQuery>;

export const PlacesQuery = TableQuery.extend({ coordinateOrder: ReadingOptions.shape.coordinateOrder });
export type PlacesQuery = z.output<typeof PlacesQuery>;

export const TableImport = z.object({
  format: RowFormat,
  dryRun: z.boolean(),
  taken: z.number().describe("Zones, cells, periods, detectors or readings. In a dry run, those that would be"),
  rejected: z.number(),
  rejections: z.array(Rejection).describe(`The first ${MOST_REJECTED_ROWS}`),
  warnings: z.array(z.string()),
});
export type TableImport = z.infer<typeof TableImport>;
