import { useCallback, useState } from "preact/hooks";
import type { Desk, Overlay } from "../desk.ts";

/** What the panels have drawn on the map, and the function that they draw with. */
export function useDrawn(): [Overlay[], Desk["draw"]] {
  const [drawn, setDrawn] = useState<Overlay[]>([]);
  const draw = useCallback((overlay: Overlay) => {
    setDrawn((all) => [...all, overlay]);
    return () => setDrawn((all) => all.filter((other) => other !== overlay));
  }, []);
  return [drawn, draw];
}
