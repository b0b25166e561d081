import { z } from "zod";
import { IncidentEdit } from "./incidents.ts";
import { Cursor, Heading, Id, PageSize, Position, Time, Timestamp } from "./values.ts";

export const IncidentKind = z.enum(["closed", "accident", "roadworks", "hazard", "jam"]);
export type IncidentKind = z.infer<typeof IncidentKind>;

export const IncidentReportRequest = z.strictObject({
  id: Id.optional().describe("The same id and body again make no second report"),
  kind: IncidentKind,
  position: Position,
  heading: Heading.optional(),
  at: Time.optional().describe("When the driver saw it. Default: now"),
  trip: Id.optional(),
  note: z.string().max(500).optional(),
});
export type IncidentReportRequest = z.output<typeof IncidentReportRequest>;
export type IncidentReportBody = z.input<typeof IncidentReportRequest>;

export const IncidentReportStatus = z.enum(["pending", "confirmed", "dismissed"]);
export type IncidentReportStatus = z.infer<typeof IncidentReportStatus>;

export const IncidentReport = z.object({
  id: z.string(),
  status: IncidentReportStatus,
  kind: IncidentKind,
  position: Position,
  heading: Heading.optional(),
  road: z.string().optional().describe("The name of the road that it is on"),
  at: Timestamp,
  receivedAt: Timestamp,
  decidedAt: Timestamp.optional(),
  trip: z.string().optional(),
  note: z.string().optional(),
  incident: z.string().optional().describe("The id of the incident that confirming it made"),
});
export type IncidentReport = z.infer<typeof IncidentReport>;

export const IncidentReportsQuery = z.strictObject({
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(IncidentReportStatus))
    .optional()
    .describe("One status, or several with commas between"),
  after: Cursor.regex(/^\d{1,15}$/, "is not a cursor of this listing").optional(),
  limit: PageSize.default(100),
});
export type IncidentReportsQuery = z.output<typeof IncidentReportsQuery>;

export const IncidentReportPage = z.object({
  cursor: Cursor.describe("Pass it as `after` for the next page. The page after the last is empty"),
  reports: z.array(IncidentReport),
});
export type IncidentReportPage = z.infer<typeof IncidentReportPage>;

export const Confirmation = IncidentEdit.default({}).describe("What the incident should have instead of the defaults");
export type Confirmation = z.output<typeof Confirmation>;
