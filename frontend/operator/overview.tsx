import { useMemo } from "preact/hooks";
import type { Network } from "../map/network.ts";
import type { Moment } from "./moment.ts";
import { figure, type LocalTime } from "./wording.ts";

const MOST_ROADS = 8;

/** A vehicle is on one segment at a time, so counts add up. */
function summarise(network: Network, counts: Uint32Array) {
  const byRoad = new Map<string, number>();
  let vehicles = 0;
  let segments = 0;
  counts.forEach((count, segment) => {
    if (count === 0) return;
    vehicles += count;
    segments++;
    const name = network.names[segment];
    if (name) byRoad.set(name, (byRoad.get(name) ?? 0) + count);
  });
  return { vehicles, segments, busiest: [...byRoad].sort(([, a], [, b]) => b - a).slice(0, MOST_ROADS) };
}

interface Props {
  network: Network;
  counts?: Uint32Array;
  /** False while the counts are still those of another instant. */
  current: boolean;
  moment: Moment;
  time: LocalTime;
  onFind: (segments: number[]) => void;
}

export function Overview({ network, counts, current, moment, time, onFind }: Props) {
  const summary = useMemo(() => counts && summarise(network, counts), [network, counts]);
  if (!summary) return <p class="card hint">Counting vehicles…</p>;
  const { vehicles, segments, busiest } = summary;

  return (
    <section class="card" aria-label="Whole map" aria-busy={!current}>
      <h2 class="eyebrow">Whole map {moment.live ? "now" : `at ${time.second(moment.at)}`}</h2>
      <dl class="figures large">
        <div>
          <dt>Vehicles on the road</dt>
          <dd data-testid="vehicles">{figure(vehicles)}</dd>
        </div>
        <div>
          <dt>Segments in use</dt>
          <dd data-testid="segments">{figure(segments)}</dd>
        </div>
      </dl>
      {vehicles === 0 && (
        <p class="hint">
          Nobody is on the road at this time. Move the slider, book a trip here, or send one to{" "}
          <code>POST /v1/trips</code>.
        </p>
      )}
      {busiest.length > 0 && (
        <>
          <h3 class="eyebrow">Busiest roads</h3>
          <ol class="road-list" aria-label="Busiest roads">
            {busiest.map(([name, count]) => (
              <li key={name}>
                <button onClick={() => onFind(network.roads.get(name) ?? [])}>
                  <span>{name}</span>
                  <i style={{ "--share": count / busiest[0][1] }} />
                  <b>{figure(count)}</b>
                </button>
              </li>
            ))}
          </ol>
          <p class="hint">Click any road on the map for its timeline.</p>
        </>
      )}
    </section>
  );
}
