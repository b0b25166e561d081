import type { Fleet } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { toldCount } from "../access/small-counts.tsx";
import { useDesk } from "../desk.ts";
import { Answered, Card, CertaintyBadge, List, ListRow, Stat, Stats } from "../kit/index.ts";
import type { Figures } from "../use-figures.ts";
import { counted, figure } from "../wording.ts";

const MOST_ROADS = 5;

export function FleetState({ fleet }: { fleet: Figures<Fleet> }) {
  const { moment, time } = useDesk();
  const { answer } = fleet;
  return (
    <Card
      label="Fleet"
      title={moment.live || !answer ? "Vehicles" : `Vehicles at ${time.minute(Date.parse(answer.at))}`}
      subtitle={
        answer &&
        !answer.leastCount &&
        `${figure(answer.driving + answer.stopped)} on the road, on ${counted(answer.segments, "segment")}`
      }
      actions={answer && <CertaintyBadge certainty={answer.certainty} />}
      busy={fleet.busy}
    >
      <Answered fetched={fleet} loading="Counting vehicles…">
        {({ driving, stopped, lost, planned, leastCount }) => (
          <>
            <div class="fleet">
              <Stats>
                <Stat label="Driving" value={toldCount(driving, leastCount)} note="on the move" testId="driving" />
                <Stat
                  label="Stopped"
                  value={toldCount(stopped, leastCount)}
                  note="standing"
                  tone={stopped > 0 ? "warning" : undefined}
                  testId="stopped"
                />
                <Stat
                  label="Lost"
                  value={toldCount(lost, leastCount)}
                  note="last hour"
                  tone={lost > 0 ? "danger" : undefined}
                  testId="lost"
                />
                <Stat label="Planned" value={toldCount(planned, leastCount)} note="next hour" testId="planned" />
              </Stats>
            </div>
            {driving + stopped === 0 && !leastCount && (
              <p class="hint">Nobody is on the road at this time. Move the slider, or book a trip.</p>
            )}
          </>
        )}
      </Answered>
    </Card>
  );
}

export function BusiestRoads({ busiest }: Pick<Fleet, "busiest">) {
  const { network, select, focus } = useDesk();
  if (busiest.length === 0) return null;
  const show = (road: string) => {
    select({ road });
    const segments = network.roads.get(road);
    if (segments) focus(network.boxOf(segments));
  };
  return (
    <Card title="Busiest roads" subtitle="By the vehicles on them" actions={<CertaintyBadge />}>
      <List label="Busiest roads">
        {busiest.slice(0, MOST_ROADS).map(({ road, vehicles }) => (
          <ListRow
            key={road}
            title={roadLabel(road)}
            value={figure(vehicles)}
            share={vehicles / busiest[0].vehicles}
            onClick={() => show(road)}
          />
        ))}
      </List>
    </Card>
  );
}
