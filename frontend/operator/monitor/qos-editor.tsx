import { Button, IconButton } from "../kit/index.ts";
import { latency } from "./measures.ts";

/** As typed: utility is in per cent. */
export type TypedPoint = { latencyMs: string; utility: string };

const MOST_POINTS = 20;

export function QosEditor({ points, onChange }: { points: TypedPoint[]; onChange: (points: TypedPoint[]) => void }) {
  const lastMs = Math.max(1, ...points.map(({ latencyMs }) => Number(latencyMs)));
  const corners = points.map(({ latencyMs, utility }) => [(Number(latencyMs) / lastMs) * 90, 100 - Number(utility)]);
  const line = [[0, corners[0][1]], ...corners, [100, corners[corners.length - 1][1]]].join(" ");
  const field = (index: number, key: keyof TypedPoint, label: string, max?: number) => (
    <input
      type="number"
      {...{ min: 0, max, step: "any", required: true }}
      aria-label={`${label} of point ${index + 1}`}
      value={points[index][key]}
      onInput={({ currentTarget }) => onChange(points.with(index, { ...points[index], [key]: currentTarget.value }))}
    />
  );

  return (
    <fieldset class="qos-editor">
      <legend class="hint">QoS graph: what a result is worth, by how late it comes</legend>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`The graph, up to ${latency(lastMs)}`}
      >
        <polygon points={`0,100 ${line} 100,100`} />
        <polyline points={line} />
      </svg>
      {points.map((_, index) => (
        <div key={index}>
          at {field(index, "latencyMs", "Latency in ms")} ms, {field(index, "utility", "Worth in per cent", 100)} %
          <IconButton
            icon="close"
            label={`Remove point ${index + 1}`}
            disabled={points.length === 1}
            onClick={() => onChange(points.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button
        kind="quiet"
        icon="plus"
        disabled={points.length >= MOST_POINTS}
        onClick={() => onChange([...points, { latencyMs: String(lastMs * 2), utility: "0" }])}
      >
        Add a point
      </Button>
    </fieldset>
  );
}
