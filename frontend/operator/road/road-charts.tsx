import { useMemo } from "preact/hooks";
import type { RoadSeries } from "../../../backend/protocol/insight.ts";
import type { Occupancy, Timeline } from "../../../backend/protocol/occupancy.ts";
import { peakOf, readIntervals, stepsOf } from "../../api/counts.ts";
import { toldCount } from "../access/small-counts.tsx";
import { useDesk } from "../desk.ts";
import { ComparedChart, type Values } from "../kit/compared-chart.tsx";
import { Answered, Card, Stat, Stats, TimeChart } from "../kit/index.ts";
import { inSteps, useFigures, useInstant, type Figures } from "../use-figures.ts";
import { duration } from "../wording.ts";
import type { LiveCount, RoadTopic } from "./use-live-count.ts";

interface Props {
  topic: RoadTopic;
  /** Moves when compensations have arrived. */
  changes: number;
}

const countOf = ({ answer }: Figures<Occupancy>) => answer?.segments.reduce((sum, { count }) => sum + count, 0);
const written = (count: number | undefined, leastCount?: number) =>
  count === undefined ? "–" : toldCount(count, leastCount);

/** A road can reach the least count while none of its segments does, so under one it is asked about as a whole. */
function useCount(topic: Props["topic"], at: number | undefined, changes: number): number | undefined {
  const { session, moment } = useDesk();
  const [whole, from, options] = [session.leastCount !== undefined, at ?? moment.at, { everyMs: 1000, changes }];
  const summed = countOf(useFigures(whole ? undefined : "/v1/occupancy", { ...topic, at }, options));
  const { answer } = useFigures<Timeline>(
    whole ? "/v1/occupancy/timeline" : undefined,
    { ...topic, from, to: from + 1 },
    options,
  );
  return summed ?? (answer && (answer.intervals.at(0)?.count ?? 0));
}

export function RoadFigures({ topic, live, changes }: Props & { live: LiveCount }) {
  const { moment, time, knownAt, clock, session } = useDesk();
  const { at } = useInstant();
  const count = useCount(topic, at, changes);
  const believed = countOf(useFigures(knownAt === undefined ? undefined : "/v1/occupancy", { ...topic, at, knownAt }));
  const when = moment.live && knownAt === undefined ? "now" : `at ${time.second(moment.at)}`;

  if (knownAt !== undefined) {
    const difference = count === undefined || believed === undefined ? undefined : count - believed;
    return (
      <Stats>
        <Stat
          label={moment.at > clock.now ? "Expected now" : "Happened"}
          value={written(count)}
          note={when}
          testId="road-count"
        />
        <Stat
          label="Believed"
          value={written(believed)}
          note={`as of ${time.second(knownAt)}`}
          testId="road-believed"
        />
        <Stat
          label="Difference"
          value={`${(difference ?? 0) > 0 ? "+" : ""}${written(difference).replace("-", "−")}`}
          note="vehicles"
          testId="road-difference"
        />
      </Stats>
    );
  }
  const until = Math.max(moment.to, moment.now + 1);
  const peak = live.table && peakOf(stepsOf([...live.table.values()], moment.now, until), moment.now);
  return (
    <Stats>
      <Stat label={`Vehicles ${when}`} value={written(count, session.leastCount)} testId="road-count" />
      <Stat
        label={`Peak ahead${peak?.count ? `, at ${time.minute(peak.time)}` : ""}`}
        value={written(peak?.count, session.leastCount)}
        testId="road-peak"
      />
    </Stats>
  );
}

/** Each value holds for its step, and a last point closes the last step. */
function valuesOf({ steps, to }: RoadSeries, name: "vehicles" | "peak" | "kmh"): Values {
  const values = steps.map((step) => step[name]);
  return {
    times: [...steps.map(({ start }) => Date.parse(start)), Date.parse(to)],
    values: [...values, values[values.length - 1]],
    stepped: true,
  };
}

function Charts({ happened, believed }: { happened: RoadSeries; believed?: RoadSeries }) {
  const { count, speed } = useMemo(() => {
    const both = (name: "vehicles" | "kmh") => ({
      happened: valuesOf(happened, name),
      believed: believed && valuesOf(believed, name),
    });
    const times = [Date.parse(happened.from), Date.parse(happened.to)];
    const freeFlow = { label: "Free flow", times, values: times.map(() => happened.freeFlowKmh), dashed: true };
    const peak = { label: "Peak", ...valuesOf(happened, "peak"), colour: "#8793a6" };
    return {
      count: { ...both("vehicles"), beside: believed ? [] : [peak] },
      speed: { ...both("kmh"), beside: [{ ...freeFlow, colour: "neutral" }] },
    };
  }, [happened, believed]);

  return (
    <>
      <h4 class="chart-title">
        Vehicles <small>by {duration(happened.stepS * 1000)}</small>
      </h4>
      <ComparedChart label="Vehicles" name="Mean" filled heightPx={130} {...count} />
      <h4 class="chart-title">
        Speed{" "}
        <small>km/h; a gap where {happened.leastCount ? `fewer than ${happened.leastCount}` : "nobody"} drove</small>
      </h4>
      <ComparedChart label="Speed" name="Speed" heightPx={120} {...speed} />
    </>
  );
}

export function RoadCharts({ topic, changes }: Props) {
  const { moment, knownAt } = useDesk();
  const query = { ...topic, ...inSteps(moment.from, moment.to) };
  // Compensations bring it up to date. Besides, the forecast of its speed moves without any.
  const happened = useFigures<RoadSeries>("/v1/roads/series", query, { everyMs: 10_000, changes });
  const believed = useFigures<RoadSeries>(knownAt === undefined ? undefined : "/v1/roads/series", {
    ...query,
    knownAt,
  });
  return (
    <Answered fetched={happened} loading="Loading the timeline…">
      {(series) => <Charts happened={series} believed={believed.answer} />}
    </Answered>
  );
}

/** All that a data set of recorded traces can tell. */
export function RecordedCounts({ topic, dataset }: { topic: RoadTopic; dataset: string }) {
  const { moment, time } = useDesk();
  const range = inSteps(moment.from, moment.to);
  const count = countOf(useFigures("/v1/occupancy", { ...topic, dataset, at: moment.at }, { everyMs: 60_000 }));
  const timeline = useFigures<Timeline>("/v1/occupancy/timeline", { ...topic, dataset, ...range }, { everyMs: 60_000 });
  return (
    <Card>
      <Stats>
        <Stat label={`Recorded vehicles at ${time.second(moment.at)}`} value={written(count)} testId="road-count" />
      </Stats>
      <Answered fetched={timeline} loading="Loading the timeline…">
        {(answer) => {
          const { times, counts } = stepsOf(readIntervals(answer), range.from, range.to);
          return (
            <TimeChart
              label="Vehicles"
              whole
              series={[{ label: "Peak", times, values: counts, stepped: true, filled: true }]}
            />
          );
        }}
      </Answered>
    </Card>
  );
}
