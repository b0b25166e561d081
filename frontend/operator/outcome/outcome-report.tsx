import { useEffect, useMemo } from "preact/hooks";
import type { Outcome } from "../../../backend/protocol/outcome.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { download, withQuery } from "../../api/requests.ts";
import { trialOverlay } from "../act/trial-overlay.ts";
import { momentOf } from "../local-time.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useOverlay } from "../desk.ts";
import {
  Badge,
  Button,
  Card,
  Compared,
  Comparison,
  Empty,
  Failed,
  Notice,
  Row,
  Stat,
  Stats,
  TimeChart,
} from "../kit/index.ts";
import { changeAddress } from "../shell/address.ts";
import { counted, figure, MINUTE_MS, percent, seconds, tripTime } from "../wording.ts";

const ROADS_SHOWN = 10;
/** Single drivers lose a minute all over the map, so it goes to the largest differences. */
const SEGMENTS_IN_VIEW = 40;
const COLUMNS = ["Forecast", "Outcome", "Off by"];

export interface Question {
  crowd?: string;
  from?: number;
  to?: number;
  knownAt?: number;
}

type Both<Value> = { forecast: Value; outcome: Value };

const pairOf = ({ forecast, outcome }: Both<number | null>) => ({ before: forecast ?? 0, after: outcome ?? 0 });

function Totals({ outcome: { totals, trips } }: { outcome: Outcome }) {
  const { time } = useDesk();
  const { forecast: due, outcome: came } = totals.lastArriveAt;
  const minuteOf = (at: string) => MINUTE_MS * Math.floor(Date.parse(at) / MINUTE_MS);
  return (
    <Comparison label="Forecast against outcome" columns={["In all", ...COLUMNS]}>
      <Compared pair={pairOf(totals.trips)} write={figure} neutral>
        Trips
      </Compared>
      <Compared pair={pairOf(totals.lostVehicleS)} write={seconds}>
        Time lost
      </Compared>
      <Compared pair={pairOf(totals.peakVehicles)} write={figure}>
        Busiest minute
      </Compared>
      {trips.compared > 0 && due && came && (
        <>
          <Compared pair={pairOf(totals.meanTripS)} write={tripTime}>
            Mean trip
          </Compared>
          <Compared pair={pairOf(totals.slowTripS)} write={tripTime}>
            9 in 10 within
          </Compared>
          <Compared
            pair={{ before: minuteOf(due), after: minuteOf(came) }}
            write={time.minute}
            writeChange={(ms) => seconds(ms / 1000)}
          >
            Last arrival
          </Compared>
        </>
      )}
    </Comparison>
  );
}

function Roads({ roads }: Pick<Outcome, "roads">) {
  const { network, focus, time } = useDesk();
  const shown = roads.filter(({ lostVehicleS: { forecast, outcome } }) => forecast + outcome > 0).slice(0, ROADS_SHOWN);
  const spanOf = (jam: Outcome["roads"][number]["jam"]["forecast"]) =>
    jam ? `${time.minute(Date.parse(jam.start))}–${time.minute(Date.parse(jam.end))}` : "none";
  if (shown.length === 0) return null;
  return (
    <Card title="Where time was lost">
      <Comparison label="Time lost by road" columns={["Road", ...COLUMNS]}>
        {shown.map(({ name, segments, lostVehicleS, jam }) => (
          <Compared
            key={name}
            pair={pairOf(lostVehicleS)}
            write={seconds}
            note={(jam.forecast ?? jam.outcome) && `Jam: ${spanOf(jam.outcome)}; forecast: ${spanOf(jam.forecast)}`}
          >
            <button
              type="button"
              onClick={() => network.indexesOf(segments).length > 0 && focus(network.boxOfIds(segments.slice(0, 10)))}
            >
              {roadLabel(name)}
            </button>
          </Compared>
        ))}
      </Comparison>
    </Card>
  );
}

export function OutcomeReport({ outcome }: { outcome: Outcome }) {
  const { network, palette, time, clock, focus, setAt, setReplay } = useDesk();
  const action = useAction();
  const { crowd, from, to, knownAt, totals, trips, steps } = outcome;
  const overlay = useMemo(() => {
    const segments = outcome.segments.map(({ id, lostVehicleS }) => ({ id, delayVehicleS: pairOf(lostVehicleS) }));
    return trialOverlay({ segments }, "delayVehicleS", palette, network, "Time lost, against the forecast");
  }, [outcome, palette, network]);
  useOverlay(() => overlay, [overlay]);
  useEffect(() => {
    const worst = network.indexesOf(outcome.segments.slice(0, SEGMENTS_IN_VIEW).map(({ id }) => id));
    if (worst.length > 0) focus(network.coreOf(worst, 0.1));
  }, []);

  const times = steps.map(({ start }) => Date.parse(start));
  const valuesOf = (side: keyof Both<number>) => steps.map(({ vehicles }) => vehicles[side]);
  const save = (decimal?: "comma") =>
    action.run(decimal ?? "point", () =>
      download(withQuery("/v1/exports/outcome.csv", { crowd, from, to, knownAt, decimal })),
    );
  const replay = () => {
    const happened = valuesOf("outcome");
    changeAddress({ panel: "attention" });
    setAt(times[happened.indexOf(Math.max(...happened))]);
    setReplay(Date.parse(knownAt), true);
  };
  const period = `${time.minute(Date.parse(from))}–${time.minute(Date.parse(to))} on ${time.day(Date.parse(from))}`;

  if (totals.trips.forecast + totals.trips.outcome === 0)
    return <Empty title="No trip">None was forecast or made in {period}.</Empty>;
  return (
    <>
      <Card
        title={crowd ?? "All trips"}
        label="Report"
        subtitle={`${period}. As forecast at ${momentOf(knownAt, Date.parse(from), time)}`}
        actions={outcome.final ? <Badge>Final</Badge> : <Badge tone="warning">Not final</Badge>}
      >
        {Date.parse(to) > clock.now ? (
          <Notice tone="warning">It is not over, so part of the outcome is only the latest forecast.</Notice>
        ) : (
          trips.reported < trips.compared / 2 && (
            <Notice tone="warning">
              {figure(trips.compared - trips.reported)} of {counted(trips.compared, "vehicle")} never reported. They are
              taken to have kept to their plans, which flatters the forecast.
            </Notice>
          )
        )}
        {trips.compared === 0 ? (
          <Notice tone="warning">None of the trips that were made had been booked by the time of the forecast.</Notice>
        ) : (
          <Stats>
            <Stat label="Within 5 min" value={percent(trips.onTime / trips.compared)} />
            <Stat label="Median error" value={seconds(trips.medianErrorS ?? 0)} />
            <Stat label="Other route" value={percent(trips.rerouted / trips.compared)} />
          </Stats>
        )}
        <Totals outcome={outcome} />
        {trips.unforeseen + trips.dropped > 0 && (
          <p class="hint">
            Trip times leave out {figure(trips.unforeseen)} that were booked later and {figure(trips.dropped)} that were
            not made.
          </p>
        )}
        {action.failure && <Failed failure={action.failure} />}
        <Row>
          <Button kind="primary" icon="download" busy={action.busy === "point"} onClick={() => save()}>
            CSV
          </Button>
          <Button
            title="CSV with decimal commas and semicolons"
            busy={action.busy === "comma"}
            onClick={() => save("comma")}
          >
            Decimal commas
          </Button>
          <Button icon="history" onClick={replay}>
            Replay
          </Button>
        </Row>
      </Card>
      <Card title="Vehicles on the road">
        <TimeChart
          label="Vehicles on the road, as forecast and as it turned out"
          from={Date.parse(from)}
          to={Date.parse(to)}
          whole
          series={[
            { label: "Outcome", times, values: valuesOf("outcome"), filled: true },
            { label: "Forecast", times, values: valuesOf("forecast"), dashed: true },
          ]}
        />
      </Card>
      <Roads roads={outcome.roads} />
    </>
  );
}
