import type { Column } from "../../../../backend/protocol/catalog.ts";
import { isLabel } from "../cells.ts";
import type { TimedRow } from "../row-table.ts";

export interface Line {
  label: string;
  times: number[];
  values: (number | null)[];
  peak: number;
  /** Whether rows that hold at the same time were added up. */
  summed: boolean;
}

interface Stretch {
  start: number;
  end: number;
  value: number;
}

/** `empty` is the value while no row holds. */
export function lineOf(label: string, stretches: Stretch[], empty: 0 | null, [from, to]: [number, number]): Line {
  const changes = new Map([from, to].map((time) => [time, { sum: 0, rows: 0 }]));
  const change = (time: number, value: number, sign: number) => {
    const { sum = 0, rows = 0 } = changes.get(time) ?? {};
    changes.set(time, { sum: sum + sign * value, rows: rows + sign });
  };
  for (const { start, end, value } of stretches) {
    change(start, value, 1);
    change(end, value, -1);
  }
  const line: Line = { label, times: [...changes.keys()].sort((a, b) => a - b), values: [], peak: 0, summed: false };
  let [sum, rows] = [0, 0];
  for (const time of line.times) {
    rows += changes.get(time)!.rows;
    sum = rows === 0 ? 0 : sum + changes.get(time)!.sum;
    line.values.push(time === to ? (line.values.at(-1) ?? empty) : rows === 0 ? empty : sum);
    line.peak = Math.max(line.peak, Math.abs(sum));
    line.summed ||= rows > 1;
  }
  return line;
}

/** A line for each column of numbers and each thing that the rows are about, the highest first. */
export function linesOf(rows: TimedRow[], columns: Column[], empty: 0 | null, range: [number, number]): Line[] {
  const [labels, numbers] = [columns.filter(isLabel), columns.filter(({ type }) => type === "number")];
  const stretches = new Map<string, Stretch[]>();
  for (const { start, end, values } of rows) {
    const thing = labels.map(({ name }) => String(values[name]) || "(unnamed)").join(" · ");
    for (const { name } of numbers) {
      if (values[name] === null) continue;
      const label = !thing ? name : numbers.length > 1 ? `${thing} · ${name}` : thing;
      if (!stretches.has(label)) stretches.set(label, []);
      stretches.get(label)!.push({ start, end, value: values[name] as number });
    }
  }
  return [...stretches].map(([label, own]) => lineOf(label, own, empty, range)).sort((a, b) => b.peak - a.peak);
}

export function withGap(line: Line, gap?: [number, number]): Line {
  if (!gap) return line;
  const [from, to] = gap;
  const before = line.times.filter((time) => time < from).length;
  const last = line.times.findLastIndex((time) => time <= to);
  return {
    ...line,
    times: line.times.toSpliced(before, last + 1 - before, from, to),
    values: line.values.toSpliced(before, last + 1 - before, null, line.values[last]),
  };
}
