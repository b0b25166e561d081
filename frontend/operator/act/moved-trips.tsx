import { useEffect, useState } from "preact/hooks";
import type { Incident, MovedTripList } from "../../../backend/protocol/incidents.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import { send, tripPath, withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Card, Empty, IconButton, List, ListRow, Stat, Stats } from "../kit/index.ts";
import { figure, seconds, signed } from "../wording.ts";
import { useActOverlay } from "./use-act-overlay.ts";
import { useAction } from "../use-action.ts";

/** Draws a trip's route as it is, and as it was when the incident was made. */
function Detour({ id, knownAt }: { id: string; knownAt: string }) {
  const { network, focus } = useDesk();
  const path = tripPath(id);
  const now = useAnswer<Trip>(path).answer;
  const before = useAnswer<Trip>(withQuery(path, { knownAt })).answer;
  useEffect(() => now && focus(network.boxAround(now.geometry.coordinates)), [now]);
  useActOverlay(
    () =>
      now && {
        dims: true,
        lines: [
          ...(before ? [{ positions: before.geometry.coordinates, colour: "warning", widthPx: 4, dashed: true }] : []),
          { positions: now.geometry.coordinates, className: "detour" },
        ],
        markers: [
          { position: now.start, text: "A" },
          { position: now.destination, text: "B" },
        ],
        legend: {
          title: "The trip's route",
          entries: [
            { colour: "warning", label: "Before" },
            { colour: "accent", label: "Now" },
          ],
        },
      },
    [now, before],
  );
  return null;
}

function AwaitingClock() {
  const { clock } = useDesk();
  const { busy, failure, run } = useAction();
  const step = () => run("step", () => send("PUT", "/v1/clock", { now: clock.now + 1000 }));
  return (
    <Empty
      icon="clock"
      title="The clock stands still"
      action={
        <Button busy={Boolean(busy)} onClick={step}>
          Move it on a second
        </Button>
      }
    >
      {failure ? failure.detail : "This server's clock is set by hand, and trips are moved when it next moves."}
    </Empty>
  );
}

export function MovedTrips({ incident }: { incident: Incident }) {
  const { version, clock, select } = useDesk();
  const [shown, show] = useState<string>();
  const fetched = useAnswer<MovedTripList>(`/v1/incidents/${encodeURIComponent(incident.id)}/trips`, { version });
  const waiting = clock.manual && Date.parse(incident.knownAt) >= clock.now;

  return (
    <Card title="Trips that it moved" label="Moved trips">
      {waiting && <AwaitingClock />}
      <Answered fetched={fetched}>
        {({ summary, trips }) =>
          trips.length === 0 ? (
            !waiting && (
              <Empty icon="route" title="None so far">
                Booked trips that it hinders are listed as they are revised. New trips are routed with it in mind.
              </Empty>
            )
          ) : (
            <>
              <Stats>
                <Stat label="Rerouted" value={figure(summary.rerouted)} testId="moved-rerouted" />
                <Stat
                  label="Blocked"
                  value={figure(summary.blocked)}
                  tone={summary.blocked > 0 ? "danger" : undefined}
                />
                <Stat label="Later, in all" value={signed(summary.laterS, seconds)} />
              </Stats>
              <p class="hint">
                {summary.trips > trips.length && `The ${trips.length} most changed of ${figure(summary.trips)}. `}
                Choose one to see its route before and after.
              </p>
              <List label="Trips that it moved">
                {trips.map(({ id, vehicle, rerouted, blocked, laterS }) => (
                  <ListRow
                    key={id}
                    title={id}
                    detail={[blocked ? "Blocked" : rerouted ? "New route" : "Same route", vehicle]
                      .filter(Boolean)
                      .join(" · ")}
                    value={signed(laterS, seconds)}
                    selected={id === shown}
                    onClick={() => show(id === shown ? undefined : id)}
                    actions={
                      <IconButton icon="right" label={`Open the trip ${id}`} onClick={() => select({ trip: id })} />
                    }
                  />
                ))}
              </List>
            </>
          )
        }
      </Answered>
      {shown && <Detour key={shown} id={shown} knownAt={incident.knownAt} />}
    </Card>
  );
}
