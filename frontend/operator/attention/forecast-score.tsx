import type { Score } from "../../../backend/protocol/forecast.ts";
import { useDesk } from "../desk.ts";
import { Answered, Card, CertaintyBadge } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { duration, figure, HOUR_MS, percent } from "../wording.ts";

const written = (share: number | null) => (share === null ? "–" : percent(share));

export function ForecastScore() {
  const { moment, clock, time } = useDesk();
  // Scores are kept by the hour.
  const hourEnd = (Math.floor(Math.min(moment.at, moment.now) / HOUR_MS) + 1) * HOUR_MS;
  const to = hourEnd < clock.now ? hourEnd : undefined;
  const fetched = useFigures<Score>("/v1/forecast/score", { to }, { everyMs: 15_000 });
  return (
    <Card
      label="Forecast score"
      title="How good the forecast is"
      subtitle={`Its mean error over the ${to === undefined ? "last day" : `day up to ${time.minute(to)}`}`}
      actions={<CertaintyBadge certainty={to !== undefined && to < clock.finalUntil ? "final" : "provisional"} />}
      busy={fetched.busy}
    >
      <Answered fetched={fetched}>
        {({ horizons }) =>
          horizons.every(({ passages, arrivals }) => passages + arrivals === 0) ? (
            <p class="hint">There is no score yet. A forecast is scored once the time that it foretold is final.</p>
          ) : (
            <>
              <table>
                <thead>
                  <tr>
                    <th scope="col">Ahead</th>
                    {["Travel time", "No forecast", "Arrival", "Drives"].map((name) => (
                      <th key={name} scope="col" class="number">
                        {name}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {horizons
                    .filter(({ passages, arrivals }) => passages + arrivals > 0)
                    .map(({ aheadMin, travelTimeError, freeFlowError, arrivalErrorS, passages }) => (
                      <tr key={aheadMin}>
                        <th scope="row">{aheadMin} min</th>
                        <td class="number">
                          <b>{written(travelTimeError)}</b>
                        </td>
                        <td class="number">{written(freeFlowError)}</td>
                        <td class="number">{arrivalErrorS === null ? "–" : duration(arrivalErrorS * 1000)}</td>
                        <td class="number">{figure(passages)}</td>
                      </tr>
                    ))}
                </tbody>
              </table>
              <p class="hint">
                “No forecast” takes the roads to be empty. A silent driver counts as on plan, which flatters the travel
                times; arrivals are only those reported.
              </p>
            </>
          )
        }
      </Answered>
    </Card>
  );
}
