import { useOverlay, useUrlState, type Overlay } from "../desk.ts";

export const useActShown = () => useUrlState("panel")[0] === "act";

/** The panel keeps its drafts while another is shown, but leaves the map to that one. */
export function useActOverlay(make: () => Overlay | undefined, inputs: unknown[]): void {
  const shown = useActShown();
  useOverlay(() => (shown ? make() : undefined), [shown, ...inputs]);
}
