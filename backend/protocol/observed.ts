import { z } from "zod";
import { BboxText, Heading, Name, Position, Timestamp } from "./values.ts";

export const ObservedQuery = z.strictObject({
  bbox: BboxText.optional(),
  segment: Name.optional(),
  road: Name.optional(),
});

export const Observed = z.object({
  at: Timestamp,
  segments: z.array(z.object({ id: z.string(), observed: z.number() })),
  vehicles: z.array(
    z.object({
      id: z.string(),
      seenAt: Timestamp,
      segment: z.string(),
      position: Position,
      heading: Heading,
      kmh: z.number().optional().describe("As the device stated it"),
    }),
  ),
});
export type Observed = z.infer<typeof Observed>;
