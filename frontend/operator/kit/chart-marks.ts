import uPlot from "uplot";
import type { Palette } from "../../map/palette.ts";
import type { Moment } from "../moment.ts";

function placeIn(chart: uPlot, time: number): number {
  const { left, width } = chart.bbox;
  return Math.min(left + width, Math.max(left, chart.valToPos(time, "x", true)));
}

/** Tints what is provisional and what is forecast, in the colours of their badges. */
export function shadeCertainty(chart: uPlot, { finalUntil, now }: Moment, { tones }: Palette): void {
  const { ctx, bbox } = chart;
  const [final, present] = [placeIn(chart, finalUntil), placeIn(chart, now)];
  ctx.save();
  ctx.fillStyle = `${tones.warning}24`;
  ctx.fillRect(final, bbox.top, present - final, bbox.height);
  ctx.fillStyle = `${tones.forecast}14`;
  ctx.fillRect(present, bbox.top, bbox.left + bbox.width - present, bbox.height);
  ctx.restore();
}

/** Rules the present, under its name, and the chosen time. */
export function markTimes(chart: uPlot, { now, at }: Moment, palette: Palette, font: string, present: string): void {
  const { ctx, bbox, scales } = chart;
  const isShown = (time: number) => (scales.x.min ?? 0) <= time && time <= (scales.x.max ?? 0);
  const rule = (time: number, width: number) =>
    ctx.fillRect(Math.round(placeIn(chart, time) - width / 2), bbox.top, width, bbox.height);
  ctx.save();
  if (isShown(now)) {
    ctx.fillStyle = palette.label;
    rule(now, uPlot.pxRatio);
    ctx.font = font.replace(/^[\d.]+/, (px) => String(Number(px) * uPlot.pxRatio));
    ctx.textAlign = "center";
    ctx.textBaseline = "bottom";
    ctx.fillText(present, placeIn(chart, now), bbox.top - uPlot.pxRatio);
  }
  if (at !== now && isShown(at)) {
    ctx.fillStyle = palette.accent;
    rule(at, 2 * uPlot.pxRatio);
  }
  ctx.restore();
}
