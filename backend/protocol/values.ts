import { z } from "zod";

const RFC_3339 = /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:([Zz])|([-+ ])(\d\d):?(\d\d))?$/;
/** As milliseconds this is in 1973, and as seconds in the year 5138, so the two are not mistaken for each other. */
const LEAST_MS = 1e11;
const MOST_MS = Date.UTC(9999, 0, 1);
const EXAMPLE = "2026-03-02T08:30:00Z";

/** Unix milliseconds, or else a sentence that says what is wrong. */
function readTime(given: string | number): number | string {
  if (typeof given === "number" || /^-?\d+(\.\d+)?$/.test(given)) {
    const ms = Math.round(Number(given));
    if (ms < 0) return `${given} is before 1970`;
    if (ms > 0 && ms < LEAST_MS)
      return `${given} looks like Unix seconds; send milliseconds (${Math.round(Number(given) * 1000)})`;
    return ms < MOST_MS ? ms : `${given} is too large for Unix milliseconds; is it in microseconds?`;
  }
  const match = RFC_3339.exec(given);
  if (!match) return `must be a time such as ${EXAMPLE}, or Unix milliseconds`;
  const [, year, month, day, hour, minute, second = "00", fraction = "", utc, sign, offsetH, offsetMin] = match;
  if (!utc && !sign) return `"${given}" has no offset from UTC; end it with Z or with one such as +01:00`;
  const local = `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
  const ms = Date.parse(local);
  // Date.parse takes 30 February to be in March.
  if (Number.isNaN(ms) || writeTime(ms) !== local || Number(offsetH) > 23 || Number(offsetMin) > 59) {
    return `"${given}" is not a real date and time`;
  }
  // A space is the + of a URL that was not encoded.
  const time = utc ? ms : ms - (sign === "-" ? -1 : 1) * (Number(offsetH) * 60 + Number(offsetMin)) * 60_000;
  return time >= 0 && time < MOST_MS ? time : `"${given}" is not between the years 1970 and 9998`;
}

export const tenths = (value: number) => Math.round(value * 10) / 10;

export function writeTime(ms: number): string {
  return new Date(ms).toISOString();
}

/** A time in a request, read as Unix milliseconds. */
export const Time = z
  .union([z.string(), z.number()], {
    error: ({ input }) => (input === undefined ? undefined : `must be a time such as ${EXAMPLE}, or Unix milliseconds`),
  })
  .transform((given, context) => {
    const time = readTime(given);
    if (typeof time === "number") return time;
    context.addIssue(time);
    return z.NEVER;
  })
  .describe("RFC 3339 with an offset, or Unix milliseconds");

/** A time in an answer. */
export const Timestamp = z.iso.datetime();

/** A latitude past 90 is let through to the router, which can tell whether swapping the two would fit the map. */
const Degrees = z.number().min(-180).max(180);
export const Position = z
  .tuple([Degrees, Degrees], { error: ({ input }) => (input === undefined ? undefined : "must be [lon, lat]") })
  // A trip keeps its positions, and this copy takes a third of the memory of the array that the parser grew.
  .overwrite(([lon, lat]) => [lon, lat] as [number, number])
  .describe("[lon, lat]");
export type Position = z.infer<typeof Position>;

export const Heading = z.number().min(0).max(360).describe("Degrees clockwise from north");

export const Bbox = z.tuple([z.number(), z.number(), z.number(), z.number()]).describe("[west, south, east, north]");

export const BboxText = z
  .string()
  .transform((text) => text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part))))
  .refine((box) => box.length === 4 && box.every(Number.isFinite), "must be four numbers: west,south,east,north")
  .pipe(Bbox)
  .refine(([west, , east]) => Math.max(Math.abs(west), Math.abs(east)) <= 180, "longitudes must be within ±180")
  .refine(
    ([, south, , north]) => -90 <= south && south <= north && north <= 90,
    "south must be below north, within ±90",
  )
  .describe("west,south,east,north");

export const Id = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]{1,128}$/u, "must be 1 to 128 printable characters")
  .refine((id) => id !== "." && id !== "..", "must not be . or .., which a URL cannot hold");

/** The name of a road or the id of a segment, to look up. */
export const Name = z.string().min(1).max(1000);

export const Cursor = z.string().max(200).describe("An opaque, URL-safe position in the log");

export const PageSize = z.coerce.number().int().min(1).max(1000);

/** The mark of an answer in which small counts are suppressed. */
export const suppressed = {
  leastCount: z.number().optional().describe("For viewers: what stems from fewer vehicles reads as if there were none"),
};
