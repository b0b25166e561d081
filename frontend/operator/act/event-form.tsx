import { useContext, useEffect, useState } from "preact/hooks";
import type { Position } from "../../../backend/protocol/values.ts";
import type { Crowd } from "../../../backend/protocol/what-if.ts";
import { post } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { PlaceSearch } from "../fleet/place-search.tsx";
import { Field, NumberField, Row, Switch, TimeField } from "../kit/index.ts";
import { counted } from "../wording.ts";
import { Proposal } from "./proposal.tsx";
import { useActOverlay } from "./use-act-overlay.ts";
import { useMapQuestion } from "./use-map-question.ts";
import { Collecting } from "./what-ifs/parts.ts";

interface Draft {
  name: string;
  position?: Position;
  /** The venue's name, or the road's. */
  place?: string;
  direction: "to" | "from";
  count: string;
  start?: number;
  overMin: string;
  radiusKm: string;
  parkingM: string;
}

const FIRST: Draft = { name: "", direction: "to", count: "500", overMin: "30", radiusKm: "5", parkingM: "500" };

function draftOf({ position, direction, count, start, overS, radiusM, parkingM }: Crowd): Draft {
  const figures = { count: String(count), overMin: String(overS / 60), radiusKm: String(radiusM / 1000) };
  return { name: "", position, direction, start, ...figures, parkingM: String(parkingM ?? "") };
}

interface Props {
  /** The names of the events that are booked. */
  taken?: string[];
  /** The one to edit. */
  event?: Crowd;
  onClose: () => void;
}

export function EventForm({ taken = [], event, onClose }: Props) {
  const { network, summary, focus } = useDesk();
  const isTried = useContext(Collecting) !== undefined;
  const [draft, setDraft] = useState(event ? draftOf(event) : FIRST);
  const change = (changes: Partial<Draft>) => setDraft((last) => ({ ...last, ...changes }));
  const { button, put, withdraw } = useMapQuestion();
  const { position, place, direction, start } = draft;
  const id = draft.name.trim();
  const crowd = {
    ...{ position, direction, start },
    count: Number(draft.count),
    overS: 60 * Number(draft.overMin),
    radiusM: 1000 * Number(draft.radiusKm),
    parkingM: Number(draft.parkingM) || undefined,
  };
  const pick = () =>
    put(
      (ask) => ask.point("Click where the event is."),
      (picked) => change({ position: picked.position, place: network.names[picked.segment ?? -1] }),
    );
  useEffect(() => void (event ?? pick()), []);
  useActOverlay(
    () => position && { markers: [{ position, text: "E", title: "The event", colour: "forecast" }] },
    [position],
  );

  return (
    <Proposal
      title={event ? "Edit the event" : "New event"}
      name={`${counted(crowd.count, "vehicle")} ${direction} ${id}`}
      question={{ crowds: position ? [{ ...crowd, position }] : [] }}
      ready={position !== undefined}
      applyLabel="Book the trips"
      apply={() => post("/v1/crowds?wait=false", { id, ...crowd }).then(onClose)}
      onClose={onClose}
    >
      <div ref={button} class="venue">
        <PlaceSearch
          label="Venue"
          onChoose={(spot) => {
            withdraw();
            change({ position: spot.position, place: spot.name });
            focus(network.boxAround([spot.position]));
          }}
        />
      </div>
      <div class="place">
        <p role="status">
          {position && <b>{place ? `At ${place}` : "On the map"}</b>}
          <small>{position ? `${position[1].toFixed(5)}, ${position[0].toFixed(5)}` : "No place yet"}</small>
        </p>
      </div>
      {!isTried && (
        <Field
          label="Name"
          hint={taken.includes(id) ? "An event has this name, and its trips will be replaced." : undefined}
        >
          <input
            required
            pattern=".*\S.*"
            maxLength={100}
            placeholder="Such as Cup final"
            value={draft.name}
            onInput={({ currentTarget }) => change({ name: currentTarget.value })}
          />
        </Field>
      )}
      <Switch
        label="Direction"
        options={{ to: "Arriving", from: "Leaving" }}
        value={direction}
        onChange={(way) => change({ direction: way })}
      />
      <Row>
        <NumberField
          label="Vehicles"
          min={1}
          max={10_000}
          value={draft.count}
          onChange={(count) => change({ count })}
        />
        <NumberField
          label={direction === "to" ? "From within, km" : "To within, km"}
          min={0.2}
          max={100}
          step="any"
          value={draft.radiusKm}
          onChange={(radiusKm) => change({ radiusKm })}
        />
      </Row>
      <NumberField
        label="Parked within, m"
        min={0}
        max={5000}
        required={false}
        placeholder="If empty, all at one gate"
        value={draft.parkingM}
        onChange={(parkingM) => change({ parkingM })}
      />
      <Row>
        <TimeField
          label="First departure"
          hint={`If empty, at once. In ${summary.timeZone}`}
          value={start}
          onChange={(time) => change({ start: time })}
        />
        <NumberField
          label="Spread over, min"
          min={0}
          max={1440}
          value={draft.overMin}
          onChange={(overMin) => change({ overMin })}
        />
      </Row>
    </Proposal>
  );
}
