import { useMemo } from "preact/hooks";
import type { Desk, Selection } from "../desk.ts";
import { changeAddress, readAddress, useUrlState } from "./address.ts";
import type { Panel } from "./panel.ts";

const KINDS = ["segment", "road", "trip", "incident", "corridor"] as const;
const CLOSED = "none";
/** As in shell.css: below this width the side and the dock are one place. */
const hasOnePlace = () => matchMedia("(max-width: 860px)").matches;

export interface OpenPanels extends Pick<Desk, "selection" | "select" | "openPanel" | "closePanel"> {
  side?: Panel;
  dock?: Panel;
}

/** Which panels are open and what is selected, both kept in the URL. */
export function usePanels(panels: Panel[]): OpenPanels {
  const [sideId] = useUrlState("panel");
  const [dockId] = useUrlState("dock");
  const chosen = KINDS.map((kind) => useUrlState(kind)[0]);
  const selection = useMemo<Selection>(
    () => Object.fromEntries(KINDS.map((kind, index) => [kind, chosen[index]])),
    chosen,
  );
  const sideOf = (id?: string) =>
    id === CLOSED ? undefined : (panels.find((panel) => panel.id === id && !panel.wide) ?? panels[0]);

  const actions = useMemo(() => {
    const openPanel = (id: string) =>
      changeAddress(
        panels.find((panel) => panel.id === id)?.wide
          ? { dock: id }
          : { panel: id, ...(hasOnePlace() && { dock: undefined }) },
      );
    const closePanel = (id: string) => {
      if (readAddress("dock") === id) changeAddress({ dock: undefined });
      else if (sideOf(readAddress("panel"))?.id === id) changeAddress({ panel: CLOSED });
    };
    const select: Desk["select"] = (changes, { open = true } = {}) => {
      const given = KINDS.filter((kind) => changes[kind] !== undefined);
      const isPlace = given.includes("segment") || given.includes("road");
      changeAddress({ ...(isPlace && { segment: undefined, road: undefined }), ...changes });
      const shower = panels.find(({ shows }) => shows?.some((kind) => given.includes(kind)));
      const isKept = sideOf(readAddress("panel"))?.keeps?.some((kind) => given.includes(kind));
      if (open && shower && !isKept) openPanel(shower.id);
    };
    return { openPanel, closePanel, select };
  }, [panels]);

  const dock = panels.find(({ id, wide }) => id === dockId && wide);
  return { ...actions, selection, side: dock && hasOnePlace() ? undefined : sideOf(sideId), dock };
}
