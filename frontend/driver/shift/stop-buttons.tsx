import { useEffect, useState } from "preact/hooks";
import { Icon } from "../../icon.tsx";
import type { Session } from "../drive/session.ts";
import { say } from "../wording/phone-locale.ts";
import type { Stop } from "./stops.ts";

/** The next stop's buttons come where the last one's were, and must not take the second half of a double tap. */
const SETTLE_MS = 700;

/** Give it the stop's key. Neither can be taken back, and Skip, being the rarer, asks first. */
export function StopButtons({ session, stop }: { session: Session; stop: Stop }) {
  const [asking, ask] = useState(false);
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const tell = (kind: "done" | "skipped") => () => {
    session.act((drive) => drive.settle(kind, stop));
    if (stop.isLast) session.end();
  };

  return asking ? (
    <footer class="actions">
      <button onClick={() => ask(false)}>{say("back")}</button>
      <button class="danger" onClick={tell("skipped")}>
        {say("confirmSkip")}
      </button>
    </footer>
  ) : (
    <footer class="actions">
      {session.drive?.trip.legs && (
        <button disabled={!settled} onClick={() => ask(true)}>
          {say("skip")}
        </button>
      )}
      <button class="primary" disabled={!settled} onClick={tell("done")}>
        <Icon name="check" />
        {say("done")}
      </button>
    </footer>
  );
}
