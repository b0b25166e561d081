import { useMemo, useRef } from "preact/hooks";
import type { Quality } from "../../../../backend/protocol/queries.ts";
import type { Failure } from "../../../api/requests.ts";
import { useDesk } from "../../desk.ts";
import type { TimedRow } from "../row-table.ts";
import { useHistory } from "./use-history.ts";
import type { LiveQuery } from "./use-live-query.ts";

export interface Rows extends Quality {
  /** Missing until they are known. */
  rows?: TimedRow[];
  /** The instant that they are of, which trails the chosen one while the server is asked. */
  at: number;
  /** Whether they are in the query's own order. */
  ordered?: boolean;
  truncated?: boolean;
  /** A part of the range whose rows have not come, and which must not pass for empty. */
  unknown?: [from: number, to: number];
  busy?: boolean;
  failure?: Failure;
}

export interface Asking {
  text: string;
  id?: string;
  live: LiveQuery;
}

/** The rows at the chosen time: from the events where they reach, and else from the server. */
export function useRowsAt({ text, id, live }: Asking, wanted: boolean, sortable: boolean): Rows {
  const { at, knownAt, version } = useDesk();
  const { table, edition, stopped, approximate, rate } = live;
  const begun = table?.finalUntil !== undefined;
  const folded = begun && knownAt === undefined && at >= table.coversFrom && (sortable || stopped !== undefined);
  // An instant is answered far sooner than a heavy query's whole future, so it stands in until the events begin.
  const fetches = wanted && !folded && !(stopped && id !== undefined);
  const changing = knownAt === undefined && (begun ? at >= table.coversFrom && edition : version);
  const history = useHistory(text, id, fetches ? { at, knownAt } : undefined, changing);
  const rows = useMemo(
    () => (wanted && folded ? [...table.rows.values()].filter(({ start, end }) => start <= at && at < end) : undefined),
    [wanted, folded, table, edition, at],
  );

  const last = useRef<Rows>({ at });
  const { result, span, failure } = history;
  if (rows) last.current = { rows, at, approximate, rate };
  else if (failure) last.current = { at, failure };
  else if (result && span && "at" in span) last.current = { ...result, rows: history.rows, at: span.at, ordered: true };
  return { ...last.current, busy: last.current.at !== at };
}

/** Every row within the range of the time control: history up to where the events begin, and then those. */
export function useRowsOver({ text, id, live }: Asking, wanted: boolean): Rows {
  const { at, knownAt, moment } = useDesk();
  const { from, to } = moment;
  const { table, edition, overflowed } = live;
  const seam = knownAt !== undefined || overflowed ? to : (table?.coversFrom ?? Infinity);
  // The range moves on each minute, and what was fetched for it still serves.
  const earliest = useRef(from);
  earliest.current = seam === to ? from : Math.min(earliest.current, from);
  const begun = seam < Infinity;
  const fetches = wanted && begun && from < seam;
  const {
    result,
    rows: past,
    span,
    failure,
  } = useHistory(text, id, fetches ? { from: earliest.current, to: seam, knownAt } : undefined);

  const rows = useMemo(() => {
    if (!wanted || !begun) return undefined;
    const within = (rows: Iterable<TimedRow>, first: number, last: number) =>
      [...rows]
        .filter(({ start, end }) => Math.max(start, first) < Math.min(end, last))
        .map((row) => ({ ...row, start: Math.max(row.start, first), end: Math.min(row.end, last) }));
    return [...within(past ?? [], from, seam), ...within(table?.rows.values() ?? [], Math.max(from, seam), to)];
  }, [wanted, past, table, edition, from, to, seam]);

  const busy = fetches && !span;
  const knownUntil = !result ? from : result.truncated ? (past?.at(-1)?.start ?? from) : seam;
  return {
    unknown: fetches && knownUntil < seam ? [Math.max(from, knownUntil), Math.min(seam, to)] : undefined,
    rows: busy && rows?.length === 0 ? undefined : rows,
    ...{ at, failure, busy },
    truncated: fetches && result?.truncated,
    approximate: live.approximate ?? result?.approximate,
    rate: live.rate ?? result?.rate,
  };
}
