import { z } from "zod";
import { LineString } from "./map.ts";
import { Status, TripSummary } from "./trips.ts";
import { Cursor, Name, PageSize, Position, suppressed, Time, Timestamp } from "./values.ts";

export const Certainty = z
  .enum(["final", "provisional", "forecast"])
  .describe("Before the CTI; between the CTI and now, where a report can still change it; or after now");
export type Certainty = z.infer<typeof Certainty>;

const knownAt = Time.optional().describe("Gives what was believed at this time");
const at = Time.optional().describe("Default: now, or `knownAt`");
const range = {
  from: Time.optional().describe("Default: now, or `knownAt`"),
  to: Time.optional().describe("Default: an hour after `from`. At most a week after it"),
  knownAt,
};
const topic = { segment: Name.optional(), road: Name.optional() };
const oneTopic = z.refine<{ segment?: string; road?: string }>(
  ({ segment, road }) => (segment === undefined) !== (road === undefined),
  "give either segment or road",
);

export const StepsQuery = z.strictObject({
  ...range,
  stepS: z.coerce.number().int().min(1).max(604_800).default(60).describe("There may be up to 1,440 steps"),
});
export type StepsQuery = z.output<typeof StepsQuery>;

/** What every answer over a range of time begins with. */
export const Ranged = z.object({
  from: Timestamp,
  to: Timestamp,
  now: Timestamp.describe("Where the forecast begins: the server's time, or `knownAt`"),
  finalUntil: Timestamp,
});
export type Ranged = z.infer<typeof Ranged>;

export const RoadSeriesQuery = StepsQuery.extend(topic).check(oneTopic);
export const RoadSeries = Ranged.extend({
  ...suppressed,
  stepS: z.number(),
  freeFlowKmh: z.number(),
  steps: z.array(
    z.object({
      start: Timestamp,
      certainty: Certainty,
      vehicles: z.number().describe("The mean count of declared vehicles"),
      peak: z.number().describe("The highest count"),
      kmh: z.number().nullable().describe("Without the turns at junctions. Null where no vehicle gives a speed"),
    }),
  ),
});
export type RoadSeries = z.infer<typeof RoadSeries>;

const portion = { trips: z.number(), share: z.number().describe("Of all the trips, from 0 to 1") };
const Side = z.object({
  roads: z
    .array(z.object({ name: z.string(), ...portion }))
    .describe("The nearest other named road of each trip, the commonest first. An empty name stands for none"),
  segments: z
    .array(z.object({ id: z.string(), ...portion, geometry: LineString.optional().describe("If it is retired") }))
    .describe("The 1,500 most used, the commonest first"),
});
export const RoadFlowsQuery = z
  .strictObject({
    ...range,
    ...topic,
    leastShare: z.coerce.number().min(0).max(1).default(0).describe("Leaves out the segments with less"),
  })
  .check(oneTopic);
export const RoadFlows = Ranged.extend({ trips: z.number(), upstream: Side, downstream: Side });
export type RoadFlows = z.infer<typeof RoadFlows>;

export const RoadTripsQuery = z.strictObject({ ...range, ...topic, limit: PageSize.default(20) }).check(oneTopic);
export const RoadTrips = Ranged.extend({
  total: z.number(),
  trips: z
    .array(
      z.object({
        id: z.string(),
        vehicle: z.string().optional(),
        status: Status,
        enterAt: Timestamp,
        exitAt: Timestamp,
        arriveAt: Timestamp,
        towards: z.string().describe("The last named road of its route"),
      }),
    )
    .describe("The first to enter come first"),
});
export type RoadTrips = z.infer<typeof RoadTrips>;

export const RoadCauseQuery = z.strictObject({ segment: Name, at, knownAt });
export const RoadCause = z.object({
  at: Timestamp,
  certainty: Certainty,
  cause: z
    .enum(["queue", "incident", "typical", "observed"])
    .optional()
    .describe("The largest part of the forecast delay. Earlier forecasts are not kept, so the past has none"),
  heldUpBy: z.string().optional().describe("The road of a segment just ahead that the forecast has jammed too"),
  enteringVph: z.number().describe("Over the ten minutes around `at`, undeclared vehicles included"),
  capacityVph: z.number().describe("What its exit lets through: by the forecast where it has one, or else by the map"),
  lanes: z.number(),
  signal: z.boolean().describe("Whether it ends at a traffic signal"),
  incidents: z
    .array(z.object({ id: z.string(), effect: z.string(), description: z.string().optional() }))
    .describe("Those in force on it, or on a segment that leaves either of its ends"),
});
export type RoadCause = z.infer<typeof RoadCause>;

export const FleetQuery = z.strictObject({ at, knownAt });
export const Fleet = z.object({
  ...suppressed,
  at: Timestamp,
  certainty: Certainty,
  driving: z.number(),
  stopped: z.number(),
  lost: z.number().describe("During the hour up to `at`, and not heard from since"),
  planned: z.number().describe("To leave during the hour after `at`"),
  segments: z.number().describe("How many have a vehicle on them"),
  busiest: z.array(z.object({ road: z.string(), vehicles: z.number() })).describe("Up to ten named roads"),
});
export type Fleet = z.infer<typeof Fleet>;

export const MessagesQuery = z.strictObject({
  at: Time.optional().describe("The end of the hour that is counted. Default, and at most: now"),
  knownAt,
  fixEveryS: z.coerce.number().min(0.1).max(3600).default(5).describe("How often the trackers to compare with send"),
});
export const Messages = z.object({
  from: Timestamp,
  to: Timestamp,
  certainty: Certainty,
  drivingS: z.number().describe("The time of all vehicles on the road together, stops included"),
  fixEveryS: z.number(),
  fixes: z.number().describe("What trackers would have sent: `drivingS` ÷ `fixEveryS`"),
  bookings: z.number().describe("One for each trip, counted at its departure"),
  reports: z.number().describe("Those that took effect, arrivals included"),
  heartbeats: z.number().describe("A tracker's request during a trip is one too"),
  heartbeatsFrom: Timestamp.describe("Heartbeats are not stored, so those before this time are not counted"),
  sent: z.number().describe("Bookings, reports and heartbeats together"),
  savedShare: z.number().nullable().describe("1 − `sent` ÷ `fixes`. Null if nobody drove"),
  advice: z.number().describe("Revisions for the forecast or an incident. They go to drivers, and are not in `sent`"),
});
export type Messages = z.infer<typeof Messages>;

const RoadParts = z.array(z.object({ name: z.string(), distanceM: z.number() }));
export const Change = z.object({
  laterS: z.number().describe("How much later the plan ends than by the revision before; negative if sooner"),
  longerM: z.number(),
  left: RoadParts.describe("What it no longer drives, by road, in the order of driving"),
  joined: RoadParts.describe("What it drives instead"),
});
export type Change = z.infer<typeof Change>;

const whereabouts = {
  effectiveAt: Timestamp,
  position: Position.describe("Where the vehicle is when the revision takes effect"),
  road: z.string(),
};

export const DeviationReason = z.enum([
  "replan",
  "off-route",
  "progress",
  "stopped",
  "resumed",
  "skipped",
  "cancelled",
  "lost",
  "forecast",
  "incident",
  "map",
]);
export type DeviationReason = z.infer<typeof DeviationReason>;

export const DeviationsQuery = z.strictObject({
  knownAt: Time.optional().describe("The feed covers the day up to this time. Default: now"),
  reason: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(DeviationReason))
    .default(DeviationReason.options)
    .describe("One reason, or several with commas between"),
  before: Cursor.optional(),
  limit: PageSize.max(200).default(20),
});
export type DeviationsQuery = z.output<typeof DeviationsQuery>;

export const Deviation = TripSummary.extend({ ...whereabouts, change: Change });
export type Deviation = z.infer<typeof Deviation>;
export const Deviations = z.object({
  cursor: Cursor.describe("Pass it as `before` for older ones"),
  deviations: z.array(Deviation).describe("Newest first, each with the status that it had when it was made"),
});
export type Deviations = z.infer<typeof Deviations>;

export const TripRevisionsQuery = z.strictObject({
  knownAt,
  after: z.coerce.number().int().min(0).max(1e9).default(0).describe("The last revision that is not wanted"),
  limit: PageSize.default(200),
});
export const TripRevision = TripSummary.extend({ ...whereabouts, change: Change.optional(), geometry: LineString });
export type TripRevision = z.infer<typeof TripRevision>;
export const TripRevisions = z.object({ total: z.number(), revisions: z.array(TripRevision).describe("Oldest first") });
export type TripRevisions = z.infer<typeof TripRevisions>;
