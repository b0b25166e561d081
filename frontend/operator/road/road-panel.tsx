import { useRef } from "preact/hooks";
import type { Segment } from "../../../backend/protocol/map.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { NEW_CORRECTION } from "../act/corrections/corrections.tsx";
import { SmallCounts } from "../access/small-counts.tsx";
import { useDesk, useUrlState } from "../desk.ts";
import { Button, Card, CertaintyBadge, Empty, IconButton, Notice, Row, Switch, Tabs } from "../kit/index.ts";
import { changeAddress } from "../shell/address.ts";
import { usePaced } from "../use-figures.ts";
import { bound, counted, distance, roadTitle } from "../wording.ts";
import { Flows } from "./flows.tsx";
import { RecordedCounts, RoadCharts, RoadFigures } from "./road-charts.tsx";
import { RoadCorrections, showCorrection } from "./road-corrections.tsx";
import { RoadTrips } from "./road-trips.tsx";
import "./road.css";
import { useLiveCount, type RoadTopic } from "./use-live-count.ts";

function Heading({ topic, lastSegment = "" }: { topic: RoadTopic; lastSegment?: string }) {
  const { network, select, operates } = useDesk();
  const isRoad = "road" in topic;
  const segments = isRoad ? (network.roads.get(topic.road) ?? []) : network.indexesOf([topic.segment]);
  const segment = segments.find((one) => network.ids[one] === lastSegment) ?? segments.at(0);
  const fetched = useAnswer<Segment>(isRoad ? undefined : `/v1/segments/${encodeURIComponent(topic.segment)}`);
  const answer = !isRoad && fetched.answer?.id === topic.segment ? fetched.answer : undefined;
  const name = isRoad ? topic.road : segment === undefined ? answer?.name : network.names[segment];
  const opposite = isRoad || segment === undefined ? -1 : network.opposites[segment];
  const isMapped = segment !== undefined && !network.isRetired(segment);
  const facts = [
    !isMapped && "Not on the present map",
    segment !== undefined &&
      (isRoad ? `All ${counted(segments.length, "segment")} of this name` : bound(network.headingOf(segment))),
    ...(answer
      ? [distance(answer.lengthM), counted(answer.lanes, "lane"), `${Math.round(answer.freeFlowKmh)} km/h`]
      : []),
  ];

  return (
    <Card title={roadTitle(name)} subtitle={facts.filter(Boolean).join(" · ")} actions={<CertaintyBadge />}>
      <Row>
        {name && segment !== undefined && (
          <Switch
            label="What to count"
            options={{ segment: "Segment", road: "Whole road" }}
            value={isRoad ? "road" : "segment"}
            onChange={(scope) => select(scope === "road" ? { road: name } : { segment: network.ids[segment] })}
          />
        )}
        {opposite >= 0 && <Button onClick={() => select({ segment: network.ids[opposite] })}>Other direction</Button>}
        {operates && isMapped && name && (
          <IconButton
            icon="bell"
            label="Set an alert on this road"
            onClick={() => changeAddress({ panel: "alerts", "alerts-new": name })}
          />
        )}
        {operates && isMapped && (
          <IconButton icon="edit" label="Correct the map here" onClick={() => showCorrection(NEW_CORRECTION)} />
        )}
      </Row>
      {answer?.barred && <Notice tone="warning">This direction may not be driven.</Notice>}
      {isMapped && <RoadCorrections topic={topic} />}
    </Card>
  );
}

function RoadTraffic({ topic }: { topic: RoadTopic }) {
  const { knownAt, operates } = useDesk();
  const [tab, setTab] = useUrlState("road-tab");
  const live = useLiveCount(topic, knownAt === undefined);
  const changes = usePaced(live.inserts + live.retractions, 1000);
  const shown = tab === "trips" ? "trips" : "flows";

  return (
    <>
      <Card>
        <RoadFigures {...{ topic, live, changes }} />
        <RoadCharts {...{ topic, changes }} />
        {knownAt === undefined && (
          <p class="hint" data-testid="road-changes">
            {live.inserts + live.retractions === 0
              ? "Changes appear here as drivers book and deviate."
              : `Corrected live by ${counted(live.inserts, "insert")} and ${counted(live.retractions, "retraction")}.`}
          </p>
        )}
      </Card>
      {operates && (
        <Card>
          <Tabs
            label="Its traffic"
            options={{ flows: "From and to", trips: "Trips" }}
            value={shown}
            onChange={(next) => setTab(next === "flows" ? undefined : next)}
          >
            {shown === "flows" ? <Flows topic={topic} /> : <RoadTrips {...{ topic, changes }} />}
          </Tabs>
        </Card>
      )}
    </>
  );
}

export function RoadPanel() {
  const { selection, dataset } = useDesk();
  const { road, segment } = selection;
  const topic = road ? { road } : segment ? { segment } : undefined;
  // So that going to the whole road and back returns to the same segment.
  const lastSegment = useRef(segment);
  lastSegment.current = segment ?? lastSegment.current;
  if (!topic) {
    return (
      <Empty icon="road" title="No road is chosen">
        Click one on the map, or search for its name.
      </Empty>
    );
  }
  const key = JSON.stringify(topic);
  return (
    <>
      <SmallCounts />
      <Heading topic={topic} lastSegment={lastSegment.current} />
      {dataset === undefined ? (
        <RoadTraffic key={key} topic={topic} />
      ) : (
        <RecordedCounts key={key} {...{ topic, dataset }} />
      )}
    </>
  );
}
