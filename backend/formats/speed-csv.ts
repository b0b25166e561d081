/** OSRM's segment speed file: rows of `from node, to node, km/h`, for neighbouring nodes of a way, and then anything. */
import { setImmediate } from "node:timers/promises";
import { distanceM } from "../../routing/graph/geo.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { Problem } from "../protocol/problem.ts";
import { lenientParser } from "./lenient-csv.ts";

export interface SpeedRow {
  row: number;
  from: number;
  to: number;
  kmh: number;
}

export interface Skipped {
  row: number;
  cause: string;
}

const MOST_KMH = 1000;
const CHUNK_BYTES = 65_536;
/** The parser would make one record of it, with millions of cells. */
const ENDLESS_LINE = /^.{65536}/m;
/** A spreadsheet may write a whole number with a decimal mark. One in E notation has lost its last digits. */
const NODE_ID = /^-?\d+([.,]0+)?$/;
const ID_THEN_DELIMITER = /^[ "]*-?\d+(?:\.0+)?[ "]*([,;\t|])/m;
const COLUMNS = [/^(from|start|source)/i, /^(to|end|target)/i, /speed|km.?h|kph/i];

const numberOf = (cell: string) => (/^-?[\d.,]+(e[-+]?\d+)?$/i.test(cell) ? Number(cell.replace(",", ".")) : NaN);

/** A spreadsheet may also write an id with its thousands set apart. Two marks tell that from a decimal one. */
const ungrouped = (cell?: string) =>
  cell && /^\d{1,3}([., '’])\d{3}(\1\d{3})+$/.test(cell) ? cell.replace(/\D/g, "") : cell;

async function* recordsOf(text: string): AsyncIterable<string[]> {
  const delimiter =
    /^"?sep=(.)/i.exec(text)?.[1] ??
    /^.*\d.*?([;\t|])/m.exec(text.slice(0, 4096))?.[1] ??
    ID_THEN_DELIMITER.exec(text)?.[1];
  const [stream, bytes] = [lenientParser(delimiter ?? ","), Buffer.from(text)];
  void (async () => {
    for (let at = 0; at < bytes.length && !stream.destroyed; at += CHUNK_BYTES) {
      stream.write(bytes.subarray(at, at + CHUNK_BYTES));
      await setImmediate(); // A file of a million rows must not hold up the server.
    }
    stream.end();
  })();
  try {
    yield* stream as AsyncIterable<string[]>;
  } catch (error) {
    throw new Problem("invalid-request", `body: is not valid CSV (${(error as Error).message})`);
  }
}

function faultOf([from, to, speed]: (string | undefined)[]): string | undefined {
  if (!from || !to || !speed) return "needs three values: from node, to node, km/h";
  const notId = [from, to].find((cell) => !NODE_ID.test(cell));
  if (notId !== undefined) {
    return `"${notId}" is not an OSM node id${numberOf(notId) > 1e6 ? "; a spreadsheet has rounded it, so format the column as text" : ""}`;
  }
  return numberOf(speed) >= 0 && numberOf(speed) <= MOST_KMH
    ? undefined
    : `"${speed}" is not a speed from 0 to ${MOST_KMH} km/h`;
}

/** The file has no headings, but may have been given some, in which case they say which column is which. */
export async function readSpeedCsv(text: string): Promise<{ rows: SpeedRow[]; skipped: Skipped[] }> {
  if (ENDLESS_LINE.test(text))
    throw new Problem("invalid-request", "body: has a line of over 65,000 characters; put each row on its own line");
  const rows: SpeedRow[] = [];
  const skipped: Skipped[] = [];
  let [row, columns] = [0, [0, 1, 2]];
  for await (const record of recordsOf(text)) {
    row++;
    const cells = record.map((cell) => cell.normalize("NFKC").trim());
    if (!cells.some((cell) => !Number.isNaN(numberOf(cell))) || cells[0].startsWith("#")) {
      const named = COLUMNS.map((pattern) => cells.findIndex((cell) => pattern.test(cell)));
      if (new Set([...named, -1]).size === 4) columns = named;
      if (/mph/i.test(cells.at(columns[2]) ?? ""))
        throw new Problem("invalid-request", `body: row ${row} says mph; speeds must be in km/h`);
      continue;
    }
    const values = columns.map((column, index) => (index < 2 ? ungrouped(cells.at(column)) : cells.at(column)));
    const cause = faultOf(values);
    const [from, to, kmh] = values.map((value) => numberOf(value ?? ""));
    if (cause) skipped.push({ row, cause });
    else rows.push({ row, from, to, kmh });
  }
  if (rows.length > 0) return { rows, skipped };
  const first = skipped.length > 0 ? `; in row ${skipped[0].row}: ${skipped[0].cause}` : "";
  throw new Problem("invalid-request", `body: has no row of from node, to node, km/h${first}`);
}

/**
 * The time to drive each segment that the rows touch: at their speeds, and at free flow between the nodes that they
 * leave out. Infinite at a speed of 0. Of two rows for one pair of nodes, the later holds.
 */
export function timesOf(
  rows: readonly SpeedRow[],
  graph: RoadGraph,
): { times: Map<SegmentIndex, number>; skipped: Skipped[] } {
  const speeds = new Map(rows.map(({ from, to, kmh }) => [`${from} ${to}`, kmh]));
  const starts = new Set(rows.map(({ from }) => from));
  const found = new Set<string>();
  const times = new Map<SegmentIndex, number>();
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    const nodes = graph.nodeIdsOf(segment);
    if (!nodes.some((node) => starts.has(node))) continue;
    const line = graph.lineOf(segment);
    const freeMsPerM = graph.freeFlowMsOf(segment) / (graph.lengthOf(segment) || 1);
    for (let index = 1; index < nodes.length; index++) {
      const pair = `${nodes[index - 1]} ${nodes[index]}`;
      const kmh = speeds.get(pair);
      if (kmh === undefined) continue;
      found.add(pair);
      const moreMs = kmh === 0 ? Infinity : distanceM(line[index - 1], line[index]) * (3600 / kmh - freeMsPerM);
      times.set(segment, (times.get(segment) ?? graph.freeFlowMsOf(segment)) + moreMs);
    }
  }
  const skipped = rows
    .filter(({ from, to }) => !found.has(`${from} ${to}`))
    .map(({ row, from, to }) => ({ row, cause: `no road on this map leads straight from node ${from} to node ${to}` }));
  return { times, skipped };
}
