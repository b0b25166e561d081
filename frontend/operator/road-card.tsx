import type { Segment } from "../../backend/protocol/map.ts";
import { countAt, peakOf } from "../api/counts.ts";
import { useAnswer } from "../api/use-answer.ts";
import { useDesk } from "./desk.ts";
import { Button, Card, Empty, Failed, Loading, Row, Stat, Stats, Switch, TimeChart } from "./kit/index.ts";
import { useTimeline } from "./use-timeline.ts";
import { bound, counted, distance, figure } from "./wording.ts";

function RoadTimeline({ topic }: { topic: Parameters<typeof useTimeline>[1] }) {
  const { socket, moment, time } = useDesk();
  const { steps, changes, failure } = useTimeline(socket, topic, moment);
  if (!steps) return failure ? <Failed failure={failure} /> : <Loading>Loading the timeline…</Loading>;
  const peak = peakOf(steps, moment.now);

  return (
    <>
      <Stats>
        <Stat
          label={`Vehicles ${moment.live ? "now" : `at ${time.second(moment.at)}`}`}
          value={figure(countAt(steps, moment.at))}
          testId="road-count"
        />
        <Stat
          label={`Peak ahead${peak.count > 0 ? `, at ${time.minute(peak.time)}` : ""}`}
          value={figure(peak.count)}
          testId="road-peak"
        />
      </Stats>
      <TimeChart
        label="Vehicles"
        whole
        series={[{ label: "Vehicles", times: steps.times, values: steps.counts, stepped: true, filled: true }]}
      />
      <p class="hint" data-testid="road-changes">
        {failure?.title ??
          (changes.inserts + changes.retractions === 0
            ? "Changes appear here as drivers book and deviate."
            : `Corrected live by ${counted(changes.inserts, "insert")} and ${counted(changes.retractions, "retraction")}.`)}
      </p>
    </>
  );
}

export function RoadCard() {
  const { network, selection, select } = useDesk();
  const { road } = selection;
  const segment = road === undefined ? network.indexOf(selection.segment ?? "") : network.roads.get(road)?.[0];
  const id = segment === undefined ? undefined : network.ids[segment];
  const { answer } = useAnswer<Segment>(id && `/v1/segments/${encodeURIComponent(id)}`);
  if (segment === undefined || id === undefined) {
    return (
      <Empty icon="road" title="No road is chosen">
        Click one on the map, or search for its name.
      </Empty>
    );
  }
  const [name, opposite] = [network.names[segment], network.opposites[segment]];
  const facts = [bound(network.headingOf(segment))];
  if (answer?.id === id) {
    facts.push(distance(answer.lengthM), counted(answer.lanes, "lane"), `${Math.round(answer.freeFlowKmh)} km/h`);
  }

  return (
    <Card
      title={name || "Unnamed road"}
      subtitle={
        road ? `All ${counted(network.roads.get(name)?.length ?? 0, "segment")} of this name` : facts.join(" · ")
      }
    >
      <Row>
        {name && (
          <Switch
            label="What to count"
            options={{ segment: "Segment", road: "Whole road" }}
            value={road ? "road" : "segment"}
            onChange={(scope) => select(scope === "road" ? { road: name } : { segment: id })}
          />
        )}
        {!road && opposite >= 0 && (
          <Button onClick={() => select({ segment: network.ids[opposite] })}>Other direction</Button>
        )}
      </Row>
      <RoadTimeline key={road ? `road ${road}` : id} topic={road ? { road } : { segment: id }} />
    </Card>
  );
}
