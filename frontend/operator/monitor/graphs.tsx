import { MEASURES, type Measure, type Sample } from "./measures.ts";

const HEIGHT = 20;
/** The first readings are spread out, so that a graph does not begin as a sliver. */
const LEAST_WIDTH = 8;

/** These run by the wall's clock, and so do not follow the time control as other charts do. */
export function Graphs({ samples }: { samples: Sample[] }) {
  const measures = (Object.keys(MEASURES) as Measure[]).filter((measure) => samples.at(-1)?.[measure] !== undefined);
  const width = Math.max(LEAST_WIDTH, samples.length);
  return (
    <dl class="monitor-graphs">
      {measures.map((measure) => {
        const { label, write } = MEASURES[measure];
        const values = samples.map((sample) => sample[measure] || 0);
        const [peak, first] = [Math.max(...values), width - values.length];
        const line = values
          .map((value, index) => `${first + index},${HEIGHT * (1 - value / (peak * 1.1 || 1))}`)
          .join(" ");
        return (
          <div key={measure} title={`At most ${write(peak)}`}>
            <dt>{label}</dt>
            <dd>
              <b>{Number.isNaN(samples.at(-1)![measure]) ? "–" : write(values.at(-1)!)}</b>
              <svg
                viewBox={`0 0 ${width - 1} ${HEIGHT}`}
                preserveAspectRatio="none"
                role="img"
                aria-label={`${label}, at most ${write(peak)}`}
              >
                <polygon points={`${first},${HEIGHT} ${line} ${width - 1},${HEIGHT}`} />
                <polyline points={line} />
              </svg>
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
