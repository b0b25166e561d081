import { useMemo, useRef } from "preact/hooks";
import type { Monitor } from "../../../backend/protocol/monitor.ts";
import { figure } from "../wording.ts";

const KEPT_SAMPLES = 60;

const rounded = (value: number) => figure(value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, count)) / 10));
  return `${rounded(count / 1024 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export const percent = (share: number) => `${share < 0.0001 ? 0 : rounded(share * 100)} %`;
export const perSecond = (rows: number) => `${rows < 0.01 ? 0 : rounded(rows)}/s`;
export const latency = (ms: number) => (ms < 1000 ? `${ms < 0.01 ? 0 : rounded(ms)} ms` : `${rounded(ms / 1000)} s`);

export const MEASURES = {
  queued: { label: "Queue", write: (rows: number) => `${figure(rows)} ${rows === 1 ? "row" : "rows"}` },
  rowsPerSecond: { label: "Throughput", write: perSecond },
  memoryBytes: { label: "Memory", write: bytes },
  selectivity: { label: "Selectivity", write: percent },
  latencyMs: { label: "Latency", write: latency },
  utility: { label: "QoS", write: percent },
};
export type Measure = keyof typeof MEASURES;
/** A measure that cannot be known yet is NaN. `read` and `given` are a query's running totals of rows. */
export type Sample = Partial<Record<Measure | "read" | "given", number>>;

export const WHOLE = "whole";

function samplesOf({ boxes, queries, memoryBytes }: Monitor): [string, Sample][] {
  const sum = <Item>(items: Item[], of: (item: Item) => number) => items.reduce((total, item) => total + of(item), 0);
  const sources = boxes.filter(({ kind }) => kind === "source");
  const read = new Map<string, number>();
  for (const source of sources) for (const id of source.queries) read.set(id, (read.get(id) ?? 0) + source.rowsIn);
  const given = new Map(boxes.map(({ id, rowsIn }) => [id, rowsIn]));
  const whole = {
    queued: sum(boxes, ({ queued }) => queued),
    rowsPerSecond: sum(sources, ({ rowsPerSecond }) => rowsPerSecond),
    memoryBytes,
    latencyMs: queries.reduce((worst, { latencyMs }) => Math.max(worst, latencyMs), 0),
    utility: queries.length > 0 ? sum(queries, ({ utility }) => utility) / queries.length : 1,
  };
  return [
    [WHOLE, whole],
    ...boxes.map(({ id, queued, rowsPerSecond, memoryBytes, selectivity, latencyMs }): [string, Sample] => [
      `box ${id}`,
      { queued, rowsPerSecond, memoryBytes, selectivity, latencyMs },
    ]),
    ...queries.map(({ id, box, queued, rowsPerSecond, memoryBytes, latencyMs, utility }): [string, Sample] => [
      `query ${id}`,
      {
        queued,
        rowsPerSecond,
        memoryBytes,
        read: read.get(id) ?? 0,
        given: given.get(box) ?? 0,
        latencyMs,
        utility,
      },
    ]),
  ];
}

/** The latest samples of the whole, of each `box <id>` and of each `query <id>`: one that is chosen has a past. */
export function useSamples(monitor: Monitor): Map<string, Sample[]> {
  const kept = useRef(new Map<string, Sample[]>());
  return useMemo(() => {
    const lengthen = (key: string, sample: Sample) => {
      const samples = [...(kept.current.get(key) ?? []).slice(1 - KEPT_SAMPLES), sample];
      // A shared source has counted rows since before the query was there, so only the growth can be compared.
      const [read, given] = (["read", "given"] as const).map((total) => sample[total]! - samples[0][total]!);
      if (sample.read !== undefined) sample.selectivity = read > 0 ? given / read : NaN;
      return samples;
    };
    return (kept.current = new Map(samplesOf(monitor).map(([key, sample]) => [key, lengthen(key, sample)])));
  }, [monitor]);
}
