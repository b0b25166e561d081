import { useEffect, useMemo } from "preact/hooks";
import type { ClockReading } from "../../backend/protocol/clock.ts";
import type { MapSegments, MapSummary } from "../../backend/protocol/map.ts";
import type { EventSocket } from "../api/subscriptions.ts";
import { useAnswer } from "../api/use-answer.ts";
import { Network } from "../map/network.ts";
import { Loading } from "./kit/index.ts";
import { Dashboard } from "./shell/dashboard.tsx";
import { TopBar } from "./shell/top-bar.tsx";
import { useTheme } from "./use-theme.ts";

/** Loads the map, and shows what it can even when the server is not there. */
export function App({ socket }: { socket: EventSocket }) {
  const [theme, toggleTheme] = useTheme();
  const { answer: summary } = useAnswer<MapSummary>("/v1/map");
  const segments = useAnswer<MapSegments>("/v1/map/segments");
  const clock = useAnswer<ClockReading>("/v1/clock", { everyMs: 1000 });
  const network = useMemo(
    () => summary && segments.answer && new Network(segments.answer, summary.drivingSide),
    [summary, segments.answer],
  );
  useEffect(() => {
    if (summary) document.title = `${summary.name} · Forelane`;
  }, [summary]);
  const failure = clock.failure ?? segments.failure;

  if (summary && network && clock.answer) {
    return (
      <Dashboard
        {...{ summary, network, socket, theme, toggleTheme }}
        reading={clock.answer}
        connected={!clock.failure}
      />
    );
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
