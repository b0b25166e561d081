import { z } from "zod";

const Lon = z.number().min(-180, "is not a longitude").max(180, "is not a longitude");
const Lat = z.number().min(-90, "is not a latitude").max(90, "is not a latitude");
/** A height may follow, and is dropped. */
const Point = z.tuple([Lon, Lat], z.number()).overwrite(([lon, lat]) => [lon, lat] as [number, number]);
const Line = z.array(Point).min(2);
const Ring = z
  .array(Point)
  .min(4, "a ring needs four positions, the last the same as the first")
  .refine((ring) => String(ring.at(0)) === String(ring.at(-1)), "a ring must end where it starts");
const Rings = z.array(Ring).min(1);

const shape = <Type extends string, Coordinates extends z.ZodType>(type: Type, coordinates: Coordinates) =>
  z.object({ type: z.literal(type), coordinates });
const AREAS = [shape("Polygon", Rings), shape("MultiPolygon", z.array(Rings).min(1))] as const;

export const Area = z.discriminatedUnion("type", AREAS).describe("A GeoJSON Polygon or MultiPolygon");
export type Area = z.infer<typeof Area>;

export const Geometry = z
  .discriminatedUnion("type", [
    shape("Point", Point),
    shape("MultiPoint", z.array(Point).min(1)),
    shape("LineString", Line),
    shape("MultiLineString", z.array(Line).min(1)),
    ...AREAS,
  ])
  .describe("A GeoJSON geometry");
export type Geometry = z.infer<typeof Geometry>;
