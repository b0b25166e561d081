import { z } from "zod";

/** Where a standing query sends its events, besides to its subscribers. */
export const Sink = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("webhook"), url: z.url(), secret: z.string().min(16).max(200) }),
  z.strictObject({ kind: z.literal("file"), name: z.string() }),
]);
export type Sink = z.infer<typeof Sink>;

/** A sink as it is shown, without its secret. */
export const SinkState = z.object({ kind: z.enum(["webhook", "file"]), target: z.string() });
export type SinkState = z.infer<typeof SinkState>;
