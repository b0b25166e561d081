import { distanceM, type Position } from "../graph/geo.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import { MAX_SNAP_M, pointsWithin } from "../search/snap.ts";
import type { Address, Gazetteer, Landmark } from "./gazetteer.ts";
import { NameIndex, type WordMatch } from "./name-index.ts";
import { PointIndex } from "./point-index.ts";
import { groupBy, streetsOf } from "./streets.ts";
import { wordsOf } from "./words.ts";

const MOST_WORDS = 12;
/** A fit below this, or below this share of the best, is noise. */
const LEAST_FIT = { absolute: 0.4, ofBest: 0.7 };
/** What being at `near` adds to a fit, and how far off half of that is left. Less than a mistyped word costs. */
const NEARNESS = { gain: 0.12, halfM: 2000 };
/** Among namesakes, a town or a street is meant sooner than a shop, and that sooner than a stop named after them. */
const STANDING = { major: 0.05, street: 0.03, minor: -0.06 };
const MAJOR = /^(city|town|village|suburb|airport|station|hospital|stadium|university|mall|attraction|museum)$/;
const MINOR = /^(bus stop|tram stop|bicycle rental|bicycle parking|taxi|parking entrance)$/;
/** A street is offered for a house that the map lacks, but after any that has it. */
const WITHOUT_NUMBER = 0.85;
/** Things of one name and kind that are this close are one thing, mapped twice. */
const SAME_PLACE_M = 200;
const SETTLEMENT_REACH_M = 4000;
/** A house stands back from its street, so it is named for a position that is up to this much nearer to the street. */
const SETBACK_M = 25;

export interface FoundPlace {
  name: string;
  detail?: string;
  kind: "street" | "address" | "place";
  position: Position;
  radiusM?: number;
  distanceM?: number;
}

/** A document of the index: a place of its own, or the houses of one street. */
type Entry = { place: FoundPlace; standing: number; houses?: undefined } | { houses: Address[] };

interface Hit {
  place: FoundPlace;
  fit: number;
  standing: number;
}

const joined = (parts: (string | undefined)[]) => [...new Set(parts.filter(Boolean))].join(", ") || undefined;

/** 1 for the same number, a little less for 12 and 12A or for one within 10-14, and otherwise 0. */
function numberFit(typed: string, given: string): number {
  const number = parseInt(typed);
  const plain = given.toLowerCase().replaceAll(" ", "");
  if (plain.split(/[;,]/).includes(typed)) return 1;
  if (plain.match(/\d+/g)?.some((digits) => Number(digits) === number)) return 0.95;
  const [, from, to] = (/^(\d+)[-–/](\d+)$/.exec(plain) ?? []).map(Number);
  return from < number && number < to && (number - from) % 2 === 0 ? 0.92 : 0;
}

/** Finds streets, houses and places by what was typed, or by a position. */
export class PlaceSearch {
  readonly #graph: RoadGraph;
  readonly #names = new NameIndex();
  readonly #entries: Entry[] = [];
  readonly #addresses: PointIndex<Address>;
  readonly #settlements: PointIndex<Landmark>;

  constructor(graph: RoadGraph, { ways, addresses, landmarks }: Gazetteer) {
    this.#graph = graph;
    this.#addresses = new PointIndex(addresses);
    this.#settlements = new PointIndex(landmarks.filter(({ settlement }) => settlement));
    const towns = new PointIndex(landmarks.filter(({ sort }) => sort === "city" || sort === "town"));
    const around = (position: Position) => [this.#areaOf(position), towns.nearest(position, 1, 15_000).at(0)?.name];

    for (const { name, position, radiusM, aliases = [] } of streetsOf(graph, ways)) {
      const context = around(position);
      this.#names.add([name, ...aliases], context);
      this.#entries.push({
        place: { name, detail: context[0], kind: "street", position, radiusM },
        standing: STANDING.street,
      });
    }
    for (const { name, position, aliases = [], sort, address, city } of landmarks) {
      const context = around(position);
      const detail = joined([sort, address, [city, ...context].find((area) => area && area !== name)]);
      const standing = MAJOR.test(sort) ? STANDING.major : MINOR.test(sort) ? STANDING.minor : 0;
      this.#names.add([name, ...aliases], [sort, address, city, ...context]);
      this.#entries.push({ place: { name, detail, kind: "place", position }, standing });
    }
    const streetKey = ({ street, city, position }: Address) => `${street}\n${city ?? this.#areaOf(position)}`;
    for (const houses of groupBy(addresses, streetKey).values()) {
      const [{ street, city, position }] = houses;
      this.#names.add([street], [city, ...around(position), ...new Set(houses.map(({ postcode }) => postcode))]);
      this.#entries.push({ houses });
    }
  }

  /** Best first. */
  find(text: string, limit: number, near?: Position): FoundPlace[] {
    // A house's letter belongs to its number, even when it is typed apart.
    const words = wordsOf(text.replace(/(\d) ([a-z])(?=$|,)/i, "$1$2").replace(/\bn\.?[º°]\.? ?(?=\d)/i, ""));
    const matches = [...new Set(words)].slice(0, MOST_WORDS).map((word) => this.#names.match(word));
    const hits = this.#hits(matches);
    for (const number of matches.filter(({ word }) => /^\d/.test(word))) {
      const others = matches.filter((match) => match !== number);
      for (const hit of this.#hits(others, number.word)) hits.push(hit);
    }
    const best = hits.reduce((most, { fit }) => Math.max(most, fit), 0);
    const nearness = ({ position }: FoundPlace) =>
      near ? NEARNESS.gain / (1 + distanceM(near, position) / NEARNESS.halfM) : 0;
    const ranked = hits
      .filter(({ fit }) => fit >= best * LEAST_FIT.ofBest)
      .map(({ place, fit, standing }) => ({ place, score: fit + standing + nearness(place) }))
      .sort((a, b) => b.score - a.score);
    return firstDistinct(ranked, limit, near);
  }

  /** The nearest houses and streets. Empty off the map. */
  at(position: Position, limit: number): FoundPlace[] {
    const graph = this.#graph;
    const houses = this.#addresses.nearest(position, 4 * limit, MAX_SNAP_M).map((address) => {
      return { place: this.#placeOf(address), awayM: distanceM(position, address.position) - SETBACK_M };
    });
    const points = pointsWithin(graph, position, MAX_SNAP_M, (segment) => graph.nameOf(segment) !== "", 200);
    const streets = [...groupBy(points, ({ segment }) => graph.nameOf(segment))].map(([name, [nearest]]) => {
      const place: FoundPlace = { name, detail: this.#areaOf(position), kind: "street", position: nearest.position };
      return { place, awayM: nearest.distanceM };
    });
    return firstDistinct(
      [...houses, ...streets].sort((a, b) => a.awayM - b.awayM),
      limit,
      position,
    );
  }

  /** With `number`, the words are taken to name that house's street. */
  #hits(matches: WordMatch[], number?: string): Hit[] {
    const hits: Hit[] = [];
    this.#names.fits(matches).forEach((fit, document) => {
      if (fit < LEAST_FIT.absolute) return;
      const entry = this.#entries[document];
      if (!entry.houses) {
        if (number === undefined) hits.push({ ...entry, fit });
        else if (entry.place.kind === "street") hits.push({ ...entry, fit: fit * WITHOUT_NUMBER });
      } else if (number !== undefined) {
        for (const house of entry.houses) {
          const alike = numberFit(number, house.number);
          if (alike > 0) hits.push({ place: this.#placeOf(house), fit: fit * alike, standing: STANDING.major });
        }
      }
    });
    return hits;
  }

  #placeOf({ street, number, position, city }: Address): FoundPlace {
    return { name: `${street} ${number}`, detail: city ?? this.#areaOf(position), kind: "address", position };
  }

  #areaOf(position: Position): string | undefined {
    return this.#settlements.nearest(position, 1, SETTLEMENT_REACH_M).at(0)?.name;
  }
}

function firstDistinct(ranked: { place: FoundPlace }[], limit: number, from?: Position): FoundPlace[] {
  const places: FoundPlace[] = [];
  for (const { place } of ranked) {
    const { name, kind, position } = place;
    const isSame = (other: FoundPlace) =>
      other.name === name && other.kind === kind && distanceM(other.position, position) < SAME_PLACE_M;
    if (places.some(isSame)) continue;
    if (places.push({ ...place, distanceM: from && Math.round(distanceM(from, position)) }) === limit) break;
  }
  return places;
}
