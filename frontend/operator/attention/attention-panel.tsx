import { SmallCounts } from "../access/small-counts.tsx";
import { useDesk } from "../desk.ts";
import { Button, Card, Empty } from "../kit/index.ts";
import type { Fleet } from "../../../backend/protocol/insight.ts";
import { useFigures, useInstant } from "../use-figures.ts";
import "./attention.css";
import { DeviationFeed } from "./deviation-feed.tsx";
import { BusiestRoads, FleetState } from "./fleet-state.tsx";
import { ForecastScore } from "./forecast-score.tsx";
import { Jams } from "./jams.tsx";
import { MessagesSaved } from "./messages-saved.tsx";

function LogAttention() {
  const { operates } = useDesk();
  const fleet = useFigures<Fleet>("/v1/fleet", useInstant(), { everyMs: 2000 });
  return (
    <>
      <SmallCounts />
      <Jams />
      <FleetState fleet={fleet} />
      {operates && <DeviationFeed />}
      {fleet.answer && <BusiestRoads busiest={fleet.answer.busiest} />}
      {operates && <MessagesSaved />}
      <ForecastScore />
    </>
  );
}

export function AttentionPanel() {
  const { dataset, setDataset } = useDesk();
  if (dataset === undefined) return <LogAttention />;
  const back = <Button onClick={() => setDataset(undefined)}>Back to the city's traffic</Button>;
  return (
    <Card>
      <Empty icon="layers" title="The map shows recorded traces" action={back}>
        A data set has no plans, so it has no coming jams and no deviations. Click a road for its counts.
      </Empty>
    </Card>
  );
}
