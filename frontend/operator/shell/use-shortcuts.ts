import { useEffect, useRef } from "preact/hooks";

const TYPING =
  'textarea, select, [contenteditable], input:not([type="range"], [type="checkbox"], [type="radio"]), dialog[open] *';
/** These have a use of their own for the space bar. */
const PRESSABLE = 'button, a, summary, input:not([type="range"]), [role="button"], .panel-body';

/** Keys that work anywhere on the page, except while the user types. `shortcuts-help.tsx` lists them. */
export function useShortcuts(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const { key, ctrlKey, metaKey, altKey, defaultPrevented } = event;
      // The query editor is in a shadow root, which `event.target` does not look into.
      const [target] = event.composedPath();
      if (ctrlKey || metaKey || altKey || defaultPrevented || !Object.hasOwn(latest.current, key)) return;
      if (target instanceof Element && (target.matches(TYPING) || (key === " " && target.matches(PRESSABLE)))) return;
      event.preventDefault();
      latest.current[key]();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
