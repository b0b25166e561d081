import instructions from "osrm-text-instructions";
import languages from "osrm-text-instructions/languages.js";
import type { Manoeuvre, Side } from "./manoeuvre.ts";

/** Some phrases lack the space before a name, in languages that write one: "paraRua de Camões". */
function mendSpaces(phrases: object): void {
  for (const [key, value] of Object.entries(phrases) as [string, unknown][]) {
    if (typeof value === "string") Object.assign(phrases, { [key]: value.replace(/(\p{L})\{/gu, "$1 {") });
    else mendSpaces(value as object);
  }
}
for (const language of ["ar", "de", "es", "pt-PT", "sv", "uk", "yo"]) mendSpaces(languages.instructions[language]);

const phrases = instructions("v5");
const ENGLISH_ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENGLISH_ENDINGS: Partial<Record<string, string>> = { one: "st", two: "nd", few: "rd" };

/** A manoeuvre as the fields of an OSRM route step that describe it. */
export function osrmStepOf(manoeuvre: Manoeuvre, drivingSide: Side) {
  const { type, modifier, exit, position, bearingBefore, bearingAfter } = manoeuvre;
  const { name, ref, destinations, exits, rotaryName, mode } = manoeuvre;
  return {
    name,
    ref,
    destinations,
    exits,
    rotary_name: rotaryName,
    mode,
    driving_side: drivingSide,
    maneuver: { type, modifier, exit, location: position, bearing_before: bearingBefore, bearing_after: bearingAfter },
  };
}

/** The translations count only to ten, and leave a gap in the sentence after that. */
function ordinal(language: string, count: number): string {
  return count + (language === "en" ? (ENGLISH_ENDINGS[ENGLISH_ORDINALS.select(count)] ?? "th") : ".");
}

export interface Telling {
  /** One that `chooseLanguage` gave. */
  language: string;
  drivingSide: Side;
  /** On a leg that ends at a via: which, counting from 1. */
  via?: number;
  /** What the end of the leg is called. */
  place?: string;
}

/** Plain text, never HTML: names are in it as the map has them. */
export function wordingOf(manoeuvre: Manoeuvre, { language, drivingSide, via, place }: Telling): string {
  const step = osrmStepOf(manoeuvre, drivingSide);
  // Every step aboard would be worded as "take the ferry".
  if (manoeuvre.type === "arrive") step.mode = "driving";
  const counts: Partial<Record<string, number>> = { exit_number: manoeuvre.exit, nth: via };
  return phrases.compile(language, step, {
    waypointName: place,
    legIndex: via && via - 1,
    formatToken: (token, value) => (value === "" && counts[token] ? ordinal(language, counts[token]) : value),
  });
}
