import type { FlowSeries, SegmentFlows, TurnFlow, TurnFlows } from "../../../backend/protocol/flows.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk } from "../desk.ts";
import { Answered, Stat, Stats, TimeChart } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { bound, HOUR_MS, roadTitle } from "../wording.ts";
import { COMPARED, FlowRow, FlowTable } from "./flow-table.tsx";
import { QUARTER_MS, type Period } from "./period.ts";
import { BASES, gehTone, modelled, vph } from "./wording.ts";

const EVERY = { everyMs: 15_000 };
const TURNS = { left: "Left", straight: "Straight on", right: "Right", "u-turn": "U-turn" };

function Approach({ turns }: { turns: TurnFlow[] }) {
  const { network } = useDesk();
  const [{ fromSegment, fromRoad }] = turns;
  const index = network.indexOf(fromSegment);
  const straight = turns.filter(({ turn }) => turn === "straight").sort((a, b) => a.angle - b.angle);
  const nameOf = (turn: TurnFlow) =>
    straight.length === 2 && straight.includes(turn)
      ? `Keep ${turn === straight[0] ? "left" : "right"}`
      : TURNS[turn.turn];
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={4}>
          From {roadLabel(fromRoad) || "an unnamed road"}
          {index !== undefined && `, ${bound(network.headingOf(index))}`}
        </th>
      </tr>
      {turns
        .toSorted((a, b) => Number(a.turn === "u-turn") - Number(b.turn === "u-turn") || a.angle - b.angle)
        .map((turn) => (
          <FlowRow key={turn.toSegment} flow={turn}>
            {nameOf(turn)} <small>{roadTitle(turn.toRoad)}</small>
          </FlowRow>
        ))}
    </tbody>
  );
}

function Turns({ segment, turns }: { segment: string; turns: TurnFlow[] }) {
  if (turns.length === 0) return <p class="hint">No road leads on from its end.</p>;
  const approaches = [...new Set([segment, ...turns.map(({ fromSegment }) => fromSegment)])]
    .map((approach) => turns.filter(({ fromSegment }) => fromSegment === approach))
    .filter(({ length }) => length > 0);
  return (
    <FlowTable label="Turning counts" headings={["Turn", ...COMPARED]}>
      {approaches.map((own) => (
        <Approach key={own[0].fromSegment} turns={own} />
      ))}
    </FlowTable>
  );
}

function Chart({ intervals }: FlowSeries) {
  const [from, to] = [Date.parse(intervals[0].start), Date.parse(intervals[intervals.length - 1].end)];
  // Both ends of each interval, or the last step before a gap would not be drawn.
  const times = intervals.flatMap(({ start, end }) => [Date.parse(start), Date.parse(end) - 1000]);
  const series = (
    [
      ["Modelled", "modelledVph"],
      ["Measured", "measuredVph"],
    ] as const
  ).map(([label, field]) => {
    const values = intervals.flatMap((interval) => [interval[field], interval[field]]);
    return { label, times, values, stepped: true };
  });
  if (series.every(({ values }) => values.every((value) => value === null))) return null;
  return <TimeChart label="Vehicles an hour, modelled and measured" {...{ series, from, to }} format={vph} whole />;
}

/** One segment's vehicles an hour, over time, and through the junction at its end. */
export function SegmentFlow({ segment, period }: { segment: string; period: Period }) {
  const hour = Math.floor(period.to / HOUR_MS) * HOUR_MS;
  const around = { from: hour - 3 * HOUR_MS, to: hour + 2 * HOUR_MS, intervalS: QUARTER_MS / 1000 };
  const now = useFigures<SegmentFlows>("/v1/flows", { segment, ...period }, EVERY);
  const series = useFigures<FlowSeries>("/v1/flows/series", { segment, ...around }, EVERY);
  const turning = useFigures<TurnFlows>("/v1/flows/turns", { segment, ...period }, EVERY);

  return (
    <Answered fetched={now}>
      {({ flows: [flow] }) => (
        <>
          <Stats>
            <Stat
              label="Modelled"
              value={modelled(flow)}
              note={`${vph(flow.declaredVph)} declared`}
              testId="flow-modelled"
            />
            <Stat
              label="Measured"
              value={vph(flow.measuredVph)}
              note={flow.measuredKmh === null ? "vehicles an hour" : `at ${Math.round(flow.measuredKmh)} km/h`}
              testId="flow-measured"
            />
            {flow.geh !== null && (
              <Stat label="GEH" value={flow.geh.toFixed(1)} tone={gehTone(flow.geh)} note="good under 5" />
            )}
          </Stats>
          <p class="hint">{BASES[flow.basis]}</p>
          {series.answer && <Chart {...series.answer} />}
          <h4 class="flow-title">Turning counts at its end, in vehicles an hour</h4>
          <Answered fetched={turning}>{({ turns }) => <Turns {...{ segment, turns }} />}</Answered>
        </>
      )}
    </Answered>
  );
}
