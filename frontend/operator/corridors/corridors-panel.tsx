import { useState } from "preact/hooks";
import type { Corridor, Corridors, TravelTimes } from "../../../backend/protocol/corridors.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Empty, List, ListRow, Notice } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { distance, MINUTE_MS } from "../wording.ts";
import { ChosenCorridor } from "./chosen-corridor.tsx";
import "./corridors.css";
import { NewCorridor } from "./new-corridor.tsx";
import { minutesAndSeconds, toneOf } from "./travel-wording.ts";

/** Other operators' corridors appear within this long. */
const LIST_EVERY_MS = 30_000;

function CorridorRow({ corridor, selected, onClick }: { corridor: Corridor; selected: boolean; onClick: () => void }) {
  const { at, knownAt } = useDesk();
  const from = Math.floor(at / MINUTE_MS) * MINUTE_MS;
  const query = { from, to: from + MINUTE_MS, knownAt };
  const { answer } = useFigures<TravelTimes>(`/v1/corridors/${corridor.id}/travel-times`, query, { everyMs: 15_000 });
  const step = answer?.steps[0];
  const travel = step?.closed ? "Closed" : typeof step?.travelS === "number" ? minutesAndSeconds(step.travelS) : "–";
  const tone = answer && step && toneOf(step, answer.freeFlowS);
  return (
    <ListRow
      title={corridor.name}
      detail={`${distance(corridor.lengthM)} · free ${minutesAndSeconds(corridor.freeFlowS)}`}
      value={<span class={tone && `tone-${tone}`}>{travel}</span>}
      {...{ selected, onClick }}
    />
  );
}

export function CorridorsPanel() {
  const { selection, select, focus, network, dataset, operates } = useDesk();
  const [writes, setWrites] = useState(0);
  const [isAdding, setAdding] = useState(false);
  /** Gone before the list says so, and not to be asked about meanwhile. */
  const [deleted, setDeleted] = useState<string>();
  const fetched = useAnswer<Corridors>("/v1/corridors", { version: writes, everyMs: LIST_EVERY_MS });
  const reload = () => setWrites((count) => count + 1);
  const show = ({ id, geometry }: Corridor) => {
    select({ corridor: id });
    focus(network.boxAround(geometry.coordinates));
  };
  const add = operates && (
    <Button kind="primary" icon="plus" onClick={() => setAdding(true)}>
      New corridor
    </Button>
  );

  if (isAdding) {
    const done = (saved?: Corridor) => {
      setAdding(false);
      reload();
      if (saved) show(saved);
    };
    return <NewCorridor onDone={done} />;
  }
  return (
    <Answered fetched={fetched}>
      {(answer) => {
        const corridors = answer.corridors.filter(({ id }) => id !== deleted);
        const chosen = corridors.find(({ id }) => id === selection.corridor) ?? corridors.at(0);
        if (!chosen) {
          return (
            <Empty icon="corridor" title="No corridor is saved" action={add}>
              {operates
                ? "Save a route that matters, to watch its travel time against free flow and see where its queues form."
                : "An operator can save a route that matters, and its travel time is then shown here."}
            </Empty>
          );
        }
        const forget = () => {
          setDeleted(chosen.id);
          select({ corridor: undefined });
          reload();
        };
        return (
          <div class="corridors">
            <div class="saved">
              <List label="Saved corridors">
                {corridors.map((one) => (
                  <CorridorRow key={one.id} corridor={one} selected={one === chosen} onClick={() => show(one)} />
                ))}
              </List>
              {add}
              {dataset !== undefined && (
                <Notice>Corridors show the city's traffic, not the data set on the map.</Notice>
              )}
            </div>
            <ChosenCorridor key={chosen.id} corridor={chosen} onRenamed={reload} onDeleted={forget} />
          </div>
        );
      }}
    </Answered>
  );
}
