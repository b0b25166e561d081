import languages from "osrm-text-instructions/languages.js";

export const LANGUAGES: readonly string[] = languages.supportedCodes;

/** By lower-case tag. The additions are tags that name one of the translations in another way. */
const TRANSLATIONS = new Map([
  ...LANGUAGES.map((code) => [code.toLowerCase(), code] as const),
  ...Object.entries({ pt: "pt-PT", zh: "zh-Hans", nb: "no", nn: "no", iw: "he", in: "id" }),
]);

/** Drops subtags from the end until a translation fits, as in RFC 4647's lookup. */
function lookUp(tag: string): string | undefined {
  const subtags = tag.trim().toLowerCase().split(/[-_.]/, 8);
  for (; subtags.length > 0; subtags.pop()) {
    const found = TRANSLATIONS.get(subtags.join("-"));
    if (found) return found;
  }
  return undefined;
}

function byPreference(list: string): string[] {
  return list
    .split(",")
    .map((item) => ({ tag: item.split(";")[0], weight: Number(/;\s*q=([^;]*)/i.exec(item)?.[1] ?? 1) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .map(({ tag }) => tag);
}

/** The first translation that fits a wish, or else English. A wish is a language tag or an Accept-Language list. */
export function chooseLanguage(...wishes: (string | undefined)[]): string {
  const tags = wishes.flatMap((wish) => byPreference(wish ?? ""));
  return tags.map(lookUp).find(Boolean) ?? "en";
}
