import { useEffect, useMemo } from "preact/hooks";
import type { ClockReading } from "../../backend/protocol/clock.ts";
import type { MapSegments, MapSummary } from "../../backend/protocol/map.ts";
import type { EventSocket } from "../api/subscriptions.ts";
import { useAnswer } from "../api/use-answer.ts";
import logo from "../logo.svg";
import { Network } from "../map/network.ts";
import { PALETTES } from "../map/palette.ts";
import { Dashboard, REFRESH_MS } from "./dashboard.tsx";
import { Icon } from "./icon.tsx";
import { useTheme } from "./use-theme.ts";

/** Loads the map, and frames the dashboard with what is there even when the server is not. */
export function App({ socket }: { socket: EventSocket }) {
  const [theme, toggleTheme] = useTheme();
  const { answer: summary } = useAnswer<MapSummary>("/v1/map");
  const segments = useAnswer<MapSegments>("/v1/map/segments");
  const clock = useAnswer<ClockReading>("/v1/clock", { everyMs: REFRESH_MS });
  const network = useMemo(
    () => summary && segments.answer && new Network(segments.answer, summary.drivingSide),
    [summary, segments.answer],
  );
  useEffect(() => {
    if (summary) document.title = `${summary.name} · Forelane`;
  }, [summary]);
  const failure = clock.failure ?? segments.failure;

  return (
    <main class="app">
      <header class="masthead">
        <img src={logo} alt="" width="32" height="32" />
        <div>
          <h1>Forelane</h1>
          <p>{summary ? `${summary.name}${summary.demo ? " · simulated drivers" : ""}` : "Connecting…"}</p>
        </div>
        <a class="drive-link" href="/drive/" title="The driver’s app">
          Drive
        </a>
        <button class="quiet" aria-label={`Use the ${theme === "dark" ? "light" : "dark"} theme`} onClick={toggleTheme}>
          <Icon name={theme === "dark" ? "sun" : "moon"} />
        </button>
      </header>
      {summary && network && clock.answer ? (
        <Dashboard
          summary={summary}
          network={network}
          clock={clock.answer}
          connected={!clock.failure}
          socket={socket}
          palette={PALETTES[theme]}
        />
      ) : (
        <div class="loading" role="status">
          <span class="spinner" />
          {failure ? `${failure.title}. Trying again…` : "Loading the roads…"}
        </div>
      )}
    </main>
  );
}
