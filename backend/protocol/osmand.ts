/** The OsmAnd protocol, as tracker apps send it. They add fields of their own, so unknown ones are let through. */
import { z } from "zod";
import { Id, Time } from "./values.ts";

export const MOST_LOCATIONS = 3600;
const KNOT_MS = 1852 / 3600;
/** As milliseconds this is in 1973, and as seconds in the year 5138. */
const LEAST_MS = 1e11;

const given = (input: unknown, error: string) => (input === undefined ? undefined : error);

/** A device that formats numbers by its locale writes a decimal comma. */
const numberIn = (value: unknown) =>
  typeof value === "string" && value.trim() !== "" ? Number(value.replace(",", ".")) : value;

const degrees = (most: number) =>
  z.preprocess(
    numberIn,
    z
      .number({ error: ({ input }) => given(input, "must be a number of degrees") })
      .refine((value) => Math.abs(value) <= most, `must be within ±${most}`),
  );

/** Devices write "unknown" as a negative number, `null`, a dash or nothing, and the fix is good without it. */
const Measure = z
  .unknown()
  .transform(numberIn)
  .transform((value) => (typeof value === "number" && value >= 0 && value < Infinity ? value : undefined))
  .optional();

/** Unlike the rest of the interface, this protocol has Unix seconds, and dates with no offset, which are in UTC. */
const DeviceTime = z.unknown().transform((value, context) => {
  const number = numberIn(value);
  if (typeof number === "number" && Number.isFinite(number))
    return Math.round(number < LEAST_MS ? number * 1000 : number);
  const { data } = Time.safeParse(
    typeof value === "string" && /^[\d-]{10}[T ][\d:.]+$/.test(value) ? `${value}Z` : value,
  );
  if (data === undefined)
    context.addIssue("must be Unix seconds or milliseconds, or a time such as 2026-03-02T08:30:00Z");
  return data;
});

const DeviceId = z.preprocess((value) => (typeof value === "number" ? String(value) : value), Id);

/** One form or the other, once read. */
export interface DeviceMessage {
  device: string;
  fixes: { at?: number; position: [number, number]; accuracyM?: number; speedMs?: number; heading?: number }[];
}

const text = (description: string) =>
  z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe(description);

/** Lets all through, since the parameters may as well be in the body. `OsmAndParameters` reads them. */
export const OsmAndQuery = z.looseObject({
  id: text("The device's id, which is matched to a trip's vehicle.id; or deviceid"),
  lat: text("Degrees; or location=LAT,LON"),
  lon: text("Degrees"),
  timestamp: text("Unix seconds or milliseconds, or a date and time, in UTC if it has no offset. Default: now"),
  speed: text("Knots"),
  bearing: text("Degrees clockwise from north; or heading"),
  accuracy: text("Metres"),
  valid: text("With false or 0, the fix is dropped"),
});

export const OsmAndParameters = z
  .preprocess(
    (parameters: Record<string, unknown>) => {
      const { deviceid, heading, location } = parameters;
      const [lat, lon] = typeof location === "string" ? location.split(",") : [];
      const stated = Object.entries(parameters).filter(([, value]) => value !== "");
      return { id: deviceid, bearing: heading, lat, lon, ...Object.fromEntries(stated) };
    },
    z.object({
      id: DeviceId,
      lat: degrees(90),
      lon: degrees(180),
      timestamp: DeviceTime.optional(),
      speed: Measure,
      bearing: Measure,
      accuracy: Measure,
      valid: z.unknown().optional(),
    }),
  )
  .transform(({ id, lat, lon, timestamp, speed, bearing, accuracy, valid }): DeviceMessage => {
    const position: [number, number] = /^(false|0)$/i.test(String(valid)) ? [NaN, NaN] : [lon, lat];
    const speedMs = speed === undefined ? undefined : speed * KNOT_MS;
    return { device: id, fixes: [{ at: timestamp, position, accuracyM: accuracy, speedMs, heading: bearing }] };
  });

const Location = z
  .object({
    timestamp: DeviceTime.optional(),
    coords: z.object({
      latitude: degrees(90),
      longitude: degrees(180),
      accuracy: Measure,
      speed: Measure,
      heading: Measure,
    }),
  })
  .transform(({ timestamp, coords: { latitude, longitude, accuracy, speed, heading } }) => ({
    at: timestamp,
    position: [longitude, latitude] as [number, number],
    accuracyM: accuracy,
    speedMs: speed,
    heading,
  }));

/** Traccar Client's, with one location. */
export const OsmAndJson = z
  .object({ device_id: DeviceId, location: Location })
  .transform(({ device_id, location }): DeviceMessage => ({ device: device_id, fixes: [location] }));

/** The same with a list, as its location library sends a buffer. */
export const OsmAndJsonList = z
  .object({ device_id: DeviceId, location: z.array(Location).max(MOST_LOCATIONS) })
  .transform(({ device_id, location }): DeviceMessage => ({ device: device_id, fixes: location }));

export const Receipt = z.object({
  received: z.number(),
  dropped: z.record(z.string(), z.number()).describe("How many fixes were not believed, by reason"),
});
