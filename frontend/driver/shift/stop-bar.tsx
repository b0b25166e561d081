import { Icon } from "../../icon.tsx";
import type { Outlook } from "../drive/outlook.ts";
import type { Session } from "../drive/session.ts";
import { RoundButton } from "../screens/parts.tsx";
import { distance, say, time } from "../wording/phone-locale.ts";
import { StopButtons } from "./stop-buttons.tsx";
import { isOpen, keyOfStop, type Stop } from "./stops.ts";
import { latenessOf, nameOf, particularsOf, windowOf } from "./wording.ts";

interface Props {
  session: Session;
  outlook: Outlook;
  stops: Stop[];
  next: Stop;
  onList: () => void;
  onMenu: () => void;
}

/** Under way on a round: the next stop, and the one after it that will be most late. */
export function StopBar({ session, outlook, stops, next, onList, onMenu }: Props) {
  const now = session.clock.now();
  const beyondM = stops.slice(next.leg + 1).reduce((sum, { distanceM }) => sum + distanceM, 0);
  const arriveAt = Math.max(now, Date.parse(next.arriveAt));
  const whereabouts =
    next.progress === "at"
      ? []
      : [distance(Math.max(0, outlook.remainingM - beyondM)), say("arrivalAt", { at: time(arriveAt, now) })];
  const [latest] = stops.filter((stop) => stop !== next && isOpen(stop)).sort((a, b) => b.lateS - a.lateS);

  return (
    <section class="sheet stop-bar" aria-label={say("nextStop")}>
      <header class="heading-row">
        <div class="lines">
          <small>
            {[say("stopOf", { number: String(next.leg + 1), count: String(stops.length) }), windowOf(next, now)]
              .filter(Boolean)
              .join(" · ")}
          </small>
          <h1 dir="auto">{nameOf(next)}</h1>
          {particularsOf(next) && <small dir="auto">{particularsOf(next)}</small>}
        </div>
        <RoundButton icon="list" label={say("todaysStops")} onClick={onList} />
        <RoundButton icon="menu" label={say("options")} onClick={onMenu} />
      </header>
      {(whereabouts.length > 0 || next.lateS > 0) && (
        <p class="ahead">
          {whereabouts.join(" · ")} {next.lateS > 0 && <em class="late">{latenessOf(next)}</em>}
        </p>
      )}
      {latest?.lateS > 0 && (
        <p class="ahead">
          <span dir="auto">{nameOf(latest)}</span> <em class="late">{latenessOf(latest)}</em>
        </p>
      )}
      {outlook.phase === "break" ? (
        <footer class="actions">
          <button class="primary" onClick={() => session.act((drive) => drive.endBreak())}>
            <Icon name="go" />
            {say("driveOn")}
          </button>
        </footer>
      ) : (
        <StopButtons key={keyOfStop(next)} session={session} stop={next} />
      )}
    </section>
  );
}
