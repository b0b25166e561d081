/** Whether a search has found the address that was typed, or only things that are like it. */
import { distanceM } from "../../routing/graph/geo.ts";
import { expansionsOf, wordsOf } from "../../routing/places/words.ts";
import type { Place } from "../protocol/places.ts";

/** Namesakes this close together are as good as one for a van. */
const SAME_PLACE_M = 150;
const HOUSE_NUMBER = /^\d{1,4}[a-z]?$/;
/** Before a number, these say only that it is one. */
const NUMBER_SIGN = /^(no?|nr|num)$/;
const KINDS: Place["kind"][] = ["address", "street", "place"];

const isNumber = (word: string) => /^\d/.test(word);

/** Word for word but for abbreviations, and wherever the spaces are. */
function says(typed: string[], name: string[]): boolean {
  const abbreviates = (word: string, index: number) => [word, ...expansionsOf(word)].includes(name[index]);
  if (typed.length === name.length && typed.every(abbreviates)) return true;
  const [short, whole] = [typed.join(""), name.join("")];
  const endings = ["str:strasse", "str:straat", "g:gatan", "v:vagen"].map((pair) => pair.split(":"));
  return (
    short === whole ||
    endings.some(([cut, ending]) => short.endsWith(cut) && short.slice(0, -cut.length) + ending === whole)
  );
}

/** The words that name the street or the place, and the house's number. What follows them is where that lies. */
function partsOf(address: string): { names: string[][]; number?: string } {
  const parts = address
    .replace(/(\d) ([a-z])(?=$|,)/i, "$1$2")
    .split(/[,;\n]/)
    .map(wordsOf);
  const hasHouse = (words: string[]) =>
    words.some((word) => !isNumber(word)) &&
    words.filter(isNumber).length === 1 &&
    words.some((word) => HOUSE_NUMBER.test(word));
  // A company may come before its street, but a postcode and a town only after.
  const words =
    (!parts[0].some(isNumber) && parts.at(1) && hasHouse(parts[1]) && !/^\d{4}/.test(parts[1][0]) && parts[1]) ||
    parts[0];
  const first = words.findIndex((word) => !isNumber(word));
  const end = words.findIndex((word, index) => index > first && isNumber(word));
  const street = words.slice(first, end < 0 ? undefined : end);
  if (end > 0 && NUMBER_SIGN.test(street[street.length - 1])) street.pop();
  const number = [...words, ...(parts.at(1)?.length === 1 ? parts[1] : [])].find((word) => HOUSE_NUMBER.test(word));
  return { names: [street, words, words.slice(Math.max(0, first))], number };
}

export interface Match {
  /** Those that have the very name that was typed. */
  fitting: Place[];
  /** Only the street was found, and not the house. */
  rough: boolean;
}

export function matchOf(address: string, places: Place[]): Match {
  const { names, number } = partsOf(address);
  const typed = new Set(wordsOf(address));
  const named = places.filter(({ name, kind }) => {
    const words = wordsOf(name);
    if (kind !== "address") return names.some((one) => says(one, words));
    const house = words.findLastIndex((word) => !isNumber(word) && word.length > 1) + 1;
    const isHouse = words.slice(house).some((word) => parseInt(word) === parseInt(number ?? ""));
    return isHouse && names.some((one) => says(one, words.slice(0, house)));
  });
  const preferring = (all: Place[], test: (place: Place) => boolean) => (all.some(test) ? all.filter(test) : all);
  const inArea = preferring(named, ({ detail = "" }) => {
    const area = wordsOf(detail.split(",").at(-1) ?? "");
    return area.length > 0 && area.every((word) => typed.has(word));
  });
  const kind = KINDS.find((one) => inArea.some((place) => place.kind === one));
  const fitting = preferring(
    inArea.filter((place) => place.kind === kind),
    ({ name }) => wordsOf(name).every((word) => typed.has(word)),
  );
  const isOne = fitting.every(({ position }) => distanceM(position, fitting[0].position) <= SAME_PLACE_M);
  return { fitting: isOne ? fitting.slice(0, 1) : fitting, rough: kind === "street" && number !== undefined };
}
