import { useCallback, useState } from "preact/hooks";
import type { Desk, Tone } from "../desk.ts";
import { Icon } from "../kit/index.ts";

const SHOWN_MS = 6000;
const MOST_SHOWN = 3;

interface Toast {
  text: string;
  tone: Tone;
}

export function useToasts(): [Toast[], Desk["toast"]] {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const toast = useCallback((text: string, tone: Tone = "good") => {
    const made = { text, tone };
    setToasts((shown) => [...shown.filter((other) => other.text !== text), made].slice(-MOST_SHOWN));
    setTimeout(() => setToasts((shown) => shown.filter((other) => other !== made)), SHOWN_MS);
  }, []);
  return [toasts, toast];
}

export function Toasts({ toasts }: { toasts: Toast[] }) {
  return (
    <div class="toasts" aria-live="polite">
      {toasts.map(({ text, tone }) => (
        <p key={text}>
          <span class={`tone-${tone}`}>
            <Icon name={tone === "good" ? "check" : tone === "danger" || tone === "warning" ? "alert" : "info"} />
          </span>
          {text}
        </p>
      ))}
    </div>
  );
}
