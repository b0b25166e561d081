import { Icon } from "../../icon.tsx";
import type { Drive } from "../drive/drive.ts";
import type { Outlook } from "../drive/outlook.ts";
import type { Session } from "../drive/session.ts";
import { distance, duration, say, time } from "../wording/phone-locale.ts";
import { RoundButton } from "./parts.tsx";

interface Props {
  session: Session;
  drive: Drive;
  outlook: Outlook;
  onWrongTurn: () => void;
  onMenu: () => void;
}

export function TripBar({ session, drive, outlook, onWrongTurn, onMenu }: Props) {
  const { phase, remainingS, remainingM, arriveAt } = outlook;
  const { simulation, destination, arrivedAt } = drive.state;
  const now = session.clock.now();

  if (arrivedAt !== undefined) {
    const tookS = (arrivedAt - drive.route.departAt) / 1000;
    return (
      <section class="sheet arrived">
        <Icon name="check" />
        <h1>{say("arrived")}</h1>
        <p>{destination.name}</p>
        <p class="hint">{[time(arrivedAt), duration(tookS), distance(drive.trip.distanceM)].join(" · ")}</p>
        <footer class="actions">
          <button class="primary" onClick={() => session.end()}>
            {say("done")}
          </button>
        </footer>
      </section>
    );
  }

  return (
    <section class="sheet">
      <header class="heading-row">
        <p class="lines summary">
          <strong>{duration(remainingS)}</strong>
          <span>
            {distance(remainingM)} · {say("arrivalAt", { at: time(arriveAt, now) })}
            {simulation && <em>{say("simulated")}</em>}
          </span>
        </p>
        <RoundButton icon="menu" label={say("options")} onClick={onMenu} />
      </header>
      {phase === "break" || phase === "waiting" ? (
        <footer class="actions">
          <button
            class="primary"
            onClick={() => session.act(() => (phase === "break" ? drive.endBreak() : drive.leaveNow()))}
          >
            <Icon name="go" />
            {say(phase === "break" ? "driveOn" : "now")}
          </button>
        </footer>
      ) : (
        simulation && (
          <footer class="actions">
            <button disabled={simulation.detour !== undefined} onClick={onWrongTurn}>
              <Icon name="turn" />
              {say("wrongTurn")}
            </button>
            <button onClick={() => session.act(() => drive.halt(!simulation.halted))}>
              <Icon name={simulation.halted ? "play" : "pause"} />
              {say(simulation.halted ? "driveOn" : "stop")}
            </button>
          </footer>
        )
      )}
    </section>
  );
}
