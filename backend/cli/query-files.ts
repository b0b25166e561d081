/** `forelane query --file`: the same language and runtime as the server's, in this process. */
import type { Box } from "../../routing/graph/geo.ts";
import type { Tuple } from "../cql/catalog.ts";
import { compile, CqlError, loadExtensions, type Compiled } from "../cql/compile.ts";
import { explanationOf } from "../queries/engine/prepare.ts";
import { ResultTable } from "../queries/engine/result-table.ts";
import { maplessLibrary } from "../space/library.ts";
import { sourcesOf } from "../stream/runtime/box.ts";
import { Runtime, type Delivery, type Stop } from "../stream/runtime/index.ts";
import { UsageError, userPath } from "./flags.ts";
import { epochsOf } from "./query-file-feed.ts";
import { reportOf } from "./query-file-results.ts";
import { openSources, type FileSource } from "./query-file-sources.ts";
import type { QueryOptions } from "./query-options.ts";
import { inert, print, queryFault } from "./query-output.ts";

const FEED = "files";
/** Nothing else runs here, and no file goes away while it waits. */
const NO_BUDGETS = { memoryMb: Infinity, queryMb: Infinity, queueMb: Infinity, lagMs: Infinity };

/** Where the files' first geometries lie, which is where a spatial join's index should be finest. */
function boundsOf(sources: FileSource[]): Box {
  const bounds: Box = [180, 90, -180, -90];
  for (const value of sources.flatMap(({ sample }) => sample.flatMap(({ values }) => values))) {
    if (typeof value !== "object" || value === null) continue;
    const [lon, lat] = (value.coordinates as unknown[]).flat(3) as number[];
    bounds.splice(
      0,
      4,
      Math.min(bounds[0], lon),
      Math.min(bounds[1], lat),
      Math.max(bounds[2], lon),
      Math.max(bounds[3], lat),
    );
  }
  return bounds[0] <= bounds[2] ? bounds : [-179, -85, 179, 85];
}

/** A stream looks its partners up in a table that is held so, and then keeps none of its own rows for the join. */
async function held(source: FileSource): Promise<FileSource> {
  const rows: Tuple[] = [];
  for await (const batch of source.batches) for (const { values } of batch) rows.push(values);
  return { ...source, constant: () => rows };
}

async function compiled(cql: string, sources: FileSource[], { extensions, timeZone }: QueryOptions): Promise<Compiled> {
  const libraries = [maplessLibrary(boundsOf(sources))];
  if (extensions !== undefined) {
    libraries.push(
      await loadExtensions(userPath(extensions), libraries).catch((error: Error) => {
        throw new UsageError(inert(error.message));
      }),
    );
  }
  try {
    return compile(cql, { sources, libraries, timeZone });
  } catch (error) {
    throw error instanceof CqlError ? queryFault(cql, error.message, error) : error;
  }
}

export async function askFiles(cql: string, options: QueryOptions): Promise<void> {
  const opened = await openSources(options);
  const hasStream = opened.some(({ kind }) => kind === "stream");
  const sources = await Promise.all(
    opened.map(async (source) => (hasStream && source.kind === "relation" ? held(source) : source)),
  );
  const query = await compiled(cql, sources, options);
  if (query.explain)
    return print([...explanationOf(query).plan, ...query.notes].map((line) => `${inert(line)}\n`).join(""));

  const { at, from = at ?? -Infinity, to = at === undefined ? Infinity : at + 1 } = options;
  const [table, report] = [new ResultTable(from, to), reportOf(query, options)];
  const runtime = new Runtime<Tuple>({ now: () => performance.now(), contents: () => [], ...NO_BUDGETS });
  const deliveries: Delivery<Tuple>[] = [];
  let stopped: Stop | undefined;
  runtime.add(
    "query",
    query.plan,
    { deliver: (one) => deliveries.push(one), stop: (why) => (stopped = why), size: 0 },
    { feed: FEED },
  );

  const read = sources.filter(({ name }) => sourcesOf(query.plan).includes(name));
  let [epoch, latest] = [0, -Infinity];
  for await (const input of epochsOf(read, options)) {
    runtime.feed({ epoch: epoch++, ...input }, FEED);
    while (runtime.run(Infinity));
    if (stopped) throw new UsageError(inert(`The query failed: ${stopped.message}`));
    latest = input.latest;
    for (const { changes, cti } of deliveries.splice(0)) {
      const step = { changes: table.apply(changes), final: table.advance(cti), latest };
      await report({ ...step, cti: cti < Infinity ? Math.min(cti, to) : -Infinity });
    }
  }
  await report({ changes: [], final: table.rows.all(), cti: Infinity, latest });
}
