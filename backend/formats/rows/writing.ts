/** A query's result as the cells of a sheet. */
import { geoJSONToWkt } from "betterknown";
import type { Geometry } from "geojson";
import type { Cell } from "../exports/csv.ts";

/** A geometry is well-known text, which GIS programs read from a cell. */
export function cellOf(value: unknown): Cell {
  if (value === undefined || value === null) return null;
  return typeof value === "object" ? geoJSONToWkt(value as Geometry) : (value as Cell);
}

/** Our own headings and then the query's. Ours give way where both have one name. */
export function headingsOf(own: readonly string[], columns: readonly string[]): string[] {
  const taken = new Set(columns.map((name) => name.toLowerCase()));
  const free = (name: string): string => (taken.has(name.toLowerCase()) ? free(`_${name}`) : name);
  return [...own.map(free), ...columns];
}
