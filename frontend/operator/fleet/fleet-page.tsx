import { useCallback, useEffect, useState } from "preact/hooks";
import type { Board } from "../../../backend/protocol/vehicles.ts";
import { isStaff } from "../../api/keys.ts";
import { useAnswer } from "../../api/use-answer.ts";
import type { WorldBox } from "../../map/network.ts";
import { PALETTES } from "../../map/palette.ts";
import { Account } from "../access/account.tsx";
import { DeskContext, useUrlState, type Desk } from "../desk.ts";
import { Answered, Tabs, Tally } from "../kit/index.ts";
import { useDrawn } from "../map/use-drawn.ts";
import { useQuestion } from "../map/use-question.ts";
import { SPANS, windowOf } from "../moment.ts";
import { Connection } from "../shell/connection.tsx";
import type { PageProps } from "../shell/page.ts";
import { Toasts, useToasts } from "../shell/toasts.tsx";
import { TopBar } from "../shell/top-bar.tsx";
import { useShortcuts } from "../shell/use-shortcuts.ts";
import { FleetMap } from "./fleet-map.tsx";
import "./fleet.css";
import { SheetImport } from "./sheet-import.tsx";
import { StopExport } from "./stop-export.tsx";
import { StopList } from "./stop-list.tsx";
import { Trackers } from "./trackers.tsx";
import { VehicleList } from "./vehicle-list.tsx";
import { VehiclePanel, type Sought } from "./vehicle-panel.tsx";
import { keyOf } from "./vehicles.ts";

const BOARD_EVERY_MS = 2000;
const TABS = ["vehicles", "stops", "trackers", "import", "export"] as const;

const nothing = () => {};
/** This page shows the present alone, and has none of the dashboard's panels. */
const PRESENT = {
  source: {},
  difference: false,
  selection: {},
  setAt: nothing,
  setReplay: nothing,
  setDataset: nothing,
  select: nothing,
  openPanel: nothing,
  closePanel: nothing,
};

/** A dispatcher's page. It asks for nothing that a fleet's key may not read. */
export function FleetPage({ toggleTheme, ...given }: PageProps) {
  const { session, summary, network, theme, clock } = given;
  const [question, ask] = useQuestion(network);
  const [toasts, toast] = useToasts();
  const [framed, focus] = useState<WorldBox>();
  const [drawn, draw] = useDrawn();
  const [writes, setWrites] = useState(0);
  const fetched = useAnswer<Board>("/v1/vehicles", { everyMs: BOARD_EVERY_MS, version: writes });
  const board = fetched.answer;
  const [writtenTab, setTab] = useUrlState("tab");
  const tab = TABS.find((known) => known === writtenTab) ?? "vehicles";
  const [chosenKey, setChosenKey] = useUrlState("vehicle");
  const [sought, setSought] = useState<Sought>();
  const choose = (key?: string, stop?: Sought) => {
    setChosenKey(key);
    setSought(stop);
  };
  const chosen = board?.vehicles.find((vehicle) => keyOf(vehicle) === chosenKey);

  const refresh = useCallback(() => setWrites((count) => count + 1), []);
  useShortcuts({ t: toggleTheme, Escape: () => ask.cancel() });
  useEffect(() => void (document.title = `Fleet · ${summary.name} · Forelane`));

  const desk: Desk = {
    ...given,
    ...PRESENT,
    ...{ refresh, focus, ask, draw, toast },
    operates: isStaff(session),
    at: clock.now,
    moment: { ...clock, at: clock.now, live: true, ...windowOf(SPANS[1], clock.now) },
    version: board,
    palette: PALETTES[theme],
  };
  const options = {
    vehicles: "Vehicles",
    stops: (
      <>
        Stops <Tally count={board?.vehicles.reduce((sum, { lateStops }) => sum + lateStops, 0) ?? 0} />
      </>
    ),
    trackers: (
      <>
        Trackers <Tally count={board?.trackers.length ?? 0} />
      </>
    ),
    import: "Import",
    export: "Export",
  };
  return (
    <DeskContext.Provider value={desk}>
      <div class="app fleet-page">
        <TopBar {...{ summary, theme, toggleTheme }} page={session.fleet ?? "Fleet"}>
          <Connection />
          <Account />
          {desk.operates && (
            <a class="drive-link" href="/">
              Dashboard
            </a>
          )}
        </TopBar>
        <main class="fleet-floor">
          <section class="fleet-side" aria-label="Fleet">
            <h2 class="unseen">Fleet</h2>
            <Tabs label="Fleet" options={options} value={tab} onChange={(next) => setTab(next)}>
              <Answered fetched={fetched}>
                {({ vehicles, trackers }) => (
                  <>
                    {tab === "vehicles" && (
                      <VehicleList {...{ vehicles, chosen }} onChoose={choose} onImport={() => setTab("import")} />
                    )}
                    {tab === "stops" && <StopList onMap={!chosen} onChoose={choose} />}
                    {tab === "trackers" && <Trackers {...{ trackers, vehicles }} />}
                    {tab === "export" && <StopExport vehicles={vehicles} />}
                  </>
                )}
              </Answered>
              <SheetImport
                shown={tab === "import"}
                onDropped={() => setTab("import")}
                onSeeLate={() => setTab("stops")}
              />
            </Tabs>
          </section>
          {board && chosen && (
            <VehiclePanel
              key={chosenKey}
              vehicle={chosen}
              sought={sought}
              vehicles={board.vehicles}
              onClose={() => choose(undefined)}
            />
          )}
          <FleetMap {...{ board, chosen, drawn, question, framed }} failure={fetched.failure} onChoose={choose}>
            <Toasts toasts={toasts} />
          </FleetMap>
        </main>
      </div>
    </DeskContext.Provider>
  );
}
