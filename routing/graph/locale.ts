import { createRequire } from "node:module";
import type TimeZoneLookup from "@photostructure/tz-lookup";
import type * as CountryCoder from "@rapideditor/country-coder";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { MapError } from "../osm/map-error.ts";
import type { Position } from "./geo.ts";
import type { StretchTables } from "./tables.ts";

const SAMPLES = 25;

/** The zone's name in its usual case. */
export function checkTimeZone(timeZone: string): string {
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone;
  } catch {
    throw new MapError(`The time zone "${timeZone}" is not known. Use an IANA name, such as Europe/Lisbon.`);
  }
}

// Both libraries are loaded only when they are needed: they hold the world's borders, and a cached map needs neither.
const require = createRequire(import.meta.url);

export function inferTimeZone(stretches: StretchTables): string {
  const timeZoneAt = require("@photostructure/tz-lookup") as typeof TimeZoneLookup;
  return vote(stretches, ([lon, lat]) => timeZoneAt(lat, lon));
}

export function inferDrivingSide(stretches: StretchTables): "left" | "right" {
  const { driveSide } = require("@rapideditor/country-coder") as typeof CountryCoder;
  return vote(stretches, (position) => (driveSide(position) === "left" ? "left" : "right"));
}

/** Asks at points on the roads, because the middle of a map may be in the sea or across a border. */
function vote<Answer>({ lon, lat }: StretchTables, ask: (position: Position) => Answer): Answer {
  const votes = new Map<Answer, number>();
  for (let i = 0; i < SAMPLES; i++) {
    const point = Math.floor(((i + 0.5) * lon.length) / SAMPLES);
    const answer = ask([lon[point] / UNITS_PER_DEGREE, lat[point] / UNITS_PER_DEGREE]);
    votes.set(answer, (votes.get(answer) ?? 0) + 1);
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0][0];
}
