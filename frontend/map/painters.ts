import type { Painter, Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import type { Overlay } from "./overlay.ts";
import { colourOf, type Palette } from "./palette.ts";

/** By rank: the zoom from which a road is drawn, and its width at zoom 14. */
const LEAST_ZOOM = [0, 0, 9, 11, 14];
const ROAD_PX = [2.4, 2, 1.5, 1, 0.7];
/** By the weight of a band, at zoom 14. */
export const TRAFFIC_PX = [2.2, 2.8, 3.4, 4, 4.8];

export function isDrawn(network: Network, segment: number, zoom: number): boolean {
  return zoom >= LEAST_ZOOM[network.ranks[segment]] && !network.isRetired(segment);
}

function roadPx(rank: number, zoom: number): number {
  const px = ROAD_PX[rank] * Math.min(6, 1.55 ** (zoom - 14));
  // Up to one pixel, a canvas strokes several times as fast; zoomed out, that is most of the map.
  return zoom < 14 && rank >= 2 ? Math.min(1, Math.max(0.4, 1.2 * px)) : Math.max(1, px);
}

export function trafficPx(weight: number, zoom: number): number {
  return TRAFFIC_PX[weight] * Math.min(2, Math.max(0.5, 1.22 ** (zoom - 14)));
}

/** How far to the right of its centre line a segment is drawn: each direction of a two-way road on its own side. */
export function shiftOf(network: Network, segment: number, widthPx: number): number {
  return network.opposites[segment] < 0 ? 0 : network.side * (widthPx / 2 + 0.4);
}

function trace(
  { context, scale, leftPx, topPx }: Surface,
  { points, firsts }: Network,
  segment: number,
  shift: number,
) {
  const [first, last] = [firsts[segment], firsts[segment + 1] - 2];
  for (let at = first; at <= last; at += 2) {
    let x = points[at] * scale - leftPx;
    let y = points[at + 1] * scale - topPx;
    if (shift !== 0) {
      const before = Math.max(first, at - 2);
      const after = Math.min(last, at + 2);
      const alongX = points[after] - points[before];
      const alongY = points[after + 1] - points[before + 1];
      const length = Math.hypot(alongX, alongY) || 1;
      x -= (alongY / length) * shift;
      y += (alongX / length) * shift;
    }
    if (at === first) context.moveTo(x, y);
    else context.lineTo(x, y);
  }
}

/** A chevron in the middle of the segment, if the piece there is long enough to hold one. */
function traceArrow(surface: Surface, { points, firsts }: Network, segment: number, shift: number, size: number) {
  const { context, scale, leftPx, topPx } = surface;
  const at = firsts[segment] + 2 * ((firsts[segment + 1] - firsts[segment] - 2) >> 2);
  const [alongX, alongY] = [(points[at + 2] - points[at]) * scale, (points[at + 3] - points[at + 1]) * scale];
  const length = Math.hypot(alongX, alongY);
  if (length < 5 * size) return;
  const [unitX, unitY] = [alongX / length, alongY / length];
  const x = points[at] * scale - leftPx + alongX / 2 - unitY * shift;
  const y = points[at + 1] * scale - topPx + alongY / 2 + unitX * shift;
  context.moveTo(x - (unitX + unitY) * size, y - (unitY - unitX) * size);
  context.lineTo(x, y);
  context.lineTo(x - (unitX - unitY) * size, y - (unitY + unitX) * size);
}

function stroke({ context }: Surface, colour: string, widthPx: number, segments: number[], draw: (s: number) => void) {
  context.strokeStyle = colour;
  context.lineWidth = widthPx;
  context.lineCap = context.lineJoin = "round";
  context.beginPath();
  segments.forEach(draw);
  context.stroke();
}

export function paintRoads(network: Network, palette: Palette): Painter {
  return (surface) => {
    const { zoom, box } = surface;
    // The two directions of a road share one line.
    const visible = network.within(box, (s) => network.opposites[s] < s && isDrawn(network, s, zoom));
    for (let rank = ROAD_PX.length - 1; rank >= 0; rank--) {
      const segments = visible.filter((segment) => network.ranks[segment] === rank);
      stroke(surface, palette.roads[rank], roadPx(rank, zoom), segments, (s) => trace(surface, network, s, 0));
    }
  };
}

/** Roads as a driver expects them: wider, and with an edge once they are wide enough to show one. */
export function paintStreets(network: Network, palette: Palette, edge: string): Painter {
  return (surface) => {
    const { zoom, box } = surface;
    const visible = network.within(box, (s) => network.opposites[s] < s && isDrawn(network, s, zoom));
    const widthOf = (rank: number) => roadPx(rank, zoom) * (zoom < 14 ? 1 : 2.1);
    const pass = (paintOf: (rank: number) => string, extraPx: number) => {
      for (let rank = ROAD_PX.length - 1; rank >= 0; rank--) {
        const segments = visible.filter((segment) => network.ranks[segment] === rank);
        stroke(surface, paintOf(rank), widthOf(rank) + extraPx, segments, (s) => trace(surface, network, s, 0));
      }
    };
    if (zoom >= 14) pass(() => edge, zoom < 16 ? 1 : 2);
    pass((rank) => (zoom < 14 && rank >= 2 ? edge : palette.roads[rank]), 0);
  };
}

/** Shows which way the traffic goes. */
export function paintArrows(
  surface: Surface,
  network: Network,
  colour: string,
  segments: number[],
  widthPx: number,
): void {
  stroke(surface, colour, 1.2, segments, (s) =>
    traceArrow(surface, network, s, shiftOf(network, s, widthPx), widthPx / 2),
  );
}

/** A glow that lies under the traffic. */
export function paintSelection(network: Network, palette: Palette, segments: number[]): Painter {
  return (surface) => {
    const width = trafficPx(0, surface.zoom);
    const draw = (s: number) => trace(surface, network, s, shiftOf(network, s, 2 * width));
    stroke(surface, palette.selection, 2 * width + 7, segments, draw);
  };
}

export function paintHighlights(network: Network, palette: Palette, highlights: Overlay["segments"] = []): Painter {
  const groups = highlights.map(({ ids, ...look }) => ({ ...look, members: new Set(network.indexesOf(ids)) }));
  return (surface) => {
    for (const { members, colour, dashed, widthPx = trafficPx(3, surface.zoom) } of groups) {
      const segments = network.within(surface.box, (segment) => members.has(segment));
      const draw = (s: number) => trace(surface, network, s, shiftOf(network, s, widthPx));
      // The traffic shows between the dots.
      surface.context.setLineDash(dashed ? [0, 2.4 * widthPx] : []);
      stroke(surface, palette.ground, widthPx + 2, segments, draw);
      stroke(surface, colourOf(palette, colour), widthPx, segments, draw);
      surface.context.setLineDash([]);
    }
  };
}
