/** The ways to print the result of a query over files. Each keeps only the rows that it may still have to print. */
import type { Tuple } from "../cql/catalog.ts";
import type { Compiled } from "../cql/compile.ts";
import type { Event } from "../protocol/events.ts";
import { writeTime } from "../protocol/values.ts";
import { trackFrom, writeChange, writeRow } from "../queries/engine/writing.ts";
import { insertion, type Change, type Row } from "../stream/events.ts";
import type { QueryOptions } from "./query-options.ts";
import { counted, EventPrinter, Printer, tell, timeColumns } from "./query-output.ts";

export interface Step {
  changes: Change<Tuple>[];
  /** The rows that have become final. At the last step, whose CTI is infinite, all that were left. */
  final: Row<Tuple>[];
  cti: number;
  /** The latest time in the files so far. */
  latest: number;
}

type Report = (step: Step) => Promise<void>;

function events({ columns }: Compiled, { format, final: isFinal }: QueryOptions): Report {
  const printer = new EventPrinter(format, columns);
  let promised = -Infinity;
  return ({ changes, final, cti }) => {
    const given = isFinal ? final.map(({ id, start, end, payload }) => insertion(id, start, end, payload)) : changes;
    const written: Event[] = given.map((change) => writeChange(columns, change));
    // A final row comes whole, and so may begin before an earlier CTI.
    if (!isFinal && cti > promised && cti >= 0 && cti < Infinity)
      written.push({ kind: "cti", time: writeTime((promised = cti)) });
    return printer.print(written);
  };
}

function lifetimes({ columns, kind }: Compiled, { format }: QueryOptions): Report {
  const printer = new Printer(format, kind === "stream" ? timeColumns("at") : timeColumns("start", "end"), columns);
  return ({ final, cti }) => {
    for (const { start, end, payload } of final) {
      const times = kind === "stream" ? [start] : [start, end];
      printer.add(
        times.map((time) => (time < Infinity ? writeTime(time) : null)),
        writeRow(columns, payload, trackFrom(start)),
      );
    }
    return cti === Infinity ? printer.flush() : printer.offer();
  };
}

function snapshot({ columns, compare }: Compiled, { format, at: given }: QueryOptions): Report {
  let rows: Row<Tuple>[] = [];
  return async ({ final, cti, latest }) => {
    const at = given ?? Math.max(0, latest);
    rows = rows.concat(final).filter(({ end }) => end > at);
    if (cti < Infinity) return;
    const printer = new Printer(format, [], columns);
    const tuples = rows.filter(({ start }) => start <= at).map(({ payload }) => payload);
    for (const tuple of compare ? tuples.sort(compare) : tuples) {
      printer.add([], writeRow(columns, tuple, trackFrom(at)));
      await printer.offer();
    }
    await printer.flush();
    if (format === "table") tell(`${counted(tuples.length, "row")}${at > 0 ? ` at ${writeTime(at)}` : ""}.`);
  };
}

export function reportOf(query: Compiled, options: QueryOptions): Report {
  const { follow, at, from, to } = options;
  if (follow) return events(query, options);
  return at === undefined && (query.kind === "stream" || (from ?? to) !== undefined)
    ? lifetimes(query, options)
    : snapshot(query, options);
}
