import { useMemo } from "preact/hooks";
import type { Column } from "../../../../backend/protocol/catalog.ts";
import { useDesk } from "../../desk.ts";
import { TimeChart, type Series } from "../../kit/index.ts";
import { figure, MINUTE_MS } from "../../wording.ts";
import type { TimedRow } from "../row-table.ts";
import { lineOf, linesOf, withGap } from "./lines.ts";

interface Props {
  rows: TimedRow[];
  columns: Column[];
  isStream: boolean;
  /** Where a count has no row it is 0. Any other figure is then unknown. */
  counting: boolean;
  unknown?: [number, number];
}

function chartOf({ rows, columns, isStream, counting }: Props, range: [number, number], mostLines: number) {
  if (isStream || !columns.some(({ type }) => type === "number")) {
    const minuteOf = (time: number) => Math.floor(time / MINUTE_MS) * MINUTE_MS;
    const ones = rows.map(({ start, end }) =>
      isStream ? { start: minuteOf(start), end: minuteOf(start) + MINUTE_MS, value: 1 } : { start, end, value: 1 },
    );
    return { lines: [lineOf(isStream ? "Elements a minute" : "Rows", ones, 0, range)], notes: [] };
  }
  const all = linesOf(rows, columns, counting ? 0 : null, range);
  // By name, so that a line keeps its colour when another overtakes it.
  const lines = all.slice(0, mostLines).sort((a, b) => a.label.localeCompare(b.label));
  const notes = [
    all.length > lines.length ? `The ${lines.length} highest of ${figure(all.length)} lines.` : "",
    lines.some(({ summed }) => summed) ? "Rows of one line that hold at the same time are added up." : "",
  ];
  return { lines, notes };
}

export function ResultChart(props: Props) {
  const { moment, palette } = useDesk();
  const { series, whole, note } = useMemo(() => {
    const { lines, notes } = chartOf(props, [moment.from, moment.to], palette.series.length);
    return {
      series: lines.map((line): Series => ({
        ...withGap(line, props.unknown),
        stepped: true,
        filled: lines.length === 1,
      })),
      whole: lines.every(({ values }) => values.every((value) => value === null || Number.isInteger(value))),
      note: notes.join(" "),
    };
  }, [props.rows, String(props.unknown)]);

  return (
    <div class="query-chart">
      <TimeChart label="The query’s result" series={series} whole={whole} heightPx={150} />
      <p class="hint">
        Clear is final, <span class="tone-warning">amber</span> provisional and{" "}
        <span class="tone-forecast">violet</span> forecast. {note}
      </p>
    </div>
  );
}
