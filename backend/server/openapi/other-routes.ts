/** The routes that are no `Endpoint`, since they answer in another's format. */
import { z } from "zod";
import { MatchOptions, NearestOptions, OSRM_CODES, RouteOptions, TableOptions } from "../../protocol/osrm.ts";
import { Position } from "../../protocol/values.ts";
import type { Components } from "./components.ts";
import { parametersOf, REFUSAL } from "./operation.ts";

type Route = [path: string, operation: object];

const OsrmPath = z.object({
  profile: z.string().describe("`lorry`, `truck`, `bus`, `taxi` or `emergency`; `driving` or any other word for a car"),
  coordinates: z.string().describe("lon,lat;lon,lat, polyline(…) or polyline6(…)"),
});
const Waypoint = z.looseObject({ name: z.string(), location: Position, distance: z.number() });
const travel = { distance: z.number().describe("Metres"), duration: z.number().describe("Seconds") };
const OsrmRoute = z.looseObject({
  ...travel,
  geometry: z.unknown().optional().describe("As `geometries` and `overview` ask"),
  legs: z.array(z.looseObject({ ...travel, steps: z.array(z.looseObject({})) })),
});
const Matrix = z.array(z.array(z.number().nullable())).optional();
const waypoints = z.array(Waypoint).optional();

const SERVICES: [name: string, summary: string, options: z.ZodType, answer: z.ZodRawShape][] = [
  ["route", "The fastest route through coordinates", RouteOptions, { routes: z.array(OsrmRoute), waypoints }],
  ["nearest", "The roads nearest to a coordinate", NearestOptions, { waypoints }],
  [
    "table",
    "Durations and distances between coordinates",
    TableOptions,
    { durations: Matrix, distances: Matrix, sources: waypoints, destinations: waypoints },
  ],
  [
    "match",
    "The roads that a trace has driven",
    MatchOptions,
    { matchings: z.array(OsrmRoute), tracepoints: z.array(Waypoint.nullable()).optional() },
  ],
];

export function osrmRoutes(components: Components): Route[] {
  const json = (description: string, shape: z.ZodRawShape) => ({
    description,
    content: { "application/json": { schema: components.schemaOf(z.looseObject(shape), "output") } },
  });
  return SERVICES.map(([name, summary, query, answer]) => {
    const path = `/${name}/v1/:profile/:coordinates`;
    const responses = {
      200: json("The answer, as OSRM gives it", { code: z.literal("Ok"), ...answer }),
      400: json("A refusal, as OSRM gives it", { code: z.enum(OSRM_CODES), message: z.string() }),
      ...REFUSAL,
    };
    return [path, { summary, parameters: parametersOf({ path, params: OsrmPath, query }, components), responses }];
  });
}

export function plainRoutes(): Route[] {
  const answering = (summary: string, mediaType: string, type: string) => ({
    summary,
    responses: { 200: { description: "The answer", content: { [mediaType]: { schema: { type } } } }, ...REFUSAL },
  });
  return [
    ["/metrics", answering("Metrics, in Prometheus's text format", "text/plain", "string")],
    ["/openapi.json", answering("This document", "application/json", "object")],
  ];
}
