import { useState } from "preact/hooks";
import type { FleetStops } from "../../../backend/protocol/vehicles.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Answered, Badge, Button, Card, List, Switch } from "../kit/index.ts";
import { momentOf } from "../local-time.ts";
import { useSettled } from "../use-settled.ts";
import { figure } from "../wording.ts";
import { keyOf, lateness, particularsOf, stopName } from "./vehicles.ts";

const SHOWN = { first: 100, most: 500 };

const NONE = {
  late: "No stop ahead will be late.",
  "came-late": "No stop was reached late.",
  all: "No stop fits. Those of rounds that are over are in the export.",
};

type Stop = FleetStops["stops"][number];
type Choosing = (vehicleKey: string, stop: { trip: string; leg: number }) => void;

const vehicleKeyOf = ({ vehicle, fleet }: Stop) => keyOf({ id: vehicle, fleet });

function StopRow({ stop, onChoose }: { stop: Stop; onChoose: Choosing }) {
  const { clock, time } = useDesk();
  const { state, arrival, arriveAt, dueBy, lateS } = stop;
  const when = state === "skipped" ? "Skipped" : `${momentOf(arriveAt, clock.now, time)} ${arrival}`;
  return (
    <li>
      <button type="button" class="list-row vehicle" onClick={() => onChoose(vehicleKeyOf(stop), stop)}>
        <b>{stopName(stop, stop.leg)}</b>
        <span>{lateS > 0 && <Badge tone="danger">{lateness(lateS)}</Badge>}</span>
        <small>
          {stop.vehicle} · {when}
        </small>
        <small>{dueBy && `due by ${time.minute(Date.parse(dueBy))}`}</small>
        {particularsOf(stop) && <small>{particularsOf(stop)}</small>}
      </button>
    </li>
  );
}

/** Every vehicle's stops: those that will be late, or the one that a customer is asking about. */
export function StopList({ onMap, onChoose }: { onMap: boolean; onChoose: Choosing }) {
  const { version } = useDesk();
  const [typed, setTyped] = useState("");
  const sought = useSettled(typed.trim());
  const [group, setGroup] = useState<keyof typeof NONE>("late");
  const [limit, setLimit] = useState(SHOWN.first);
  const query = { q: sought || undefined, only: group === "all" ? undefined : group, limit };
  const fetched = useAnswer<FleetStops>(withQuery("/v1/stops", query), { version });
  const { stops = [], counts } = fetched.answer ?? {};
  const marked = onMap && (sought || group !== "all") ? stops : [];
  useOverlay(
    () => ({
      markers: marked.map((stop) => ({
        position: stop.position,
        title: `${stopName(stop, stop.leg)} · ${stop.vehicle}`,
        colour: stop.lateS > 0 ? "danger" : "accent",
        square: true,
        level: 30,
        onClick: () => onChoose(vehicleKeyOf(stop), stop),
      })),
    }),
    [
      marked
        .map(({ trip, leg, lateS }) => [trip, leg, lateS > 0].join())
        .sort()
        .join(),
    ],
  );
  const count = (of: typeof group) => (counts ? figure(counts[of]) : "");

  return (
    <Card>
      <input
        type="search"
        aria-label="Find a stop"
        placeholder="Find a customer, an address or an order"
        maxLength={200}
        value={typed}
        onInput={({ currentTarget }) => {
          // Whoever looks for a delivery does not yet know whether it is late.
          if (!typed) setGroup("all");
          setTyped(currentTarget.value);
        }}
      />
      <Switch
        label="Which stops"
        options={{
          late: `Will be late ${count("late")}`,
          "came-late": `Were late ${count("came-late")}`,
          all: `All ${count("all")}`,
        }}
        value={group}
        onChange={setGroup}
      />
      <Answered fetched={fetched}>
        {({ counts: { [group]: total } }) => (
          <>
            <List label="Stops">
              {stops.map((stop) => (
                <StopRow key={`${stop.leg} ${stop.trip}`} {...{ stop, onChoose }} />
              ))}
            </List>
            {total === 0 && <p class="hint">{NONE[group]}</p>}
            {total > limit && limit < SHOWN.most && <Button onClick={() => setLimit(SHOWN.most)}>Show more</Button>}
            {total > limit && limit === SHOWN.most && (
              <p class="hint">These are the first {limit}. Search for the others, or export them all.</p>
            )}
          </>
        )}
      </Answered>
    </Card>
  );
}
