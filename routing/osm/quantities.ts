import type { Tags } from "./elements.ts";

const KMH_PER_UNIT: Record<string, number> = { mph: 1.609344, knots: 1.852 };

/** Limits that a country's law implies, where they differ from the usual ones below. */
const NATIONAL_KMH = new Map(
  Object.entries({
    "at:rural": 100,
    "ch:rural": 80,
    "ch:motorway": 120,
    "de:rural": 100,
    "dk:rural": 80,
    "es:motorway": 120,
    "fr:rural": 80,
    "gb:motorway": 113,
    "gb:nsl_dual": 113,
    "gb:nsl_single": 97,
    "gb:nsl_restricted": 48,
    "nl:rural": 80,
    "no:rural": 80,
    "pt:motorway": 120,
    "ru:urban": 60,
    "ru:motorway": 110,
    "se:rural": 70,
    "se:motorway": 110,
  }),
);
const USUAL_KMH = new Map(
  Object.entries({
    urban: 50,
    rural: 90,
    trunk: 100,
    motorway: 130,
    none: 130,
    living_street: 10,
    walk: 7,
    bicycle_road: 30,
  }),
);

/** A `maxspeed` value in km/h; of several, the lowest. Undefined if it gives no usable number, as `signals` or `0`. */
export function parseSpeedKmh(value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const speeds = value.split(/[;|]/).flatMap((part) => {
    const text = part.trim().toLowerCase();
    const [, number, unit] = /^(?:[a-z]{2}:(?:zone:?)?)?(\d+(?:\.\d+)?) ?(mph|knots|km\/h|kmh|kph)?$/.exec(text) ?? [];
    const implied = NATIONAL_KMH.get(text) ?? USUAL_KMH.get(text.replace(/^[a-z-]+:/, ""));
    const kmh = number ? Number(number) * (KMH_PER_UNIT[unit] ?? 1) : implied;
    return kmh !== undefined && kmh >= 3 && kmh <= 200 ? [kmh] : [];
  });
  return speeds.length > 0 ? Math.min(...speeds) : undefined;
}

/** Whole lanes; of several numbers, the lowest. Undefined below one. */
export function parseLanes(value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const lanes = Math.floor(Math.min(...value.split(";").map((part) => Number.parseFloat(part))));
  return lanes >= 1 && lanes <= 20 ? lanes : undefined;
}

export function parseMetres(value: string | undefined): number | undefined {
  const text = (value ?? "").trim().replace(",", ".");
  const imperial = /^(\d+(?:\.\d+)?) ?(?:'|ft) ?(?:(\d+) ?(?:"|''|in)?)?$/.exec(text);
  if (imperial) return Number(imperial[1]) * 0.3048 + Number(imperial[2] ?? 0) * 0.0254;
  return Number(/^(\d+(?:\.\d+)?) ?m?$/.exec(text)?.[1]) || undefined;
}

const TONNES_PER_UNIT: Record<string, number> = { kg: 0.001, st: 0.907185, lbs: 0.000453592 };

export function parseTonnes(value: string | undefined): number | undefined {
  const text = (value ?? "")
    .trim()
    .toLowerCase()
    // Nobody limits a road to 3.5 kg, so there a comma or a point before three digits parts the thousands.
    .replace(/[,. ](?=\d{3} ?(kg|lbs)$)/, "")
    .replace(",", ".");
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?(t|kg|st|lbs)?$/.exec(text) ?? [];
  return Number(number) * (TONNES_PER_UNIT[unit] ?? 1) || undefined;
}

/** A `duration` of `mm`, `hh:mm`, `hh:mm:ss` or ISO 8601. */
export function parseDurationS(value: string | undefined): number | undefined {
  const match =
    /^(?:(\d+):)?(\d+)(?::(\d+))?$/.exec(value ?? "") ?? /^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?$/.exec(value ?? "");
  const [, hours = 0, minutes = 0, seconds = 0] = match ?? [];
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) || undefined;
}

/** The largest vehicle that may pass. */
export interface SizeLimits {
  heightM?: number;
  widthM?: number;
  weightT?: number;
}

export function sizeLimitsOf(tags: Tags, direction?: "forward" | "backward"): SizeLimits | undefined {
  if (!Object.keys(tags).some((key) => /^max[hw]/.test(key))) return undefined;
  const lowest = (parse: (value: string | undefined) => number | undefined, ...keys: string[]) => {
    const values = keys.flatMap((key) => parse(tags[`${key}:${direction}`] ?? tags[key]) ?? []);
    return values.length > 0 ? Math.min(...values) : undefined;
  };
  const heightM = lowest(parseMetres, "maxheight", "maxheight:physical");
  const widthM = lowest(parseMetres, "maxwidth", "maxwidth:physical");
  const weightT = lowest(parseTonnes, "maxweight", "maxweightrating");
  return (heightM ?? widthM ?? weightT) ? { heightM, widthM, weightT } : undefined;
}

export function tighterLimits(a: SizeLimits | undefined, b: SizeLimits | undefined): SizeLimits | undefined {
  if (!a || !b) return a ?? b;
  const lower = (key: keyof SizeLimits) => (a[key] && b[key] ? Math.min(a[key], b[key]) : (a[key] ?? b[key]));
  return { heightM: lower("heightM"), widthM: lower("widthM"), weightT: lower("weightT") };
}
