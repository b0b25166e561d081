import type { Position } from "../../backend/protocol/values.ts";
import { nameOf, resolve, type ApiDocument, type Parameter, type Schema } from "./document.ts";

/** What makes a sample fit this server: its time, and its map's bounds. */
export interface Setting {
  api: ApiDocument;
  now: number;
  bounds: number[];
}

const HOUR_MS = 3_600_000;
const CQL = "SELECT road, count(*) AS cars FROM occupancy GROUP BY road";

function positionIn([west, south, east, north]: number[], share: number): Position {
  return [west + share * (east - west), south + share * (north - south)].map((one) => +one.toFixed(5)) as Position;
}

/** The least that a schema asks for, as a start for the reader's own request. */
export function sampleOf(given: Schema, setting: Setting, field = ""): unknown {
  const schema = resolve(given, setting.api);
  const { type, properties = {}, required = [], items, prefixItems } = schema;
  if (nameOf(given) === "Position") return positionIn(setting.bounds, field === "destination" ? 0.55 : 0.45);
  if (nameOf(given) === "Time") return new Date(setting.now + (field === "to" ? HOUR_MS : 0)).toISOString();
  if (field === "cql") return CQL;
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum[0];
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return sampleOf(choices[0], setting, field);
  if (type === "array")
    return (prefixItems ?? (typeof items === "object" ? [items] : [])).map((item) => sampleOf(item, setting));
  if (type === "number" || type === "integer") return Math.max(schema.minimum ?? 1, 1);
  if (type === "boolean") return false;
  if (type === "string") return "";
  // A query needs either `cql` or `plan`, which a schema's `required` cannot say.
  const fields = Object.keys(properties).filter((name) => required.includes(name) || name === "cql");
  return Object.fromEntries(fields.map((name) => [name, sampleOf(properties[name], setting, name)]));
}

export function sampleParameter({ name, required, schema }: Parameter, path: string, setting: Setting): string {
  if (name === "profile") return "driving";
  if (name === "coordinates")
    return (path.startsWith("/nearest") ? [0.5] : [0.45, 0.55]).map((at) => positionIn(setting.bounds, at)).join(";");
  return required ? String(sampleOf(schema, setting, name)) : "";
}
