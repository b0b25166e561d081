import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { colourOf, type Colour } from "../../map/palette.ts";
import { useDesk } from "../desk.ts";
import { figure } from "../wording.ts";
import { axesOf, BASE_FONT_PX, mountChart, type ChartOptions } from "./chart-frame.ts";
import { markTimes, shadeCertainty } from "./chart-marks.ts";

const WHOLE_NUMBERS = [1, 10, 100, 1000, 10_000, 100_000].flatMap((power) => [power, 2 * power, 5 * power]);

export interface Series {
  label: string;
  /** Rising. Each series may have its own. */
  times: number[];
  /** `null` is a gap. */
  values: (number | null)[];
  /** Default: the next of the palette's series. */
  colour?: Colour;
  /** Each value holds until the next time. */
  stepped?: boolean;
  filled?: boolean;
  dashed?: boolean;
}

interface Props {
  /** What it shows, for a screen reader. */
  label: string;
  series: Series[];
  /** Default: the range of the time control. */
  from?: number;
  to?: number;
  heightPx?: number;
  /** Follows each value in the legend. */
  unit?: string;
  /** Writes a value, on the axis and in the legend. */
  format?: (value: number) => string;
  /** The axis has only whole numbers. */
  whole?: boolean;
}

function valueAt({ times, values, stepped }: Series, time: number): number | null {
  const index = times.findLastIndex((start) => start <= time);
  const [value, next] = [values[index] ?? null, values[index + 1] ?? null];
  if (time > times[times.length - 1]) return null;
  if (stepped || value === null || next === null) return value;
  return value + ((next - value) * (time - times[index])) / (times[index + 1] - times[index]);
}

function rangeOf(least: number | null, most: number | null): [number, number] {
  return [Math.min(0, (least ?? 0) * 1.1), Math.max(1, (most ?? 0) * 1.1)];
}

/**
 * Values over time. It marks the present and the chosen time, and tints what is not final. The legend gives the values
 * at the pointer, which all charts share, or else at the chosen time. A click chooses a time.
 */
export function TimeChart(props: Props) {
  const desk = useDesk();
  const { moment, time, palette } = desk;
  const { label, series, from = moment.from, to = moment.to, heightPx = 140, unit, whole } = props;
  const { format = (value: number) => figure(Math.round(value * 10) / 10) } = props;
  const element = useRef<HTMLDivElement>(null);
  const latest = useRef({ desk, from, to, format });
  latest.current = { desk, from, to, format };
  const chart = useRef<uPlot | undefined>(undefined);
  const [pointedAt, pointAt] = useState<number>();
  const colours = series.map(({ colour }, index) =>
    colourOf(palette, colour ?? palette.series[index % palette.series.length]),
  );
  const looks = JSON.stringify([
    colours,
    whole,
    series.map(({ stepped, filled, dashed }) => [stepped, filled, dashed]),
  ]);

  useEffect(() => {
    const holder = element.current;
    if (!holder) return;
    const { scale, font, axis, timeAxis } = axesOf({ time, palette }, 64);
    const pointed = (drawn: uPlot) =>
      (drawn.cursor.left ?? -1) < 0 ? undefined : drawn.posToVal(drawn.cursor.left ?? 0, "x");
    const options: ChartOptions = {
      padding: [16 * scale, 14 * scale, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, sync: { key: "time" } },
      scales: {
        x: { time: false, range: () => [latest.current.from, latest.current.to] },
        y: { range: (_chart, least, most) => rangeOf(least, most) },
      },
      axes: [
        timeAxis,
        {
          ...axis,
          size: (_chart, labels) => (10 + 6.5 * Math.max(3, ...(labels ?? []).map(({ length }) => length))) * scale,
          space: 24 * scale,
          values: (_chart, ticks) => ticks.map((tick) => latest.current.format(tick)),
          ...(whole && { incrs: WHOLE_NUMBERS }),
        },
      ],
      series: [
        {},
        ...series.map(({ stepped, filled, dashed }, index) => ({
          stroke: colours[index],
          fill: filled ? `${colours[index]}2e` : undefined,
          dash: dashed ? [5 * uPlot.pxRatio, 4 * uPlot.pxRatio] : undefined,
          width: 1.5 * scale,
          points: { show: false },
          ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        })),
      ],
      hooks: {
        drawAxes: [(drawn) => shadeCertainty(drawn, latest.current.desk.moment, palette)],
        draw: [
          (drawn) =>
            markTimes(
              drawn,
              latest.current.desk.moment,
              palette,
              font,
              latest.current.desk.knownAt === undefined ? "now" : "known",
            ),
        ],
        setCursor: [(drawn) => pointAt(pointed(drawn))],
      },
    };
    const { plot, unmount } = mountChart(holder, options, (at) => latest.current.desk.setAt(at));
    chart.current = plot;
    return unmount;
  }, [time, palette, looks]);

  useEffect(() => {
    if (series.length > 0) chart.current?.setData(uPlot.join(series.map(({ times, values }) => [times, values])));
  }, [time, palette, looks, series, from, to, moment.now, moment.at, moment.finalUntil]);

  const shownAt = pointedAt ?? moment.at;
  return (
    <figure class="chart">
      <div
        ref={element}
        style={{ height: `${heightPx / BASE_FONT_PX}rem` }}
        role="img"
        aria-label={`${label}, from ${time.minute(from)} to ${time.minute(to)}`}
      />
      <figcaption>
        {series.map((one, index) => {
          const value = valueAt(one, shownAt);
          return (
            <span key={index}>
              <i class={one.dashed ? "dashed" : undefined} style={{ color: colours[index] }} />
              {one.label} <b>{value === null ? "–" : `${format(value)}${unit ? ` ${unit}` : ""}`}</b>
            </span>
          );
        })}
        <time>{time.second(shownAt)}</time>
      </figcaption>
    </figure>
  );
}
