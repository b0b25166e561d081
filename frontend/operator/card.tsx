import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon } from "./icon.tsx";

interface Props {
  label: string;
  title: string;
  subtitle: string;
  /** Each new value scrolls the card into view: on a phone, the panel shows about one at a time. */
  revealFor: unknown;
  onClose: () => void;
  children: ComponentChildren;
}

/** A part of the panel that the user has opened and can close. */
export function Card({ label, title, subtitle, revealFor, onClose, children }: Props) {
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    element.current?.scrollIntoView({ block: "nearest" });
  }, [revealFor]);

  return (
    <section ref={element} class="card" aria-label={label}>
      <header>
        <div>
          <h2>{title}</h2>
          <p>{subtitle}</p>
        </div>
        <button class="quiet" aria-label={`Close the ${label.toLowerCase()}`} onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </section>
  );
}
