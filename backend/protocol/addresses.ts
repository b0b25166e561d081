import { z } from "zod";
import { RadiusM } from "./rounds.ts";
import { Position } from "./values.ts";

export const Address = z.strictObject({
  address: z.string().trim().min(1).max(500).describe("As a sheet has it. Case, accents and punctuation do not matter"),
  position: Position,
  radiusM: RadiusM.optional(),
});
export type Address = z.infer<typeof Address>;

export const KnownAddress = Address.extend({ id: z.string() });
export type KnownAddress = z.infer<typeof KnownAddress>;

export const KnownAddresses = z.object({ addresses: z.array(KnownAddress) });
