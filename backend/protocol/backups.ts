import { z } from "zod";
import { Timestamp } from "./values.ts";

export const Restored = z.object({
  createdAt: Timestamp.describe("When the backup was made"),
  forelane: z.string().describe("The version that made it"),
  rows: z.number(),
});
export type Restored = z.infer<typeof Restored>;
