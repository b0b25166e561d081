import { z } from "zod";
import { Time, Timestamp } from "./values.ts";

export const ClockRequest = z.strictObject({ now: Time });

export const ClockReading = z.object({
  now: Timestamp,
  finalUntil: Timestamp.describe("The CTI: nothing before it will change"),
  manual: z.boolean(),
});
export type ClockReading = z.infer<typeof ClockReading>;
