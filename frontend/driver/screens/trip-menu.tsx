import { useState } from "preact/hooks";
import type { IncidentKind } from "../../../backend/protocol/incident-reports.ts";
import type { Share } from "../../../backend/protocol/shares.ts";
import { tripPath } from "../../api/requests.ts";
import { Icon, type IconName } from "../../icon.tsx";
import { useReply } from "../device/use-reply.ts";
import type { Drive } from "../drive/drive.ts";
import type { Outlook } from "../drive/outlook.ts";
import type { Session } from "../drive/session.ts";
import { distance, duration, say, sayStep, time } from "../wording/phone-locale.ts";
import { ManoeuvreIcon } from "./manoeuvre-icon.tsx";
import { Failure, Heading, Row, Tile, Waiting } from "./parts.tsx";
import { POLICIES } from "./plan.tsx";

const BREAKS_S = [5, 15, 30, 45, 60, 120].map((minutes) => minutes * 60);
const INCIDENTS: [IncidentKind, IconName][] = [
  ["jam", "jam"],
  ["accident", "accident"],
  ["hazard", "alert"],
  ["roadworks", "cone"],
  ["closed", "closure"],
];

/** Each is also the phrase that heads it. */
export type MenuPage =
  | "options"
  | "policy"
  | "takeBreak"
  | "report"
  | "share"
  | "dataUse"
  | "directions"
  | "confirmCancel";

function ShareLink({ trip, now }: { trip: string; now: number }) {
  const { answer: share, error, retry } = useReply<Share>(`${tripPath(trip)}/shares`, {});
  const [copied, setCopied] = useState(false);
  if (error !== undefined) return <Failure error={error} onRetry={retry} />;
  if (!share) return <Waiting text={say("loading")} />;
  const url = new URL(share.url, location.href).href;
  // Either may be refused, and the link is then still there to be copied by hand.
  const copy = () =>
    void navigator.clipboard.writeText(url).then(
      () => setCopied(true),
      () => {},
    );
  const send = () => void navigator.share({ url }).catch(() => {});
  return (
    <>
      <p class="hint">{say("shareTerms", { at: time(share.expiresAt, now) })}</p>
      <input readOnly aria-label={say("share")} value={url} onFocus={({ currentTarget }) => currentTarget.select()} />
      <footer class="actions">
        {"clipboard" in navigator && (
          <button onClick={copy}>
            <Icon name={copied ? "check" : "copy"} />
            {say(copied ? "copied" : "copyLink")}
          </button>
        )}
        {"share" in navigator && (
          <button class="primary" onClick={send}>
            <Icon name="share" />
            {say("sendLink")}
          </button>
        )}
      </footer>
    </>
  );
}

interface Props {
  page: MenuPage;
  session: Session;
  drive: Drive;
  outlook: Outlook;
  keepsLeft: boolean;
  onPage: (page: MenuPage | undefined) => void;
  onSearch: () => void;
  onToast: (text: string) => void;
}

export function TripMenu({ page, session, drive, outlook, keepsLeft, onPage, onSearch, onToast }: Props) {
  const close = () => onPage(undefined);
  const doing = (action: () => void) => () => {
    session.act(action);
    close();
  };
  const report = (kind: IncidentKind) => {
    drive.reportIncident(kind);
    onToast(say("reported"));
  };
  const cancel = () => {
    doing(() => drive.cancel())();
    session.end();
  };
  const { ahead = [], inM = 0 } = outlook.guidance ?? {};
  // Where a round goes, and whether it does, is for the dispatcher to say.
  const isOwn = !drive.state.onShift;

  return (
    <section class="sheet" aria-label={say(page)}>
      <Heading title={say(page)} onClose={close} />
      {page === "options" && (
        <div class="tiles scrolls">
          {isOwn && <Tile icon="search" label={say("changeDestination")} onClick={onSearch} />}
          <Tile icon="route" label={say("policy")} onClick={() => onPage("policy")} />
          <Tile icon="list" label={say("directions")} onClick={() => onPage("directions")} />
          <Tile icon="break" label={say("takeBreak")} onClick={() => onPage("takeBreak")} />
          <Tile icon="alert" label={say("report")} onClick={() => onPage("report")} />
          {isOwn && <Tile icon="share" label={say("share")} onClick={() => onPage("share")} />}
          {isOwn && <Tile icon="pulse" label={say("dataUse")} onClick={() => onPage("dataUse")} />}
          {isOwn ? (
            <Tile icon="close" label={say("cancelTrip")} onClick={() => onPage("confirmCancel")} danger />
          ) : (
            <Tile icon="pause" label={say("endGuidance")} onClick={() => session.end()} />
          )}
        </div>
      )}
      {page === "policy" && (
        <ul class="scrolls">
          {POLICIES.map((policy) => (
            <Row
              icon={policy === drive.trip.policy ? "check" : "route"}
              label={say(policy)}
              onClick={doing(() => drive.replan({ policy }))}
            />
          ))}
        </ul>
      )}
      {page === "takeBreak" && (
        <div class="tiles scrolls">
          {BREAKS_S.map((seconds) => (
            <Tile icon="break" label={duration(seconds)} onClick={doing(() => drive.takeBreak(seconds * 1000))} />
          ))}
        </div>
      )}
      {page === "report" && (
        <div class="tiles scrolls">
          {INCIDENTS.map(([kind, icon]) => (
            <Tile icon={icon} label={say(kind)} onClick={doing(() => report(kind))} />
          ))}
        </div>
      )}
      {page === "share" && <ShareLink trip={drive.trip.id} now={session.clock.now()} />}
      {page === "dataUse" && (
        <>
          <p class="hint">{say("dataUseTerms")}</p>
          <ul class="scrolls">
            {[false, true].map((saves) => (
              <Row
                icon={saves === session.savesData ? "check" : "pulse"}
                label={say(saves ? "saveData" : "stayConnected")}
                onClick={doing(() => (session.savesData = saves))}
              />
            ))}
          </ul>
        </>
      )}
      {page === "directions" && (
        <ol class="scrolls">
          {ahead.map((step, index) => (
            <li class="row">
              <ManoeuvreIcon {...{ step, keepsLeft }} />
              <span class="step" dir="auto">
                {sayStep(step)}
              </span>
              <small>{distance(index === 0 ? inM : ahead[index - 1].distanceM)}</small>
            </li>
          ))}
        </ol>
      )}
      {page === "confirmCancel" && (
        <footer class="actions">
          <button onClick={close}>{say("keepDriving")}</button>
          <button class="danger" onClick={cancel}>
            {say("cancelTrip")}
          </button>
        </footer>
      )}
    </section>
  );
}
