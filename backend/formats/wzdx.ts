/** Reads a Work Zone Data Exchange feed, version 3 or 4: a GeoJSON FeatureCollection of road events. */
import { z } from "zod";
import { distanceM, headingOf, wrapDegrees } from "../../routing/graph/geo.ts";
import { Geometry, MOST_DESCRIPTION } from "../protocol/incidents.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { Id, Time } from "../protocol/values.ts";
import type { Feed, FeedEvent } from "../traffic/incidents/feed.ts";
import { digestOf } from "../trips/declare.ts";
import { Impact, laneEffectOf, speedEffectOf, Term } from "./wzdx-impact.ts";

const HEADINGS = new Map(Object.entries({ northbound: 0, eastbound: 90, southbound: 180, westbound: 270 }));
/** `direction` is what the road's signs say, and may be far from its heading, but is seldom the very opposite. */
const CONTRARY_DEGREES = 135;

/** What only names or describes an event is done without if it is malformed. */
const Label = z
  .union([z.string().trim().min(1), z.number().transform(String)])
  .optional()
  .catch(undefined);
const Names = z.array(z.string()).optional().catch(undefined);

const FeedInfo = z
  .object({
    publisher: Label,
    data_sources: z
      .array(z.object({ data_source_id: Label }))
      .optional()
      .catch(undefined),
  })
  .optional()
  .catch(undefined);

export const WzdxFeed = z
  .looseObject(
    { features: z.array(z.unknown(), "must be a list of road events, as a WZDx feed has") },
    "must be a WZDx feed, which is a GeoJSON FeatureCollection",
  )
  .describe("A WZDx feed, version 3 or 4. It may be gzipped, or be the file of a multipart form");

/** Version 4 moved some of the properties into `core_details`. */
const Feature = z
  .object({
    id: Label,
    geometry: z.unknown().optional(),
    properties: z.looseObject({ core_details: z.looseObject({}).nullish() }).catch({}),
  })
  .transform(({ id, geometry, properties }): Record<string, unknown> => {
    return { ...properties, ...properties.core_details, id: id ?? properties.road_event_id, geometry };
  })
  .catch({});

const Identity = z.object({
  id: Label,
  data_source_id: Label,
  event_type: Term.optional().catch(undefined),
  event_status: Term.optional().catch(undefined),
});

const RoadEvent = Impact.extend({
  geometry: Geometry,
  start_date: Time,
  end_date: z.preprocess((given) => (given === "" ? null : given), Time.nullish()),
  direction: Term.nullish(),
  road_names: Names,
  road_name: Label,
  name: Label,
  description: Label,
}).refine(({ start_date, end_date }) => (end_date ?? Infinity) > start_date, {
  path: ["end_date"],
  error: "is not after start_date",
});
type RoadEvent = z.output<typeof RoadEvent>;

function warningOf({ geometry, direction }: RoadEvent): string | undefined {
  const signed = HEADINGS.get(direction ?? "");
  if (signed === undefined || (geometry.type !== "LineString" && geometry.type !== "MultiPoint")) return undefined;
  const [first, last] = [geometry.coordinates[0], geometry.coordinates[geometry.coordinates.length - 1]];
  const contrary =
    distanceM(first, last) > 0 && Math.abs(wrapDegrees(headingOf(first, last) - signed)) > CONTRARY_DEGREES;
  return contrary ? `direction: is ${direction}, but the geometry runs the other way, and was followed` : undefined;
}

/** An incident has one effect, so an event that takes lanes and also lowers the limit becomes two. */
function requestsOf(event: RoadEvent, [laneId, speedId]: string[]): FeedEvent["requests"] {
  const direction = event.direction ?? "unknown";
  const common = {
    geometry: event.geometry,
    likelyHeading: HEADINGS.get(direction),
    bothDirections: /unknown|both/.test(direction) || undefined,
    likelyRoads: event.road_names ?? (event.road_name ? [event.road_name] : []),
    start: event.start_date,
    end: event.end_date,
    description: (event.description ?? event.name)?.slice(0, MOST_DESCRIPTION),
  };
  const [lanes, speed] = [laneEffectOf(event), speedEffectOf(event)];
  return [
    ...(lanes ? [{ id: laneId, ...common, ...lanes }] : []),
    ...(speed && lanes?.effect !== "closed" ? [{ id: speedId, ...common, ...speed }] : []),
  ];
}

function eventOf(feature: Record<string, unknown>, ids: string[]): Omit<FeedEvent, "index" | "id"> {
  const { event_type, event_status } = Identity.parse(feature);
  const skip = (cause: string) => ({ requests: [], cause });
  if (event_type === "detour") return skip("event_type: is a detour, which hinders nobody");
  if (/^(cancell?ed|completed)$/.test(event_status ?? "")) return skip(`event_status: is ${event_status}`);
  try {
    const event = parse(RoadEvent, feature, "feature");
    const requests = requestsOf(event, ids);
    if (requests.length > 0) return { requests, warning: warningOf(event) };
    return skip(
      `vehicle_impact: is ${event.vehicle_impact ?? "missing"}, with no driving lane closed and no lower limit`,
    );
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { ...skip(error.message), spares: ids };
  }
}

/** `named` is what to call the feed, in place of what it calls itself. */
export function readWzdx(document: unknown, named?: string): Feed {
  const feed = parse(WzdxFeed, document);
  const features = feed.features.map((feature) => Feature.parse(feature));
  const identities = features.map((feature) => Identity.parse(feature));
  // To take some other file for a feed whose events have all gone would end them.
  if (features.length > 0 && !features.some((feature, index) => identities[index].id && "start_date" in feature)) {
    throw new Problem("invalid-request", "features: none has an id and a start_date, so this is not a WZDx feed");
  }
  const info = FeedInfo.parse(feed.feed_info ?? feed.road_event_feed_info);
  const given = named ?? info?.publisher ?? info?.data_sources?.[0]?.data_source_id ?? identities.at(0)?.data_source_id;
  if (!given) throw new Problem("invalid-request", "feed_info.publisher: is missing, so give the feed a source name");
  // The same name, saved by another program, must not become a second source with the same incidents.
  const source = given.normalize().replace(/\s+/g, " ");

  const seen = new Map<string, number>();
  const events = features.map((feature, index): FeedEvent => {
    const { id } = identities[index];
    if (id === undefined) return { index, requests: [], cause: "id: is required" };
    // Some feeds give one id to all the parts of a project.
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    const readable = `${source}:${id.normalize()}${count > 1 ? `~${count}` : ""}`;
    const stem = Id.safeParse(`${readable}~speed`).success ? readable : digestOf(readable);
    return { index, id, ...eventOf(feature, [stem, `${stem}~speed`]) };
  });
  return { source, events };
}
