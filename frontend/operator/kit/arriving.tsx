import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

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
