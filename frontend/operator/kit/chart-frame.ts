/** What all charts over time share: the size of their text, their axes, and how they sit in the page. */
import uPlot from "uplot";
import { FONT } from "../../map/palette.ts";
import type { Desk } from "../desk.ts";

/** The size of text for which a chart's lengths are given. A wall has larger. */
export const BASE_FONT_PX = 14;

export type ChartOptions = Omit<uPlot.Options, "width" | "height">;

/** `tickPx` is the room for each label of the time axis. */
export function axesOf({ time, palette }: Pick<Desk, "time" | "palette">, tickPx: number) {
  const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_PX;
  const font = FONT.replace(/^\d+/, (px) => String(Math.round(Number(px) * scale)));
  const axis: uPlot.Axis = {
    stroke: palette.label,
    font,
    gap: 4,
    ticks: { show: false },
    grid: { stroke: palette.grid, width: 1 },
  };
  const timeAxis: uPlot.Axis = {
    ...axis,
    size: 20 * scale,
    splits: (drawn, _axis, first, last) => time.ticks(first, last, Math.max(3, drawn.width / (tickPx * scale))),
    values: (_chart, ticks) => ticks.map(time.tick),
  };
  return { scale, font, axis, timeAxis };
}

/** Makes an empty chart that fills its holder until `unmount` is called. A click chooses a time. */
export function mountChart(holder: HTMLElement, options: ChartOptions, choose: (at: number) => void) {
  const size = () => ({ width: holder.clientWidth, height: holder.clientHeight });
  const plot = new uPlot({ ...size(), ...options }, [[], ...options.series.slice(1).map(() => [])], holder);
  plot.over.addEventListener("click", ({ offsetX }) => choose(Math.round(plot.posToVal(offsetX, "x") / 1000) * 1000));
  const resizing = new ResizeObserver(() => plot.setSize(size()));
  resizing.observe(holder);
  const unmount = () => {
    resizing.disconnect();
    plot.destroy();
  };
  return { plot, unmount };
}
