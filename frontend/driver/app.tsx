import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Position } from "../../backend/protocol/values.ts";
import { boxContains } from "../../routing/graph/geo.ts";
import { Icon } from "../icon.tsx";
import { useTheme } from "../use-theme.ts";
import { useBack } from "./device/use-back.ts";
import type { Gps } from "./device/use-gps.ts";
import { useStored } from "./device/use-stored.ts";
import { useWakeLock } from "./device/use-wake-lock.ts";
import { wakeVoice } from "./device/voice.ts";
import { outlookOf } from "./drive/outlook.ts";
import { withRecent, type Spot } from "./drive/recents.ts";
import type { Session } from "./drive/session.ts";
import { MapView, type Camera } from "./map/map-view.tsx";
import { driveScene, proposalScene, roundScene } from "./map/scenes.ts";
import type { Town } from "./map/use-town.ts";
import { Banner } from "./screens/banner.tsx";
import { Home } from "./screens/home.tsx";
import { KeyForm } from "./screens/key-form.tsx";
import { Credit, Heading, RoundButton } from "./screens/parts.tsx";
import { Plan } from "./screens/plan.tsx";
import { Search } from "./screens/search.tsx";
import { TripBar } from "./screens/trip-bar.tsx";
import { TripMenu, type MenuPage } from "./screens/trip-menu.tsx";
import { useAnnouncements } from "./screens/use-announcements.ts";
import { useProposal, type Wish } from "./screens/use-proposal.ts";
import { useSession } from "./screens/use-session.ts";
import { roundsLeft, ShiftSheet } from "./shift/shift-sheet.tsx";
import type { Round } from "./shift/shift.ts";
import { StopBar } from "./shift/stop-bar.tsx";
import { nextOf, stopsOf } from "./shift/stops.ts";
import { say } from "./wording/phone-locale.ts";

/** The map zooms out above the first speed and in again below the second. */
const [FAST_MS, SLOW_MS] = [21, 14];

/** One end of the trip is being chosen, from the list or else on the map. */
type Asking = { end: "start" | "destination"; onMap?: boolean };

/** Holds what the driver has opened and chosen, and decides what the map and the sheet show. */
export function App({ session, town, gps }: { session: Session; town: Town; gps: Gps }) {
  const [theme, toggleTheme] = useTheme();
  const [muted, setMuted] = useStored("muted", false);
  const [recents, setRecents] = useStored<Spot[]>("recents", []);
  const [policy, setPolicy] = useStored<Wish["policy"]>("policy", "fastest");
  const [toast, showToast] = useSession(session, muted);
  const [wish, setWish] = useState<Wish>();
  const [asking, ask] = useState<Asking>();
  const [menu, setMenu] = useState<MenuPage>();
  const [listing, setListing] = useState(false);
  const [booking, setBooking] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  /** `free` once the driver has moved the map. */
  const [view, setView] = useState<"near" | "whole" | "free">("near");

  const [signingIn, setSigningIn] = useState(false);

  const { drive, outbox, access, shift } = session;
  const now = session.clock.now();
  const outlook = drive && outlookOf(drive, now);
  const underWay = outlook !== undefined && outlook.phase !== "arrived";
  const fix = gps.fix && boxContains(town.summary.bounds, gps.fix.position) ? gps.fix : undefined;
  const vehicle =
    outlook?.vehicle ?? (fix && { position: fix.position, heading: (fix.speedMs ?? 0) > 1 ? fix.heading : undefined });
  const here = { start: vehicle?.position ?? town.centre, heading: vehicle?.heading };
  const proposal = useProposal(wish, here, vehicle ? "vehicle" : "centre");
  const offline = !navigator.onLine || outbox.delayed;
  const round = drive ? shift?.roundOf(drive.trip.id) : roundsLeft(session).at(0);
  const stops = useMemo(() => (round ? stopsOf(round, outbox.waiting) : []), [round, outbox.waiting]);
  const next = nextOf(stops);
  const keepsLeft = town.summary.drivingSide === "left";

  useWakeLock(underWay && outlook.phase !== "waiting");
  useAnnouncements(outlook, muted, offline);
  const close = () =>
    asking ? ask(undefined) : wish ? setWish(undefined) : menu ? setMenu(undefined) : setListing(false);
  const busy = Boolean(asking ?? wish ?? menu ?? listing);
  useBack(busy, close);
  useEffect(() => setSigningIn(false), [access.needsKey]);
  useEffect(() => setBooking({ busy: false }), [wish]);
  useEffect(() => {
    for (const reset of [setMenu, setWish, ask]) reset(undefined);
    setListing(false);
    setView("near");
  }, [drive, underWay]);

  const choose = (spot: Spot) => {
    const fresh = { when: { kind: "now" }, policy: drive?.trip.policy ?? policy } as const;
    setWish(asking?.end === "start" && wish ? { ...wish, start: spot } : { ...fresh, ...wish, destination: spot });
    ask(undefined);
    setMenu(undefined);
  };
  const tap = (position: Position) =>
    !access.needsKey && !shift && (asking?.onMap || !(drive ?? wish)) && choose({ position });

  async function go(simulated: boolean) {
    const { intent, routes, chosen, destination } = proposal;
    if (!wish || !intent || !routes || !destination) return;
    const follow = chosen > 0 ? routes[chosen].segments.map(({ id }) => id) : undefined;
    setRecents(withRecent(recents, destination));
    setPolicy(wish.policy);
    setView("near");
    if (drive) {
      session.act(() => drive.replan({ policy: wish.policy, follow }, destination));
      return setWish(undefined);
    }
    if (!muted) wakeVoice();
    setBooking({ busy: true });
    const atOnce = simulated && { departAt: undefined, arriveBy: undefined };
    try {
      await session.book({ ...intent, ...atOnce, follow }, destination, simulated);
      if (gps.fix && session.clock.now() - gps.fix.at < 30_000) session.takeFix(gps.fix);
    } catch (error) {
      setBooking({ busy: false, error });
    }
  }

  function start(round: Round) {
    if (!muted) wakeVoice();
    const fresh = fix && session.clock.now() - fix.at < 30_000 ? fix : undefined;
    session.start(round, fresh?.position);
    if (fresh) session.takeFix(fresh);
  }

  const { routes, chosen, intent } = proposal;
  const scene = useMemo(() => {
    const driven = drive && outlook && !wish ? driveScene(drive, outlook.alongM, outlook.speedMs) : undefined;
    return round ? roundScene(round, stops, driven?.route) : (driven ?? proposalScene(proposal));
  }, [intent, routes, chosen, stops, drive?.trip, wish ? undefined : outlook?.alongM]);
  const fast = useRef(false);
  fast.current = (outlook?.speedMs ?? 0) > (fast.current ? SLOW_MS : FAST_MS);

  function aim(): Camera {
    if (asking?.onMap) return undefined;
    if (intent) {
      const lines = routes?.flatMap(({ geometry }) => geometry.coordinates) ?? [];
      return { frame: [intent.start, intent.destination, ...lines], key: JSON.stringify([intent, lines.length]) };
    }
    if (view === "free") return undefined;
    if (!drive && round && scene.route) return { frame: scene.route, key: `${round.id} ${round.revision}` };
    if (!drive || !outlook) return { frame: [here.start], key: `home ${fix !== undefined}` };
    if (view === "near" && underWay && outlook.phase !== "waiting") return { follow: fast.current ? 16 : 17 };
    return { frame: [here.start, ...(scene.route ?? [])], key: `${drive.route.plan} ${underWay}` };
  }

  function sheet() {
    // Guidance needs no server, so a drive is not interrupted for a key.
    const isBarred = access.needsKey && !underWay;
    if (isBarred || access.offer || (access.needsKey && signingIn)) {
      const leave = () => {
        setSigningIn(false);
        access.decline();
      };
      return <KeyForm key={access.offer?.key} access={access} onClose={isBarred ? undefined : leave} />;
    }
    if (asking?.onMap) {
      return (
        <section class="sheet">
          <Heading title={say("tapMap")} onClose={close} />
        </section>
      );
    }
    if (asking) {
      const fromHere = () => {
        setWish(wish && { ...wish, start: undefined });
        ask(undefined);
      };
      return (
        <Search
          title={say(asking.end === "start" ? "whereFrom" : "whereTo")}
          near={here.start}
          recents={recents}
          onChoose={choose}
          onUseMap={() => ask({ ...asking, onMap: true })}
          onUseGps={asking.end === "start" && fix ? fromHere : undefined}
          onForget={() => setRecents([])}
          onClose={close}
        />
      );
    }
    if (wish) {
      return (
        <Plan
          {...{ wish, proposal, now, booking }}
          here={say(fix ? "myPosition" : "townCentre")}
          mode={drive ? "divert" : fix ? "drive" : "desk"}
          onWish={setWish}
          onChooseStart={() => ask({ end: "start" })}
          onGo={(simulated) => void go(simulated)}
          onClose={close}
        />
      );
    }
    if (shift && (!drive || listing))
      return <ShiftSheet {...{ session, shift }} onStart={start} onClose={drive ? close : undefined} />;
    const search = () => ask({ end: "destination" });
    if (!drive || !outlook) {
      return (
        <Home
          trouble={fix ? undefined : gps.fix ? "far" : gps.trouble}
          access={access}
          recents={recents}
          onSearch={search}
          onChoose={choose}
        />
      );
    }
    if (menu)
      return (
        <TripMenu
          {...{ session, drive, outlook, keepsLeft }}
          page={menu}
          onPage={setMenu}
          onSearch={search}
          onToast={showToast}
        />
      );
    if (underWay && next) {
      return (
        <StopBar
          {...{ session, outlook, stops, next }}
          onList={() => setListing(true)}
          onMenu={() => setMenu("options")}
        />
      );
    }
    const turnWrong = () => session.act(() => drive.takeWrongTurn(town.roads) || showToast(say("noWrongTurn")));
    return <TripBar {...{ session, drive, outlook }} onWrongTurn={turnWrong} onMenu={() => setMenu("options")} />;
  }

  return (
    <main class="app">
      <MapView {...{ town, theme, scene, vehicle }} camera={aim()} onTap={tap} onTouch={() => setView("free")} />
      <div class="overlay">
        {drive && outlook && !asking && !wish && (
          <Banner {...{ drive, outlook, now, offline, keepsLeft }} stop={next} />
        )}
        <div class="notices" role="status">
          {toast && (
            <button class="toast" onClick={() => showToast()}>
              {toast}
            </button>
          )}
          {underWay && access.needsKey && !signingIn && (
            <button class="toast" onClick={() => setSigningIn(true)}>
              {say("signInToSend")}{" "}
              {outbox.waiting.length > 0 && say("waiting", { count: String(outbox.waiting.length) })}
            </button>
          )}
          {(underWay || outbox.waiting.length > 0) && offline && (
            <p class="pill">
              <Icon name="offline" />
              {[
                underWay && say("offline"),
                outbox.waiting.length > 0 && say("waiting", { count: String(outbox.waiting.length) }),
              ]
                .filter(Boolean)
                .join(" ")}
            </p>
          )}
          {underWay && gps.trouble && !drive?.state.simulation && (
            <p class="pill">
              <Icon name="target" />
              {say(gps.trouble)}
            </p>
          )}
        </div>
        <div class="margin">
          <Credit text={town.summary.attribution} />
          {!busy && (
            <nav class="tools">
              <RoundButton
                icon={theme === "dark" ? "sun" : "moon"}
                label={say(theme === "dark" ? "light" : "dark")}
                onClick={toggleTheme}
              />
              {underWay && (
                <RoundButton
                  icon={muted ? "muted" : "voice"}
                  label={say(muted ? "unmute" : "mute")}
                  onClick={() => setMuted(!muted)}
                />
              )}
              {underWay && view === "near" ? (
                <RoundButton icon="route" label={say("overview")} onClick={() => setView("whole")} />
              ) : (
                <RoundButton icon="target" label={say("recentre")} onClick={() => setView("near")} />
              )}
            </nav>
          )}
        </div>
        {sheet()}
      </div>
    </main>
  );
}
