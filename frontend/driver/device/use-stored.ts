import { useState } from "preact/hooks";
import { shelf } from "../drive/shelf.ts";

/** State that outlasts a reload. */
export function useStored<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => shelf<Value>(name).read() ?? initial);
  const store = (next: Value) => {
    shelf<Value>(name).write(next);
    setValue(next);
  };
  return [value, store];
}
