import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "../../icon.tsx";

type Native = Omit<ComponentProps<"button">, "class" | "icon" | "label">;

interface Props extends Native {
  kind?: "plain" | "primary" | "danger" | "quiet";
  icon?: IconName;
  /** Its work is under way: it shows a spinner and takes no click. */
  busy?: boolean;
}

/** It submits a form only with `type="submit"`. */
export function Button({ kind = "plain", icon, busy, children, ...native }: Props) {
  return (
    <button type="button" class={kind} {...native} disabled={busy || native.disabled}>
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ icon, label, ...native }: Native & { icon: IconName; label: string }) {
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} {...native}>
      <Icon name={icon} />
    </button>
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
