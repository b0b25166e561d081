/** The files of `forelane query --file`, as streams and tables. */
import type { Source } from "../cql/catalog.ts";
import { inferredLayout, lookUp } from "../formats/rows/layout.ts";
import { openRowFile, ROW_NOUNS, type RowFile } from "../formats/rows/row-file.ts";
import { rowReader, type TypedRow } from "../formats/rows/row-reader.ts";
import { Identifier } from "../protocol/catalog.ts";
import type { RowReading } from "../protocol/row-imports.ts";
import { UsageError } from "./flags.ts";
import { chunksOf, faultIn, forTerminal, growingChunksOf, isPlainFile, SOME_REJECTED } from "./query-input.ts";
import type { QueryOptions } from "./query-options.ts";
import { inert, tell } from "./query-output.ts";

export interface FileSource extends Source {
  path: string;
  /** What the format calls a row. */
  noun: string;
  sample: TypedRow[];
  /** Its good rows. The bad ones are reported as they are met. */
  batches: AsyncIterable<TypedRow[]>;
  /** Reads it a second time, to find how far behind the latest before it any row is. */
  measureDisorder(): Promise<number>;
}

const MOST_REPORTED = 20;

/** `NAME=` confines a time column to one file, and `NAME.` a type. Any other is for each file that has the column. */
function readingOf(
  name: string,
  names: string[],
  { headings }: RowFile,
  options: QueryOptions,
  unused: Set<string>,
): RowReading {
  function own(given: string[], mark: string, headingIn: (rest: string) => string): string[] {
    const ownerOf = (text: string) => names.find((one) => text.toLowerCase().startsWith(one.toLowerCase() + mark));
    const named = given.filter((text) => ownerOf(text) === name);
    const fitting = given.filter(
      (text) => !ownerOf(text) && (text === "" || lookUp(headings, headingIn(text)) !== undefined),
    );
    for (const text of [...named, ...fitting]) unused.delete(text);
    return [...fitting, ...named.map((text) => text.slice(name.length + 1))];
  }
  return {
    ...options,
    timeColumn: own(options.timeColumn ?? [], "=", (heading) => heading).at(-1),
    type: own([options.type ?? []].flat(), ".", (pair) => pair.replace(/=[^=]*$/, "")),
  };
}

async function sourceOf(name: string, path: string, file: RowFile, reading: RowReading): Promise<FileSource> {
  const layout = inferredLayout(file, reading);
  const read = await rowReader(file, layout, reading, "UTC");
  const noun = ROW_NOUNS[file.format];
  for (const warning of layout.warnings) tell(`${path}: ${forTerminal(warning)}`);

  async function* batches() {
    let rejected = 0;
    try {
      for await (const batch of file.batches) {
        yield batch.map(read).flatMap((row) => {
          if (!("cause" in row)) return row;
          if (++rejected <= MOST_REPORTED) tell(`${path}: rejected ${noun} ${row.row}: ${forTerminal(row.cause)}`);
          process.exitCode = SOME_REJECTED;
          return [];
        });
      }
    } catch (error) {
      throw faultIn(path, error);
    }
    if (rejected > MOST_REPORTED) tell(`${path}: ${rejected - MOST_REPORTED} more were rejected.`);
  }

  async function measureDisorder(): Promise<number> {
    const readTime = await rowReader(file, { ...layout, columns: [] }, reading, "UTC");
    let [latest, disorderMs] = [-Infinity, 0];
    for await (const batch of (await openRowFile(chunksOf(path))).batches) {
      for (const row of batch.map(readTime)) {
        if ("cause" in row || row.at === undefined) continue;
        latest = Math.max(latest, row.at);
        disorderMs = Math.max(disorderMs, latest - row.at);
      }
    }
    return disorderMs;
  }

  const sample = file.sample
    .slice(0, 1000)
    .map(read)
    .flatMap((row) => ("cause" in row ? [] : row));
  const columns = layout.columns.map(({ name, type }) => ({ name, type }));
  return {
    name,
    kind: layout.time ? "stream" : "relation",
    columns,
    path,
    noun,
    sample,
    batches: batches(),
    measureDisorder,
  };
}

export async function openSources(options: QueryOptions): Promise<FileSource[]> {
  const pairs = (options.file ?? []).map((pair) => {
    const [, name, path] = /^([^=]*)=(.+)$/s.exec(pair) ?? [];
    if (Identifier.safeParse(name).success) return { name, path };
    throw new UsageError(
      inert(`--file ${pair} must be NAME=PATH, as in orders=orders.csv, with a name of letters, digits and _.`),
    );
  });
  const names = pairs.map(({ name }) => name);
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length)
    throw new UsageError("Each --file needs a name of its own.");
  if (pairs.filter(({ path }) => path === "-").length > 1)
    throw new UsageError("Only one --file can be standard input.");
  const unused = new Set([options.timeColumn ?? [], options.type ?? []].flat());
  const sources = [];
  for (const { name, path } of pairs) {
    try {
      const file = await openRowFile(
        options.follow && !(await isPlainFile(path)) ? growingChunksOf(path) : chunksOf(path),
      );
      sources.push(await sourceOf(name, path, file, readingOf(name, names, file, options, unused)));
    } catch (error) {
      throw faultIn(path, error);
    }
  }
  for (const text of unused) {
    const columns = sources.map(
      ({ name, columns }) => `${name} has ${columns.map((column) => column.name).join(", ")}`,
    );
    throw new UsageError(
      inert(
        `${options.timeColumn?.includes(text) ? "--time-column" : "--type"} ${text} names no column: ${columns.join("; ")}.`,
      ),
    );
  }
  return sources;
}
