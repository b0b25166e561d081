import { z } from "zod";
import { ProblemDetails } from "./problem.ts";
import type { Trip } from "./trips.ts";
import { Cursor, Id, Name, Timestamp } from "./values.ts";

export const Subscribe = z
  .strictObject({
    road: Name.optional(),
    segment: Name.optional(),
    trip: Id.optional(),
    after: Cursor.optional(),
    driver: z.boolean().optional().describe("With `trip`: holds its lease, and brings `trip` messages, not events"),
    revision: z.int().min(0).optional().describe("With `driver`: the revision that the phone has"),
  })
  .refine(
    ({ road, segment, trip }) => [road, segment, trip].filter((given) => given !== undefined).length === 1,
    "give exactly one of road, segment and trip",
  )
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

export const Acknowledgement = z.union([z.object({ subscription: z.string() }), z.object({ error: ProblemDetails })]);
export type Acknowledgement = z.infer<typeof Acknowledgement>;

/** A road or a segment has counts; a trip has a row for its time on each segment. */
export const Payload = z.union([
  z.object({ count: z.number() }),
  z.object({ trip: z.string(), segment: z.string(), road: z.string() }),
]);
export type Payload = z.infer<typeof Payload>;

const lifetime = { id: z.string(), start: Timestamp, end: Timestamp.nullable() };
export const Event = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("insert"), ...lifetime, payload: Payload }),
  z.object({ kind: z.literal("retract"), ...lifetime, newEnd: Timestamp.nullable() }),
  z.object({ kind: z.literal("cti"), time: Timestamp }),
]);
export type Event = z.infer<typeof Event>;

export const EventsMessage = z.object({
  subscription: z.string(),
  cursor: Cursor,
  reset: z.literal(true).optional().describe("Forget what was folded so far: the events begin again"),
  events: z.array(Event),
});
export type EventsMessage = z.infer<typeof EventsMessage>;

export interface ClientMessages {
  subscribe(request: Subscribe, acknowledge: (answer: Acknowledgement) => void): void;
  unsubscribe(request: Unsubscribe, acknowledge?: (answer: Acknowledgement) => void): void;
}

export interface ServerMessages {
  events(message: EventsMessage): void;
  /** Each new revision of a trip, to a socket that subscribed as its driver. */
  trip(trip: Trip): void;
}
