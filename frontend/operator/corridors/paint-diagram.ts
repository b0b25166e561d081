import uPlot from "uplot";
import type { Corridor, Diagram } from "../../../backend/protocol/corridors.ts";
import type { Palette } from "../../map/palette.ts";

/** Each band is of speeds below a share of free flow, and has the map's colour of the same rank. */
export const SPEED_BANDS = [0.8, 0.6, 0.4, 0.25, 0.1];

export const freeColourOf = (palette: Palette) => palette.grid;

function colourAt(share: number, palette: Palette): string {
  return palette.traffic[SPEED_BANDS.findLastIndex((below) => share < below)] ?? freeColourOf(palette);
}

/** The cells, and over them the trajectories. */
export function paintDiagram(
  chart: uPlot,
  diagram: Diagram,
  { segments }: Corridor,
  palette: Palette,
  paths: boolean,
): void {
  const { ctx, bbox } = chart;
  const from = Date.parse(diagram.from);
  const xOf = (seconds: number) => chart.valToPos(from + seconds * 1000, "x", true);
  const yOf = (metres: number) => chart.valToPos(metres, "y", true);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();

  diagram.kmh.forEach((speeds, leg) => {
    const { fromM, toM, freeFlowKmh } = segments[leg];
    // On whole pixels, or the seams between cells would show.
    const [top, bottom] = [Math.round(yOf(toM)), Math.round(yOf(fromM))];
    speeds.forEach((kmh, step) => {
      if (kmh === null) return;
      const [left, right] = [step, step + 1].map((edge) => Math.round(xOf(edge * diagram.stepS)));
      ctx.fillStyle = kmh === 0 ? palette.tones.neutral : colourAt(kmh / freeFlowKmh, palette);
      ctx.fillRect(left, top, right - left, bottom - top);
    });
  });

  ctx.beginPath();
  for (const line of paths ? diagram.trajectories.flatMap(({ lines }) => lines) : []) {
    line.forEach(([seconds, metres], index) => ctx[index === 0 ? "moveTo" : "lineTo"](xOf(seconds), yOf(metres)));
  }
  ctx.strokeStyle = `${palette.accent}b0`;
  ctx.lineWidth = uPlot.pxRatio;
  ctx.setLineDash([]);
  ctx.stroke();
  ctx.restore();
}

/** Names the corridor's roads beside the parts that they make up, where there is room. */
export function nameRoads(chart: uPlot, { segments }: Corridor, palette: Palette, font: string): void {
  const { ctx, bbox } = chart;
  const roads: { name: string; fromM: number; toM: number }[] = [];
  for (const { name, fromM, toM } of segments) {
    const last = roads.at(-1);
    if (last && (name === last.name || name === "")) last.toM = toM;
    else roads.push({ name, fromM, toM });
  }
  const [left, gap] = [bbox.left + bbox.width, 4 * uPlot.pxRatio];
  const fontPx = parseFloat(font) * uPlot.pxRatio;
  ctx.save();
  ctx.font = font.replace(/^[\d.]+/, String(fontPx));
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  ctx.fillStyle = palette.label;
  for (const { name, fromM, toM } of roads) {
    const [top, bottom] = [chart.valToPos(toM, "y", true), chart.valToPos(fromM, "y", true)];
    ctx.fillRect(left + gap, top + 1, uPlot.pxRatio, Math.max(0, bottom - top - 2));
    if (bottom - top < fontPx) continue;
    const letters = [...name];
    const written = () => `${letters.join("")}${letters.length < [...name].length ? "…" : ""}`;
    while (letters.length > 0 && ctx.measureText(written()).width > ctx.canvas.width - left - 2.5 * gap) letters.pop();
    ctx.fillText(written(), left + 2.5 * gap, (top + bottom) / 2);
  }
  ctx.restore();
}
