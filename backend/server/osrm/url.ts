import polyline from "@mapbox/polyline";
import type { Position } from "../../../routing/graph/geo.ts";
import type { Vehicle, VehicleClass } from "../../../routing/search/routes.ts";
import { OsrmError } from "../../protocol/osrm.ts";

export interface OsrmUrl {
  vehicle: Vehicle;
  coordinates: Position[];
  query: URLSearchParams;
}

/** A polyline may hold a `?`, which clients do not always escape. It never holds a bracket. */
const PARTS = /^\/[^/?]+\/([^/?]+)\/([^/?]+)\/(polyline6?\([^)]*\)[^?]*|[^?]+)(?:\?(.*))?$/;
const PAIR = /^(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?),(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)$/i;
/** Pairs of numbers, each some characters that say "more follows" and one that does not. */
const POLYLINE = /^polyline(6?)\(((?:[_-~]{0,6}[?-^][_-~]{0,6}[?-^])+)\)$/;

const CLASSES = new Map(
  Object.entries<VehicleClass>({ lorry: "lorry", truck: "lorry", bus: "bus", taxi: "taxi", emergency: "emergency" }),
);
const UNMOTORISED = /^(bike|bicycle|cycling|foot|walk|walking|pedestrian)$/;

/** OSRM ignores the profile, so clients send all sorts. Only those that would get a wrong answer are refused. */
function vehicleOf(profile: string): Vehicle {
  if (!UNMOTORISED.test(profile)) return { class: CLASSES.get(profile) ?? "car" };
  throw new OsrmError("InvalidOptions", `profile: ${profile} is not supported; only motor vehicles are routed`);
}

function readCoordinates(text: string): Position[] {
  if (text.startsWith("polyline")) {
    const [, six, encoded] = POLYLINE.exec(text) ?? [];
    if (!encoded) throw new OsrmError("InvalidQuery", "coordinates: the polyline is cut short or malformed");
    return polyline.decode(encoded, six ? 6 : 5).map(([lat, lon]) => [lon, lat]);
  }
  return text.split(";").map((pair, i) => {
    const match = PAIR.exec(pair);
    if (!match) throw new OsrmError("InvalidQuery", `coordinate ${i}: "${pair.slice(0, 50)}" is not lon,lat`);
    return [Number(match[1]), Number(match[2])];
  });
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new OsrmError("InvalidUrl", "the coordinates have a % that is not an escape");
  }
}

export function readUrl(url: string): OsrmUrl {
  const parts = PARTS.exec(url);
  if (!parts) throw new OsrmError("InvalidUrl", "the path must be /{service}/v1/{profile}/{coordinates}");
  const [, version, profile, tail, query] = parts;
  if (version !== "v1") throw new OsrmError("InvalidVersion", `there is no version ${version}, only v1`);

  const [, list, format = "json"] = /^(.*?)(?:\.([a-z]+))?$/s.exec(decode(tail)) ?? [];
  if (format !== "json") throw new OsrmError("InvalidOptions", `format: ${format} is not supported, only json`);
  const coordinates = readCoordinates(list);
  const wrong = coordinates.findIndex(([lon, lat]) => Math.abs(lon) > 180 || Math.abs(lat) > 90);
  if (wrong >= 0) {
    throw new OsrmError("InvalidValue", `coordinate ${wrong}: must be lon,lat, within ±180 and ±90 degrees`);
  }
  return { vehicle: vehicleOf(profile), coordinates, query: new URLSearchParams(query) };
}
