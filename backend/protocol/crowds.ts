import { z } from "zod";
import { FileImport, FileImportQuery } from "./imports.ts";
import { Id } from "./values.ts";
import { Crowd } from "./what-if.ts";

export const CrowdRequest = Crowd.extend({
  id: Id.max(100, "must be at most 100 characters").describe("Using it again changes that crowd's trips"),
});

export const CrowdQuery = FileImportQuery.pick({ wait: true });

export const BookedCrowd = FileImport.omit({ kind: true, format: true, dryRun: true, fixes: true, warnings: true });
export type BookedCrowd = z.infer<typeof BookedCrowd>;

export const BookedCrowds = z.object({ crowds: z.array(BookedCrowd.omit({ rejections: true })) });
export type BookedCrowds = z.infer<typeof BookedCrowds>;
