import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useDesk } from "../desk.ts";

interface Props {
  label: string;
  hint?: string;
  error?: string;
  /** One `input`, `select` or `textarea`. */
  children: ComponentChildren;
}

export function Field({ label, hint, error, children }: Props) {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {error ? (
        <small class="tone-danger" role="alert">
          {error}
        </small>
      ) : (
        hint && <small>{hint}</small>
      )}
    </div>
  );
}

export function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={({ currentTarget }) => onChange(currentTarget.checked)} />
      {label}
    </label>
  );
}

interface TimeProps extends Omit<Props, "children"> {
  value: number | undefined;
  /** `undefined` while the field is empty or incomplete. */
  onChange: (time: number | undefined) => void;
  seconds?: boolean;
}

/** A date and time in the map's zone, whatever the browser's is. */
export function TimeField({ value, onChange, seconds, ...field }: TimeProps) {
  const { time } = useDesk();
  const input = useRef<HTMLInputElement>(null);
  const written = value === undefined ? "" : time.field(value).slice(0, seconds ? 19 : 16);
  // Writing to the field while the user is in it would undo a date that is half typed.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = written;
  }, [written]);

  return (
    <Field {...field}>
      <input
        ref={input}
        type="datetime-local"
        step={seconds ? 1 : 60}
        max="9999-12-31T23:59"
        onInput={({ currentTarget }) => onChange(time.read(currentTarget.value, value))}
      />
    </Field>
  );
}

interface NumberProps {
  label: string;
  /** As typed, so that a number that is half written is not rewritten. */
  value: string;
  min: number;
  max: number;
  step?: number | "any";
  required?: boolean;
  placeholder?: string;
  onChange: (value: string) => void;
}

export function NumberField({ label, onChange, ...native }: NumberProps) {
  return (
    <Field label={label}>
      <input type="number" required {...native} onInput={({ currentTarget }) => onChange(currentTarget.value)} />
    </Field>
  );
}
