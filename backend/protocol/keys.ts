import { z } from "zod";
import { Id, suppressed, Timestamp } from "./values.ts";

/** Each of these is good for one service, and may stand in a URL. */
export const NARROW_ROLES = ["osrm", "tiles", "tracker", "detector"] as const;
export const Role = z.enum(["admin", "operator", "viewer", "fleet", "driver", ...NARROW_ROLES]);
export type Role = z.infer<typeof Role>;

export const KeyRequest = z
  .strictObject({
    name: Id.describe("Whose it is. The audit log gives this"),
    role: Role,
    fleet: Id.optional().describe(
      "For a fleet's key, by default its name; for a tracker's, the fleet whose vehicles it speaks for",
    ),
  })
  .refine(({ role, fleet }) => fleet === undefined || role === "fleet" || role === "tracker", {
    path: ["fleet"],
    error: "goes only with the roles fleet and tracker",
  });
export type KeyRequest = z.infer<typeof KeyRequest>;

export const Key = z.object({
  id: z.string(),
  ...KeyRequest.shape,
  createdAt: Timestamp,
  revokedAt: Timestamp.optional(),
});
export type Key = z.infer<typeof Key>;

export const NewKey = Key.extend({ key: z.string().describe("Shown only this once") });
export type NewKey = z.infer<typeof NewKey>;

export const Keys = z.object({ keys: z.array(Key) });
export type Keys = z.infer<typeof Keys>;

export const SignIn = z.strictObject({ key: z.string().trim().min(1).max(1000) });

export const Session = z.object({
  role: z
    .enum([...Role.options, "trip", "phone"])
    .nullable()
    .describe("null: a key is needed. `trip`: a trip's own token. `phone`: one that is paired with a vehicle"),
  name: z.string().optional(),
  fleet: z.string().optional(),
  vehicle: z.string().optional().describe("The one that a phone is paired with"),
  keyId: z.string().optional(),
  ...suppressed,
  local: z.boolean().describe("Whether the caller is on the server's own machine, and has needed no key"),
});
export type Session = z.infer<typeof Session>;
