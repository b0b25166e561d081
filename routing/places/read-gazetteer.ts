import { boxContains, wrapDegrees, type Box, type Position } from "../graph/geo.ts";
import { UNITS_PER_DEGREE, type ElementSink, type Member, type Tags } from "../osm/elements.ts";
import { NodeTable } from "../osm/node-table.ts";
import { readMapFile } from "../osm/read-file.ts";
import type { Gazetteer } from "./gazetteer.ts";
import { aliasesOf, isSettlement, isStreet, sortOf } from "./place-rules.ts";

/** An outline is placed by this many of its nodes at most. */
const SAMPLES = 8;

/** An element that is worth finding. It is placed only at the end, since its nodes may come after it. */
interface Candidate {
  key: string;
  tags: Tags;
  nodes: number[];
  ways?: number[];
}

function sampled(nodes: number[]): number[] {
  const step = Math.ceil(nodes.length / SAMPLES);
  return (nodes.length > 1 && nodes[0] === nodes.at(-1) ? nodes.slice(1) : nodes).filter((_, i) => i % step === 0);
}

const isWanted = (tags: Tags) =>
  tags["addr:housenumber"] !== undefined || (tags.name !== undefined && (isStreet(tags) || sortOf(tags) !== undefined));

class GazetteerSink implements ElementSink {
  readonly #box: Box | undefined;
  readonly #nodes = new NodeTable();
  /** One node of each way, by which a relation is placed. Its id is split over the two columns of a position. */
  readonly #nodeOfWay = new NodeTable();
  readonly #candidates = new Map<string, Candidate>();
  /** Where a house names no street, a relation may do so for it. */
  readonly #streetOf = new Map<string, string>();

  constructor(box?: Box) {
    this.#box = box;
  }

  node(id: number, lon: number, lat: number, tags?: Tags): void {
    if (this.#box && !boxContains(this.#box, [wrapDegrees(lon), lat])) return;
    this.#nodes.set(id, Math.round(wrapDegrees(lon) * UNITS_PER_DEGREE), Math.round(lat * UNITS_PER_DEGREE));
    if (tags && isWanted(tags)) this.#add({ key: `node${id}`, tags, nodes: [id] });
  }

  way(id: number, nodes: number[], tags: Tags): void {
    const known = this.#box ? nodes.filter((node) => this.#nodes.rowOf(node) >= 0) : nodes;
    // With a box, a way that comes after the nodes and has none of them is outside it.
    if (known.length === 0 && this.#nodes.count > 0) return;
    const inside = known.length > 0 ? known : nodes;
    const middle = inside[inside.length >> 1];
    this.#nodeOfWay.set(id, Math.floor(middle / 2 ** 31), middle - Math.floor(middle / 2 ** 31) * 2 ** 31);
    if (!isWanted(tags)) return;
    // The mean of a bent street is not on it.
    const isLine = isStreet(tags) && nodes[0] !== nodes.at(-1);
    this.#add({ key: `way${id}`, tags, nodes: isLine ? [middle] : sampled(inside) });
  }

  relation(id: number, members: Member[], tags: Tags): void {
    if (tags.type === "associatedStreet" || tags.type === "street") {
      for (const { type, ref } of members) if (tags.name) this.#streetOf.set(`${type}${ref}`, tags.name);
    } else if ((tags.type === "multipolygon" || tags.type === "site") && isWanted(tags)) {
      const refs = (wanted: string) => members.filter(({ type }) => type === wanted).map(({ ref }) => ref);
      this.#add({ key: `relation${id}`, tags, nodes: refs("node"), ways: refs("way") });
    }
  }

  finish(): Gazetteer {
    const gazetteer: Gazetteer = { ways: [], addresses: [], landmarks: [] };
    for (const candidate of this.#candidates.values()) {
      const position = this.#positionOf(candidate);
      if (!position) continue;
      const { key, tags } = candidate;
      const { name, "addr:housenumber": number, "addr:city": city, "addr:postcode": postcode } = tags;
      const street = tags["addr:street"] ?? tags["addr:place"] ?? this.#streetOf.get(key);
      if (number && street) gazetteer.addresses.push({ street, number, position, city, postcode });
      if (!name) continue;
      const named = { name, position, aliases: aliasesOf(tags) };
      const sort = sortOf(tags);
      if (isStreet(tags) && !key.startsWith("node")) gazetteer.ways.push(named);
      else if (sort) {
        const address = street && (number ? `${street} ${number}` : street);
        gazetteer.landmarks.push({ ...named, sort, settlement: isSettlement(tags) || undefined, address, city });
      }
    }
    return gazetteer;
  }

  #add(candidate: Candidate): void {
    this.#candidates.set(candidate.key, candidate);
  }

  #positionOf({ nodes, ways = [] }: Candidate): Position | undefined {
    const ofWays = ways
      .map((way) => this.#nodeOfWay.rowOf(way))
      .flatMap((row) => (row < 0 ? [] : this.#nodeOfWay.lons[row] * 2 ** 31 + this.#nodeOfWay.lats[row]));
    const rows = [...nodes, ...ofWays].map((node) => this.#nodes.rowOf(node)).filter((row) => row >= 0);
    if (rows.length === 0) return undefined;
    const mean = (units: Int32Array) => {
      const first = units[rows[0]] / UNITS_PER_DEGREE;
      const offset = rows.reduce((sum, row) => sum + wrapDegrees(units[row] / UNITS_PER_DEGREE - first), 0);
      return Math.round(wrapDegrees(first + offset / rows.length) * UNITS_PER_DEGREE) / UNITS_PER_DEGREE;
    };
    return [mean(this.#nodes.lons), mean(this.#nodes.lats)];
  }
}

/** Reads the file anew, so that preparing its roads pays nothing for this. @throws MapError */
export async function readGazetteer(file: string, box?: Box): Promise<Gazetteer> {
  const sink = new GazetteerSink(box);
  await readMapFile(file, sink);
  return sink.finish();
}
