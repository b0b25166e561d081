import type { Messages } from "../../../backend/protocol/insight.ts";
import { useDesk } from "../desk.ts";
import { Answered, Card, CertaintyBadge, Stat, Stats } from "../kit/index.ts";
import { useFigures, useInstant } from "../use-figures.ts";
import { counted, duration, figure, MINUTE_MS } from "../wording.ts";

function Method({ messages }: { messages: Messages }) {
  const { time } = useDesk();
  const { bookings, reports, heartbeats, drivingS, fixEveryS, advice } = messages;
  const heardFrom = Date.parse(messages.heartbeatsFrom);
  return (
    <details class="hint method">
      <summary>How this is counted</summary>
      <p>
        Vehicles were on the road for {duration(drivingS * 1000)} together, in which trackers would have sent a fix
        every {fixEveryS} s. Drivers sent {counted(bookings, "booking")}, {counted(reports, "report")} and{" "}
        {counted(heartbeats, "heartbeat")}.
      </p>
      <p>
        Not counted: the pings that keep a driver's socket open, refused or repeated reports, and{" "}
        {counted(advice, "revision")} that went to drivers.
        {heardFrom > Date.parse(messages.from) &&
          ` Nor are heartbeats before ${time.minute(heardFrom)} on ${time.day(heardFrom)}, since they are not stored.`}
      </p>
    </details>
  );
}

export function MessagesSaved() {
  const { time, clock } = useDesk();
  const { at, knownAt } = useInstant();
  // The future has sent nothing yet, and an hour's sum need not follow the slider by the second.
  const upTo = at === undefined || at >= (knownAt ?? clock.now) ? undefined : Math.floor(at / MINUTE_MS) * MINUTE_MS;
  const fetched = useFigures<Messages>("/v1/fleet/messages", { at: upTo, knownAt }, { everyMs: 10_000 });
  const { answer } = fetched;
  return (
    <Card
      label="Messages saved"
      title="Messages saved"
      subtitle={
        answer &&
        `${time.minute(Date.parse(answer.from))}–${time.minute(Date.parse(answer.to))}, against a fix every ${answer.fixEveryS} s`
      }
      actions={answer && <CertaintyBadge certainty={answer.certainty} />}
      busy={fetched.busy}
    >
      <Answered fetched={fetched}>
        {(messages) =>
          messages.savedShare === null ? (
            <p class="hint">Nobody drove in this hour, so there is nothing to compare.</p>
          ) : (
            <>
              <Stats>
                <Stat
                  label="Saved"
                  value={(100 * messages.savedShare).toFixed(1)}
                  unit="%"
                  tone={messages.savedShare > 0 ? "good" : "warning"}
                />
                <Stat label="Sent" value={figure(messages.sent)} testId="sent" />
                <Stat label="Instead of" value={figure(messages.fixes)} testId="fixes" />
              </Stats>
              <Method messages={messages} />
            </>
          )
        }
      </Answered>
    </Card>
  );
}
