import { useState } from "preact/hooks";
import type { Incident } from "../../../backend/protocol/incidents.ts";
import { send } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Arriving, Badge, Button, Card, Failed, GuardedButton, IconButton, Row } from "../kit/index.ts";
import { IncidentForm } from "./incident-form.tsx";
import { MovedTrips } from "./moved-trips.tsx";
import { useActOverlay } from "./use-act-overlay.ts";
import { useAction } from "../use-action.ts";
import { effectOf, extentOf, periodOf, roadsOf } from "./wording.ts";

export function StatusBadge({ incident: { status, withdrawn } }: { incident: Incident }) {
  if (status === "ended") return <Badge>{withdrawn ? "Withdrawn" : "Ended"}</Badge>;
  return status === "active" ? <Badge tone="danger">In force</Badge> : <Badge tone="forecast">Planned</Badge>;
}

function Details({ incident, path, onEdit }: { incident: Incident; path: string; onEdit: () => void }) {
  const { network, clock, time, focus, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const { status, segments, description, source } = incident;
  const show = () => focus(network.boxAround(incident.geometry.coordinates.flat()));
  const end = async () => {
    const { withdrawn } = await send<Incident>("DELETE", path);
    toast(`${roadsOf(incident.roads)}: the incident is ${withdrawn ? "withdrawn" : "ended"}.`);
  };
  useActOverlay(
    () => ({ segments: [{ ids: segments, colour: status === "ended" ? "neutral" : "danger", widthPx: 7 }] }),
    [incident.revision, status],
  );

  return (
    <Card
      title={roadsOf(incident.roads)}
      label="Incident"
      subtitle={extentOf(segments, network)}
      actions={<StatusBadge incident={incident} />}
    >
      <p>
        <b>{effectOf(incident)}</b> {periodOf(incident, clock.now, time)}
      </p>
      {description && <p class="description">{description}</p>}
      {source && <p class="hint">From the feed {source}</p>}
      {failure && <Failed failure={failure} />}
      <Row>
        {status !== "ended" && (
          <>
            <Button icon="edit" onClick={onEdit}>
              Edit
            </Button>
            <GuardedButton
              label={status === "planned" ? "Withdraw" : "End now"}
              sure={status === "planned" ? "Yes, withdraw it" : "Yes, end it"}
              busy={Boolean(busy)}
              onClick={() => run("end", end)}
            />
          </>
        )}
        <IconButton icon="target" label="Show it on the map" onClick={show} />
      </Row>
    </Card>
  );
}

export function IncidentCard({ id }: { id: string }) {
  const { version, select } = useDesk();
  const path = `/v1/incidents/${encodeURIComponent(id)}`;
  const fetched = useAnswer<Incident>(path, { version });
  const [editing, setEditing] = useState(false);
  if (editing && fetched.answer) return <IncidentForm incident={fetched.answer} onClose={() => setEditing(false)} />;
  return (
    <Arriving>
      <div class="way-back">
        <Button kind="quiet" icon="back" onClick={() => select({ incident: undefined })}>
          All incidents
        </Button>
      </div>
      <Answered fetched={fetched}>
        {(incident) => (
          <>
            <Details {...{ incident, path }} onEdit={() => setEditing(true)} />
            <MovedTrips incident={incident} />
          </>
        )}
      </Answered>
    </Arriving>
  );
}
