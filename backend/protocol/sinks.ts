import { z } from "zod";
import { Timestamp } from "./values.ts";

export const SECRET_PREFIX = "whsec_";

const WebhookUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https address", abort: true })
  .max(2000)
  .refine((url) => new URL(url).username + new URL(url).password === "", "must not hold a user name or a password");

const Secret = z
  .string()
  .min(16)
  .max(200)
  .refine(
    (secret) =>
      !secret.startsWith(SECRET_PREFIX) || z.base64().min(32).safeParse(secret.slice(SECRET_PREFIX.length)).success,
    `after ${SECRET_PREFIX} must come at least 24 bytes in base64, as from: openssl rand -base64 32`,
  )
  .describe("`whsec_` and the key in base64. Any other text is itself the key");

const FileName = z
  .string()
  .refine(
    (name) => /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]*\.(csv|ndjson|jsonl)$/iu.test(name),
    "must be a plain file name, with no folder, that ends in .csv, .ndjson or .jsonl",
  )
  .refine((name) => new TextEncoder().encode(name).length <= 200, "must be at most 200 bytes long")
  .refine((name) => !/^(con|prn|aux|nul|com\d|lpt\d)\./i.test(name), "is the name of a device on Windows");

/** Where a standing query sends its events, besides to its subscribers. */
export const Sink = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("webhook"), url: WebhookUrl, secret: Secret }),
  z.strictObject({ kind: z.literal("file"), name: FileName }),
]);
export type Sink = z.infer<typeof Sink>;

/** A sink as it is shown, without its secret. */
export const SinkState = z.object({
  kind: z.enum(["webhook", "file"]),
  target: z.string().describe("The file's name, or the address without its query string"),
  status: z.enum(["running", "retrying", "stopped"]).optional(),
  delivered: z.number().optional().describe("Insertions and retractions"),
  failures: z.number().optional().describe("Attempts that failed"),
  lastError: z.string().optional(),
  finalUntil: Timestamp.nullable().optional().describe("It has been given the whole result before this time"),
});
export type SinkState = z.infer<typeof SinkState>;
