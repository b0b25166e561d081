import { de } from "./de.ts";
import { en, type Phrase, type Wording } from "./en.ts";
import { es } from "./es.ts";
import { fr } from "./fr.ts";
import { pt } from "./pt.ts";
import { sv } from "./sv.ts";

export const WORDINGS: Partial<Record<string, Wording>> = { en, de, es, fr, pt, sv };

/** Where road signs give miles, and what they use for less than a mile: Unicode CLDR's unit preferences for roads. */
const SHORT_UNITS: Partial<Record<string, "foot" | "yard">> = { US: "foot", GB: "yard" };
const METRES = { meter: 1, kilometer: 1000, foot: 0.3048, yard: 0.9144, mile: 1609.344 };

export interface Locale {
  /** The phone's first language, which steps are asked for and spoken in. */
  tag: string;
  /** The language of the app's own words. */
  language: string;
  say: (phrase: Phrase, values?: Record<string, string>) => string;
  distance: (metres: number, unitDisplay?: "short" | "long") => string;
  duration: (seconds: number) => string;
  /** With the weekday, if it is not within the coming hours. */
  time: (at: number | string, now?: number) => string;
}

/** Some systems give tags such as `en-US@posix` or `C`, which Intl throws at. */
function readTag(tag: string): Intl.Locale[] {
  try {
    return [new Intl.Locale(tag.replace(/[@.].*/, "").replaceAll("_", "-"))];
  } catch {
    return [];
  }
}

export function localeOf(preferred: readonly string[]): Locale {
  const locales = [...preferred, "en"].flatMap(readTag);
  const [first] = locales;
  const { language } = locales.find((locale) => WORDINGS[locale.language]) ?? first;
  const wording = WORDINGS[language] ?? en;
  const shortUnit = SHORT_UNITS[first.maximize().region ?? ""];
  const amount = (value: number, unit: string, unitDisplay: "short" | "long" = "short", maximumFractionDigits = 0) =>
    value.toLocaleString(first, { style: "unit", unit, unitDisplay, maximumFractionDigits });

  return {
    tag: [first.language, first.script, first.region].filter(Boolean).join("-"),
    language,
    say: (phrase, values = {}) => wording[phrase].replace(/\{(\w+)\}/g, (_, name: string) => values[name]),
    distance(metres, display) {
      const [small, large] = shortUnit ? ([shortUnit, "mile"] as const) : (["meter", "kilometer"] as const);
      const [few, many] = [metres / METRES[small], metres / METRES[large]];
      const step = few < 300 ? 10 : 50;
      if (few < 975) return amount(Math.round(few / step) * step, small, display);
      return amount(many, large, display, many < 10 ? 1 : 0);
    },
    duration(seconds) {
      const minutes = Math.max(1, Math.round(seconds / 60));
      const hours = minutes >= 60 ? [amount(Math.floor(minutes / 60), "hour")] : [];
      return [...hours, ...(minutes % 60 ? [amount(minutes % 60, "minute")] : [])].join(" ");
    },
    time(at, now) {
      const date = new Date(at);
      const weekday = now !== undefined && Math.abs(date.getTime() - now) > 12 * 3_600_000 ? "short" : undefined;
      return date.toLocaleString(first, { weekday, hour: "numeric", minute: "2-digit" });
    },
  };
}
