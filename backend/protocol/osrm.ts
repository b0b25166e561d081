/** The options of OSRM's HTTP API, and its errors, which are not problem details because its clients read `code`. */
import { z } from "zod";
import { Time } from "./values.ts";

export const OSRM_LIMITS = {
  routeCoordinates: 500,
  matchCoordinates: 1000,
  tableCells: 10_000,
  nearestRoads: 100,
  alternatives: 3,
  /** What `unlimited` comes to. A position farther from any road is a mistake, and not a place to route from. */
  radiusM: 10_000,
};

export const OSRM_CODES = [
  "InvalidUrl",
  "InvalidService",
  "InvalidVersion",
  "InvalidQuery",
  "InvalidOptions",
  "InvalidValue",
  "NoSegment",
  "NoRoute",
  "NoMatch",
  "TooBig",
] as const;
export type OsrmCode = (typeof OSRM_CODES)[number];

export class OsrmError extends Error {
  readonly code: OsrmCode;

  constructor(code: OsrmCode, message: string) {
    super(message);
    this.code = code;
  }
}

const oneOf = <const Word extends string>(...words: Word[]) => z.enum(words, `must be one of ${words.join(", ")}`);
const numeral = (pattern: RegExp, error: string) => z.string().regex(pattern, error).transform(Number);

const Switch = oneOf("true", "false").transform((word) => word === "true");
const Whole = numeral(/^\d{1,15}$/, "must be a whole number");
const Decimal = numeral(/^-?(\d{1,15}\.?\d*|\.\d+)(e-?\d\d?)?$/i, "must be a number");
const Bearing = z
  .string()
  .regex(/^\d+,\d+$/, "must be two whole numbers: a bearing and a range")
  .transform((text) => ({ heading: Number(text.split(",")[0]), range: Number(text.split(",")[1]) }));
const Radius = z.union([z.literal("unlimited").transform(() => Infinity), Decimal], "must be metres or unlimited");

const listOf = <Item>(separator: string, item: z.ZodType<Item, string>) =>
  z
    .string()
    .transform((text) => text.split(separator))
    .pipe(z.array(item));

/** A value for each coordinate. An empty one means the default. */
const forEach = <Item>(item: z.ZodType<Item, string>) =>
  z
    .string()
    .transform((text) => text.split(";").map((one) => one || undefined))
    .pipe(z.array(item.optional()))
    .optional();

const Indexes = z.union(
  [z.literal("all").transform(() => undefined), listOf(";", Whole)],
  "must be all, or indexes with ; between",
);

const general = {
  bearings: forEach(Bearing).describe("`bearing,range` for each coordinate, with ; between"),
  radiuses: forEach(Radius).describe("Metres or `unlimited` for each coordinate, with ; between"),
  approaches: forEach(oneOf("unrestricted", "curb", "opposite")).describe(
    "`unrestricted`, `curb` or `opposite` for each coordinate",
  ),
  hints: forEach(z.string()).describe("Accepted, and changes nothing"),
  generate_hints: Switch.default(true),
  exclude: listOf(",", z.string()).default([]).describe("Any of `toll`, `motorway` and `ferry`, with commas"),
  snapping: oneOf("default", "any")
    .default("default")
    .describe("With `any`, a coordinate stays on a road that does not connect"),
  skip_waypoints: Switch.default(false),
  depart_at: Time.optional().describe("Not in OSRM. RFC 3339 with an offset, or Unix milliseconds. Default: now"),
};
export type GeneralOptions = z.output<z.ZodObject<typeof general>>;

export const ANNOTATIONS = ["distance", "duration", "weight", "speed", "nodes", "datasources"] as const;
export type Annotation = (typeof ANNOTATIONS)[number];

export const RouteOptions = z.strictObject({
  ...general,
  alternatives: z
    .union([Switch.transform(Number), Whole], "must be true, false or a count")
    .default(0)
    .describe("`true`, or how many, up to 3. A route with vias has none"),
  steps: Switch.default(false).describe("Adds directions to each leg"),
  annotations: z
    .union(
      [Switch.transform((all) => (all ? [...ANNOTATIONS] : [])), listOf(",", z.enum(ANNOTATIONS))],
      `must be true, false, or some of ${ANNOTATIONS.join(",")}`,
    )
    .default([])
    .describe("`true`, or any of distance, duration, weight, speed, nodes and datasources, with commas"),
  geometries: oneOf("polyline", "polyline6", "geojson").default("polyline"),
  overview: oneOf("simplified", "full", "false").default("simplified"),
  continue_straight: oneOf("default", "true", "false").default("default"),
  waypoints: listOf(";", Whole).optional().describe("The indexes of the coordinates that end legs, with ; between"),
});
export type RouteOptions = z.output<typeof RouteOptions>;

export const MatchOptions = RouteOptions.extend({
  timestamps: listOf(";", Whole).optional().describe("Unix seconds for each coordinate, with ; between"),
  gaps: oneOf("split", "ignore").default("split").describe("Whether a long silence splits the trace"),
  tidy: Switch.default(false).describe("Changes nothing: repeated fixes are always thinned"),
});
export type MatchOptions = z.output<typeof MatchOptions>;

export const NearestOptions = z.strictObject({
  ...general,
  number: Whole.default(1).describe("How many roads, up to 100"),
});

export const TableOptions = z.strictObject({
  ...general,
  sources: Indexes.optional().describe("`all`, or indexes with ; between"),
  destinations: Indexes.optional().describe("`all`, or indexes with ; between"),
  annotations: listOf(",", oneOf("duration", "distance"))
    .default(["duration"])
    .describe("`duration`, `distance`, or both with a comma"),
  fallback_speed: Decimal.optional().describe("Metres a second along the straight line, for pairs with no route"),
  fallback_coordinate: oneOf("input", "snapped").default("input"),
  scale_factor: Decimal.default(1).describe("Multiplies the durations"),
});

export function readOptions<Schema extends z.ZodType>(schema: Schema, query: URLSearchParams): z.output<Schema> {
  const repeated = [...query.keys()].find((name) => new Set(query.getAll(name)).size > 1);
  if (repeated) throw new OsrmError("InvalidQuery", `${repeated}: is given twice`);
  const result = schema.safeParse(Object.fromEntries(query));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const unknown = issue.code === "unrecognized_keys";
  const field = unknown ? issue.keys.join(", ") : z.core.toDotPath(issue.path);
  throw new OsrmError("InvalidQuery", `${field}: ${unknown ? "this service has no such option" : issue.message}`);
}
