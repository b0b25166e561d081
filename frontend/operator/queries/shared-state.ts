import { useEffect, useState } from "preact/hooks";

export interface SharedState<Value> {
  get: () => Value;
  set: (value: Value) => void;
  /** A hook: the component is drawn again when the value changes. */
  use: () => Value;
}

/** State for components that have no parent of their own in common, such as a panel and its bell in the rail. */
export function sharedState<Value>(value: Value): SharedState<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener());
    },
    use() {
      const [, notice] = useState(() => value);
      useEffect(() => {
        const listener = () => notice(() => value);
        listener();
        listeners.add(listener);
        return () => void listeners.delete(listener);
      }, []);
      return value;
    },
  };
}
