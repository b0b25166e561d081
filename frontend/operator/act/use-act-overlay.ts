import { useOverlay, useUrlState, type Overlay } from "../desk.ts";

/** The fleet page has no panels, and shows the import as a tab. */
export function useActShown(): boolean {
  const [[panel], [tab]] = [useUrlState("panel"), useUrlState("tab")];
  return panel ? panel === "act" : tab === "import";
}

/** The panel keeps its drafts while another is shown, but leaves the map to that one. */
export function useActOverlay(make: () => Overlay | undefined, inputs: unknown[]): void {
  const shown = useActShown();
  useOverlay(() => (shown ? make() : undefined), [shown, ...inputs]);
}
