import { useMemo } from "preact/hooks";
import type { Occupancy } from "../../backend/protocol/occupancy.ts";
import { withQuery } from "../api/requests.ts";
import { useAnswer } from "../api/use-answer.ts";
import type { Network } from "../map/network.ts";
import { useDesk } from "./desk.ts";
import { Card, CertaintyBadge, Empty, List, ListRow, Loading, Stat, Stats } from "./kit/index.ts";
import { figure } from "./wording.ts";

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

export function Overview() {
  const { network, at, source, version, select, focus } = useDesk();
  const { answer } = useAnswer<Occupancy>(withQuery("/v1/occupancy", { at, ...source }), { version });
  const summary = useMemo(() => answer && summarise(network, network.countsOf(answer.segments)), [network, answer]);
  if (!summary) return <Loading>Counting vehicles…</Loading>;
  const { vehicles, segments, busiest } = summary;
  const show = (road: string) => {
    select({ road });
    focus(network.boxOf(network.roads.get(road) ?? []));
  };

  return (
    <>
      <Card title="Whole map" actions={<CertaintyBadge />}>
        <Stats>
          <Stat label="Vehicles on the road" value={figure(vehicles)} testId="vehicles" />
          <Stat label="Segments in use" value={figure(segments)} testId="segments" />
        </Stats>
      </Card>
      {vehicles === 0 && (
        <Empty icon="car" title="Nobody is on the road at this time">
          Move the slider, or book a trip.
        </Empty>
      )}
      {busiest.length > 0 && (
        <Card title="Busiest roads">
          <List label="Busiest roads">
            {busiest.map(([name, count]) => (
              <ListRow
                key={name}
                title={name}
                value={figure(count)}
                share={count / busiest[0][1]}
                onClick={() => show(name)}
              />
            ))}
          </List>
        </Card>
      )}
    </>
  );
}
