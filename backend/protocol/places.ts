import { z } from "zod";
import { Position } from "./values.ts";

const PositionText = z
  .string()
  .transform((text) => text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part))))
  .refine((parts) => parts.length === 2 && parts.every(Number.isFinite), "must be two numbers: lon,lat")
  .transform(([lon, lat]): Position => [lon, lat])
  .refine(
    ([lon, lat]) => !(Math.abs(lon) > 180 || Math.abs(lat) > 90),
    "must be lon,lat, with the longitude within ±180 and the latitude within ±90",
  );

export const PlacesQuery = z
  .strictObject({
    q: z.string().max(200).optional().describe("What the user has typed so far"),
    near: PositionText.optional().describe("lon,lat. With `q`: of two places that fit as well, the nearer is first"),
    at: PositionText.optional().describe("lon,lat. Instead of `q`: the nearest address or street"),
    limit: z.coerce.number().int().min(1).max(50).optional().describe("Default: 10 with `q`, and 1 with `at`"),
  })
  .refine(({ q, at }) => (q === undefined) !== (at === undefined), { path: ["q"], error: "give either q or at" });
export type PlacesQuery = z.output<typeof PlacesQuery>;

export const Place = z.object({
  name: z.string(),
  detail: z.string().optional().describe("What tells it from its namesakes: its sort, street or district"),
  kind: z.enum(["street", "address", "place"]),
  position: Position,
  radiusM: z.number().optional().describe("Of a street found by `q`: how far from `position` a door on it may be"),
  distanceM: z.number().optional().describe("From `near` or `at`, as the crow flies"),
});
export type Place = z.infer<typeof Place>;

export const Places = z.object({
  places: z.array(Place),
  partial: z.literal(true).optional().describe("Only streets were searched: addresses and places are not read yet"),
});
export type Places = z.infer<typeof Places>;
