import { useEffect, useRef, useState } from "preact/hooks";
import { io } from "socket.io-client";
import type { Session } from "../../../backend/protocol/keys.ts";
import { isStaff } from "../../api/keys.ts";
import { refusals } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import type { Theme } from "../../map/palette.ts";
import { App, IS_FLEET_PAGE } from "../app.tsx";
import { Loading } from "../kit/index.ts";
import { useUrlState } from "../shell/address.ts";
import { TopBar } from "../shell/top-bar.tsx";
import { useTheme } from "../../use-theme.ts";
import "./access.css";
import { ForDrivers, SignIn } from "./sign-in.tsx";

/** Another tab may have signed in or out. */
const SESSION_EVERY_MS = 60_000;

const socket = io({ transports: ["websocket", "polling"], tryAllTransports: true, autoConnect: false });

/** Asked again at each sign that it has ended. */
function useSession() {
  const [version, setVersion] = useState({});
  useEffect(() => {
    const doubt = () => setVersion({});
    refusals.addEventListener("key", doubt);
    socket.on("disconnect", (reason) => reason === "io server disconnect" && doubt());
  }, []);
  return useAnswer<Session>("/v1/session", { everyMs: SESSION_EVERY_MS, version });
}

/** Shows the dashboard to those who may see it, and to the others what they can do. */
export function Door() {
  const [written, write] = useUrlState("theme");
  const [theme] = useTheme((["light", "dark"] as Theme[]).find((known) => known === written));
  const toggleTheme = () => write(theme === "dark" ? "light" : "dark");
  const { answer: session, failure } = useSession();
  const admitted = isStaff(session) || session?.role === (IS_FLEET_PAGE ? "fleet" : "viewer");
  const first = useRef<Session | undefined>(undefined);
  if (admitted) first.current ??= session;
  const isAnother = admitted && first.current?.keyId !== session?.keyId;

  useEffect(() => {
    // Nothing that one person has seen may stay in the page for the next.
    if (isAnother) location.reload();
    else if (session?.role === "fleet" && !IS_FLEET_PAGE) location.replace("/fleet");
    else if (session?.role === "viewer" && IS_FLEET_PAGE) location.replace("/");
    else if (!admitted) socket.disconnect();
    else if (!socket.active) socket.connect();
  }, [session]);

  if (session && admitted && !isAnother) return <App {...{ session, socket, theme, toggleTheme }} />;
  return (
    <div class="app">
      <TopBar {...{ theme, toggleTheme }} />
      <main class="opening">
        {!session || isAnother || session.role === "fleet" || session.role === "viewer" ? (
          <Loading>{failure ? `${failure.title}. Trying again…` : "Loading the roads…"}</Loading>
        ) : session.role === "driver" ? (
          <ForDrivers session={session} />
        ) : (
          <SignIn ended={first.current !== undefined} />
        )}
      </main>
    </div>
  );
}
