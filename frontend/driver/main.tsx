import { render } from "preact";
import { io } from "socket.io-client";
import { App } from "./app.tsx";
import { useGps } from "./device/use-gps.ts";
import { Session } from "./drive/session.ts";
import { useTown } from "./map/use-town.ts";
import { Splash } from "./screens/parts.tsx";
import "./styles/all.css";
import { locale, say } from "./wording/phone-locale.ts";

const openSocket = () =>
  io({
    transports: ["websocket", "polling"],
    tryAllTransports: true,
    autoConnect: false,
    reconnectionDelayMax: 60_000,
    forceNew: true,
  });
const session = new Session(openSocket(), openSocket());
addEventListener("online", () => session.reconnect());

/** A key comes after the #, which no request carries, and is not left in the address for a bookmark to keep. */
function takeLink(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  void session.access.follow(key);
}
addEventListener("hashchange", takeLink);
takeLink();
// Another tab may have signed in meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || session.reconnect());

function Root() {
  const { town, failed } = useTown();
  // Here, so that a resumed drive is tracked while the map is still loading.
  const gps = useGps(
    () => session.clock.now(),
    (fix) => session.takeFix(fix),
  );
  return town ? <App {...{ session, town, gps }} /> : <Splash failed={failed} />;
}

// Two tabs would number their reports alike, and the server would drop half of them. The newest tab takes over.
const tabs = new BroadcastChannel("forelane-driver");
tabs.postMessage("opened");
tabs.onmessage = () => {
  session.close();
  render(
    <main class="splash">
      <p>{say("otherTab")}</p>
      <button class="primary" onClick={() => location.reload()}>
        {say("useHere")}
      </button>
    </main>,
    document.body,
  );
};

document.documentElement.lang = locale.language;
render(<Root />, document.body);

// There is none without HTTPS, or with a certificate that the phone does not trust. The app then needs a network to load.
if ("serviceWorker" in navigator)
  navigator.serviceWorker.register("/drive-worker.js", { scope: "/drive" }).catch(() => {});
