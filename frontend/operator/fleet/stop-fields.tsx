import type { Leg } from "../../../backend/protocol/rounds.ts";
import { Field, IconButton } from "../kit/index.ts";
import type { Spot } from "./place-search.tsx";

/** As typed. The times are of day, as `08:30`. */
export interface StopDraft extends Spot {
  key: number;
  minutes: string;
  notBefore: string;
  dueBy: string;
  /** As it is booked, so that what was not typed over is sent back exactly. */
  booked?: Pick<Leg, "notBefore" | "dueBy" | "address" | "reference">;
}

interface Props {
  stop: StopDraft;
  number: number;
  /** The round ends there, so it has no stay. */
  isEnd: boolean;
  onChange: (changes: Partial<StopDraft>) => void;
  onUp?: () => void;
  onDown?: () => void;
  onRemove: () => void;
}

export function StopFields({ stop, number, isEnd, onChange, onUp, onDown, onRemove }: Props) {
  const typing = (field: "name" | "minutes" | "notBefore" | "dueBy") => ({
    value: stop[field] ?? "",
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) => onChange({ [field]: currentTarget.value }),
  });
  return (
    <fieldset class="stop-fields" aria-label={`Stop ${number}`}>
      <div>
        <b>{number}</b>
        <input aria-label="Name" placeholder="Name" maxLength={200} {...typing("name")} />
        <IconButton icon="up" label="Earlier" disabled={!onUp} onClick={onUp} />
        <IconButton icon="down" label="Later" disabled={!onDown} onClick={onDown} />
        <IconButton icon="trash" label="Remove" onClick={onRemove} />
      </div>
      <div class="thirds">
        <Field label="Stays, min">
          <input type="number" min={0} max={1440} step="any" disabled={isEnd} {...typing("minutes")} />
        </Field>
        <Field label="Not before">
          <input type="time" disabled={isEnd && !stop.booked} {...typing("notBefore")} />
        </Field>
        <Field label="Due by">
          <input type="time" {...typing("dueBy")} />
        </Field>
      </div>
    </fieldset>
  );
}
