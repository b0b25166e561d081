import { useState } from "preact/hooks";
import type { FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import { withQuery } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Card, Check, Field, Icon, Notice, Row } from "../kit/index.ts";
import { DAY_MS } from "../wording.ts";
import { keyOf, titleOf } from "./vehicles.ts";

const MOST_DAYS = 365;

export function StopExport({ vehicles }: { vehicles: FleetVehicle[] }) {
  const { clock, time } = useDesk();
  const today = time.field(clock.now).slice(0, 10);
  const [[first, last], setDays] = useState([today, today]);
  const [chosenKey, choose] = useState("");
  const [comma, setComma] = useState((0.5).toLocaleString().includes(","));
  const [from, lastSecond] = [time.read(`${first}T00:00`), time.read(`${last}T23:59:59`)];
  const spanMs = (lastSecond ?? NaN) - (from ?? NaN);
  const { id: vehicle, fleet } = vehicles.find((one) => keyOf(one) === chosenKey) ?? {};
  const query = { from, to: lastSecond && lastSecond + 1000, vehicle, fleet, decimal: comma ? "comma" : undefined };

  return (
    <Card title="Planned against actual" subtitle="A row for each stop, as CSV">
      <Row>
        <Field label="From">
          <input type="date" value={first} onInput={({ currentTarget }) => setDays([currentTarget.value, last])} />
        </Field>
        <Field label="Up to and including">
          <input type="date" value={last} onInput={({ currentTarget }) => setDays([first, currentTarget.value])} />
        </Field>
      </Row>
      <Field label="Vehicle">
        <select value={chosenKey} onChange={({ currentTarget }) => choose(currentTarget.value)}>
          <option value="">All</option>
          {vehicles.map((one) => (
            <option key={keyOf(one)} value={keyOf(one)}>
              {titleOf(one)}
            </option>
          ))}
        </select>
      </Field>
      <Check label="Decimal commas and semicolons" checked={comma} onChange={setComma} />
      {spanMs > 0 && spanMs <= MOST_DAYS * DAY_MS ? (
        <a class="download" href={withQuery("/v1/exports/stops.csv", query)} download>
          <Icon name="download" />
          Download
        </a>
      ) : (
        <Notice tone="warning">Choose a first and a last day, in that order and within a year.</Notice>
      )}
      <p class="hint">
        The column <code>arrival_is</code> says whether an arrival was <b>reported</b> by the driver or the tracker, is
        only <b>presumed</b> because its time has passed, or is still <b>expected</b>.
      </p>
    </Card>
  );
}
