import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  /** What its button shows. Without words there, the button is named by the label. */
  face: ComponentChildren;
  worded?: boolean;
  /** The corner of the button from which it opens. */
  towards: "up" | "up-left" | "down-left" | "left";
  open: boolean;
  onToggle: (open: boolean) => void;
  children: ComponentChildren;
}

/** A button that opens a small form. Escape, a click elsewhere or tabbing away closes it. */
export function Popover({ label, face, worded, towards, open, onToggle, children }: Props) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const holder = element.current;
    if (!open || !holder) return;
    holder.querySelector<HTMLElement>("input, select")?.focus();
    const leave = ({ target }: Event) => holder.contains(target as Node) || onToggle(false);
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave);
    return () => {
      for (const type of ["pointerdown", "focusin"]) removeEventListener(type, leave);
      if (document.activeElement === document.body) holder.querySelector("button")?.focus();
    };
  }, [open]);
  const escape = (event: KeyboardEvent) => {
    if (!open || event.key !== "Escape") return;
    event.stopPropagation();
    onToggle(false);
  };

  return (
    <div ref={element} class="popover" onKeyDown={escape}>
      <button
        type="button"
        class={worded ? undefined : "quiet square"}
        title={label}
        aria-label={worded ? undefined : label}
        aria-expanded={open}
        onClick={() => onToggle(!open)}
      >
        {face}
      </button>
      {open && (
        <div class={towards} role="group" aria-label={label}>
          {children}
        </div>
      )}
    </div>
  );
}
