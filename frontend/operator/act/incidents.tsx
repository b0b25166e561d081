import { useEffect, useState } from "preact/hooks";
import type { Incident, IncidentPage } from "../../../backend/protocol/incidents.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Card, Empty, Icon, List, ListRow } from "../kit/index.ts";
import { DAY_MS, HOUR_MS } from "../wording.ts";
import { IncidentCard, StatusBadge } from "./incident-card.tsx";
import { IncidentForm } from "./incident-form.tsx";
import { effectOf, periodOf, roadsOf } from "./wording.ts";

const MOST_LISTED = 1000;
/** An incident comes with its whole shape, so the list is not fetched with every change of the log. */
const EVERY_MS = 3000;

function Rows({ label, incidents }: { label: string; incidents: Incident[] }) {
  const { select, focus, network, clock, time } = useDesk();
  const open = ({ id, geometry }: Incident) => {
    select({ incident: id });
    focus(network.boxAround(geometry.coordinates.flat()));
  };
  return (
    <>
      <List label={label}>
        {incidents.map((incident) => (
          <ListRow
            key={incident.id}
            lead={<Icon name={incident.effect === "closed" ? "closure" : "cone"} />}
            title={roadsOf(incident.roads)}
            detail={`${effectOf(incident)} ${periodOf(incident, clock.now, time)}`}
            value={<StatusBadge incident={incident} />}
            onClick={() => open(incident)}
          />
        ))}
      </List>
      {incidents.length === MOST_LISTED && <p class="hint">These are the oldest thousand.</p>}
    </>
  );
}

function Listing({ onNew }: { onNew: () => void }) {
  const { clock } = useDesk();
  const useListed = (query: { status: string; from?: number }) =>
    useAnswer<IncidentPage>(withQuery("/v1/incidents", { ...query, limit: MOST_LISTED }), { everyMs: EVERY_MS });
  const current = useListed({ status: "active,planned" });
  const ended = useListed({ status: "ended", from: Math.floor((clock.now - DAY_MS) / HOUR_MS) * HOUR_MS }).answer
    ?.incidents;
  const inForceFirst = (incidents: Incident[]) =>
    incidents.toReversed().sort((a, b) => a.status.localeCompare(b.status));

  return (
    <>
      <Card>
        <Button kind="primary" icon="plus" onClick={onNew}>
          New incident
        </Button>
        <Answered fetched={current}>
          {({ incidents }) =>
            incidents.length > 0 ? (
              <Rows label="Incidents in force or planned" incidents={inForceFirst(incidents)} />
            ) : (
              <Empty icon="cone" title="No incident is in force or planned">
                Close a road, take a lane or lower a limit, and see what that would do before you apply it.
              </Empty>
            )
          }
        </Answered>
      </Card>
      {ended && ended.length > 0 && (
        <Card title="Ended in the last day">
          <Rows label="Ended incidents" incidents={ended.toReversed()} />
        </Card>
      )}
    </>
  );
}

export function Incidents() {
  const { incident } = useDesk().selection;
  const [drafting, setDrafting] = useState(false);
  useEffect(() => void (incident && setDrafting(false)), [incident]);
  if (incident) return <IncidentCard key={incident} id={incident} />;
  return drafting ? <IncidentForm onClose={() => setDrafting(false)} /> : <Listing onNew={() => setDrafting(true)} />;
}
