import { z } from "zod";
import { LineString } from "./map.ts";
import { ProblemDetails } from "./problem.ts";
import { LastStop, Leg, MOST_VIAS, ShownLastStop, ShownVia, Via } from "./rounds.ts";
import { Cursor, Heading, Id, Name, PageSize, Position, Time, Timestamp } from "./values.ts";

export const MOST_IN_BATCH = 1000;

export const Policy = z.enum(["fastest", "free-flow", "shortest", "avoid-highways", "cooperative"]);
export type Policy = z.infer<typeof Policy>;

export const Speed = z.discriminatedUnion("model", [
  z.strictObject({ model: z.literal("forecast") }),
  z.strictObject({
    model: z.literal("free-flow"),
    factor: z.number().positive().max(10).optional().describe("The share of free-flow speed that is driven; default 1"),
  }),
  z.strictObject({ model: z.literal("constant"), kmh: z.number().positive().max(1000) }),
]);
export type Speed = z.infer<typeof Speed>;

export const Vehicle = z.strictObject({
  id: Id.optional(),
  class: z.enum(["car", "lorry", "bus", "taxi", "emergency"]).optional(),
  heightM: z.number().positive().max(20).optional(),
  widthM: z.number().positive().max(20).optional(),
  weightT: z.number().positive().max(1000).optional(),
});

const Ring = z.array(Position).min(3).max(1000);
export const Avoid = z.strictObject({
  tolls: z.boolean().optional(),
  ferries: z.boolean().optional(),
  motorways: z.boolean().optional(),
  polygons: z
    .array(z.strictObject({ type: z.literal("Polygon"), coordinates: z.array(Ring).min(1).max(20) }))
    .max(20)
    .optional(),
});

const Vias = z.array(Via).max(MOST_VIAS);
const Follow = z.array(Name).min(1).max(20_000).describe("The segment ids of a suggested route, to take that one");
export const Language = z
  .string()
  .regex(/^[a-z]{2,3}([-_][a-z0-9]{1,8}){0,4}$/i, "must be a language tag such as de or pt-BR");

const intent = {
  id: Id.optional(),
  vehicle: Vehicle.optional(),
  start: Position,
  heading: Heading.optional(),
  destination: Position,
  via: Vias.default([]),
  lastStop: LastStop.optional(),
  departAt: Time.optional(),
  arriveBy: Time.optional(),
  policy: Policy.default("fastest"),
  speed: Speed.default({ model: "forecast" }),
  avoid: Avoid.optional(),
  follow: Follow.optional(),
  language: Language.optional().describe("Of the steps. Default: the reader's Accept-Language, or else English"),
  leaseS: z.int().min(1).max(172_800).optional().describe("The trip is lost after this long with no sign of life"),
};
const oneTime = z.refine<{ departAt?: number; arriveBy?: number }>(
  ({ departAt, arriveBy }) => departAt === undefined || arriveBy === undefined,
  { path: ["arriveBy"], error: "give either departAt or arriveBy, not both" },
);

/** What a driver declares: the control parameters of a trip. */
export const Intent = z.strictObject(intent).check(oneTime);
export type Intent = z.output<typeof Intent>;
export type IntentBody = z.input<typeof Intent>;

export const RoutesRequest = z
  .strictObject({
    ...intent,
    alternatives: z.number().int().min(0).default(0).describe("How many to add to the best route; 3 are found at most"),
  })
  .check(oneTime);

export const DeparturesRequest = z
  .strictObject(intent)
  .omit({ departAt: true, arriveBy: true })
  .extend({ from: Time.optional().describe("The earliest departure. Default: now"), to: Time.describe("The latest") });

/** Each trip is read on its own, so that a bad one does not stop the others. */
export const BatchRequest = z.strictObject({ trips: z.array(z.unknown()).describe("Up to 1,000 trips to book") });

const common = { at: Time.optional(), seq: z.number().int().min(0).optional() };
const fix = { position: Position, heading: Heading.optional() };
const optionalFix = { ...fix, position: Position.optional() };
const call = { ...common, ...optionalFix, leg: z.int().min(0).describe("The index of the stop in the trip's `legs`") };
const CHANGES = [
  "destination",
  "via",
  "lastStop",
  "vehicle",
  "follow",
  "policy",
  "speed",
  "departAt",
  "position",
] as const;

export const Report = z.discriminatedUnion("kind", [
  z
    .strictObject({
      kind: z.literal("replan"),
      ...common,
      ...optionalFix,
      destination: Position.optional(),
      via: Vias.optional().describe("Those still to come. A round keeps the stops that it has passed or skipped"),
      lastStop: LastStop.optional(),
      vehicle: Vehicle.optional(),
      follow: Follow.optional(),
      policy: Policy.optional(),
      speed: Speed.optional(),
      departAt: Time.optional(),
    })
    .describe(`With any of ${CHANGES.join(", ")}; with none, it asks for a fresh route`),
  z.strictObject({ kind: z.literal("off-route"), ...common, ...fix }),
  z.strictObject({ kind: z.literal("progress"), ...common, ...fix }),
  z.strictObject({ kind: z.literal("stopped"), ...common, ...fix, until: Time.optional() }),
  z.strictObject({ kind: z.literal("resumed"), ...common, ...optionalFix }),
  z.strictObject({ kind: z.literal("reached"), ...call }).describe("The vehicle is at a stop of its round"),
  z.strictObject({ kind: z.literal("done"), ...call }).describe("It leaves that stop"),
  z.strictObject({ kind: z.literal("skipped"), ...call }).describe("It does not serve that stop"),
  z.strictObject({ kind: z.literal("arrived"), ...common }),
  z.strictObject({ kind: z.literal("cancelled"), ...common }),
]);
export type Report = z.output<typeof Report>;
export type ReportBody = z.input<typeof Report>;

export const Status = z.enum(["planned", "driving", "stopped", "arrived", "cancelled", "lost"]);
export type Status = z.infer<typeof Status>;

export const Advice = z
  .object({
    rerouted: z.boolean().describe("False where only the times have moved"),
    savedS: z.number().optional().describe("How much sooner the new route arrives than the old one now would"),
    laterS: z.number().describe("How much later the trip arrives than by the revision before; negative if sooner"),
    incident: z.string().optional(),
    moves: z.number().describe("How often the forecast has moved the trip since its driver last reported"),
  })
  .describe("What a revision for the reason forecast, incident or map has changed");

export const TripSummary = z.object({
  id: z.string(),
  revision: z.number(),
  reason: z
    .string()
    .describe("Why this revision exists: declared, a report's kind, forecast, incident, map, still-stopped or lost"),
  status: Status,
  knownAt: Timestamp.describe("When this revision was made"),
  token: z.string().optional().describe("In the answer to a booking with a key: reads and reports this trip alone"),
  fleet: z.string().optional().describe("The fleet whose key booked it"),
  vehicle: Vehicle.optional(),
  start: Position,
  heading: Heading.optional(),
  destination: Position,
  via: z.array(ShownVia),
  lastStop: ShownLastStop.optional(),
  legs: z.array(Leg).optional().describe("Of a trip that has a stop: one for each via, then one for the destination"),
  policy: Policy,
  speed: Speed,
  avoid: Avoid.optional(),
  language: z.string().optional(),
  chosen: z.literal(true).optional().describe("The driver picked this route, with `follow`"),
  leaseS: z.number().optional(),
  departAt: Timestamp,
  arriveAt: Timestamp,
  arriveBy: Timestamp.optional(),
  stoppedUntil: Timestamp.optional(),
  advice: Advice.optional(),
  blockedBy: z
    .string()
    .optional()
    .describe("The closure that the plan waits for or runs into, for want of a better way"),
  noRoute: z.literal(true).optional().describe("The plan uses roads that the map has lost, and there is no other way"),
  distanceM: z.number(),
  unbrokenFrom: z.number().describe("The index of the first segment after the last jump or gap, or 0"),
});
export type TripSummary = z.infer<typeof TripSummary>;

export const Trip = TripSummary.extend({
  geometry: LineString,
  segments: z.array(
    z.object({ id: z.string(), name: z.string(), enterAt: Timestamp, exitAt: Timestamp, distanceM: z.number() }),
  ),
  steps: z.array(z.looseObject({ text: z.string(), distanceM: z.number() })),
});
export type Trip = z.infer<typeof Trip>;

export const Suggestion = Trip.extend({
  delayS: z.number().describe("What traffic and incidents add to this route's free-flow time"),
  delays: z
    .array(
      z.object({
        name: z.string(),
        segment: z.string(),
        position: Position,
        delayS: z.number(),
        cause: z.enum(["queue", "incident", "typical", "observed"]),
        incident: z.string().optional(),
      }),
    )
    .describe("Where it arises, by road, the worst first"),
  arrival: z.object({ earliest: Timestamp, latest: Timestamp }).describe("About four arrivals in five fall within it"),
});
export type Suggestion = z.infer<typeof Suggestion>;

const Departure = z.object({ departAt: Timestamp, arriveAt: Timestamp, durationS: z.number(), delayS: z.number() });
export const Departures = z.object({ best: Departure, departures: z.array(Departure) });
export type Departures = z.infer<typeof Departures>;

export const Routes = z.object({ routes: z.array(Suggestion) });
export type Routes = z.infer<typeof Routes>;

export const BatchResults = z.object({
  results: z.array(z.union([Trip, TripSummary, z.object({ error: ProblemDetails })])),
});
export type BatchResults = z.infer<typeof BatchResults>;

export const DetailQuery = z.strictObject({ detail: z.enum(["summary", "full"]).default("summary") });
export const TripQuery = z.strictObject({ knownAt: Time.optional(), detail: z.literal("full").optional() });
export const RevisionsQuery = DetailQuery.extend({ after: Cursor.optional(), limit: PageSize.default(200) });

/** What any list of trips can be narrowed by. */
export const tripFilters = {
  vehicle: Id.optional(),
  segment: Name.optional(),
  road: Name.optional(),
  from: Time.optional(),
  to: Time.optional(),
  at: Time.optional(),
};

export const TripsQuery = DetailQuery.extend({
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(Status))
    .optional()
    .describe("One status, or several with commas between"),
  ...tripFilters,
  after: Cursor.optional(),
  limit: PageSize.default(100),
});
export type TripsQuery = z.output<typeof TripsQuery>;

export const TripPage = z.object({
  cursor: Cursor.describe("Pass it as `after` for the next page. The page after the last is empty"),
  trips: z.array(z.union([Trip, TripSummary])),
});
export type TripPage = z.infer<typeof TripPage>;
