import type { TripRevisions } from "../../../backend/protocol/insight.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import { request, tripPath } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Answered, Badge, Button, Card, Empty, Failed, Field, GuardedButton, Row } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { counted } from "../wording.ts";
import { STATUSES } from "./change-wording.ts";
import { RevisionStepper } from "./revision-stepper.tsx";
import "./trip.css";

const MOST_REVISIONS = 1000;

function Erasure({ path }: { path: string }) {
  const { select, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const erase = async () => {
    // It waits for an import that is running, so it has no time limit.
    await request(path, { method: "DELETE", signal: null });
    select({ trip: undefined });
    toast("The trip is erased.");
  };
  return (
    <Card>
      <p class="hint">Erasing cancels the trip if it is not over, and leaves only its counts. It cannot be undone.</p>
      {failure && <Failed failure={failure} />}
      <GuardedButton
        label="Erase this trip"
        sure="Erase it for good"
        busy={Boolean(busy)}
        onClick={() => run("erase", erase)}
      />
    </Card>
  );
}

function ChosenTrip({ id }: { id: string }) {
  const { select } = useDesk();
  const path = tripPath(id);
  const trip = useFigures<Trip>(path, {}, { everyMs: 2000 });
  const latest = trip.answer;
  // The revisions are many times as large as the trip, and are fetched again only when there is a new one.
  const history = useFigures<TripRevisions>(
    latest && `${path}/revisions`,
    { limit: Math.min(MOST_REVISIONS, latest?.revision ?? 1) },
    { everyMs: 3_600_000 },
  );
  const facts = latest && [
    latest.vehicle?.id && `Vehicle ${latest.vehicle.id}`,
    `Route: ${latest.policy.replace("-", " ")}`,
    counted(latest.revision, "revision"),
  ];
  const status = latest && STATUSES[latest.status];

  return (
    <>
      <Card
        title={id}
        subtitle={facts?.filter(Boolean).join(" · ")}
        actions={status && <Badge tone={status.tone}>{status.name}</Badge>}
        onClose={() => select({ trip: undefined })}
      />
      <Answered fetched={latest ? history : { failure: trip.failure }} loading="Reading its revisions…">
        {({ revisions }) => <RevisionStepper revisions={revisions} />}
      </Answered>
      {latest && <Erasure path={path} />}
    </>
  );
}

export function TripPanel() {
  const { selection, select } = useDesk();
  if (selection.trip) return <ChosenTrip key={selection.trip} id={selection.trip} />;
  const find = (event: SubmitEvent) => {
    event.preventDefault();
    select({ trip: (new FormData(event.target as HTMLFormElement).get("id") as string).trim() || undefined });
  };

  return (
    <Card>
      <Empty icon="route" title="No trip is chosen">
        Pick one from the deviations or from a road's trips, to step through its revisions.
      </Empty>
      <form onSubmit={find}>
        <Row>
          <Field label="Trip id">
            <input name="id" required maxLength={128} autocomplete="off" />
          </Field>
          <Button type="submit" icon="search">
            Find
          </Button>
        </Row>
      </form>
    </Card>
  );
}
