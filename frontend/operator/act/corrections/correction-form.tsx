import { useState } from "preact/hooks";
import type { Correction } from "../../../../backend/protocol/corrections.ts";
import type { Segment } from "../../../../backend/protocol/map.ts";
import { post, send } from "../../../api/requests.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import { newId } from "../../../api/new-id.ts";
import { useDesk } from "../../desk.ts";
import { Field, NumberField, Switch } from "../../kit/index.ts";
import { PlaceFields } from "../place-fields.tsx";
import { Proposal } from "../proposal.tsx";
import { useActOverlay } from "../use-act-overlay.ts";
import { draftOf, editOf, requestOf, type Draft } from "./draft.ts";
import { TurnFields } from "./turn-fields.tsx";
import { placeOf, settingsOf, titleOf } from "./wording.ts";

const DIRECTIONS = {
  "": "As on the map",
  "one-way": "One-way, as picked",
  reversed: "One-way, the other way",
  "two-way": "Two-way",
};

interface FieldsProps {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  ids: string[];
  directionError?: string;
}

function RoadFields({ draft, change, ids, directionError }: FieldsProps) {
  const { answer } = useAnswer<Segment>(ids.length === 1 ? `/v1/segments/${encodeURIComponent(ids[0])}` : undefined);
  const present = ids.length === 1 && answer?.id === ids[0] ? answer : undefined;
  const field = (name: "lanes" | "kmh" | "capacityVph" | "greenPercent", now: number | string | undefined) => ({
    value: draft[name],
    required: false,
    placeholder: now === undefined ? undefined : `Now ${now}`,
    onChange: (value: string) => change({ [name]: value }),
  });
  const green = present && (present.greenShare ? Math.round(100 * present.greenShare) : "no signal");
  return (
    <>
      <PlaceFields {...{ draft, change }} prompt="Click the side of the road that is to be corrected." />
      <div class="figures">
        <NumberField label="Lanes, each way" min={1} max={12} {...field("lanes", present?.lanes)} />
        <NumberField label="Speed, km/h" min={3} max={200} step="any" {...field("kmh", present?.freeFlowKmh)} />
        <NumberField
          label="Capacity, vehicles/h"
          min={30}
          max={30_000}
          step="any"
          {...field("capacityVph", present?.capacityVph)}
        />
        <NumberField label="Green time, %" min={5} max={100} step="any" {...field("greenPercent", green)} />
      </div>
      <Field label="Direction" error={directionError} hint="What you leave empty stays as the map has it.">
        <select
          value={draft.direction}
          onChange={({ currentTarget }) => change({ direction: currentTarget.value as Draft["direction"] })}
        >
          {Object.entries(DIRECTIONS).map(([direction, name]) => (
            <option key={direction} value={direction}>
              {name}
            </option>
          ))}
        </select>
      </Field>
    </>
  );
}

/** With `correction` it edits that one. */
export function CorrectionForm({ correction, onClose }: { correction?: Correction; onClose: () => void }) {
  const { network, selection, toast } = useDesk();
  // The id is fixed here, so that a second click after a lost answer makes no second correction.
  const [{ first, id }] = useState({ first: draftOf(selection, correction), id: correction?.id ?? newId() });
  const [draft, setDraft] = useState(first);
  const change = (changes: Partial<Draft>) => setDraft((last) => ({ ...last, ...changes }));
  const request = requestOf(draft, network);
  const ids = request.segments ?? [draft.turnFrom ?? []].flat();
  const picked = new Set(network.indexesOf(ids));
  const undirected =
    (request.direction === "one-way" || request.direction === "reversed") &&
    [...picked].some((segment) => picked.has(network.opposites[segment]));
  const banned = request.bannedTurn?.to;
  useActOverlay(
    () => ({
      segments: [
        { ids, widthPx: 7 },
        { ids: banned ? [banned] : [], colour: "danger", widthPx: 7 },
      ],
    }),
    [ids.join(), banned],
  );

  async function apply() {
    const saved = correction
      ? await send<Correction>("PATCH", `/v1/corrections/${encodeURIComponent(id)}`, editOf(first, draft, network))
      : await post<Correction>("/v1/corrections", { id, ...request });
    toast(`${titleOf(saved, network)}: the map is corrected.`);
    onClose();
  }

  return (
    <Proposal
      title={correction ? "Edit the correction" : "New correction"}
      name={`${placeOf(request, network)}: ${settingsOf(request).toLowerCase()}`}
      question={{ corrections: [{ ...request, id: correction?.id, description: undefined }] }}
      ready={ids.length > 0 && settingsOf(request) !== "" && !undirected}
      applyLabel={correction ? "Save" : "Apply"}
      {...{ apply, onClose }}
    >
      {!correction && (
        <Switch
          label="What to correct"
          options={{ road: "A road", turn: "Ban a turn" }}
          value={draft.kind}
          onChange={(kind) => change({ kind, turnFrom: draft.turnFrom ?? draft.segments.at(0) })}
        />
      )}
      {draft.kind === "turn" ? (
        <TurnFields {...{ draft, change }} />
      ) : (
        <RoadFields
          {...{ draft, change, ids }}
          directionError={undirected ? "Both directions are picked. Pick the segments of one." : undefined}
        />
      )}
      <Field label="Description">
        <input
          maxLength={1000}
          placeholder="Optional, such as counted on site"
          value={draft.description}
          onInput={({ currentTarget }) => change({ description: currentTarget.value })}
        />
      </Field>
    </Proposal>
  );
}
