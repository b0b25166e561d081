import { useState } from "preact/hooks";
import type { FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import { useDesk } from "../desk.ts";
import { Badge, Button, Card, Empty, List, Switch } from "../kit/index.ts";
import { momentOf, type LocalTime } from "../local-time.ts";
import { figure, plain } from "../wording.ts";
import { VehicleForm } from "./vehicle-form.tsx";
import { contactOf, isSilent, keyOf, lateness, STATES, stopName, titleOf } from "./vehicles.ts";

/** More than anybody reads. A search finds the rest. */
const MOST_SHOWN = 300;

function doingOf({ state, nextStop, departAt }: FleetVehicle, now: number, time: LocalTime): string {
  if (!nextStop) return "No stops left";
  const name = stopName(nextStop, nextStop.leg);
  if (state === "at-stop") return `At ${name} until ${momentOf(nextStop.departAt, now, time)}`;
  if (state === "planned" && departAt) return `Leaves ${momentOf(departAt, now, time)} for ${name}`;
  return `${momentOf(nextStop.arriveAt, now, time)} ${name}`;
}

interface RowProps {
  vehicle: FleetVehicle;
  selected: boolean;
  onChoose: (key: string) => void;
}

function VehicleRow({ vehicle, selected, onChoose }: RowProps) {
  const { clock, time, operates } = useDesk();
  const { latestStop, nextStop, state, fleet, lateStops } = vehicle;
  const isLaterStop = latestStop && (latestStop.leg !== nextStop?.leg || latestStop.trip !== nextStop.trip);
  const others = lateStops - Number(latestStop?.state === "ahead");
  return (
    <li>
      <button type="button" class="list-row vehicle" aria-current={selected} onClick={() => onChoose(keyOf(vehicle))}>
        <b>
          {titleOf(vehicle)} {operates && fleet && <small>{fleet}</small>}
        </b>
        <span>
          {latestStop && <Badge tone="danger">{lateness(latestStop.lateS)}</Badge>}
          <Badge tone={STATES[state].tone}>{STATES[state].name}</Badge>
        </span>
        <small>{doingOf(vehicle, clock.now, time)}</small>
        <small class={isSilent(vehicle, clock.now) ? "tone-warning" : undefined}>{contactOf(vehicle, clock.now)}</small>
        {latestStop && (isLaterStop || others > 0) && (
          <small class="tone-danger">
            Late for {stopName(latestStop, latestStop.leg)}
            {others > 0 && ` and ${figure(others)} more`}
          </small>
        )}
      </button>
    </li>
  );
}

interface Props {
  vehicles: FleetVehicle[];
  chosen?: FleetVehicle;
  onChoose: (key: string) => void;
  onImport: () => void;
}

export function VehicleList({ vehicles, chosen, onChoose, onImport }: Props) {
  const { clock } = useDesk();
  const [sought, setSought] = useState("");
  const [filter, setFilter] = useState<keyof typeof groups>("all");
  const [adding, setAdding] = useState(false);
  const wanted = plain(sought.trim());
  const found = vehicles.filter(
    ({ id, name, fleet, nextStop }) => !wanted || plain([id, name, fleet, nextStop?.name].join(" ")).includes(wanted),
  );
  const groups = {
    all: found,
    late: found.filter(({ latestStop }) => latestStop).sort((a, b) => b.latestStop!.lateS - a.latestStop!.lateS),
    silent: found.filter((vehicle) => isSilent(vehicle, clock.now)),
    free: found.filter(({ state }) => state === "idle"),
  };
  const count = (group: keyof typeof groups) => figure(groups[group].length);
  const add = (
    <Button icon="plus" onClick={() => setAdding(true)}>
      Add a vehicle
    </Button>
  );

  if (adding) {
    const added = (vehicle?: FleetVehicle) => {
      setAdding(false);
      if (vehicle) onChoose(keyOf(vehicle));
    };
    return <VehicleForm others={vehicles} onDone={added} />;
  }
  if (vehicles.length === 0) {
    const actions = (
      <div class="row">
        <Button kind="primary" icon="upload" onClick={onImport}>
          Import a sheet
        </Button>
        {add}
      </div>
    );
    return (
      <Empty icon="car" title="No vehicles yet" action={actions}>
        A vehicle appears here with its first round. Import a sheet of stops, or add one and book for it.
      </Empty>
    );
  }
  return (
    <Card>
      <div class="row">
        <input
          type="search"
          aria-label="Find a vehicle"
          placeholder="Find a vehicle"
          size={8}
          value={sought}
          onInput={({ currentTarget }) => setSought(currentTarget.value)}
        />
        {add}
      </div>
      <Switch
        label="Which vehicles"
        options={{
          all: `All ${count("all")}`,
          late: `Late ${count("late")}`,
          silent: `Silent ${count("silent")}`,
          free: `Free ${count("free")}`,
        }}
        value={filter}
        onChange={setFilter}
      />
      <List label="Vehicles">
        {groups[filter].slice(0, MOST_SHOWN).map((vehicle) => (
          <VehicleRow key={keyOf(vehicle)} selected={vehicle === chosen} {...{ vehicle, onChoose }} />
        ))}
      </List>
      {groups[filter].length === 0 && <p class="hint">No vehicle fits.</p>}
      {groups[filter].length > MOST_SHOWN && (
        <p class="hint">These are the first {MOST_SHOWN}. Search for the others.</p>
      )}
    </Card>
  );
}
