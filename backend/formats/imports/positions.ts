/** Numbers and positions as people type them. */
import type { Position } from "../../../routing/graph/geo.ts";
import type { ReadingOptions } from "../../protocol/imports.ts";
import { option, quoted, refusal, RowError } from "./sheet.ts";
import { checkShort } from "./sizes.ts";

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const SEXAGESIMAL = /^(-?)([\d.,]+)\s*[°º]?\s*(?:([\d.,]+)\s*['′’]\s*(?:([\d.,]+)\s*(?:["″”]|'')?)?)?$/;
/** Enough to tell which way round a file has its positions. */
const SAMPLE = 200;

/** No field here runs to thousands, so a comma is a decimal comma. A spreadsheet's `'` only marks a cell as text. */
export function readNumber(text: string): number {
  checkShort(text);
  const bare = text
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC"))
    .replace(/^'/, "")
    .replace(/^[−–]/, "-");
  if (NUMBER.test(bare)) return Number(bare.replace(",", "."));
  const grouped = /^-?\d{1,3}([.,]\d{3}){2,}$/.test(bare);
  throw new RowError(
    `${quoted(text)} is not a number${grouped ? "; a spreadsheet took its decimals for thousands" : ""}`,
  );
}

/** Decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere. */
export function readDegrees(text: string): number {
  checkShort(text);
  if (NUMBER.test(text)) return readNumber(text);
  const hemisphere = /^[NSEW]|[NSEW]$/i.exec(text)?.[0] ?? "";
  const parts = SEXAGESIMAL.exec(text.replace(hemisphere, "").replace(/^[−–]/, "-").replace(/\s+/g, " ").trim());
  if (!parts) return readNumber(text);
  const [, minus, degrees, minutes = "0", seconds = "0"] = parts;
  const size = readNumber(degrees) + readNumber(minutes) / 60 + readNumber(seconds) / 3600;
  return minus || /[SW]/i.test(hemisphere) ? -size : size;
}

/** The two numbers in a cell, and whether their form says that they are `[lon, lat]`. */
function pairIn(text: string): { pair: Position; ordered: boolean } {
  checkShort(text);
  const inner = text.replace(/^(POINT\s*)?[([]\s*|\s*[)\]]$/gi, "");
  const parts = [/\s*;\s*/, /,\s+/, /\s+/, /,/].map((gap) => inner.split(gap)).find(({ length }) => length === 2);
  if (!parts || !parts.every((part) => /^[^a-z]*\d[^a-z]*[NSEW]?$/i.test(part))) {
    throw new RowError(`${quoted(text)} is not a position such as 57.7089, 11.9746; addresses are not looked up`);
  }
  const [a, b] = parts.map(readDegrees);
  if (/[NS]$/i.test(parts[0])) return { pair: [b, a], ordered: true };
  return { pair: [a, b], ordered: /^POINT/i.test(text) };
}

/**
 * A reader for positions that are in one cell. Unless it is told their order, the map shows it. `cells` are the file's,
 * and `fits` says whether a position is on the map.
 */
export function pairReader(
  cells: Iterable<string>,
  { coordinateOrder }: ReadingOptions,
  fits: (position: Position) => boolean,
  warn: (warning: string) => void,
): (text: string) => Position {
  let latFirst = coordinateOrder === "lat,lon";
  if (!coordinateOrder) {
    let [seen, asLonLat, asLatLon, example] = [0, 0, 0, ""];
    for (const text of cells) {
      if (++seen > SAMPLE) break;
      try {
        const { pair, ordered } = pairIn(text);
        if (ordered) continue;
        example ||= text;
        asLonLat += Number(fits(pair));
        asLatLon += Number(fits([pair[1], pair[0]]));
      } catch (error) {
        // Its row is rejected when it is read.
        if (!(error instanceof RowError)) throw error;
      }
    }
    latFirst = asLatLon > asLonLat;
    if (Math.min(asLatLon, asLonLat) > Math.max(asLatLon, asLonLat) / 2) {
      const remedy = option("coordinate-order", "lat,lon or lon,lat");
      throw refusal(
        `has positions such as ${quoted(example)} that fit the map either way round; say which with ${remedy}`,
      );
    }
    if (asLatLon + asLonLat > 0)
      warn(`Positions were read as ${latFirst ? "lat,lon" : "lon,lat"}, which fits the map.`);
  }
  return (text) => {
    const { pair, ordered } = pairIn(text);
    return latFirst && !ordered ? [pair[1], pair[0]] : pair;
  };
}
