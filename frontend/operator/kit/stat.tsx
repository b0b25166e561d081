import type { ComponentChildren } from "preact";
import type { Tone } from "../desk.ts";

/** Holds `Stat`s, as many to a line as fit. */
export function Stats({ children }: { children: ComponentChildren }) {
  return <dl class="stats">{children}</dl>;
}

interface Props {
  label: string;
  value: ComponentChildren;
  unit?: string;
  /** A line under the value. */
  note?: ComponentChildren;
  tone?: Tone;
  /** Goes on the value alone. */
  testId?: string;
}

export function Stat({ label, value, unit, note, tone, testId }: Props) {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd>
        <b class={tone && `tone-${tone}`} data-testid={testId}>
          {value}
        </b>
        {unit && <span> {unit}</span>}
        {note && <small>{note}</small>}
      </dd>
    </div>
  );
}
