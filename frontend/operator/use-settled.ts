import { useEffect, useState } from "preact/hooks";

const SETTLE_MS = 200;

/** What is being typed, as it was at the last pause. */
export function useSettled(typed: string): string {
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const timer = setTimeout(setSettled, SETTLE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}
