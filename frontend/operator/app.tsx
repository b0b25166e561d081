import { useEffect, useMemo, useRef } from "preact/hooks";
import type { ClockReading } from "../../backend/protocol/clock.ts";
import type { MapSegments, MapSummary } from "../../backend/protocol/map.ts";
import { useAnswer } from "../api/use-answer.ts";
import { Network } from "../map/network.ts";
import type { Desk } from "./desk.ts";
import { FleetPage } from "./fleet/fleet-page.tsx";
import { Loading } from "./kit/index.ts";
import { localTime } from "./local-time.ts";
import { useSilence, useSocketUp } from "./shell/connection.tsx";
import { Dashboard } from "./shell/dashboard.tsx";
import { TopBar } from "./shell/top-bar.tsx";

/** Both pages have one script, and so share the door and the map. */
export const IS_FLEET_PAGE = location.pathname.startsWith("/fleet");
const Page = IS_FLEET_PAGE ? FleetPage : Dashboard;

/** Frames name segments by their place in the map, so a server that comes back with another map needs a new page. */
function useSummary(connected: boolean): MapSummary | undefined {
  const { answer } = useAnswer<MapSummary>(connected ? "/v1/map" : undefined);
  const first = useRef(answer);
  first.current ??= answer;
  useEffect(() => {
    if (JSON.stringify(answer) !== JSON.stringify(first.current)) location.reload();
    else if (answer) document.title = `${answer.name} · Forelane`;
  }, [answer]);
  return first.current;
}

interface Props extends Pick<Desk, "session" | "socket" | "theme"> {
  toggleTheme: () => void;
}

/** Loads the map, and shows what it can even when the server is not there. */
export function App({ session, socket, theme, toggleTheme }: Props) {
  const clock = useAnswer<ClockReading>("/v1/clock", { everyMs: 1000 });
  const socketUp = useSocketUp(socket);
  const silent = useSilence(clock.answer);
  const connected = socketUp && !clock.failure && !silent;
  const summary = useSummary(!clock.failure);
  const segments = useAnswer<MapSegments>("/v1/map/segments");
  const retired = useAnswer<MapSegments>("/v1/map/retired").answer;
  const network = useMemo(
    () => summary && segments.answer && retired && new Network(segments.answer, summary.drivingSide, retired),
    [summary, segments.answer, retired],
  );
  const time = useMemo(() => summary && localTime(summary.timeZone), [summary]);
  const failure = clock.failure ?? segments.failure;

  if (summary && time && network && clock.answer) {
    const { now, finalUntil, manual } = clock.answer;
    const read = { now: Date.parse(now), finalUntil: Date.parse(finalUntil), manual };
    return <Page {...{ session, summary, network, socket, theme, toggleTheme, connected, time }} clock={read} />;
  }
  return (
    <div class="app">
      <TopBar {...{ summary, theme, toggleTheme }} />
      <main class="opening">
        <Loading>{failure ? `${failure.title}. Trying again…` : "Loading the roads…"}</Loading>
      </main>
    </div>
  );
}
