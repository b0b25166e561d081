import type { Corridor, TravelTimes } from "../../../backend/protocol/corridors.ts";
import { useDesk } from "../desk.ts";
import { ComparedChart, type Values } from "../kit/compared-chart.tsx";
import { Answered, CertaintyBadge } from "../kit/index.ts";
import { inSteps, useFigures } from "../use-figures.ts";
import { minutesAndSeconds, toneOf } from "./travel-wording.ts";

/** Below this share of its length, it is said that the rest was assumed. */
const WELL_MEASURED = 0.8;

function minutesOf({ steps, to }: TravelTimes): Values {
  const values = steps.map(({ travelS }) => (travelS === null ? null : travelS / 60));
  return {
    times: [...steps.map(({ start }) => Date.parse(start)), Date.parse(to)],
    values: [...values, values[values.length - 1]],
    stepped: true,
  };
}

function Headline({ answer: { steps, freeFlowS, leastCount }, believed }: { answer: TravelTimes; believed: boolean }) {
  const { at, time } = useDesk();
  const step = steps.findLast(({ start }) => Date.parse(start) <= at) ?? steps[0];
  const { travelS, closed, measuredShare } = step;
  const tone = toneOf(step, freeFlowS);
  const facts = [
    `${believed ? "Believed for" : "Entering at"} ${time.minute(Date.parse(step.start))}`,
    travelS === null
      ? !closed && (leastCount ? `fewer than ${leastCount} drove it` : "nobody drove it")
      : `${(travelS / freeFlowS).toFixed(1)} × free flow`,
    travelS !== null && measuredShare < WELL_MEASURED && `${Math.round(100 * measuredShare)} % of it measured`,
  ];
  return (
    <div class="travel-headline">
      <b class={tone && `tone-${tone}`}>
        <span data-testid="travel-time">{closed ? "Closed" : travelS === null ? "–" : minutesAndSeconds(travelS)}</span>
        {travelS !== null && <small> min</small>}
      </b>
      <span class="hint">{facts.filter(Boolean).join(" · ")}</span>
      <CertaintyBadge certainty={step.certainty} />
    </div>
  );
}

export function TravelTime({ corridor }: { corridor: Corridor }) {
  const { moment, knownAt } = useDesk();
  const [path, query] = [`/v1/corridors/${corridor.id}/travel-times`, inSteps(moment.from, moment.to)];
  const happened = useFigures<TravelTimes>(path, query, { everyMs: 5000 });
  const believed = useFigures<TravelTimes>(knownAt === undefined ? undefined : path, { ...query, knownAt }).answer;
  return (
    <Answered fetched={happened} loading="Timing the corridor…">
      {(answer) => {
        const times = [Date.parse(answer.from), Date.parse(answer.to)];
        const values = times.map(() => answer.freeFlowS / 60);
        return (
          <>
            <Headline answer={believed ?? answer} believed={believed !== undefined} />
            <ComparedChart
              label="Travel time in minutes"
              name="Travel time"
              unit="min"
              filled
              heightPx={believed ? 120 : 185}
              format={(minutes) => minutesAndSeconds(minutes * 60)}
              happened={minutesOf(answer)}
              believed={believed && minutesOf(believed)}
              beside={[{ label: "Free flow", times, values, colour: "neutral", dashed: true }]}
            />
          </>
        );
      }}
    </Answered>
  );
}
