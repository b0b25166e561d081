import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./icon.tsx";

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
