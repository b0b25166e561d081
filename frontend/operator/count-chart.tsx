import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { countAt, type Steps } from "../api/counts.ts";
import { FONT, type Palette } from "../map/palette.ts";
import type { Moment } from "./moment.ts";
import { counted, type LocalTime } from "./wording.ts";

const WHOLE_NUMBERS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];

interface Props {
  steps: Steps;
  moment: Moment;
  time: LocalTime;
  palette: Palette;
}

/** Shades what is not yet final, and marks the present and the instant shown. */
function markMoment(chart: uPlot, { finalUntil, now, at, from, to }: Moment, palette: Palette): void {
  const { ctx, bbox } = chart;
  const x = (time: number) => chart.valToPos(Math.min(to, Math.max(from, time)), "x", true);
  const rule = (time: number) => ctx.fillRect(x(time) - uPlot.pxRatio / 2, bbox.top, uPlot.pxRatio, bbox.height);
  ctx.save();
  ctx.fillStyle = `${palette.label}22`;
  ctx.fillRect(x(finalUntil), bbox.top, x(now) - x(finalUntil), bbox.height);
  ctx.fillStyle = palette.label;
  rule(now);
  ctx.font = FONT.replace(/^\d+/, (px) => String(Number(px) * uPlot.pxRatio));
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  ctx.fillText("now", x(now), bbox.top - uPlot.pxRatio);
  ctx.fillStyle = palette.traffic[2];
  if (at !== now) rule(at);
  ctx.restore();
}

export function CountChart(props: Props) {
  const { steps, moment, time, palette } = props;
  const element = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const [chart, setChart] = useState<uPlot>();
  const [pointedAt, pointAt] = useState<number>();

  useEffect(() => {
    const holder = element.current;
    if (!holder) return;
    const size = () => ({ width: holder.clientWidth, height: holder.clientHeight });
    const axis = {
      stroke: palette.label,
      font: FONT,
      gap: 4,
      ticks: { show: false },
      grid: { stroke: palette.grid, width: 1 },
    };
    const options: uPlot.Options = {
      ...size(),
      padding: [16, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: { x: { time: false }, y: { range: (_chart, _least, most) => [0, Math.max(2, Math.ceil(most * 1.1))] } },
      axes: [
        {
          ...axis,
          size: 20,
          splits: (_chart, _axis, from, to) => time.ticks(from, to, 5),
          values: (_chart, ticks) => ticks.map(time.tick),
        },
        { ...axis, size: 28, space: 22, incrs: WHOLE_NUMBERS },
      ],
      series: [
        {},
        {
          stroke: palette.accent,
          fill: `${palette.accent}33`,
          width: 1,
          paths: uPlot.paths.stepped?.({ align: 1 }),
          points: { show: false },
        },
      ],
      hooks: {
        draw: [(drawn) => markMoment(drawn, latest.current.moment, palette)],
        setCursor: [
          (drawn) => pointAt((drawn.cursor.left ?? -1) < 0 ? undefined : drawn.posToVal(drawn.cursor.left ?? 0, "x")),
        ],
      },
    };
    const created = new uPlot(options, [latest.current.steps.times, latest.current.steps.counts], holder);
    const resizing = new ResizeObserver(() => created.setSize(size()));
    resizing.observe(holder);
    setChart(created);
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, [time, palette]);

  useEffect(() => chart?.setData([steps.times, steps.counts]), [chart, steps, moment.now, moment.at]);

  return (
    <div class="chart" role="img" aria-label={`Vehicles from ${time.minute(moment.from)} to ${time.minute(moment.to)}`}>
      <div ref={element} />
      {pointedAt !== undefined && (
        <output>
          {time.second(pointedAt)} · {counted(countAt(steps, pointedAt), "vehicle")}
        </output>
      )}
    </div>
  );
}
