import { setTimeout } from "node:timers/promises";
import type { Place, Places, PlacesQuery } from "../protocol/places.ts";
import { Problem } from "../protocol/problem.ts";
import type { Position } from "../protocol/values.ts";
import type { AddressBook } from "./address-book.ts";
import { matchOf } from "./address-match.ts";

const SEARCHED = 20;
const MOST_CANDIDATES = 6;
/** A sheet waits for a large map's addresses to be read, since streets alone would put its stops elsewhere. */
const READING = { pauseMs: 500, pauses: 240 };

/** With no position, the address is in doubt: `namesakes` have its very name, and other candidates a like one. */
export type Finding =
  | { position: Position; rough?: boolean }
  | { position?: undefined; candidates: Place[]; namesakes: boolean };

/** Finds the addresses of a sheet: in the book, or else on the map if nothing else there could be meant. */
export class AddressFinder {
  readonly book: AddressBook;
  readonly #places: { find(query: PlacesQuery): Promise<Places> };

  constructor(book: AddressBook, places: { find(query: PlacesQuery): Promise<Places> }) {
    this.book = book;
    this.#places = places;
  }

  async find(address: string, owner?: string): Promise<Finding> {
    const known = this.book.positionOf(address, owner);
    if (known) return { position: known };
    const places = await this.#search({ q: address.slice(0, 200), limit: SEARCHED });
    const { fitting, rough } = matchOf(address, places);
    if (fitting.length === 1) return { position: fitting[0].position, rough };
    const candidates = (fitting.length > 0 ? fitting : places).slice(0, MOST_CANDIDATES);
    return { candidates: await Promise.all(candidates.map((one) => this.#placed(one))), namesakes: fitting.length > 0 };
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
