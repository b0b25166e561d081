import { setTimeout } from "node:timers/promises";
import type { Place, Places, PlacesQuery } from "../protocol/places.ts";
import { Problem } from "../protocol/problem.ts";
import type { Position } from "../protocol/values.ts";
import { digestOf } from "../trips/declare.ts";
import type { AddressBook } from "./address-book.ts";
import { matchOf, misspelt } from "./address-match.ts";

const SEARCHED = 20;
const MOST_OTHERS = 4;
/** A sheet is checked, checked again and imported, and tomorrow's has many of the same customers. */
const MOST_REMEMBERED = 20_000;
/** A sheet waits for a large map's addresses to be read, since streets alone would put its stops elsewhere. */
const READING = { pauseMs: 500, pauses: 240 };

/**
 * With no position, the address is in doubt. The first `plausible` of its candidates have its very name if they are
 * `namesakes`, and otherwise that name but for a slip of the fingers.
 */
export type Finding =
  | { position: Position; radiusM?: number; rough?: boolean }
  | { position?: undefined; candidates: Place[]; plausible: number; namesakes: boolean };

/** Finds the addresses of a sheet: in the book, or else on the map if nothing else there could be meant. */
export class AddressFinder {
  readonly book: AddressBook;
  readonly #places: { find(query: PlacesQuery): Promise<Places> };
  /** By a digest, so that no address outlasts an erasure here. */
  readonly #found = new Map<string, Finding>();

  constructor(book: AddressBook, places: { find(query: PlacesQuery): Promise<Places> }) {
    this.book = book;
    this.#places = places;
  }

  async find(address: string, owner?: string): Promise<Finding> {
    const known = this.book.get(address, owner);
    if (known) return { position: known.position, radiusM: known.radiusM };
    const key = digestOf([address]);
    const finding = this.#found.get(key) ?? (await this.#onMap(address));
    if (this.#found.size >= MOST_REMEMBERED) this.#found.clear();
    this.#found.set(key, finding);
    return finding;
  }

  async #onMap(address: string): Promise<Finding> {
    const places = await this.#search({ q: address.slice(0, 200), limit: SEARCHED });
    const { fitting, rough } = matchOf(address, places);
    if (fitting.length === 1) return { position: fitting[0].position, radiusM: fitting[0].radiusM, rough };
    const namesakes = fitting.length > 0;
    const plausible = namesakes ? fitting : misspelt(address, places);
    const others = namesakes ? [] : places.filter((place) => !plausible.includes(place)).slice(0, MOST_OTHERS);
    const candidates = await Promise.all([...plausible, ...others].map((one) => this.#placed(one)));
    return { candidates, plausible: plausible.length, namesakes };
  }

  /** On a map with no districts, only the next street tells namesakes apart. */
  async #placed(place: Place): Promise<Place> {
    const around = place.detail ? [] : await this.#search({ at: place.position, limit: 3 });
    const neighbour = around.find(({ name }) => name !== place.name);
    return neighbour ? { ...place, detail: `near ${neighbour.name}` } : place;
  }

  async #search(query: PlacesQuery): Promise<Place[]> {
    for (let pauses = 0; pauses < READING.pauses; pauses++) {
      const { places, partial } = await this.#places.find(query);
      if (!partial) return places;
      await setTimeout(READING.pauseMs);
    }
    throw new Problem("unavailable", "the map's addresses are still being read; try again, or give coordinates");
  }
}
