import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { distanceM, METRES_PER_DEGREE, wrapDegrees, type Position } from "../../routing/graph/geo.ts";
import { loadMap, type LoadOptions } from "../../routing/load-map.ts";
import type { SearchRequest } from "../../routing/search/router.ts";
import type { Route } from "../../routing/search/routes.ts";

export type Tags = Record<string, string | number>;

/** `from` and `to` name ways. `via` is a node's letter, or a list of ways. All else is a tag. */
export interface DrawnRestriction {
  from: string;
  via: string | string[];
  to: string;
  [tag: string]: string | string[];
}

export interface DrawOptions extends LoadOptions {
  /** The same for columns and rows. Default: 100. */
  metresPerCell?: number;
  /** Where the top left cell is. Default: in Berlin, which sets the time zone and the driving side. */
  origin?: Position;
  /** Tags of nodes, by letter. */
  nodes?: Record<string, Tags>;
  restrictions?: DrawnRestriction[];
}

/** Monday, 2 March 2026, at noon in UTC. */
export const MONDAY_NOON = Date.UTC(2026, 2, 2, 12);

/** Calls `use` with the path of a file that has this content, and removes the file afterwards. */
export async function withFile<Result>(content: string | Uint8Array, use: (file: string) => Promise<Result>) {
  const folder = await mkdtemp(join(tmpdir(), "forelane-map-"));
  try {
    await writeFile(join(folder, "map"), content);
    return await use(join(folder, "map"));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/**
 * Makes a map from a picture, through the real importer. Each letter or digit is a point, and all else is decoration.
 * A way is named by the letters it runs through, and is residential unless its tags say otherwise. A node's id is its
 * character code, and ways are numbered from 1. A point that is on no way is just a position to ask about.
 */
export async function drawMap(picture: string, ways: Record<string, Tags>, options: DrawOptions = {}) {
  const { metresPerCell = 100, origin = [13.4, 52.5], nodes = {}, restrictions = [], ...loadOptions } = options;
  const positions = positionsIn(picture, metresPerCell, origin);
  const position = (letter: string): Position => {
    const found = positions.get(letter);
    if (!found) throw new Error(`The picture has no point ${letter}`);
    return found;
  };
  for (const letter of Object.keys(ways).join("")) position(letter);
  const xml = xmlOf(positions, ways, nodes, restrictions);
  const map = await withFile(xml, (file) => loadMap(file, loadOptions));
  const { graph, router } = map;
  const lettersOf = (segment: number) => String.fromCharCode(...graph.nodeIdsOf(segment));

  /** The segment that runs through these letters, or else from the first to the second. */
  const index = (letters: string): number => {
    const all = Array.from({ length: graph.segmentCount }, (_, segment) => lettersOf(segment));
    const through = all.findIndex((one) => one.includes(letters));
    const found = through >= 0 ? through : all.findIndex((one) => one[0] + one.at(-1) === letters);
    if (found < 0) throw new Error(`No segment runs along ${letters}. There are ${all.join(", ")}`);
    return found;
  };

  /** The nodes that a route passes, its ends included if they are on nodes. */
  const letters = ({ legs }: Route): string => {
    let passed = "";
    for (const { segment, fromM, toM } of legs.flat()) {
      const line = graph.lineOf(segment);
      let offsetM = 0;
      [...lettersOf(segment)].forEach((letter, i) => {
        if (i > 0) offsetM += distanceM(line[i - 1], line[i]);
        if (offsetM > fromM - 0.1 && offsetM < toM + 0.1 && letter !== passed.at(-1)) passed += letter;
      });
    }
    return passed;
  };

  /** A request through these points: `fastest` at `MONDAY_NOON` unless told otherwise. `heading` is the start's. */
  const request = (points: string, { heading, ...rest }: Partial<SearchRequest> & { heading?: number } = {}) => ({
    waypoints: [...points].map((letter, i) => ({ position: position(letter), heading: i === 0 ? heading : undefined })),
    policy: "fastest" as const,
    departAt: MONDAY_NOON,
    ...rest,
  });

  return {
    ...map,
    xml,
    position,
    index,
    /** The id of the segment that `index` finds. */
    segment: (letters: string) => graph.idOf(index(letters)),
    letters,
    request,
    /** `route("AC")` gives the route from A to C as letters, such as "ADEC". */
    route: (...parts: Parameters<typeof request>) => letters(router.route(request(...parts))),
  };
}

export type DrawnMap = Awaited<ReturnType<typeof drawMap>>;

/** A picture may begin right after its backtick. Its first line then lines up with the least indented of the rest,
 * so begin one of those in the first column, with dots if need be.
 */
function positionsIn(picture: string, metresPerCell: number, [west, north]: Position): Map<string, Position> {
  const [first, ...rest] = picture.split("\n");
  const indent = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const rows = [...(first.trim() ? [first] : []), ...rest.map((line) => line.slice(indent))];
  const step = metresPerCell / METRES_PER_DEGREE;
  const round = (degrees: number) => Number(degrees.toFixed(7));
  const positions = new Map<string, Position>();
  rows.forEach((row, y) => {
    for (const { 0: letter, index: x } of row.matchAll(/[\p{L}\d]/gu)) {
      if (positions.has(letter)) throw new Error(`The picture has ${letter} twice`);
      const lon = wrapDegrees(west + (x * step) / Math.cos((north * Math.PI) / 180));
      positions.set(letter, [round(lon), round(north - y * step)]);
    }
  });
  return positions;
}

function xmlOf(
  positions: Map<string, Position>,
  ways: Record<string, Tags>,
  nodes: Record<string, Tags>,
  restrictions: DrawnRestriction[],
) {
  const escape = (value: unknown) => String(value).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
  const tags = (pairs: object = {}) =>
    Object.entries(pairs)
      .map(([key, value]) => `<tag k="${escape(key)}" v="${escape(value)}"/>`)
      .join("");
  const names = Object.keys(ways);
  const wayMember = (name: string, role: string) => {
    if (!names.includes(name)) throw new Error(`A restriction names ${name}, which is not a way`);
    return `<member type="way" ref="${names.indexOf(name) + 1}" role="${role}"/>`;
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<osm version="0.6">',
    ...[...positions].map(
      ([letter, [lon, lat]]) =>
        `<node id="${letter.charCodeAt(0)}" lon="${lon}" lat="${lat}">${tags(nodes[letter])}</node>`,
    ),
    ...names.map((name, i) => {
      const refs = [...name].map((letter) => `<nd ref="${letter.charCodeAt(0)}"/>`).join("");
      const road = ways[name].route ? ways[name] : { highway: "residential", ...ways[name] };
      return `<way id="${i + 1}">${refs}${tags(road)}</way>`;
    }),
    ...restrictions.map(({ from, via, to, ...rest }, i) => {
      const vias =
        typeof via === "string"
          ? `<member type="node" ref="${via.charCodeAt(0)}" role="via"/>`
          : via.map((name) => wayMember(name, "via")).join("");
      const members = wayMember(from, "from") + vias + wayMember(to, "to");
      return `<relation id="${i + 1}">${members}${tags({ type: "restriction", ...rest })}</relation>`;
    }),
    "</osm>\n",
  ].join("\n");
}
