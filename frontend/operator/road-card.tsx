import type { Segment } from "../../backend/protocol/map.ts";
import { countAt, peakOf } from "../api/counts.ts";
import type { EventSocket } from "../api/subscriptions.ts";
import { useAnswer } from "../api/use-answer.ts";
import type { Network } from "../map/network.ts";
import type { Palette } from "../map/palette.ts";
import { Card } from "./card.tsx";
import { CountChart } from "./count-chart.tsx";
import type { Moment } from "./moment.ts";
import { useTimeline } from "./use-timeline.ts";
import { bound, counted, distance, figure, type LocalTime } from "./wording.ts";

export interface Selection {
  segment: number;
  /** Every segment that has the same name, if it has one. */
  wholeRoad: boolean;
}

interface Shared {
  moment: Moment;
  time: LocalTime;
  socket: EventSocket;
  palette: Palette;
}

function RoadTimeline({ topic, moment, time, socket, palette }: Shared & { topic: Parameters<typeof useTimeline>[1] }) {
  const { steps, changes, failure } = useTimeline(socket, topic, moment);
  if (!steps) return <p class="chart-placeholder hint">{failure?.detail ?? "Loading the timeline…"}</p>;
  const peak = peakOf(steps, moment.now);
  const inWindow = moment.from <= moment.at && moment.at <= moment.to;

  return (
    <>
      <dl class="figures">
        <div>
          <dt>Vehicles {moment.live ? "now" : `at ${time.second(moment.at)}`}</dt>
          <dd data-testid="road-count">{inWindow ? figure(countAt(steps, moment.at)) : "–"}</dd>
        </div>
        <div>
          <dt>Peak ahead{peak.count > 0 && `, at ${time.minute(peak.time)}`}</dt>
          <dd data-testid="road-peak">{figure(peak.count)}</dd>
        </div>
      </dl>
      <CountChart {...{ steps, moment, time, palette }} />
      <p class="hint" data-testid="road-changes">
        {failure?.title ??
          (changes.inserts + changes.retractions === 0
            ? "Changes appear here as drivers book and deviate."
            : `Corrected live by ${counted(changes.inserts, "insert")} and ${counted(changes.retractions, "retraction")}.`)}
      </p>
    </>
  );
}

interface Props extends Shared {
  network: Network;
  selection: Selection;
  onSelect: (selection: Selection | undefined) => void;
}

export function RoadCard({ network, selection, onSelect, ...shared }: Props) {
  const { segment } = selection;
  const [id, name, opposite] = [network.ids[segment], network.names[segment], network.opposites[segment]];
  const wholeRoad = selection.wholeRoad && name !== "";
  const { answer } = useAnswer<Segment>(`/v1/segments/${encodeURIComponent(id)}`);
  const facts = [bound(network.headingOf(segment))];
  if (answer?.id === id) {
    facts.push(distance(answer.lengthM), counted(answer.lanes, "lane"), `${Math.round(answer.freeFlowKmh)} km/h`);
  }

  return (
    <Card
      label="Road"
      title={name || "Unnamed road"}
      subtitle={
        wholeRoad ? `All ${counted(network.roads.get(name)?.length ?? 0, "segment")} of this name` : facts.join(" · ")
      }
      revealFor={selection}
      onClose={() => onSelect(undefined)}
    >
      <div class="row">
        {name && (
          <div class="switch" role="group" aria-label="What to count">
            <button aria-pressed={!wholeRoad} onClick={() => onSelect({ segment, wholeRoad: false })}>
              Segment
            </button>
            <button aria-pressed={wholeRoad} onClick={() => onSelect({ segment, wholeRoad: true })}>
              Whole road
            </button>
          </div>
        )}
        {!wholeRoad && opposite >= 0 && (
          <button onClick={() => onSelect({ segment: opposite, wholeRoad })}>Other direction</button>
        )}
      </div>
      <RoadTimeline
        key={wholeRoad ? `road ${name}` : id}
        topic={wholeRoad ? { road: name } : { segment: id }}
        {...shared}
      />
    </Card>
  );
}
