import { useState } from "preact/hooks";
import type { RoadTrips as Answer } from "../../../backend/protocol/insight.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, List, ListRow } from "../kit/index.ts";
import { STATUSES } from "../trip/change-wording.ts";
import { useFigures, useInstant } from "../use-figures.ts";
import { TripsDuring } from "./trips-during.tsx";
import type { RoadTopic } from "./use-live-count.ts";

const [FIRST_SHOWN, MOST_SHOWN] = [10, 100];

export function RoadTrips({ topic, changes }: { topic: RoadTopic; changes: number }) {
  const { time, select } = useDesk();
  const { at, knownAt } = useInstant();
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const fetched = useFigures<Answer>("/v1/roads/trips", { ...topic, from: at, knownAt, limit }, { changes });

  return (
    <Answered fetched={fetched} loading="Finding its trips…">
      {({ total, trips, from, to }) => (
        <TripsDuring count={total} {...{ from, to }} testId="road-trips">
          <List label="Trips on it">
            {trips.map(({ id, vehicle, status, enterAt, arriveAt, towards }) => (
              <ListRow
                key={id}
                title={vehicle ?? id}
                detail={`${STATUSES[status].name}${towards ? ` · to ${towards}` : ""} · until ${time.minute(Date.parse(arriveAt))}`}
                value={
                  <>
                    <span class="hint">enters </span>
                    {time.second(Date.parse(enterAt))}
                  </>
                }
                onClick={() => select({ trip: id })}
              />
            ))}
          </List>
          {limit < Math.min(total, MOST_SHOWN) && (
            <Button kind="quiet" onClick={() => setLimit(MOST_SHOWN)}>
              Show {total > MOST_SHOWN ? `the first ${MOST_SHOWN}` : "all"}
            </Button>
          )}
        </TripsDuring>
      )}
    </Answered>
  );
}
