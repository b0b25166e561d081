import { z } from "zod";
import { Id, Timestamp } from "./values.ts";
import { WhatIf, WhatIfRequest } from "./what-if.ts";

export const MOST_COMPARED = 6;

const Title = z.string().trim().min(1).max(200);

export const SaveRequest = WhatIfRequest.safeExtend({ id: Id.optional(), name: Title });
export type SaveRequest = z.output<typeof SaveRequest>;

export const Renaming = z.strictObject({ name: Title });

const Result = WhatIf.omit({ trips: true }).describe("Of its last run. No booked trip is named in it");

export const SavedWhatIf = z.object({
  id: z.string(),
  name: z.string(),
  serial: z.number().describe("Rises with each one that is saved"),
  savedAt: Timestamp.describe("When it was first saved"),
  request: z.record(z.string(), z.unknown()).describe("A body for POST /v1/what-if"),
  result: Result,
});
export type SavedWhatIf = Omit<z.infer<typeof SavedWhatIf>, "request"> & { request: WhatIfRequest };

const Digest = z.object({
  ...SavedWhatIf.pick({ id: true, name: true, savedAt: true }).shape,
  ...WhatIf.pick({ at: true, summary: true, totals: true }).shape,
});

export const WhatIfList = z.object({ whatIfs: z.array(Digest).describe("Oldest first") });
export type WhatIfList = z.infer<typeof WhatIfList>;

export const ComparisonRequest = z.strictObject({
  ids: z
    .array(Id)
    .min(2)
    .max(MOST_COMPARED)
    .refine((ids) => new Set(ids).size === ids.length, "must all differ"),
  rerun: z.boolean().default(false).describe("First run them all again, from one copy of the present state"),
});

export const Comparison = z.object({
  sameStart: z.boolean().describe("They were run from the same state, so that only their requests make them differ"),
  whatIfs: z.array(Digest.extend({ jams: WhatIf.shape.jams })),
  roads: z
    .array(
      z.object({
        name: z.string(),
        addedVehicleS: z
          .array(z.number().nullable())
          .describe("The delay that each adds; null if too little to be kept"),
      }),
    )
    .describe("The named roads on which they differ most"),
});
export type Comparison = z.infer<typeof Comparison>;
