/** What queries can read: the built-in sources, and the user's own streams, tables, zones and views. */
import { z } from "zod";
import { Area } from "./geometry.ts";
import { ProblemDetails } from "./problem.ts";
import { Id, Time, Timestamp } from "./values.ts";

export const Identifier = z
  .string()
  .regex(/^[\p{L}_][\p{L}\p{N}_]{0,62}$/u, "must be a letter followed by up to 62 letters, digits or underscores");
export const Cql = z.string().min(1).max(100_000);

export const Column = z.object({
  name: z.string(),
  type: z.enum(["number", "text", "boolean", "time", "geometry", "motion"]),
  description: z.string().optional(),
});
export type Column = z.infer<typeof Column>;

export const LatePolicy = z
  .enum(["adjust", "drop", "refuse"])
  .describe(
    "What becomes of input that reaches behind the CTI: it takes effect at the CTI, is ignored, or is an error",
  );

const K = z.int().min(0).max(1_000_000);
const Constraint = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("ordered"), column: Identifier, k: K }),
  z.strictObject({ kind: z.literal("clustered"), column: Identifier, k: K }),
  z.strictObject({
    kind: z.literal("referential"),
    column: Identifier,
    stream: Identifier,
    references: Identifier,
    k: K,
  }),
]);

const defined = {
  name: Identifier,
  description: z.string().max(1000).optional(),
  columns: z
    .array(z.strictObject({ ...Column.shape, name: Identifier, type: Column.shape.type.exclude(["motion"]) }))
    .min(1)
    .max(100),
};

export const SourceRequest = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("stream"),
    ...defined,
    late: LatePolicy.default("adjust"),
    constraints: z.array(Constraint).max(10).default([]),
  }),
  z.strictObject({
    kind: z.literal("table"),
    ...defined,
    key: Identifier.describe("The column by which a row is replaced or deleted"),
  }),
]);
export type SourceRequest = z.output<typeof SourceRequest>;

export const UserSource = z.intersection(
  SourceRequest,
  z.object({ lateRows: z.number().describe("Since the server started") }),
);
export type UserSource = z.output<typeof UserSource>;

export const MOST_ROWS = 10_000;

export const SourceRow = z.strictObject({
  id: Id.optional().describe("A stream's element: lets it be sent twice, corrected or deleted"),
  at: Time.optional().describe("A stream's element: when it happened. Default: now"),
  values: z.record(z.string(), z.unknown()).optional().describe("By column. One that is missing is null"),
  delete: z.literal(true).optional().describe("Deletes the element with this id, or the table's row with this key"),
});
export type SourceRow = z.output<typeof SourceRow>;

export const RowsRequest = z.strictObject({
  rows: z.array(z.unknown()).max(MOST_ROWS).describe("Each `{ id, at, values, delete }`"),
});

export const RowsTaken = z.object({
  taken: z.number().describe("Stored, or already there"),
  adjusted: z.number().describe("Of those, late and moved to the CTI"),
  dropped: z.number().describe("Late and ignored"),
  refused: z.array(z.object({ row: z.number().describe("Counted from 0"), error: ProblemDetails })),
});
export type RowsTaken = z.infer<typeof RowsTaken>;

export const Publish = z.strictObject({ source: Identifier, ...RowsRequest.shape });
export type Publish = z.infer<typeof Publish>;

export const ZoneRequest = z.strictObject({ name: Id, geometry: Area });
export type ZoneRequest = z.infer<typeof ZoneRequest>;
export const Zone = z.object({ ...ZoneRequest.shape, savedAt: Timestamp });
export type Zone = z.infer<typeof Zone>;

export const View = z.strictObject({ name: Identifier, cql: Cql });
export type View = z.infer<typeof View>;

export const Catalog = z.object({
  sources: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(["stream", "relation"]),
      origin: z.enum(["built-in", "user", "view"]),
      description: z.string().optional(),
      columns: z.array(Column),
    }),
  ),
  routines: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(["function", "aggregate", "operator"]),
      signature: z.string(),
      description: z.string().optional(),
    }),
  ),
});
export type Catalog = z.infer<typeof Catalog>;
