/** Whether a search has found the address that was typed, or only things that are like it. */
import SearchableMap from "minisearch/SearchableMap";
import { distanceM } from "../../routing/graph/geo.ts";
import { expansionsOf, wordsOf } from "../../routing/places/words.ts";
import type { Place } from "../protocol/places.ts";

/** Namesakes this close together are as good as one for a van. */
const SAME_PLACE_M = 150;
const HOUSE_NUMBER = /^\d{1,4}[a-z]?$/;
/** Before a number, these say only that it is one. */
const NUMBER_SIGN = /^(no?|nr|num)$/;
const KINDS: Place["kind"][] = ["address", "street", "place"];
/** Where a name begins with its kind, people leave out what follows: Via Washington, Rua Santa Catarina. */
const LEADING_KIND =
  /^(via|viale|vicolo|corso|piazza|piazzale|largo|rua|avenida|praca|travessa|alameda|calle|plaza|paseo|carrer|rue|avenue|boulevard|place)$/;
const MOST_SLIPS = 2;

const isNumber = (word: string) => /^\d/.test(word);
const isInitial = (letter: string, word: string) => letter.length === 1 && !isNumber(letter) && word[0] === letter;
const spells = (typed: string, word: string) => typed === word || expansionsOf(typed).includes(word);
const shortens = (typed: string, word: string) =>
  spells(typed, word) || isInitial(typed, word) || isInitial(word, typed);

/** Word for word but for abbreviations and initials, and wherever the spaces are. */
function says(typed: string[], name: string[]): boolean {
  const fits = (word: string, index: number) => (index < name.length - 1 ? shortens : spells)(word, name[index]);
  if (typed.length === name.length && typed.every(fits)) return true;
  const [short, whole] = [typed.join(""), name.join("")];
  const endings = ["str:strasse", "str:straat", "g:gatan", "v:vagen"].map((pair) => pair.split(":"));
  return (
    short === whole ||
    endings.some(([cut, ending]) => short.endsWith(cut) && short.slice(0, -cut.length) + ending === whole)
  );
}

/** The name's kind and its last word, with only some of those between. */
function saysBriefly(typed: string[], name: string[]): boolean {
  if (typed.length < 2 || !LEADING_KIND.test(name[0]) || !shortens(typed[0], name[0])) return false;
  const between = typed.slice(1, -1);
  for (const word of name.slice(1, -1)) if (between.length > 0 && shortens(between[0], word)) between.shift();
  return between.length === 0 && typed.length < name.length && typed.at(-1) === name.at(-1);
}

/** The words that may name the street or the place, the house's number, and the words that say where that lies. */
function partsOf(address: string): { names: string[][]; number?: string; area: string[] } {
  const parts = address
    .replace(/(\d) ?[ /-] ?([a-z])(?=$|,)/i, "$1$2")
    .split(/[,;\n]/)
    .map(wordsOf);
  const [head, second = []] = parts;
  const startsWithHouse = HOUSE_NUMBER.test(second.find((word) => !NUMBER_SIGN.test(word)) ?? "");
  // A company may come before its street, but a postcode and a town only after.
  const isStreet =
    !head.some(isNumber) &&
    second.some((word) => word.length > 3 && !isNumber(word)) &&
    second.filter(isNumber).length === 1 &&
    second.some((word) => HOUSE_NUMBER.test(word)) &&
    !/^\d{4}/.test(second[0]);
  const words = isStreet ? second : head;
  const first = words.findIndex((word) => !isNumber(word));
  const end = words.findIndex((word, index) => index > first && isNumber(word));
  const street = words.slice(first, end < 0 ? undefined : end);
  if (end > 0 && NUMBER_SIGN.test(street[street.length - 1])) street.pop();
  const isHouseApart = !isStreet && startsWithHouse && !(second.length > 1 && /^\d{4}/.test(second[0]));
  const number = [...(isHouseApart ? second : []), ...words].find((word) => HOUSE_NUMBER.test(word));
  const area = parts.slice(isStreet || isHouseApart ? 2 : 1).flat();
  // A number may be a part of the name, as in Corso 22 Marzo 5.
  const names = [
    street,
    words,
    words.slice(Math.max(0, first)),
    ...(isNumber(words.at(-1) ?? "") ? [words.slice(0, -1)] : []),
  ];
  return { names, number, area: area.filter((word) => !isNumber(word)) };
}

/** Of a house, the name is its street's, and only if it is the house that is wanted. */
function nameOf({ name, kind }: Place, number = ""): string[] {
  const words = wordsOf(name);
  if (kind !== "address") return words;
  const house = words.findLastIndex((word) => !isNumber(word) && word.length > 1) + 1;
  return words.slice(house).some((word) => parseInt(word) === parseInt(number)) ? words.slice(0, house) : [];
}

const preferring = (all: Place[], test: (place: Place) => boolean) => (all.some(test) ? all.filter(test) : all);

/** A house says more than its street, and a street more than the bus stop that is called after it. */
function ofBestKind(places: Place[]): Place[] {
  const kind = KINDS.find((one) => places.some((place) => place.kind === one));
  return places.filter((place) => place.kind === kind);
}

export interface Match {
  /** Those that have the very name that was typed. */
  fitting: Place[];
  /** Only the street was found, and not the house. */
  rough: boolean;
}

export function matchOf(address: string, places: Place[]): Match {
  const { names, number, area } = partsOf(address);
  const typed = new Set(wordsOf(address));
  const named = (test: typeof says) =>
    places.filter((place) => {
      const name = nameOf(place, number);
      return name.length > 0 && names.some((one) => test(one, name));
    });
  const isInArea = ({ detail = "" }: Place) => {
    const own = wordsOf(detail.split(",").at(-1) ?? "");
    return own.length > 0 && own.every((word) => typed.has(word));
  };
  const [whole, brief] = [named(says), named(saysBriefly)];
  // Via Verdi in another town is no likelier than Via Giuseppe Verdi in the town that is named.
  const isSettled = whole.some((place) => place.kind !== "place" && (area.length === 0 || isInArea(place)));
  const fitting =
    isSettled || brief.length === 0
      ? preferring(ofBestKind(preferring(whole, isInArea)), ({ name }) =>
          wordsOf(name).every((word) => typed.has(word)),
        )
      : ofBestKind([...whole, ...brief]);
  const isOne = fitting.every(({ position }) => distanceM(position, fitting[0].position) <= SAME_PLACE_M);
  return {
    fitting: isOne ? fitting.slice(0, 1) : fitting,
    rough: fitting.at(0)?.kind === "street" && number !== undefined,
  };
}

/** The places whose names are the fewest slips of the fingers from what was typed, if that is few. */
export function misspelt(address: string, places: Place[]): Place[] {
  const { names, number } = partsOf(address);
  const slipsTo = (place: Place) => {
    const name = nameOf(place, number);
    const spellings = new SearchableMap<true>().set(name.join(" "), true);
    const slips = names.flatMap((typed) => {
      const spelt = typed.map((word, index) => (name[index] && shortens(word, name[index]) ? name[index] : word));
      return [...spellings.fuzzyGet(spelt.join(" "), MOST_SLIPS).values()].map(([, edits]) => edits);
    });
    return name.length > 0 ? Math.min(...slips) : Infinity;
  };
  const slips = places.map(slipsTo);
  const fewest = Math.min(MOST_SLIPS, ...slips);
  return ofBestKind(places.filter((_, index) => slips[index] === fewest));
}
