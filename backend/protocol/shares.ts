import { z } from "zod";
import { LineString } from "./map.ts";
import { Status } from "./trips.ts";
import { Position, Timestamp } from "./values.ts";

export const ShareRequest = z
  .strictObject({
    expiresInS: z
      .int()
      .min(1)
      .max(31 * 86_400)
      .optional()
      .describe("Default: until an hour after the arrival that is now expected"),
  })
  .default({});
export type ShareRequest = z.output<typeof ShareRequest>;

export const Share = z.object({
  token: z.string(),
  url: z.string().describe("The page that shows the arrival, as a path on this server"),
  expiresAt: Timestamp,
});
export type Share = z.infer<typeof Share>;

export const SharedArrival = z
  .object({
    status: Status,
    arriveAt: Timestamp,
    position: Position.describe("Where the plan has the vehicle now"),
    destination: Position,
    geometry: LineString.describe("The part of the route that is still ahead"),
    expiresAt: Timestamp,
  })
  .describe("All that the holder of an arrival link is told");
export type SharedArrival = z.infer<typeof SharedArrival>;

export const RevokedShare = z.object({ revoked: z.literal(true) });
