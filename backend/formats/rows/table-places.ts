/** Where a table's rows are: by a geometry, by two columns of degrees, or by both numbers in one cell. */
import type { Position } from "../../../routing/graph/geo.ts";
import type { Geometry } from "../../protocol/geometry.ts";
import type { PlacesQuery } from "../../protocol/table-imports.ts";
import { pairReader, readDegrees } from "../imports/positions.ts";
import { readGeometry, sampleOf, textOf } from "./cells.ts";
import type { Entry } from "./entry.ts";
import type { Table } from "./table.ts";

export const PLACE_FIELDS = {
  geometry: ["geometry|geom|thegeom|wkt|shape|geojson"],
  lat: ["(centroid|cent(er|re))?(lat|latitude|latitud|breite|breitengrad)", "(centroid)?y|ycoord(inate)?"],
  lon: [
    "(centroid|cent(er|re))?(lon|lng|long|longitude|longitud|lange|laenge|langengrad)",
    "(centroid)?x|xcoord(inate)?",
  ],
  position: ["position|pos|point|centroid|coordinates|coords|latlon|latlng|lonlat"],
};
type PlaceField = keyof typeof PLACE_FIELDS;

export function placeReader<Field extends string>(
  table: Table<Field | PlaceField>,
  options: PlacesQuery,
  fits: (position: Position) => boolean,
): (entry: Entry) => Geometry {
  if (table.has("lat") && !table.has("geometry")) table.need("lon");
  else table.need("lat", "position", "geometry");
  const typed = sampleOf(table.file, table.heading("position") ?? "").map(([, cell]) => cell);
  const inOneCell = table.has("lat") ? [] : typed.filter((cell) => typeof cell === "string");
  const readPair = pairReader(inOneCell, options, fits, (warning) => table.warnings.add(warning));
  const degrees = (cell: unknown) =>
    readDegrees(
      textOf(cell)
        .trim()
        .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC")),
    );

  function pointOf(field: PlaceField, [lon, lat]: Position): Geometry {
    if (Math.abs(lon) <= 180 && Math.abs(lat) <= 180) return { type: "Point", coordinates: [lon, lat] };
    throw table.fault(field, `${lon}, ${lat} is not in degrees; positions must be WGS 84`);
  }

  return (entry) => {
    const geometry = table.value(entry, "geometry", readGeometry);
    if (geometry) return geometry;
    if (table.has("lat"))
      return pointOf("lat", [table.required(entry, "lon", degrees), table.required(entry, "lat", degrees)]);
    const field = table.has("position") ? "position" : "geometry";
    const place = table.required(entry, field, (cell) =>
      typeof cell === "string" ? readPair(cell) : readGeometry(cell),
    );
    if (!place) throw table.fault(field, "is empty");
    return Array.isArray(place) ? pointOf(field, place) : place;
  };
}
