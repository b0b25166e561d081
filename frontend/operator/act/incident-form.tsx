import { useState } from "preact/hooks";
import type { Incident, IncidentRequest } from "../../../backend/protocol/incidents.ts";
import { post, send } from "../../api/requests.ts";
import { newId } from "../../api/new-id.ts";
import { useDesk } from "../desk.ts";
import { Field, NumberField, Row, Switch, TimeField } from "../kit/index.ts";
import { MINUTE_MS } from "../wording.ts";
import { draftOf, draftOfRequest, editOf, newDraft, requestOf, segmentsOf, type Draft } from "./draft.ts";
import { PlaceFields } from "./place-fields.tsx";
import { Proposal } from "./proposal.tsx";
import { useActOverlay } from "./use-act-overlay.ts";
import { effectOf, EFFECTS, roadsOf } from "./wording.ts";

const LENGTHS = { "30": "30 min", "60": "1 h", "120": "2 h", "480": "8 h", open: "Until ended" };

interface Props {
  /** The live one to edit. */
  incident?: Incident;
  /** A what-if's, to begin from. */
  model?: IncidentRequest;
  onClose: () => void;
}

export function IncidentForm({ incident, model, onClose }: Props) {
  const { network, selection, select, clock, summary, toast } = useDesk();
  // The id is fixed here, so that a second click after a lost answer makes no second incident.
  const [{ first, id }] = useState({
    first: incident ? draftOf(incident) : model ? draftOfRequest(model) : newDraft(selection),
    id: newId(),
  });
  const [draft, setDraft] = useState(first);
  const [length, setLength] = useState(draft.end === undefined ? "open" : "");
  const change = (changes: Partial<Draft>) => setDraft((last) => ({ ...last, ...changes }));
  const ids = segmentsOf(draft, network);
  const request = requestOf(draft, network);
  const backwards = draft.end !== undefined && draft.end <= (draft.start ?? clock.now);
  useActOverlay(() => {
    const position = network.middleOf(network.indexesOf(ids));
    const markers = position && [{ position, text: "!", colour: "danger", title: "The incident" }];
    return { segments: [{ ids, colour: "danger", widthPx: 7 }], markers };
  }, [ids.join()]);

  function last(minutes: string, start?: number) {
    const from = Math.max(start ?? 0, Math.ceil(clock.now / MINUTE_MS) * MINUTE_MS);
    setLength(minutes);
    change({ start, ...(minutes && { end: minutes === "open" ? undefined : from + Number(minutes) * MINUTE_MS }) });
  }
  async function apply() {
    const saved = incident
      ? await send<Incident>("PATCH", `/v1/incidents/${encodeURIComponent(incident.id)}`, editOf(first, draft, network))
      : await post<Incident>("/v1/incidents", { id, ...request });
    toast(`${roadsOf(saved.roads)}: the incident is ${incident ? "changed" : "applied"}.`);
    select({ incident: saved.id });
    onClose();
  }

  return (
    <Proposal
      title={(incident ?? model) ? "Edit the incident" : "New incident"}
      name={`${roadsOf(network.indexesOf(ids).map((segment) => network.names[segment]))}: ${effectOf(request).toLowerCase()}`}
      question={
        incident
          ? undefined
          : { incidents: [{ ...request, id: model?.id, description: request.description || undefined }] }
      }
      ready={ids.length > 0 && !backwards}
      applyLabel={incident ? "Save" : "Apply"}
      {...{ apply, onClose }}
    >
      <PlaceFields {...{ draft, change }} />
      <Row>
        <Field label="Effect">
          <select
            value={draft.effect}
            onChange={({ currentTarget }) => change({ effect: currentTarget.value as Draft["effect"] })}
          >
            {Object.entries(EFFECTS).map(([effect, name]) => (
              <option key={effect} value={effect}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        {draft.effect === "lanes" && (
          <NumberField
            label="Lanes"
            min={1}
            max={20}
            value={draft.lanesLost}
            onChange={(lanesLost) => change({ lanesLost })}
          />
        )}
        {draft.effect === "capacity" && (
          <NumberField
            label="Capacity left, %"
            min={1}
            max={100}
            step="any"
            value={draft.capacityPercent}
            onChange={(capacityPercent) => change({ capacityPercent })}
          />
        )}
        {draft.effect === "speed" && (
          <NumberField
            label="Limit, km/h"
            min={1}
            max={300}
            step="any"
            value={draft.kmh}
            onChange={(kmh) => change({ kmh })}
          />
        )}
      </Row>
      <div class="period">
        <TimeField
          label="Start"
          hint={incident ? summary.timeZone : "If empty, at once"}
          value={draft.start}
          onChange={(start) => last(length, start)}
        />
        <TimeField
          label="End"
          hint={incident ? undefined : summary.timeZone}
          error={backwards ? "Must be after the start" : undefined}
          value={draft.end}
          onChange={(end) => {
            setLength(end === undefined ? "open" : "");
            change({ end });
          }}
        />
      </div>
      <Switch<string>
        label="How long"
        options={LENGTHS}
        value={length}
        onChange={(minutes) => last(minutes, draft.start)}
      />
      <Field label="Description">
        <input
          maxLength={2000}
          placeholder="Optional, such as burst water main"
          value={draft.description}
          onInput={({ currentTarget }) => change({ description: currentTarget.value })}
        />
      </Field>
    </Proposal>
  );
}
