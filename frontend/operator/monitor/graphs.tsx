import { KEPT_SAMPLES, MEASURES, type Measure, type Sample } from "./measures.ts";

const HEIGHT = 20;

/** These run by the wall's clock, and so do not follow the time control as other charts do. */
export function Graphs({ samples }: { samples: Sample[] }) {
  const measures = (Object.keys(MEASURES) as Measure[]).filter((measure) => samples.at(-1)?.[measure] !== undefined);
  return (
    <dl class="monitor-graphs">
      {measures.map((measure) => {
        const { label, write } = MEASURES[measure];
        const values = samples.map((sample) => sample[measure] ?? 0);
        const [peak, first] = [Math.max(...values), KEPT_SAMPLES - values.length];
        const line = values
          .map((value, index) => `${first + index},${HEIGHT * (1 - value / (peak * 1.1 || 1))}`)
          .join(" ");
        return (
          <div key={measure} title={`At most ${write(peak)}`}>
            <dt>{label}</dt>
            <dd>
              <b>{write(values[values.length - 1])}</b>
              <svg
                viewBox={`0 0 ${KEPT_SAMPLES - 1} ${HEIGHT}`}
                preserveAspectRatio="none"
                role="img"
                aria-label={`${label}, at most ${write(peak)}`}
              >
                <polygon points={`${first},${HEIGHT} ${line} ${KEPT_SAMPLES - 1},${HEIGHT}`} />
                <polyline points={line} />
              </svg>
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
