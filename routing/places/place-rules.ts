/** Which of a map's named things a driver might ask for, and what to call them. */
import type { Tags } from "../osm/elements.ts";

/** The keys that say what a thing is, the most telling first. Where values are listed, only those count. */
const SORT_KEYS: [key: string, values?: RegExp][] = [
  ["place", /^(?!continent|country|state|region|province|county|sea|ocean)/],
  ["aeroway", /^(aerodrome|terminal|heliport)$/],
  ["railway", /^(station|halt|tram_stop)$/],
  ["amenity"],
  ["tourism", /^(?!information)/],
  ["shop"],
  ["leisure"],
  ["healthcare"],
  ["historic"],
  ["office"],
  ["craft"],
  ["highway", /^(bus_stop|services|rest_area)$/],
  ["natural", /^(beach|peak|bay|cape|water)$/],
  ["man_made", /^(bridge|lighthouse|tower|pier|works)$/],
  ["landuse", /^(cemetery|industrial|commercial|retail|residential)$/],
  ["building"],
];

const NOT_A_STREET = /^(bus_stop|services|rest_area|platform|proposed|construction|corridor|elevator)$/;
const SETTLEMENT = /^(city|town|village|hamlet|borough|suburb|quarter|neighbourhood)$/;
const NAME_KEY = /^((alt|short|old|official|loc|int)_name|name:[a-z]{2,3}(-[A-Z]\w+)?|brand|iata)$/;

export const isStreet = ({ highway }: Tags) => highway !== undefined && !NOT_A_STREET.test(highway);

export const isSettlement = ({ place = "" }: Tags) => SETTLEMENT.test(place);

export function sortOf(tags: Tags): string | undefined {
  for (const [key, values] of SORT_KEYS) {
    const value = tags[key]?.split(";")[0];
    if (!value || value === "no" || values?.test(value) === false) continue;
    if (value === "aerodrome") return "airport";
    return (value === "yes" ? key : key === "landuse" && value !== "cemetery" ? `${value} area` : value).replaceAll(
      "_",
      " ",
    );
  }
  return undefined;
}

export function aliasesOf(tags: Tags): string[] | undefined {
  const aliases = new Set(Object.keys(tags).flatMap((key) => (NAME_KEY.test(key) && tags[key]?.split(";")) || []));
  aliases.delete(tags.name ?? "");
  return aliases.size > 0 ? [...aliases] : undefined;
}
