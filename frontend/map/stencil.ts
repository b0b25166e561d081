import type { Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { shiftOf, TRAFFIC_PX, trafficPx } from "./painters.ts";

const WEIGHTS = TRAFFIC_PX.length;
/** A bend that is nearer than this to the last one cannot be seen. */
const LEAST_PIECE_PX = 1.5;
/** A pixel that is covered less than this, of 255, is left out. */
const LEAST_COVER = 16;

/**
 * The pixels that each segment covers in one tile. Roads do not move when time does, so a segment is turned into pixels
 * once, when it first has traffic of a weight, and every later step only colours them.
 */
export class Stencil {
  /** Those that may touch the tile. Below, a segment is known by its place in this list. */
  readonly segments: Uint32Array;
  /** Runs of pixels: each has its length first, then for each pixel its index times 256 plus its cover. */
  runs = new Uint32Array(1 << 14);
  private used = 1;
  /** Where each segment's run begins, for each weight, or 0. */
  private readonly starts: Uint32Array;
  private readonly network: Network;
  private readonly surface: Surface;
  private readonly side: number;
  /** Pixels of the canvas to a CSS pixel. */
  private readonly density: number;

  constructor(network: Network, surface: Surface) {
    this.network = network;
    this.surface = surface;
    this.side = surface.context.canvas.width;
    this.density = surface.context.getTransform().a;
    this.segments = Uint32Array.from(network.within(surface.box)).sort();
    this.starts = new Uint32Array(this.segments.length * WEIGHTS);
  }

  /** Where a segment's run begins. It may replace `runs` with a larger array. */
  runOf(place: number, weight: number): number {
    return (this.starts[place * WEIGHTS + weight] ||= this.cut(this.segments[place], weight));
  }

  private cut(segment: number, weight: number): number {
    const { density, network } = this;
    const { points, firsts } = network;
    const { zoom, scale, leftPx, topPx } = this.surface;
    const widthPx = trafficPx(weight, zoom);
    const shift = shiftOf(network, segment, widthPx);
    const [first, last] = [firsts[segment], firsts[segment + 1] - 2];
    this.makeRoom(1);
    const start = this.used++;
    let [fromX, fromY] = [0, 0];
    for (let at = first; at <= last; at += 2) {
      const [before, after] = [Math.max(first, at - 2), Math.min(last, at + 2)];
      const [alongX, alongY] = [points[after] - points[before], points[after + 1] - points[before + 1]];
      const aside = shift / (Math.sqrt(alongX * alongX + alongY * alongY) || 1);
      // Less a half, so that whole numbers are the middles of pixels.
      const x = (points[at] * scale - leftPx - alongY * aside) * density - 0.5;
      const y = (points[at + 1] * scale - topPx + alongX * aside) * density - 0.5;
      if (at > first) {
        if (at < last && Math.abs(x - fromX) + Math.abs(y - fromY) < LEAST_PIECE_PX * density) continue;
        this.cover(fromX, fromY, x - fromX, y - fromY, (widthPx * density) / 2);
      }
      fromX = x;
      fromY = y;
    }
    this.runs[start] = this.used - start - 1;
    return start;
  }

  /** Adds the pixels of a straight piece with round ends. */
  private cover(fromX: number, fromY: number, alongX: number, alongY: number, radius: number): void {
    const { side } = this;
    const reach = radius + 0.5;
    const inverse = 1 / (alongX * alongX + alongY * alongY || 1);
    const top = Math.max(0, Math.ceil(fromY + Math.min(0, alongY) - reach));
    const bottom = Math.min(side - 1, Math.floor(fromY + Math.max(0, alongY) + reach));
    for (let y = top; y <= bottom; y++) {
      const toY = y - fromY;
      // Only the part of the piece that is within reach of this row can cover any of it.
      const oneX = alongY === 0 ? 0 : alongX * within01((toY - reach) / alongY);
      const otherX = alongY === 0 ? alongX : alongX * within01((toY + reach) / alongY);
      const left = Math.max(0, Math.ceil(fromX + Math.min(oneX, otherX) - reach));
      const right = Math.min(side - 1, Math.floor(fromX + Math.max(oneX, otherX) + reach));
      this.makeRoom(right - left + 1);
      for (let x = left; x <= right; x++) {
        const toX = x - fromX;
        const share = within01((toX * alongX + toY * alongY) * inverse);
        const offX = toX - share * alongX;
        const offY = toY - share * alongY;
        const cover = Math.min(255, (reach - Math.sqrt(offX * offX + offY * offY)) * 255) | 0;
        if (cover >= LEAST_COVER) this.runs[this.used++] = ((y * side + x) << 8) | cover;
      }
    }
  }

  private makeRoom(count: number): void {
    if (this.used + count <= this.runs.length) return;
    const larger = new Uint32Array(2 * this.runs.length);
    larger.set(this.runs);
    this.runs = larger;
  }
}

function within01(share: number): number {
  return share < 0 ? 0 : share > 1 ? 1 : share;
}
