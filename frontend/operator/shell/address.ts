import { useEffect, useState } from "preact/hooks";

/** Browsers refuse to rewrite the address many times a second, as a drag would. */
const WRITE_AFTER_MS = 350;

export type Changes = Record<string, string | undefined>;

let query = new URLSearchParams(location.search);
let writing: number | undefined;
/** Whether the running task has made an entry already: all that one click changes is one step of the back button. */
let stepped = false;
const listeners = new Set<() => void>();

function written(): string {
  // These are legal in a query, and a link is easier to read with them.
  const text = query.toString().replace(/%(2C|3A|2F)/g, decodeURIComponent);
  return text ? `?${text}` : location.pathname;
}

function write(): void {
  clearTimeout(writing);
  writing = undefined;
  history.replaceState(null, "", written());
}

addEventListener("popstate", () => {
  clearTimeout(writing);
  writing = undefined;
  query = new URLSearchParams(location.search);
  listeners.forEach((listener) => listener());
});

export function readAddress(key: string): string | undefined {
  return query.get(key) ?? undefined;
}

/** A `step` is a change that the back button undoes. Any other amends the present entry of the history. */
export function changeAddress(changes: Changes, { step = true } = {}): void {
  const changed = Object.entries(changes).filter(([key, value]) => readAddress(key) !== value);
  if (changed.length === 0) return;
  const begins = step && !stepped;
  if (begins && writing !== undefined) write();
  query = new URLSearchParams(query);
  for (const [key, value] of changed) {
    if (value === undefined) query.delete(key);
    else query.set(key, value);
  }
  if (begins) {
    history.pushState(null, "", written());
    stepped = true;
    setTimeout(() => (stepped = false));
  } else if (step) write();
  else writing ??= window.setTimeout(write, WRITE_AFTER_MS);
  listeners.forEach((listener) => listener());
}

/**
 * State that lives in the URL, so that a link or a reload brings it back. Anyone can edit a URL, so check the value.
 * Begin a panel's keys with its id. Pass `{ step: false }` for what changes as the user types or drags.
 */
export function useUrlState(
  key: string,
): [value: string | undefined, set: (value: string | undefined, options?: { step?: boolean }) => void] {
  const [, notice] = useState(readAddress(key));
  useEffect(() => {
    const listener = () => notice(readAddress(key));
    listener();
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [key]);
  return [readAddress(key), (value, options) => changeAddress({ [key]: value }, options)];
}
