import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import { isStaff } from "../../api/keys.ts";
import { useFeed } from "../../api/use-feed.ts";
import { ViewFeed } from "../../api/view-feed.ts";
import type { WorldBox } from "../../map/network.ts";
import { PALETTES } from "../../map/palette.ts";
import { Account } from "../access/account.tsx";
import { DeskContext, type Desk } from "../desk.ts";
import { Icon } from "../kit/index.ts";
import { Stage } from "../map/stage.tsx";
import { useDrawn } from "../map/use-drawn.ts";
import { useOpened } from "../map/use-opened.ts";
import { useQuestion } from "../map/use-question.ts";
import { panelsFor } from "../panels.ts";
import { TimeBar } from "../time/time-bar.tsx";
import { useChosenTime } from "../time/use-chosen-time.ts";
import { usePlayback } from "../time/use-playback.ts";
import { Connection } from "./connection.tsx";
import type { PageProps } from "./page.ts";
import { PanelFrame, Rail } from "./panel-frame.tsx";
import { RoadFinder } from "./road-finder.tsx";
import "./shell.css";
import { ShortcutsHelp } from "./shortcuts-help.tsx";
import { Toasts, useToasts } from "./toasts.tsx";
import { TopBar } from "./top-bar.tsx";
import { usePanels } from "./use-panels.ts";
import { useShortcuts } from "./use-shortcuts.ts";

const VERSION_EVERY_MS = 1000;
/** Some things change outside the log: the forecast, drivers' incident reports, imports. */
const VERSION_AT_LEAST_EVERY_MS = 10_000;

function useVersion(feed: ViewFeed, writes: number, connected: boolean): unknown {
  const cursor = useFeed(feed, ({ shown }) => shown?.header.cursor, VERSION_EVERY_MS);
  const [beats, setBeats] = useState(0);
  const version = `${cursor} ${writes} ${connected} ${beats}`;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setBeats(beats + 1), VERSION_AT_LEAST_EVERY_MS);
    return () => clearInterval(timer);
  }, [version]);
  return version;
}

/** Holds what the user has chosen, and gives it to the parts that show it. */
export function Dashboard({ toggleTheme, ...given }: PageProps) {
  const { session, summary, socket, theme, connected, clock } = given;
  const [writes, setWrites] = useState(0);
  const network = useOpened(given.network, writes);
  const operates = isStaff(session);
  const panels = useMemo(() => panelsFor(session), [session.role]);
  const feed = useMemo(() => new ViewFeed(socket, given.network.ids.length), [socket, given.network]);
  feed.show(network.ids.length);
  const chosen = useChosenTime(clock, feed, operates);
  const playback = usePlayback(feed, chosen);
  const { side, dock, ...choices } = usePanels(panels);
  const [question, ask] = useQuestion(network);
  const [toasts, toast] = useToasts();
  const [framed, focus] = useState<WorldBox>();
  const [bbox, setBbox] = useState<Desk["bbox"]>();
  const [drawn, draw] = useDrawn();
  const version = useVersion(feed, writes, connected);

  const refresh = useCallback(() => {
    setWrites((count) => count + 1);
    feed.refresh();
  }, [feed]);
  useShortcuts({
    "/": () => document.getElementById("finder")?.focus(),
    t: toggleTheme,
    Escape: () => (question ? ask.cancel() : choices.select({ segment: undefined, road: undefined })),
  });

  const palette = PALETTES[theme];
  const desk: Desk = {
    ...given,
    ...chosen,
    ...choices,
    network,
    operates,
    version,
    refresh,
    focus,
    bbox,
    ask,
    draw,
    palette,
    toast,
  };
  return (
    <DeskContext.Provider value={desk}>
      <div class="app">
        <TopBar {...{ summary, theme, toggleTheme }}>
          <RoadFinder />
          <Connection />
          <Account />
          <ShortcutsHelp />
          {operates && (
            <a class="drive-link" href="/fleet" title="The fleets’ vehicles and their rounds">
              <Icon name="route" />
              <span>Fleet</span>
            </a>
          )}
        </TopBar>
        <Rail panels={panels} open={[side, dock]} />
        <main class="floor">
          <PanelFrame place="side" open={side} />
          <Stage key={network.ids.length} {...{ feed, playback, drawn, question, framed }} onMoved={setBbox}>
            <Toasts toasts={toasts} />
          </Stage>
          <PanelFrame place="dock" open={dock} />
          <TimeBar {...{ feed, chosen, playback, writes }} />
        </main>
      </div>
    </DeskContext.Provider>
  );
}
