import type { ComponentChildren } from "preact";
import { IconButton } from "./button.tsx";

interface Props {
  title?: string;
  subtitle?: ComponentChildren;
  /** Makes it a region of this name. It must differ from every panel's title. */
  label?: string;
  /** Beside the title: a badge, or small buttons. */
  actions?: ComponentChildren;
  /** Fades the figures, while they are still those of another question. */
  busy?: boolean;
  onClose?: () => void;
  children?: ComponentChildren;
}

/** A section of a panel. Its title is an `h3`. */
export function Card({ title, subtitle, label, actions, busy, onClose, children }: Props) {
  return (
    <section class="card" aria-label={label} aria-busy={busy}>
      {title !== undefined && (
        <header>
          <div>
            <h3>{title}</h3>
            {subtitle && <p>{subtitle}</p>}
          </div>
          {actions}
          {onClose && (
            <IconButton
              icon="close"
              label={`Close ${label ? `the ${label.toLowerCase()}` : title}`}
              onClick={onClose}
            />
          )}
        </header>
      )}
      {children}
    </section>
  );
}

/** Buttons or fields side by side, which share the width and wrap. */
export function Row({ children }: { children: ComponentChildren }) {
  return <div class="row">{children}</div>;
}
