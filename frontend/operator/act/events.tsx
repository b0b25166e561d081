import { useState } from "preact/hooks";
import type { BookedCrowds } from "../../../backend/protocol/crowds.ts";
import { request } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Card, Empty, Failed, GuardedButton, Icon, IconButton, List, ListRow } from "../kit/index.ts";
import { momentOf } from "../local-time.ts";
import { showOutcome } from "../outcome/outcome-panel.tsx";
import { counted, figure } from "../wording.ts";
import { EventForm } from "./event-form.tsx";
import { useAction } from "../use-action.ts";

type Booked = BookedCrowds["crowds"][number];

function stateOf({ status, progress, created, updated, unchanged, rejected, removed }: Booked, when: string): string {
  if (status === "running") return `Booking ${figure(progress.done)} of ${counted(progress.total, "trip")}…`;
  if (status === "undone") return `Withdrawn: ${counted(removed, "trip")} cancelled`;
  const booked = `${counted(created + updated + unchanged, "trip")} booked at ${when}`;
  if (status === "interrupted") return `Interrupted after ${booked}. Book it again under this name to finish.`;
  return rejected > 0 ? `${booked}; ${figure(rejected)} could not be` : booked;
}

export function Events() {
  const { version, clock, time, toast } = useDesk();
  const [drafting, setDrafting] = useState(false);
  const { busy, failure, run } = useAction();
  const fetched = useAnswer<BookedCrowds>("/v1/crowds", { version, everyMs: 1000 });
  const withdraw = (id: string) =>
    run(id, async () => {
      const { removed } = await request<Booked>(`/v1/crowds/${encodeURIComponent(id)}`, {
        method: "DELETE",
        signal: null,
      });
      toast(`${id}: ${counted(removed, "trip")} cancelled.`);
    });

  if (drafting) {
    const taken = fetched.answer?.crowds.filter(({ status }) => status !== "undone").map(({ id }) => id);
    return <EventForm taken={taken ?? []} onClose={() => setDrafting(false)} />;
  }
  return (
    <Card>
      <Button kind="primary" icon="plus" onClick={() => setDrafting(true)}>
        New event
      </Button>
      {failure && <Failed failure={failure} />}
      <Answered fetched={fetched}>
        {({ crowds }) =>
          crowds.length === 0 ? (
            <Empty icon="crowd" title="No event is booked">
              Add the traffic of a match or a concert. Try it first, then book it so that the forecast counts on it.
            </Empty>
          ) : (
            <List label="Events">
              {crowds
                .toSorted((a, b) => b.startedAt.localeCompare(a.startedAt))
                .map((crowd) => (
                  <ListRow
                    key={crowd.id}
                    lead={crowd.status === "running" ? <span class="spinner" /> : <Icon name="crowd" />}
                    title={crowd.id}
                    detail={stateOf(crowd, momentOf(crowd.startedAt, clock.now, time))}
                    actions={
                      crowd.status !== "undone" && (
                        <>
                          <IconButton
                            icon="history"
                            label={`Forecast and outcome of ${crowd.id}`}
                            onClick={() => showOutcome(crowd.id)}
                          />
                          <GuardedButton
                            label="Withdraw"
                            sure="Yes, cancel its trips"
                            busy={busy === crowd.id}
                            onClick={() => withdraw(crowd.id)}
                          />
                        </>
                      )
                    }
                  />
                ))}
            </List>
          )
        }
      </Answered>
    </Card>
  );
}
