import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { WhatIf } from "../../../backend/protocol/what-if.ts";
import { useDesk } from "../desk.ts";
import {
  Arriving,
  Badge,
  Card,
  Compared,
  Comparison,
  Empty,
  List,
  ListRow,
  Notice,
  Stat,
  Stats,
  Switch,
  Tabs,
} from "../kit/index.ts";
import { counted, exactly, figure, roadTitle, seconds, signed } from "../wording.ts";
import { Jams } from "./jams.tsx";
import { drawnAs, trialOverlay, type Measure } from "./trial-overlay.ts";
import { useActOverlay } from "./use-act-overlay.ts";

const ROADS_SHOWN = 12;
const COLUMNS = ["As it is", "What if", "Change"];

function Roads({ roads, measure }: { roads: WhatIf["roads"]; measure: Measure }) {
  const { network, focus } = useDesk();
  const sizeOf = ({ [measure]: { before, after } }: WhatIf["roads"][number]) => Math.abs(after - before);
  // Each unnamed segment is a road of its own, and one slip road would fill the table.
  const changed = roads.filter(sizeOf).sort((a, b) => Number(!a.name) - Number(!b.name) || sizeOf(b) - sizeOf(a));
  if (changed.length === 0) return <Empty title="No road changes" />;
  return (
    <Comparison label="Roads that change" columns={["Road", ...COLUMNS]}>
      {changed.slice(0, ROADS_SHOWN).map((road) => (
        <Compared key={road.segments[0]} pair={road[measure]} write={measure === "vehicles" ? figure : seconds}>
          <button
            type="button"
            onClick={() => focus(network.boxOfIds(road.segments.map((id) => drawnAs(id, network))))}
          >
            {roadTitle(road.name)}
          </button>
        </Compared>
      ))}
    </Comparison>
  );
}

function Trips({ trips }: { trips: WhatIf["trips"] }) {
  const { time } = useDesk();
  const arrival = (at: string | null) => (at ? time.second(Date.parse(at)) : "never");
  if (trips.length === 0) return <Empty title="No booked trip changes" />;
  return (
    <List label="Trips that would change most">
      {trips.map(({ id, arriveAt, laterS, rerouted, blockedBy, noRoute }) => (
        <ListRow
          key={id}
          title={id}
          detail={`${blockedBy || noRoute ? "Blocked" : rerouted ? "New route" : "Same route"} · arrives ${arrival(arriveAt.before)} → ${arrival(arriveAt.after)}`}
          value={laterS === null ? undefined : signed(laterS, seconds)}
        />
      ))}
    </List>
  );
}

interface Props {
  /** One that was saved names no trips. */
  result: Omit<WhatIf, "trips"> & Partial<WhatIf>;
  title: string;
  children: ComponentChildren;
}

/** The present beside the present with a change. The children are the buttons that follow from it. */
export function TrialCard({ result, title, children }: Props) {
  const { palette, time, network, focus } = useDesk();
  const { summary, totals } = result;
  const [measure, setMeasure] = useState<Measure>("vehicles");
  const [tab, setTab] = useState<string>(summary.extraTrips > 0 && result.jams.length > 0 ? "jams" : "roads");
  const triedAt = time.second(Date.parse(result.at));
  useActOverlay(
    () => (tab === "jams" ? undefined : trialOverlay(result, measure, palette, network)),
    [result, measure, palette, tab],
  );
  useEffect(() => {
    if (tab === "jams") return;
    const drawn =
      trialOverlay(result, "vehicles", palette, network).segments?.flatMap(({ ids }) => network.indexesOf(ids)) ?? [];
    if (drawn.length > 0) focus(network.coreOf(drawn, 0.02));
  }, [result]);

  return (
    <Arriving>
      <Card
        title={title}
        label="What if"
        subtitle={
          summary.trips > 0
            ? `Tried on the ${counted(summary.trips, "trip")} booked at ${triedAt}`
            : `Tried at ${triedAt}, with no other trip booked`
        }
        actions={<Badge tone="forecast">What if</Badge>}
      >
        {summary.extraLastArriveAt && (
          <Stats>
            <Stat label="Extra trips" value={figure(summary.extraTrips)} />
            <Stat label="Each takes" value={seconds(summary.extraMeanS ?? 0)} />
            <Stat label="Last arrives" value={time.minute(Date.parse(summary.extraLastArriveAt))} />
          </Stats>
        )}
        {(summary.trips > 0 || !summary.extraLastArriveAt) && (
          <Stats>
            <Stat label="Rerouted" value={figure(summary.rerouted)} testId="trial-rerouted" />
            <Stat label="Blocked" value={figure(summary.blocked)} tone={summary.blocked > 0 ? "danger" : undefined} />
            <Stat label="Later, in all" value={signed(summary.laterS, seconds)} />
          </Stats>
        )}
        {summary.refusedTrips > 0 && (
          <Notice tone="warning">
            {counted(summary.refusedTrips, "extra trip")} could not be booked:{" "}
            {result.refused[0].error.detail.replace(/, by incident .*/, "")}.
          </Notice>
        )}
        <Comparison label="The whole map" columns={["Whole map", ...COLUMNS]}>
          {summary.trips > 0 && (
            <Compared pair={totals.meanTripS} write={exactly}>
              Mean trip
            </Compared>
          )}
          <Compared pair={totals.delayVehicleS} write={seconds}>
            Time lost
          </Compared>
        </Comparison>
        {children}
        <Tabs<string>
          label="What changes"
          options={{ roads: "Roads", jams: "Jams", ...(result.trips && { trips: "Trips" }) }}
          value={tab}
          onChange={setTab}
        >
          {tab === "roads" ? (
            <>
              <Switch
                label="Measure"
                options={{ vehicles: "Vehicles", delayVehicleS: "Time lost" }}
                value={measure}
                onChange={setMeasure}
              />
              <Roads roads={result.roads} measure={measure} />
            </>
          ) : tab === "jams" ? (
            <Jams jams={result.jams} title="What if" />
          ) : (
            <Trips trips={result.trips ?? []} />
          )}
        </Tabs>
      </Card>
    </Arriving>
  );
}
