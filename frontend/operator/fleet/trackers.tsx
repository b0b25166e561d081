import { useId, useState } from "preact/hooks";
import type { FleetVehicle, UnknownTracker } from "../../../backend/protocol/vehicles.ts";
import { send } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Button, Card, CopyField, Empty, Failed, Field, IconButton, Notice } from "../kit/index.ts";
import { ago, keyOf, vehiclePath } from "./vehicles.ts";

const MOST_SHOWN = 50;

function Adoption({ tracker, vehicles }: { tracker: UnknownTracker; vehicles: FleetVehicle[] }) {
  const { clock, network, focus, toast, operates } = useDesk();
  const { busy, failure, run } = useAction();
  const [typed, setTyped] = useState("");
  const list = useId();
  const { id, fleet, heardAt, position } = tracker;
  const own = vehicles.filter((vehicle) => vehicle.fleet === fleet);
  const adopter = { id: typed.trim() || id, fleet };
  const known = own.find((vehicle) => vehicle.id === adopter.id);
  const adopt = (event: SubmitEvent) => {
    event.preventDefault();
    run("adopt", async () => {
      await send("PUT", vehiclePath(adopter, "/tracker"), { tracker: id });
      toast(`${adopter.id} has the tracker now.`);
    });
  };

  return (
    <Card
      title={id}
      label={`Tracker ${id}${fleet ? ` of ${fleet}` : ""}`}
      subtitle={[`heard ${ago(heardAt, clock.now)}`, operates && fleet].filter(Boolean).join(" · ")}
      actions={
        position && (
          <IconButton icon="target" label="Show it on the map" onClick={() => focus(network.boxAround([position]))} />
        )
      }
    >
      <form class="row" onSubmit={adopt}>
        <Field label="Is in the vehicle">
          <input
            list={list}
            placeholder="Choose one, or type a new id"
            maxLength={128}
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
        </Field>
        <datalist id={list}>
          {own.map((vehicle) => (
            <option key={vehicle.id} value={vehicle.id} label={vehicle.name} />
          ))}
        </datalist>
        <Button type="submit" kind="primary" busy={Boolean(busy)}>
          {known ? "Adopt" : "Adopt as new"}
        </Button>
      </form>
      {known?.tracker && <Notice tone="warning">It takes the place of the tracker {known.tracker}.</Notice>}
      {failure && <Failed failure={failure} />}
    </Card>
  );
}

function SettingUp() {
  const { session } = useDesk();
  const needsKey = !session.local;
  return (
    <Card title="Set up a tracker" subtitle="Traccar Client, OsmAnd, or any that speaks their protocol">
      <CopyField label="The tracker’s server address" value={`${location.origin}${needsKey ? "/k/KEY" : ""}/osmand`} />
      <p class="hint">
        Give it the vehicle’s id as its device identifier, and it needs no adopting.
        {needsKey && (
          <>
            {" "}
            <code>KEY</code> is a key of the role <code>tracker</code>
            {session.fleet && ` and the fleet ${session.fleet}`}, which an administrator makes. One does for all.
          </>
        )}
      </p>
    </Card>
  );
}

/** The trackers that send positions under an id that is no vehicle's. */
export function Trackers({ trackers, vehicles }: { trackers: UnknownTracker[]; vehicles: FleetVehicle[] }) {
  const shown = trackers.slice(0, MOST_SHOWN);
  useOverlay(
    () => ({
      markers: shown.flatMap(({ id, position }) =>
        position ? { position, text: "?", title: `Tracker ${id}`, colour: "warning", level: 20 } : [],
      ),
    }),
    [shown.map(({ id, position }) => [id, position]).join()],
  );
  return (
    <>
      {shown.map((tracker) => (
        <Adoption key={keyOf(tracker)} {...{ tracker, vehicles }} />
      ))}
      {trackers.length > MOST_SHOWN && (
        <Notice>{trackers.length - MOST_SHOWN} more follow as these are adopted.</Notice>
      )}
      {trackers.length === 0 && (
        <Empty icon="pulse" title="No unknown trackers">
          One that sends an id that is no vehicle’s waits here to be adopted.
        </Empty>
      )}
      <SettingUp />
    </>
  );
}
