import { useRef } from "preact/hooks";
import type { Corridor, Diagram } from "../../../backend/protocol/corridors.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Answered, Card, Check, Switch } from "../kit/index.ts";
import { inSteps, useFigures } from "../use-figures.ts";
import { counted, figure, MINUTE_MS } from "../wording.ts";
import { DiagramChart } from "./diagram-chart.tsx";

const NEAR_MS = 15 * MINUTE_MS;
const ROUND_MS = 5 * MINUTE_MS;
/** More lines than this hide the speeds under them. */
const MOST_TRAJECTORIES = 70;

export function TimeSpace({ corridor }: { corridor: Corridor }) {
  const { moment, knownAt, time } = useDesk();
  const [whole, setWhole] = useUrlState("corridors-whole");
  const [bare, setBare] = useUrlState("corridors-bare");
  // It stays put while the chosen time is well within it, so that a click does not move it from under the pointer.
  const middle = useRef(-Infinity);
  if (Math.abs(moment.at - middle.current) > NEAR_MS - MINUTE_MS)
    middle.current = Math.round(moment.at / ROUND_MS) * ROUND_MS;
  const range = whole
    ? inSteps(moment.from, moment.to)
    : { from: middle.current - NEAR_MS, to: middle.current + NEAR_MS, stepS: 30 };
  const query = { ...range, knownAt, trajectories: MOST_TRAJECTORIES };
  const fetched = useFigures<Diagram>(`/v1/corridors/${corridor.id}/diagram`, query, { everyMs: 10_000 });
  const { trips = 0, trajectories = [] } = fetched.answer ?? {};
  const sample = trajectories.length < trips ? `${figure(trajectories.length)} of ` : "";

  return (
    <Card
      title={`Time and space${knownAt === undefined ? "" : `, as believed at ${time.minute(knownAt)}`}`}
      actions={
        <>
          <Check
            label={`${sample}${counted(trips, "trip")}`}
            checked={!bare}
            onChange={(shown) => setBare(shown ? undefined : "1")}
          />
          <Switch
            label="Range of the diagram"
            options={{ near: "30 min", whole: "All" }}
            value={whole ? "whole" : "near"}
            onChange={(next) => setWhole(next === "whole" ? "1" : undefined)}
          />
        </>
      }
    >
      <Answered fetched={fetched} loading="Drawing the diagram…">
        {(diagram) => <DiagramChart {...{ diagram, corridor }} paths={!bare} />}
      </Answered>
    </Card>
  );
}
