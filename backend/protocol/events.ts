import { z } from "zod";
import type { Publish, RowsTaken } from "./catalog.ts";
import { ProblemDetails } from "./problem.ts";
import { Quality, ResultRow, Stop, type StreamRequest } from "./queries.ts";
import type { Trip } from "./trips.ts";
import { Cursor, Id, Name, suppressed, Time, Timestamp } from "./values.ts";

export const Subscribe = z
  .strictObject({
    road: Name.optional(),
    segment: Name.optional(),
    trip: Id.optional(),
    query: Id.optional(),
    after: Cursor.optional(),
    from: Time.optional().describe("With `query`: begins with its result since then, out of history"),
    driver: z.boolean().optional().describe("With `trip`: holds its lease, and brings `trip` messages, not events"),
    revision: z.int().min(0).optional().describe("With `driver`: the revision that the phone has"),
  })
  .refine(
    ({ road, segment, trip, query }) =>
      [road, segment, trip, query].filter((given) => given !== undefined).length === 1,
    "give exactly one of road, segment, trip and query",
  )
  .refine(({ from, query, after }) => from === undefined || (query !== undefined && after === undefined), {
    path: ["from"],
    error: "goes only with query, and not with after",
  })
  .refine(({ driver, trip }) => !driver || trip !== undefined, { path: ["driver"], error: "goes only with trip" })
  .refine(({ driver, after }) => !driver || after === undefined, {
    path: ["after"],
    error: "does not go with driver, which resumes by revision",
  })
  .refine(({ driver, revision }) => driver || revision === undefined, {
    path: ["revision"],
    error: "goes only with driver",
  });
export type Subscribe = z.infer<typeof Subscribe>;

export const Unsubscribe = z.strictObject({ subscription: z.string() });
export type Unsubscribe = z.infer<typeof Unsubscribe>;

export const Acknowledgement = z.union([
  z.object({ subscription: z.string(), ...suppressed }),
  z.object({ error: ProblemDetails }),
]);
export type Acknowledgement = z.infer<typeof Acknowledgement>;

/** A road or a segment has counts; a trip has a row for its time on each segment; a query has its columns. */
export const Payload = z.union([
  z.object({ count: z.number() }),
  z.object({ trip: z.string(), segment: z.string(), road: z.string() }),
  ResultRow,
]);
export type Payload = z.infer<typeof Payload>;

const lifetime = { id: z.string(), start: Timestamp, end: Timestamp.nullable() };
export const Event = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("insert"), ...lifetime, payload: Payload }),
  z.object({ kind: z.literal("retract"), ...lifetime, newEnd: Timestamp.nullable() }),
  z.object({ kind: z.literal("cti"), time: Timestamp }),
]);
export type Event = z.infer<typeof Event>;

export const Delivery = z.object({
  cursor: Cursor,
  reset: z.literal(true).optional().describe("Forget what was folded so far: the events begin again"),
  events: z.array(Event),
  ...Quality.shape,
  done: z.literal(true).optional().describe("The last message of a query that has a `to`"),
  stopped: Stop.optional().describe("The last message of a query that has stopped"),
});
export type Delivery = z.infer<typeof Delivery>;

export const EventsMessage = z.object({ subscription: z.string(), ...Delivery.shape });
export type EventsMessage = z.infer<typeof EventsMessage>;

export interface ClientMessages {
  subscribe(request: Subscribe, acknowledge: (answer: Acknowledgement) => void): void;
  /** Subscribes to a query that is not registered, and ends with the subscription. */
  ask(request: z.input<typeof StreamRequest>, acknowledge: (answer: Acknowledgement) => void): void;
  publish(request: Publish, acknowledge?: (answer: RowsTaken | { error: ProblemDetails }) => void): void;
  unsubscribe(request: Unsubscribe, acknowledge?: (answer: Acknowledgement) => void): void;
}

export interface ServerMessages {
  events(message: EventsMessage): void;
  /** Each new revision of a trip, to a socket that subscribed as its driver. */
  trip(trip: Trip): void;
}
