import { useEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import type { Corridor, Diagram } from "../../../backend/protocol/corridors.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk } from "../desk.ts";
import { axesOf, mountChart, type ChartOptions } from "../kit/chart-frame.ts";
import { markTimes } from "../kit/chart-marks.ts";
import { CERTAINTIES, certaintyOf } from "../moment.ts";
import { distance } from "../wording.ts";
import { freeColourOf, nameRoads, paintDiagram, SPEED_BANDS } from "./paint-diagram.ts";

interface Props {
  diagram: Diagram;
  corridor: Corridor;
  paths: boolean;
}

/** The cell under the pointer, or else the slowest of the chosen time. */
function Readout({ diagram, corridor: { segments }, pointed }: Omit<Props, "paths"> & { pointed?: [number, number] }) {
  const { time, moment } = useDesk();
  const [at, metres] = pointed ?? [moment.at];
  const step = Math.floor((at - Date.parse(diagram.from)) / 1000 / diagram.stepS);
  const stepEnd = Date.parse(diagram.from) + (step + 1) * diagram.stepS * 1000;
  const cells = segments.map((segment, leg) => ({ ...segment, kmh: diagram.kmh[leg][step] ?? null }));
  const shareOf = ({ kmh, freeFlowKmh }: (typeof cells)[number]) => (kmh ?? Infinity) / freeFlowKmh;
  const cell =
    metres === undefined
      ? cells.reduce((slowest, other) => (shareOf(other) < shareOf(slowest) ? other : slowest))
      : (cells.find(({ toM }) => metres < toM) ?? cells[cells.length - 1]);
  const speed =
    cell.kmh === null
      ? "nobody drove"
      : cell.kmh === 0
        ? "closed"
        : `${cell.kmh < 1 ? "under 1" : Math.round(cell.kmh)} km/h`;
  const place =
    pointed || cell.kmh !== null ? `${pointed ? "" : "slowest on "}${roadLabel(cell.name) || "an unnamed road"}, ` : "";
  return (
    <p class="hint readout" data-testid="diagram-readout">
      {time.second(at)}, {CERTAINTIES[certaintyOf({ ...moment, at: stepEnd - 1 })].name.toLowerCase()}: {place}
      <b>{speed}</b>
    </p>
  );
}

/** Time runs to the right and the corridor upwards, so a steep line is a fast vehicle and a level one is standing. */
export function DiagramChart(props: Props) {
  const desk = useDesk();
  const { time, palette, moment } = desk;
  const { diagram, corridor, paths } = props;
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot | undefined>(undefined);
  const latest = useRef({ desk, ...props });
  latest.current = { desk, ...props };
  const [pointed, point] = useState<[number, number]>();
  const [from, to] = [Date.parse(diagram.from), Date.parse(diagram.to)];

  useEffect(() => {
    const holder = element.current;
    if (!holder) return;
    const { scale, font, axis, timeAxis } = axesOf({ time, palette }, 80);
    const draw = (drawn: uPlot) => {
      const { desk, diagram, corridor, paths } = latest.current;
      paintDiagram(drawn, diagram, corridor, palette, paths);
      nameRoads(drawn, corridor, palette, font);
      markTimes(drawn, desk.moment, palette, font, desk.knownAt === undefined ? "now" : "known");
    };
    const follow = (drawn: uPlot) => {
      const { left = -1, top = -1 } = drawn.cursor;
      point(left < 0 ? undefined : [drawn.posToVal(left, "x"), drawn.posToVal(top, "y")]);
    };
    const options: ChartOptions = {
      padding: [16 * scale, (drawn) => Math.min(120 * scale, 0.22 * drawn.width), 0, 0],
      legend: { show: false },
      cursor: { points: { show: false }, drag: { x: false, y: false } },
      scales: { x: { time: false }, y: { range: () => [0, latest.current.corridor.lengthM] } },
      axes: [
        timeAxis,
        {
          ...axis,
          size: 48 * scale,
          space: 30 * scale,
          values: (_chart, ticks) => ticks.map((metres) => (metres === 0 ? "A" : distance(metres))),
        },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw], setCursor: [follow] },
    };
    const { plot, unmount } = mountChart(holder, options, (at) => latest.current.desk.setAt(at));
    chart.current = plot;
    return unmount;
  }, [time, palette]);

  useEffect(
    () =>
      chart.current?.setData([
        [from, to],
        [0, corridor.lengthM],
      ]),
    [time, palette, diagram, paths, moment.now, moment.at],
  );

  const key = (colour: string, label: string) => (
    <span key={label}>
      <i style={{ color: colour }} />
      {label}
    </span>
  );
  return (
    <figure class="chart diagram">
      <div
        ref={element}
        role="img"
        aria-label={`Speed by distance and time, from ${time.minute(from)} to ${time.minute(to)}`}
      />
      <figcaption>
        {key(freeColourOf(palette), "Free")}
        {SPEED_BANDS.map((share, band) => key(palette.traffic[band], `<${100 * share}`))}
        <span>% of free flow</span>
        {diagram.kmh.some((speeds) => speeds.includes(0)) && key(palette.tones.neutral, "Closed")}
        <Readout {...{ diagram, corridor, pointed }} />
      </figcaption>
    </figure>
  );
}
