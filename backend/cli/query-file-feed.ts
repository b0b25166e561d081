/** Turns files into the epochs of a runtime: the streams in step with one another, each with a CTI of its own. */
import type { Tuple } from "../cql/catalog.ts";
import type { TypedRow } from "../formats/rows/row-reader.ts";
import { writeTime } from "../protocol/values.ts";
import { insertion, type Change } from "../stream/events.ts";
import type { Epoch } from "../stream/runtime/index.ts";
import { UsageError } from "./flags.ts";
import type { FileSource } from "./query-file-sources.ts";
import { isPlainFile } from "./query-input.ts";
import type { QueryOptions } from "./query-options.ts";
import { counted, inert, tell } from "./query-output.ts";

export interface FileEpoch extends Omit<Epoch<Tuple>, "epoch"> {
  /** The latest time in any file so far. */
  latest: number;
}

/** Elements of one instant are ordered by id, and so as the file has them. */
const idOf = (row: number) => String(row).padStart(12, "0");

/** A stream's CTI trails its latest row by the disorder, row by row, so what is late does not depend on batches. */
class FileStream {
  readonly source: FileSource;
  readonly batches: AsyncIterator<TypedRow[]>;
  readonly #disorderMs: number;
  readonly #policy: QueryOptions["late"];
  latest = -Infinity;
  #late = 0;
  #neededMs = 0;

  constructor(source: FileSource, disorderMs: number, policy: QueryOptions["late"]) {
    this.source = source;
    this.batches = source.batches[Symbol.asyncIterator]();
    this.#disorderMs = disorderMs;
    this.#policy = policy;
  }

  get cti(): number {
    return this.latest - this.#disorderMs;
  }

  admit({ row, at = 0, values }: TypedRow): Change<Tuple> | [] {
    if (at < this.cti) {
      this.#late++;
      this.#neededMs = Math.max(this.#neededMs, this.latest - at);
      if (this.#policy === "drop") return [];
      if (this.#policy === "refuse") {
        const { path, noun } = this.source;
        throw new UsageError(
          inert(
            `${path}: ${noun} ${row} is late: it has ${writeTime(at)}, and follows one with ${writeTime(this.latest)}. ${this.#remedy("it")}`,
          ),
        );
      }
    }
    const start = Math.max(at, this.cti);
    this.latest = Math.max(this.latest, at);
    return insertion(idOf(row), start, start + 1, values);
  }

  report(): void {
    if (this.#late === 0) return;
    const fate = this.#policy === "drop" ? "dropped" : "moved to a later time";
    tell(`${this.source.path}: ${counted(this.#late, "late row")} ${fate}. ${this.#remedy("all")}`);
  }

  #remedy(rows: string): string {
    return `--disorder ${Math.ceil(this.#neededMs / 1000)}s would take ${rows} in time.`;
  }
}

async function streamOf(source: FileSource, { disorder, late }: QueryOptions): Promise<FileStream> {
  const isMeasured = (disorder ?? late) === undefined && (await isPlainFile(source.path));
  return new FileStream(source, isMeasured ? await source.measureDisorder() : (disorder ?? 0), late);
}

/** A table's rows hold for all time, and come first. The last epoch has the CTI at infinity. */
export async function* epochsOf(sources: FileSource[], options: QueryOptions): AsyncIterable<FileEpoch> {
  let latest = -Infinity;
  const ctis = new Map<string, number>();
  const epochOf = (name: string, changes: Change<Tuple>[]) => ({
    changes: new Map([[name, changes]]),
    ctis: new Map(ctis),
    latest,
  });

  for (const source of sources) {
    const { name, kind, batches } = source;
    if (kind === "stream") continue;
    let count = 0;
    const forEver = (values: Tuple) => insertion(idOf(++count), 0, Infinity, values);
    if (source.constant) yield epochOf(name, source.constant().map(forEver));
    else
      for await (const batch of batches)
        yield epochOf(
          name,
          batch.map(({ values }) => forEver(values)),
        );
  }

  const open = await Promise.all(
    sources.filter(({ kind }) => kind === "stream").map((source) => streamOf(source, options)),
  );
  while (open.length > 0) {
    const stream = open.reduce((slowest, other) => (other.cti < slowest.cti ? other : slowest));
    const next = await stream.batches.next();
    if (next.done) {
      stream.report();
      open.splice(open.indexOf(stream), 1);
      continue;
    }
    const changes = next.value.flatMap((row) => stream.admit(row));
    latest = Math.max(latest, stream.latest);
    for (const source of sources) ctis.set(source.name, open.find((one) => one.source === source)?.cti ?? latest);
    yield epochOf(stream.source.name, changes);
  }
  yield { changes: new Map(), ctis: new Map(sources.map(({ name }) => [name, Infinity])), latest };
}
