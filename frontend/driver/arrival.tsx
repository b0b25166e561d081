import { render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { SharedArrival } from "../../backend/protocol/shares.ts";
import { get, Refusal } from "../api/requests.ts";
import { Icon } from "../icon.tsx";
import { useTheme } from "../use-theme.ts";
import { MapView } from "./map/map-view.tsx";
import { useTown } from "./map/use-town.ts";
import { Credit, Splash } from "./screens/parts.tsx";
import "./styles/all.css";
import { locale, say, time } from "./wording/phone-locale.ts";

const REFRESH_MS = 5000;
const STATUSES = {
  planned: "notLeft",
  driving: "onTheWay",
  stopped: "standing",
  arrived: "hasArrived",
  cancelled: "cancelled",
  lost: "lost",
} as const;

function useArrival(token: string) {
  const [state, setState] = useState<{ arrival?: SharedArrival; stale?: boolean; gone?: boolean }>({ gone: !token });
  useEffect(() => {
    if (state.gone) return;
    const refresh = () =>
      get<SharedArrival>(`/v1/shares/${encodeURIComponent(token)}`).then(
        (arrival) => setState({ arrival }),
        (error: unknown) => {
          const gone = error instanceof Refusal && [400, 404, 410].includes(error.problem.status);
          setState(gone ? { gone } : { arrival: state.arrival, stale: true });
        },
      );
    const timer = setTimeout(() => void refresh(), state.arrival || state.stale ? REFRESH_MS : 0);
    return () => clearTimeout(timer);
  }, [state]);
  return state;
}

/** What the holder of an arrival link sees. */
function Arrival() {
  const [theme] = useTheme();
  const { town, failed } = useTown();
  const { arrival, stale, gone } = useArrival(location.hash.slice(1));
  const scene = useMemo(() => ({ route: arrival?.geometry.coordinates, destination: arrival?.destination }), [arrival]);

  if (gone) {
    return (
      <main class="splash">
        <Icon name="clock" />
        <p role="alert">{say("linkGone")}</p>
      </main>
    );
  }
  if (!town || !arrival) return <Splash failed={failed || stale === true} />;
  const { status, arriveAt, position, destination, geometry, expiresAt } = arrival;
  const expected = status !== "cancelled" && status !== "lost";
  const camera = { frame: [destination, ...geometry.coordinates], key: destination.join() };

  return (
    <main class="app">
      <MapView {...{ town, theme, scene, camera }} vehicle={{ position }} />
      <div class="overlay">
        <div class="notices" role="status">
          {stale && <p class="pill">{say("unreachable")}</p>}
        </div>
        <div class="margin">
          <Credit text={town.summary.attribution} />
        </div>
        <section class="sheet">
          <h1 class="lines summary" aria-live="polite">
            {expected && <strong>{say("arrivalAt", { at: time(arriveAt, Date.now()) })}</strong>}
            <span>{say(STATUSES[status])}</span>
          </h1>
          <p class="hint">{say("linkUntil", { at: time(expiresAt, Date.now()) })}</p>
        </section>
      </div>
    </main>
  );
}

addEventListener("hashchange", () => location.reload());
document.documentElement.lang = locale.language;
render(<Arrival />, document.body);
