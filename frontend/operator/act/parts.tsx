import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Field } from "../kit/index.ts";

/** Is shown from its top, and takes the keyboard's focus, since the button that led to it has just gone. */
export function Arriving({ children }: { children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) element.current?.focus({ preventScroll: true });
    element.current?.closest(".panel-body")?.scrollTo({ top: 0 });
  }, []);
  return (
    <div ref={element} class="arriving" tabIndex={-1}>
      {children}
    </div>
  );
}

interface GuardedProps {
  label: string;
  /** Says what the second click does. */
  sure: string;
  busy?: boolean;
  onClick: () => void;
}

/** For what cannot be taken back: the first click only arms it, until the focus leaves. */
export function GuardedButton({ label, sure, busy, onClick }: GuardedProps) {
  const [armed, setArmed] = useState(false);
  const click = ({ detail }: MouseEvent) => {
    if (detail > 1) return;
    setArmed(!armed);
    if (armed) onClick();
  };
  return (
    <Button kind={armed ? "danger" : "plain"} busy={busy} onClick={click} onBlur={() => setArmed(false)}>
      {armed ? sure : label}
    </Button>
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

export function Progress({ label, done, total }: { label: string; done: number; total: number }) {
  return (
    <label class="progress">
      <span>
        {label} {total > 0 && <b>{Math.floor((100 * done) / total)} %</b>}
      </span>
      {total > 0 ? <progress value={done} max={total} /> : <progress />}
    </label>
  );
}
