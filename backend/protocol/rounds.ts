/** What makes a trip a round: its stops, and the legs that lead to them. */
import { z } from "zod";
import { Position, Time, Timestamp } from "./values.ts";

export const MOST_VIAS = 100;

const StopName = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, "must be 1 to 200 printable characters");

export const RadiusM = z
  .number()
  .min(0)
  .max(1000)
  .describe("How far from `position` the door may be, where only its street is known");

/** All of a stop but where it is. A trip ends as it arrives, so at its destination nothing waits for the dwell. */
export const LastStop = z
  .strictObject({
    name: StopName.optional(),
    address: StopName.optional().describe("For the driver to read. It is not looked up"),
    reference: StopName.optional().describe("Such as an order's number"),
    radiusM: RadiusM.optional(),
    dwellS: z.number().min(0).max(86_400).optional().describe("How long the vehicle stays, off the road. Default: 0"),
    notBefore: Time.optional().describe("A vehicle that is early waits off the road until then, and dwells after"),
    dueBy: Time.optional().describe("To arrive after this is to be late"),
  })
  .refine(({ notBefore = 0, dueBy = Infinity }) => notBefore <= dueBy, {
    path: ["dueBy"],
    error: "must not be before notBefore",
  });

export const PlannedStop = LastStop.safeExtend({ position: Position });
export type PlannedStop = z.output<typeof PlannedStop>;

export const Via = z.union([Position, PlannedStop], {
  error: "must be [lon, lat], or a stop: { position, name, dwellS, notBefore, dueBy }",
});
export type Via = z.output<typeof Via>;

const details = {
  name: z.string().optional(),
  address: z.string().optional(),
  reference: z.string().optional(),
  radiusM: z.number().optional(),
  dwellS: z.number().optional(),
  notBefore: Timestamp.optional(),
  dueBy: Timestamp.optional(),
};
const stop = { position: Position, ...details };
export const ShownVia = z.union([Position, z.object(stop)]);
export const ShownLastStop = z.object(details);

const Certainty = z.enum(["expected", "presumed", "reported"]);

export const Leg = z.object({
  ...stop,
  arriveAt: Timestamp,
  departAt: Timestamp,
  plannedArriveAt: Timestamp.describe("What was planned when the stop was first booked"),
  lateS: z.number().describe("How long after `dueBy` the vehicle arrives, or 0"),
  distanceM: z.number().describe("From the stop before"),
  state: z.enum(["ahead", "at", "done", "skipped"]),
  arrival: Certainty.describe("Presumed: its time has come, and nobody has said so"),
  departure: Certainty,
});
export type Leg = z.infer<typeof Leg>;
