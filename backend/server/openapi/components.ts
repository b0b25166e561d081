import { z } from "zod";
import { Column } from "../../protocol/catalog.ts";
import { Area } from "../../protocol/geometry.ts";
import { ClockReading } from "../../protocol/clock.ts";
import { Geometry, Incident, IncidentPage } from "../../protocol/incidents.ts";
import { Key, Session } from "../../protocol/keys.ts";
import { LineString, Segment } from "../../protocol/map.ts";
import { Occupancy, Timeline } from "../../protocol/occupancy.ts";
import { ProblemDetails } from "../../protocol/problem.ts";
import { Explanation, Query, RegionRequest, Result } from "../../protocol/queries.ts";
import { Sink, SinkState } from "../../protocol/sinks.ts";
import { Advice, Avoid, Policy, Report, Speed, Status, Suggestion } from "../../protocol/trips.ts";
import { Trip, TripPage, TripSummary, Vehicle } from "../../protocol/trips.ts";
import { Position, Time, Timestamp } from "../../protocol/values.ts";

type Direction = "input" | "output";
type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Those that requests and answers both hold are strict and have no defaults, so one form serves for the two. */
const SHARED: Record<Direction, Record<string, z.ZodType>> = {
  input: { Position, Time, Vehicle, Speed, Avoid, Policy, Report, Geometry, Area, RegionRequest, Sink },
  output: {
    ...{ Timestamp, ProblemDetails, ClockReading, LineString, Segment, Occupancy, Timeline, Key, Session },
    ...{ Trip, TripSummary, TripPage, TripStatus: Status, Advice, Suggestion, Incident, IncidentPage },
    ...{ Query, Result, Explanation, Column, SinkState },
  },
};

export function jsonSchemaOf(schema: z.ZodType, io: Direction): JsonSchema {
  const { $schema, ...json } = z.toJSONSchema(schema, { io });
  return json;
}

/** A field may describe a shared schema in its own words, or give it a default. */
const shapeOf = ({ description, default: fallback, ...shape }: JsonSchema) => JSON.stringify(shape);

/** Puts a reference wherever a shared schema occurs. It is known by its shape, since Zod copies one to describe it. */
export class Components {
  readonly used: Record<string, unknown> = {};
  readonly #byShape = new Map<string, { name: string; json: JsonSchema }>();

  constructor() {
    for (const io of ["input", "output"] as const) {
      for (const [name, schema] of Object.entries(SHARED[io])) {
        const json = jsonSchemaOf(schema, io);
        this.#byShape.set(shapeOf(json), { name, json });
      }
    }
  }

  schemaOf(schema: z.ZodType, io: Direction): unknown {
    return this.share(jsonSchemaOf(schema, io));
  }

  share(node: unknown): unknown {
    if (Array.isArray(node)) return node.map((item) => this.share(item));
    if (typeof node !== "object" || node === null) return node;
    const schema = node as JsonSchema;
    const shared = this.#byShape.get(shapeOf(schema));
    if (!shared) return this.#shareWithin(schema);
    const { name, json } = shared;
    this.used[name] ??= this.#shareWithin(json);
    const description = schema.description === json.description ? undefined : schema.description;
    return { $ref: `#/components/schemas/${name}`, description, default: schema.default };
  }

  #shareWithin(schema: JsonSchema): object {
    return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, this.share(value)]));
  }
}
