import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { Icon, type IconName } from "../../icon.tsx";
import type { Drive } from "../drive/drive.ts";
import type { Outlook } from "../drive/outlook.ts";
import type { Stop } from "../shift/stops.ts";
import { nameOf } from "../shift/wording.ts";
import { distance, say, sayStep, time } from "../wording/phone-locale.ts";
import { ManoeuvreIcon } from "./manoeuvre-icon.tsx";

interface Props {
  drive: Drive;
  outlook: Outlook;
  /** On a round, the one that the vehicle is at or heading for. */
  stop?: Stop;
  now: number;
  offline: boolean;
  keepsLeft: boolean;
}

function Pause({ icon, turn, title, text }: { icon: IconName; turn?: number; title: string; text?: string }) {
  return (
    <section class="banner paused" role="status">
      <div>
        <Icon name={icon} turn={turn} />
        <p>
          <strong>{title}</strong>
          {text}
        </p>
      </div>
    </section>
  );
}

export function Banner({
  drive: { state, route },
  outlook: { phase, guidance, wayBack },
  stop,
  now,
  offline,
  keepsLeft,
}: Props) {
  const { name } = state.destination;
  if (phase === "break") return <Pause icon="break" title={say("breakUntil", { at: time(state.breakUntil ?? now) })} />;
  if (stop?.progress === "at") return <Pause icon="pin" title={say("arrived")} text={nameOf(stop)} />;
  if (phase === "waiting" && !stop)
    return <Pause icon="clock" title={say("leaveAt", { at: time(route.departAt, now) })} text={name} />;
  if (wayBack && offline) {
    const text = `${say("headBack")} · ${distance(wayBack.awayM)}`;
    return <Pause icon="go" turn={wayBack.turn} title={say("offRoute")} text={text} />;
  }
  if (phase === "astray") return <Pause icon="route" title={say("offRoute")} text={say("rerouting")} />;
  if (phase === "arrived" || !guidance) return null;
  const { step, inM, following } = guidance;
  return (
    <section class="banner" aria-label={say("nextManoeuvre")}>
      <div>
        <ManoeuvreIcon {...{ step, keepsLeft }} />
        <p>
          {inM >= 5 && <strong>{distance(inM)}</strong>}
          <span dir="auto" aria-live="polite">
            {stop && step.type === "arrive" ? nameOf(stop) : sayStep(step)}
          </span>
        </p>
      </div>
      {following && (
        <p class="then">
          {say("then")}
          <ManoeuvreIcon step={following} keepsLeft={keepsLeft} />
          <span dir="auto">{(following.type !== "arrive" && roadLabel(following.name)) || sayStep(following)}</span>
        </p>
      )}
    </section>
  );
}
