import { boxContains, type Box } from "../graph/geo.ts";
import { UNITS_PER_DEGREE, type ElementSink, type Member, type Tags } from "./elements.ts";
import { ContentError } from "./map-error.ts";
import { rulesOfNode, type NodeRules } from "./node-rules.ts";
import { NodeTable } from "./node-table.ts";
import { isRestriction, restrictionOf, type Restriction } from "./restriction-rules.ts";
import { ROAD_CLASS_ROWS } from "./road-classes.ts";
import { RuleBook } from "./rule-book.ts";
import type { WayRules } from "./way-rules.ts";

/** What a direction's signs point to. */
export interface Signs {
  destination: string;
  destinationRef: string;
}

export interface Way {
  id: number;
  nodes: number[];
  rules: WayRules;
  name: string;
  ref: string;
  forwardSigns?: Signs;
  backwardSigns?: Signs;
}

/** How often each reason came up. */
export type Tally = Record<string, number>;

export function count(tally: Tally, reason: string, times = 1): void {
  if (times > 0) tally[reason] = (tally[reason] ?? 0) + times;
}

/** The largest map that is prepared. */
export const LIMITS = { nodes: 2 ** 25, roads: 1_000_000, segments: 3_000_000 };

/** Files larger than these hold more nodes than that, so they are refused unread unless a box is given. */
export const MEGABYTE_LIMITS = { pbf: 400, gzip: 800, text: 8000 };

/** Of one element of a text file. Without them, a small gzip file could fill the memory. */
export const ELEMENT_LIMITS = { megabytes: 64, nesting: 100 };

export function checkElement(characters: number, depth: number): void {
  const { megabytes, nesting } = ELEMENT_LIMITS;
  if (characters > megabytes * 2 ** 20) throw new ContentError(`has an element of over ${megabytes} MB, so is no map`);
  if (depth > nesting) throw new ContentError(`is nested more than ${nesting} deep, so is no map`);
}

export function tooLarge(what: string): ContentError {
  return new ContentError(
    `is too large: it has more than ${what}. Choose a part of it with --bbox WEST,SOUTH,EAST,NORTH`,
  );
}

/** Keeps what matters for driving out of a file's elements. */
export class Extract implements ElementSink {
  readonly nodes = new NodeTable();
  /** By row of `nodes`. */
  readonly nodeRules = new Map<number, NodeRules>();
  /** Numbers of motorway exits, by row of `nodes`. */
  readonly exitRefs = new Map<number, string>();
  readonly ways = new Map<number, Way>();
  restrictions: Restriction[] = [];
  read = { nodes: 0, ways: 0, restrictions: 0 };
  skipped: Record<"ways" | "restrictions", Tally> = { ways: {}, restrictions: {} };
  /** Set if a way was dropped as outside the box, and a node inside the box came later. */
  droppedTooSoon = false;

  readonly #box: Box | undefined;
  #dropped = false;
  readonly #ruleBook = new RuleBook();

  constructor(box?: Box) {
    this.#box = box;
  }

  /** Forgets all but the nodes, so that the file can be read again with every node known. */
  rewind(): void {
    this.ways.clear();
    this.restrictions = [];
    this.read = { nodes: this.nodes.count, ways: 0, restrictions: 0 };
    this.skipped = { ways: {}, restrictions: {} };
  }

  node(id: number, lon: number, lat: number, tags?: Tags): void {
    if (typeof lon !== "number" || typeof lat !== "number" || !(Math.abs(lon) <= 360 && Math.abs(lat) <= 90)) {
      throw new ContentError(`has a point at ${JSON.stringify([lon, lat])}, which is not [lon, lat] in WGS 84 degrees`);
    }
    if (Math.abs(lon) > 180) lon -= Math.sign(lon) * 360;
    if (this.#box && !boxContains(this.#box, [lon, lat])) return void this.read.nodes++;
    const known = this.nodes.count;
    if (known === LIMITS.nodes) throw tooLarge(`${LIMITS.nodes.toLocaleString("en")} nodes`);
    const row = this.nodes.set(id, Math.round(lon * UNITS_PER_DEGREE), Math.round(lat * UNITS_PER_DEGREE));
    if (row === known) {
      this.read.nodes++;
      this.droppedTooSoon ||= this.#dropped;
    }
    if (!tags) return;
    const rules = rulesOfNode(tags);
    if (rules) this.nodeRules.set(row, rules);
    if (tags.highway === "motorway_junction" && tags.ref) this.exitRefs.set(row, tags.ref);
  }

  way(id: number, nodes: number[], tags: Tags): void {
    this.read.ways++;
    if (tags.highway === undefined && tags.route !== "ferry") return count(this.skipped.ways, "not a road");
    const rules = this.#rulesOf(tags);
    if (typeof rules === "string") return count(this.skipped.ways, rules);
    if (this.#box && nodes.every((node) => this.nodes.rowOf(node) < 0)) {
      this.#dropped = true;
      return count(this.skipped.ways, "outside the box");
    }
    const earlier = this.ways.get(id);
    if (earlier) {
      // Joined extracts repeat a way, and a GIS may have cut one into several features. NaN is a gap.
      if (String(earlier.nodes) !== String(nodes)) earlier.nodes.push(NaN, ...nodes);
      return count(this.skipped.ways, "repeated");
    }
    if (this.ways.size === LIMITS.roads) throw tooLarge(`${LIMITS.roads.toLocaleString("en")} roads`);
    this.ways.set(id, {
      id,
      // An array that was built by pushing has spare room, which a copy does not keep.
      nodes: nodes.slice(),
      rules,
      name: tags.name ?? "",
      ref: tags.ref ?? "",
      forwardSigns: signsOf(
        tags["destination:forward"] ?? tags.destination,
        tags["destination:ref:forward"] ?? tags["destination:ref"],
      ),
      backwardSigns: signsOf(tags["destination:backward"], tags["destination:ref:backward"]),
    });
  }

  relation(_id: number, members: Member[], tags: Tags): void {
    if (!isRestriction(tags)) return;
    this.read.restrictions++;
    const restriction = restrictionOf(members, tags);
    if (typeof restriction === "string") count(this.skipped.restrictions, restriction);
    else this.restrictions.push(restriction);
  }

  #rulesOf(tags: Tags): WayRules | string {
    if (tags.route !== "ferry" && !ROAD_CLASS_ROWS.has(tags.highway ?? "")) return "not for motor vehicles";
    return this.#ruleBook.rulesOf(tags);
  }
}

function signsOf(destination = "", destinationRef = ""): Signs | undefined {
  return destination || destinationRef ? { destination, destinationRef } : undefined;
}
