/** What a map says is where, as plain data that can be kept in a file. */
import type { Position } from "../graph/geo.ts";

export interface Named {
  name: string;
  position: Position;
  /** Other names that it is known by: in other languages, older, shorter, or a road's number. */
  aliases?: string[];
}

export interface Landmark extends Named {
  /** The value of the tag that says what it is, in words: `pharmacy`, `railway station`, `suburb`. */
  sort: string;
  /** A town or a part of one, which other things are said to be in. */
  settlement?: true;
  /** Its street and number. */
  address?: string;
  city?: string;
}

export interface Address {
  street: string;
  number: string;
  position: Position;
  city?: string;
  postcode?: string;
}

export interface Gazetteer {
  /** Every named piece of road or path, be it for cars or not. */
  ways: Named[];
  addresses: Address[];
  landmarks: Landmark[];
}

export const EMPTY_GAZETTEER: Gazetteer = { ways: [], addresses: [], landmarks: [] };
