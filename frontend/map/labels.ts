import type { Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { FONT, type Palette } from "./palette.ts";

/** By rank. */
const LEAST_ZOOM = [12, 13, 14, 16, 17];
/** From the centre line, clear of the traffic drawn there. */
const LIFT_PX = 12;
/** The room that a name keeps to itself, along and across. */
const CLEARANCE_PX = 26;

interface Spot {
  x: number;
  y: number;
}

export interface Lettering {
  font?: string;
  liftPx?: number;
  /** The heading that is at the top of the screen, so that no name is upside down. */
  bearing?: number;
}

/** Writes street names beside their roads: bigger roads first, each name once, none over another or off the edge. */
export function paintLabels(surface: Surface, network: Network, palette: Palette, lettering: Lettering = {}): void {
  const { font = FONT, liftPx = LIFT_PX, bearing = 0 } = lettering;
  const { context, zoom, scale, leftPx, topPx, box } = surface;
  const { names, ranks, points, firsts } = network;
  const [widthPx, heightPx] = [(box[2] - box[0]) * scale, (box[3] - box[1]) * scale];
  const candidates = network
    .within(
      box,
      (s) => names[s] !== "" && network.opposites[s] < s && !network.isRetired(s) && zoom >= LEAST_ZOOM[ranks[s]],
    )
    .map((segment) => {
      const [first, last] = [firsts[segment], firsts[segment + 1] - 2];
      const alongX = (points[last] - points[first]) * scale;
      const alongY = (points[last + 1] - points[first + 1]) * scale;
      const x = points[first] * scale - leftPx + alongX / 2;
      const y = points[first + 1] * scale - topPx + alongY / 2;
      return { segment, x, y, angle: Math.atan(alongY / alongX), length: Math.hypot(alongX, alongY) };
    })
    .filter(({ length }) => length > CLEARANCE_PX)
    .sort((a, b) => ranks[a.segment] - ranks[b.segment] || b.length - a.length);

  const written = new Set<string>();
  const taken: Spot[] = [];
  const isFree = ({ x, y }: Spot) =>
    Math.min(x, y, widthPx - x, heightPx - y) > LIFT_PX &&
    taken.every((spot) => Math.hypot(spot.x - x, spot.y - y) > CLEARANCE_PX);

  Object.assign(context, { font, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
  context.strokeStyle = palette.ground;
  context.fillStyle = palette.label;
  for (const { segment, x, y, angle } of candidates) {
    const name = names[segment];
    // On a bend, the middle of the chord is not on the road.
    const middle: [number, number] = [(x + leftPx) / scale, (y + topPx) / scale];
    if (written.has(name) || network.nearest(middle, 3 / scale, (s) => s === segment) === undefined) continue;
    const textPx = context.measureText(name).width;
    const spots = [-0.5, -0.25, 0, 0.25, 0.5].map((share) => ({
      x: x + Math.cos(angle) * textPx * share,
      y: y + Math.sin(angle) * textPx * share,
    }));
    if (!spots.every(isFree)) continue;
    written.add(name);
    taken.push(...spots);
    context.save();
    context.translate(x, y);
    context.rotate(Math.cos(angle - (bearing * Math.PI) / 180) < 0 ? angle + Math.PI : angle);
    context.strokeText(name, 0, -liftPx);
    context.fillText(name, 0, -liftPx);
    context.restore();
  }
}
