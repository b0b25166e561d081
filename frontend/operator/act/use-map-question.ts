import { useEffect, useRef } from "preact/hooks";
import { useDesk, type Asking } from "../desk.ts";
import { useActShown } from "./use-act-overlay.ts";

/** Asks on the map for as long as the form is in sight. The focus then comes back to the button within `button`. */
export function useMapQuestion() {
  const { ask } = useDesk();
  const shown = useActShown();
  const button = useRef<HTMLDivElement>(null);
  const open = useRef(0);
  const withdraw = () => void (open.current > 0 && ask.cancel());
  useEffect(() => (shown ? withdraw : undefined), [shown]);

  function put<Answer>(question: (asking: Asking) => Promise<Answer | undefined>, take: (answer: Answer) => void) {
    open.current++;
    void question(ask).then((answer) => {
      if (answer !== undefined) take(answer);
      if (--open.current === 0) button.current?.querySelector("button")?.focus();
    });
  }
  return { button, put, withdraw };
}
