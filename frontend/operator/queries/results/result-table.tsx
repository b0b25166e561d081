import { useMemo, useState } from "preact/hooks";
import type { Column, Zone } from "../../../../backend/protocol/catalog.ts";
import { useDesk } from "../../desk.ts";
import { CertaintyBadge, Icon, IconButton } from "../../kit/index.ts";
import { figure } from "../../wording.ts";
import { isShape, writeCell, writeInstant } from "../cells.ts";
import { boxOfPlaces, placeOf } from "../places.ts";
import type { Sorting } from "../query-text.ts";
import type { TimedRow } from "../row-table.ts";

const PAGE_ROWS = 100;
const FRESH_MS = 1500;

export interface Shown {
  rows: TimedRow[];
  columns: Column[];
  at: number;
  isStream: boolean;
  zones: Zone[];
  /** Missing if the rows are in order already. */
  sorting?: Sorting[];
}

/** Nulls come last, as they do in the server's ascending order. */
function compare(a: unknown, b: unknown): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return (a as string) < (b as string) ? -1 : 1;
}

function sorted(rows: TimedRow[], columns: Column[], sorting: Sorting[], byTime: boolean): TimedRow[] {
  // Ties are settled by the other columns, or else each correction would shuffle the rows.
  const rest = columns.filter((column) => !isShape(column)).map(({ name }) => ({ column: name, descending: false }));
  const keys = [...sorting, ...rest];
  return rows.toSorted((a, b) => {
    if (byTime && a.start !== b.start) return a.start - b.start;
    for (const { column, descending } of keys) {
      const order = compare(a.values[column], b.values[column]);
      if (order !== 0) return descending ? -order : order;
    }
    return 0;
  });
}

/** One page is in the document at a time, so that any number of rows is cheap. */
export function ResultTable({ rows, columns, at, isStream, zones, sorting }: Shown) {
  const { time, network, focus, setAt } = useDesk();
  const [chosen, choose] = useState<Sorting>();
  const [turnedTo, turnTo] = useState<number>();
  const byTime = isStream && !chosen;
  const inOrder = useMemo(
    () => (chosen || sorting || byTime ? sorted(rows, columns, chosen ? [chosen] : (sorting ?? []), byTime) : rows),
    [rows, chosen, sorting],
  );
  // A stream opens at the chosen time, with the last few elements before it.
  const opening = byTime ? Math.max(0, inOrder.findLastIndex(({ start }) => start <= at) - 2) : 0;
  const first = Math.min(turnedTo ?? (rows.length > PAGE_ROWS ? opening : 0), rows.length - 1);
  const page = inOrder.slice(first, first + PAGE_ROWS);
  const places = page.map(({ values, start }) => placeOf(values, columns, isStream ? start : at, { network, zones }));
  const placed = places.some(Boolean);
  const sortBy = (column: string) => {
    choose(
      chosen?.column !== column
        ? { column, descending: false }
        : chosen.descending
          ? undefined
          : { column, descending: true },
    );
    turnTo(undefined);
  };

  return (
    <>
      <div class="query-table" tabIndex={0} role="group" aria-label="Rows">
        <table>
          <thead>
            <tr>
              {isStream && <th>When</th>}
              {columns.map((column) => {
                const { name, type } = column;
                const way = chosen?.column !== name ? undefined : chosen.descending ? "descending" : "ascending";
                return (
                  <th key={name} class={type === "number" ? "number" : undefined} aria-sort={way}>
                    {isShape(column) ? (
                      name
                    ) : (
                      <button type="button" title={`Sort by ${name}`} onClick={() => sortBy(name)}>
                        {name}
                        {way && <Icon name={way === "ascending" ? "up" : "down"} />}
                      </button>
                    )}
                  </th>
                );
              })}
              {placed && (
                <th class="query-locate">
                  <span class="unseen">Place</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {page.map(({ id, start, values, revisedAt = -Infinity }, index) => (
              <tr key={id} class={performance.now() - revisedAt < FRESH_MS ? "fresh" : undefined}>
                {isStream && (
                  <td class="query-when">
                    {writeInstant(start, at, time)} <CertaintyBadge at={start} />
                  </td>
                )}
                {columns.map((column) => (
                  <td
                    key={column.name}
                    title={column.type === "text" ? ((values[column.name] as string | null) ?? undefined) : undefined}
                    class={values[column.name] === null ? `null ${column.type}` : column.type}
                  >
                    {writeCell(values[column.name], column, isStream && isShape(column) ? start : at, time)}
                  </td>
                ))}
                {placed && (
                  <td class="query-locate">
                    {places[index] && (
                      <IconButton
                        icon="target"
                        label={`Show row ${first + index + 1} on the map`}
                        onClick={() => {
                          if (isStream) setAt(start);
                          focus(boxOfPlaces([places[index]!], network));
                        }}
                      />
                    )}
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {page.length < rows.length && (
        <div class="query-pager">
          <span class="hint">
            {figure(first + 1)}–{figure(first + page.length)} of {figure(rows.length)}
          </span>
          <IconButton
            icon="left"
            label="Previous rows"
            disabled={first === 0}
            onClick={() => turnTo(Math.max(0, first - PAGE_ROWS))}
          />
          <IconButton
            icon="right"
            label="Next rows"
            disabled={first + PAGE_ROWS >= rows.length}
            onClick={() => turnTo(first + PAGE_ROWS)}
          />
        </div>
      )}
    </>
  );
}
