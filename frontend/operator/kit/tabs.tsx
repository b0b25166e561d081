import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Choice<Key extends string> {
  label: string;
  /** The name of each option, by its key. */
  options: Record<Key, ComponentChildren>;
  value: Key;
  onChange: (key: Key) => void;
}

/** One of a few options, all in view. */
export function Switch<Key extends string>({ label, options, value, onChange }: Choice<Key>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {(Object.keys(options) as Key[]).map((key) => (
        <button key={key} type="button" aria-pressed={key === value} onClick={() => onChange(key)}>
          {options[key]}
        </button>
      ))}
    </div>
  );
}

/** The children are the content of the chosen tab. */
export function Tabs<Key extends string>({
  label,
  options,
  value,
  onChange,
  children,
}: Choice<Key> & { children: ComponentChildren }) {
  const id = useId();
  const keys = Object.keys(options) as Key[];
  const move = (event: KeyboardEvent) => {
    const index = keys.indexOf(value);
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    const key = keys[(wanted + keys.length) % keys.length];
    onChange(key);
    document.getElementById(`${id}-${key}`)?.focus();
  };

  return (
    <>
      <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {keys.map((key) => (
          <button
            key={key}
            id={`${id}-${key}`}
            type="button"
            role="tab"
            aria-selected={key === value}
            aria-controls={id}
            tabIndex={key === value ? 0 : -1}
            onClick={() => onChange(key)}
          >
            {options[key]}
          </button>
        ))}
      </div>
      <div id={id} class="tab-panel" role="tabpanel" aria-labelledby={`${id}-${value}`}>
        {children}
      </div>
    </>
  );
}
