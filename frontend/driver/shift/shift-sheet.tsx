import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../icon.tsx";
import type { Session } from "../drive/session.ts";
import { Heading, Waiting } from "../screens/parts.tsx";
import { distance, say, time } from "../wording/phone-locale.ts";
import type { Round, Shift } from "./shift.ts";
import { StopButtons } from "./stop-buttons.tsx";
import { isOpen, keyOfStop, nextOf, stopsOf, type Stop } from "./stops.ts";
import { latenessOf, nameOf, windowOf } from "./wording.ts";

/** As on the server, which takes no report of a trip that was due to end this long ago. */
const REVIVAL_MS = 3_600_000;

/** The rounds that can still be driven, the next first. */
export function roundsLeft({ shift, outbox, clock }: Session): Round[] {
  return (shift?.today?.trips ?? []).filter(
    (round) =>
      stopsOf(round, outbox.waiting).some(isOpen) &&
      (round.status === "lost" || clock.now() < Date.parse(round.arriveAt) + REVIVAL_MS),
  );
}

function StopRow({ stop, isNext, now }: { stop: Stop; isNext: boolean; now: number }) {
  const { progress } = stop;
  const detail = isOpen(stop) ? windowOf(stop, now) : say(progress === "done" ? "stopDone" : "skipped");
  return (
    <li class={`row stop ${progress}`} aria-current={isNext ? "step" : undefined}>
      <span class="number">
        {isOpen(stop) ? stop.leg + 1 : <Icon name={progress === "done" ? "check" : "close"} />}
      </span>
      <span class="lines">
        <b dir="auto">{nameOf(stop)}</b>
        {isOpen(stop) && stop.address && <small dir="auto">{stop.address}</small>}
        {detail && <small>{detail}</small>}
      </span>
      {progress !== "skipped" && (
        <span class="when">
          {time(stop.arriveAt, now)}
          {isOpen(stop) && stop.lateS > 0 && <em class="late">{latenessOf(stop)}</em>}
        </span>
      )}
    </li>
  );
}

interface Props {
  session: Session;
  shift: Shift;
  onStart: (round: Round) => void;
  /** During a drive. */
  onClose?: () => void;
}

/** Today's stops, round by round. */
export function ShiftSheet({ session, shift: { today, stale }, onStart, onClose }: Props) {
  const { access, outbox, drive } = session;
  const now = session.clock.now();
  const [leaving, setLeaving] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const left = roundsLeft(session);
  const present = left.find(({ id }) => id === drive?.trip.id) ?? left.at(0);
  const next = present && nextOf(stopsOf(present, outbox.waiting));
  useEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (row) list.current?.scrollTo({ top: row.offsetTop - row.offsetHeight });
  }, [present?.id, next?.leg]);
  const vehicle = [access.pairing?.vehicle, today?.vehicle.name].filter(Boolean).join(" · ");
  const startOf = ({ seq }: Round) => say(seq === undefined ? "start" : "driveOn");

  return (
    <section class="sheet shift" aria-label={say("todaysStops")}>
      {onClose ? (
        <Heading title={say("todaysStops")} onClose={onClose}>
          <small>{vehicle}</small>
        </Heading>
      ) : (
        <header class="heading-row holder">
          <div class="lines">
            <h1>{say("todaysStops")}</h1>
            <small>{vehicle}</small>
          </div>
          <button
            class={leaving ? "danger" : undefined}
            onClick={() => (leaving ? void access.signOut().catch(() => {}) : setLeaving(true))}
            onBlur={() => setLeaving(false)}
          >
            {say(leaving ? "confirmUnpair" : "unpair")}
          </button>
        </header>
      )}
      {today && stale && (
        <p class="note" role="status">
          <Icon name="offline" />
          <span>{say("shiftStale")}</span>
        </p>
      )}
      {!today ? (
        <Waiting text={say(stale ? "unreachable" : "loading")} />
      ) : (
        <div ref={list} class="scrolls" tabIndex={0}>
          {left.length === 0 && <p class="hint">{say(today.trips.length > 0 ? "shiftOver" : "noStops")}</p>}
          {today.trips.map((round) => (
            <div key={round.id}>
              <h2 class="eyebrow">
                {say("leaveAt", { at: time(round.departAt, now) })} · {distance(round.distanceM)}
                {!drive && round !== present && left.includes(round) && (
                  <button onClick={() => onStart(round)}>{startOf(round)}</button>
                )}
              </h2>
              <ol>
                {stopsOf(round, outbox.waiting).map((stop) => (
                  <StopRow key={stop.leg} isNext={round === present && stop.leg === next?.leg} {...{ stop, now }} />
                ))}
              </ol>
            </div>
          ))}
        </div>
      )}
      {drive && next && <StopButtons key={keyOfStop(next)} session={session} stop={next} />}
      {!drive && present && (
        <footer class="actions">
          <button class="primary" onClick={() => onStart(present)}>
            <Icon name="go" />
            {startOf(present)}
          </button>
        </footer>
      )}
    </section>
  );
}
