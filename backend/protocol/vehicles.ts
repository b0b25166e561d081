import { z } from "zod";
import { Leg } from "./rounds.ts";
import { Intent, Trip, TripSummary, Vehicle } from "./trips.ts";
import { Id, Position, Time, Timestamp } from "./values.ts";

export const MOST_VEHICLES = 10_000;
export const PAIRING_PREFIX = "flp_";

export const FleetQuery = z.strictObject({
  fleet: Id.optional().describe("For operators: whose vehicle. Default: that of no fleet, or in a list everybody's"),
});

export const VehicleRequest = Vehicle.omit({ id: true }).extend({
  name: Id.optional().describe("What people call it, such as its plate or its driver"),
});
export type VehicleRequest = z.infer<typeof VehicleRequest>;

export const AdoptionRequest = z.strictObject({ tracker: Id.describe("The id that the tracker sends") });

export const VehicleTripRequest = Intent.refine(({ vehicle }) => vehicle === undefined, {
  path: ["vehicle"],
  error: "is given by the path",
});

const StopOfTrip = Leg.extend({ trip: z.string(), leg: z.number().describe("Its index in the trip's `legs`") });

export const FleetVehicle = z.object({
  id: z.string(),
  fleet: z.string().optional(),
  ...VehicleRequest.shape,
  registered: z.boolean().describe("False for one that is known only by its trips"),
  tracker: z.string().optional().describe("The tracker that it has adopted"),
  pairedAt: Timestamp.optional().describe("When the link for its phone was made"),
  state: z.enum(["idle", "planned", "driving", "at-stop", "stopped", "lost"]),
  position: Position.optional(),
  positionBy: z.enum(["tracker", "plan"]).optional(),
  contact: z
    .object({ at: Timestamp, by: z.enum(["tracker", "phone", "report"]) })
    .optional()
    .describe("The last sign of life. A phone that is connected gives one all the time"),
  trip: z.string().optional().describe("The trip that it is on, or else its next"),
  departAt: Timestamp.optional(),
  nextStop: StopOfTrip.optional().describe("The one that it is at or heading for"),
  latestStop: StopOfTrip.optional().describe("Of the stops that are left today, the one that will be most late"),
  lateStops: z.number().describe("How many of the stops ahead will be late"),
  stopsLeft: z.number().describe("Today, or on its next trip if that is later"),
});
export type FleetVehicle = z.infer<typeof FleetVehicle>;

export const UnknownTracker = z.object({
  id: z.string(),
  fleet: z.string().optional(),
  heardAt: Timestamp,
  position: Position.optional(),
});
export type UnknownTracker = z.infer<typeof UnknownTracker>;

export const Board = z.object({
  at: Timestamp,
  vehicles: z.array(FleetVehicle),
  trackers: z.array(UnknownTracker).describe("Heard within the hour, with an id that is no vehicle's"),
});
export type Board = z.infer<typeof Board>;

export const MOST_STOPS_LISTED = 500;

export const StopsQuery = FleetQuery.extend({
  q: z.string().max(200).optional().describe("Words of a stop's name, address or reference, or of its vehicle's id"),
  only: z.enum(["late", "came-late"]).optional().describe("Those ahead that will be late, or those reached late"),
  limit: z.coerce.number().int().min(1).max(MOST_STOPS_LISTED).default(100),
});

export const FleetStops = z.object({
  counts: z.object({ all: z.number(), late: z.number(), "came-late": z.number() }).describe("Of those that fit `q`"),
  stops: z
    .array(StopOfTrip.extend({ vehicle: z.string(), fleet: z.string().optional() }))
    .describe("With `only`, the latest first, and otherwise by arrival"),
});
export type FleetStops = z.infer<typeof FleetStops>;

export const NewPairing = z.object({
  token: z.string().describe("Shown only this once"),
  url: z.string().describe("The link that pairs a phone"),
  pairedAt: Timestamp,
});
export type NewPairing = z.infer<typeof NewPairing>;

export const ShiftQuery = FleetQuery.extend({
  from: Time.optional().describe("Default: the start of today on the map's clock"),
  to: Time.optional().describe("Default: the end of today, or six hours from now if that is later"),
  detail: z.enum(["summary", "full"]).default("summary"),
});

const ofShift = {
  legs: z.array(Leg).describe("A trip without stops has one, for its destination"),
  seq: z.number().optional().describe("The highest among its reports. A phone that takes over counts on from there"),
};
export const ShiftTrip = Trip.extend(ofShift);
export type ShiftTrip = z.infer<typeof ShiftTrip>;

export const Shift = z.object({
  vehicle: z.object({ id: z.string(), name: z.string().optional() }),
  trips: z.array(z.union([ShiftTrip, TripSummary.extend(ofShift)])).describe("By departure, without cancelled ones"),
});
export type Shift = z.infer<typeof Shift>;

export const StopExportQuery = FleetQuery.extend({
  from: Time.optional().describe("Default: the start of today on the map's clock"),
  to: Time.optional().describe("Default: the end of that day"),
  vehicle: Id.optional(),
  decimal: z
    .enum(["point", "comma"], "must be point or comma")
    .default("point")
    .describe("With `comma`, cells are parted by semicolons"),
});

export interface ShiftMessages {
  /** To a paired phone, unasked: one of its vehicle's trips was booked, revised, or taken away. */
  shift(change: { trip: string }): void;
}
