import type { Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { shiftOf, TRAFFIC_PX, trafficPx } from "./painters.ts";

const WEIGHTS = TRAFFIC_PX.length;
/** A bend that is nearer than this to the last one cannot be seen. */
const LEAST_PIECE_PX = 3;
const LONG_PX = 4;
/** A pixel that is covered no more than this, of 255, is left out. */
const LEAST_COVER = 16;

/**
 * The pixels that each segment covers in one tile. Roads do not move when time does, so a segment is turned into pixels
 * once, when it first has traffic of a weight, and every later step only colours them.
 */
export class Stencil {
  /** Those that may touch the tile. Below, a segment is known by its place in this list. */
  readonly segments: Uint32Array;
  /** Runs of pixels: each has its length first, then for each pixel its index times 256 plus its cover. */
  runs = new Int32Array(1 << 14);
  /** The box of pixels that holds every run, edges included. */
  readonly reach: { left: number; top: number; right: number; bottom: number };
  private used = 1;
  /** Where each segment's run begins, for each weight, or 0. */
  private readonly starts: Int32Array;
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
    this.reach = { left: this.side, top: this.side, right: -1, bottom: -1 };
    this.starts = new Int32Array(this.segments.length * WEIGHTS);
  }

  /** Where the runs of some segments begin. It may replace `runs` with a larger array. */
  runsOf(places: number[], weight: number): number[] {
    const { segments, starts } = this;
    const widthPx = trafficPx(weight, this.surface.zoom);
    const found: number[] = [];
    for (const place of places) found.push((starts[place * WEIGHTS + weight] ||= this.cut(segments[place], widthPx)));
    return found;
  }

  private cut(segment: number, widthPx: number): number {
    const { density, network } = this;
    const { points, firsts } = network;
    const { scale, leftPx, topPx } = this.surface;
    const shift = shiftOf(network, segment, widthPx);
    const first = firsts[segment];
    const last = firsts[segment + 1] - 2;
    this.makeRoom(1);
    const start = this.used++;
    let fromX = 0;
    let fromY = 0;
    for (let at = first, kept = first; at <= last; at += 2) {
      const movedPx = (Math.abs(points[at] - points[kept]) + Math.abs(points[at + 1] - points[kept + 1])) * scale;
      if (at > first && at < last && movedPx < LEAST_PIECE_PX) continue;
      const after = Math.min(last, at + 2);
      const alongX = points[after] - points[kept];
      const alongY = points[after + 1] - points[kept + 1];
      const aside = shift / (Math.sqrt(alongX * alongX + alongY * alongY) || 1);
      // Less a half, so that whole numbers are the middles of pixels.
      const x = (points[at] * scale - leftPx - alongY * aside) * density - 0.5;
      const y = (points[at + 1] * scale - topPx + alongX * aside) * density - 0.5;
      if (at > first) this.cover(fromX, fromY, x - fromX, y - fromY, (widthPx * density) / 2 + 0.5);
      fromX = x;
      fromY = y;
      kept = at;
    }
    this.runs[start] = this.used - start - 1;
    return start;
  }

  /** Adds the pixels of a straight piece with round ends. The cover falls to nothing at `radius` from it. */
  private cover(fromX: number, fromY: number, alongX: number, alongY: number, radius: number): void {
    const { side, reach } = this;
    const left = Math.max(0, Math.ceil(fromX + Math.min(0, alongX) - radius) | 0);
    const right = Math.min(side - 1, Math.floor(fromX + Math.max(0, alongX) + radius) | 0);
    const top = Math.max(0, Math.ceil(fromY + Math.min(0, alongY) - radius) | 0);
    const bottom = Math.min(side - 1, Math.floor(fromY + Math.max(0, alongY) + radius) | 0);
    if (left > right || top > bottom) return;
    reach.left = Math.min(reach.left, left);
    reach.right = Math.max(reach.right, right);
    reach.top = Math.min(reach.top, top);
    reach.bottom = Math.max(reach.bottom, bottom);

    const inverse = 1 / (alongX * alongX + alongY * alongY || 1);
    // Of a long piece, each row is searched only where the line crosses it.
    const isLong = right - left > LONG_PX && Math.abs(alongY) > 1;
    const slope = isLong ? alongX / alongY : 0;
    const spread = radius * Math.sqrt(1 + slope * slope);
    this.makeRoom((right - left + 1) * (bottom - top + 1) + 1);
    const { runs } = this;
    let { used } = this;
    for (let y = top; y <= bottom; y++) {
      const toY = y - fromY;
      const firstX = isLong ? Math.max(left, Math.ceil(fromX + toY * slope - spread) | 0) : left;
      const lastX = isLong ? Math.min(right, Math.floor(fromX + toY * slope + spread) | 0) : right;

      for (let x = firstX; x <= lastX; x++) {
        const toX = x - fromX;
        const share = within01((toX * alongX + toY * alongY) * inverse);
        const offX = toX - share * alongX;
        const offY = toY - share * alongY;
        const cover = (within01(radius - Math.sqrt(offX * offX + offY * offY)) * 255 + 0.5) | 0;
        // Written always and kept only if it counts, which needs no branch.
        runs[used] = ((y * side + x) << 8) | cover;
        used += (LEAST_COVER - cover) >>> 31;
      }
    }
    this.used = used;
  }

  private makeRoom(count: number): void {
    if (this.used + count <= this.runs.length) return;
    const larger = new Int32Array(2 * (this.used + count));
    larger.set(this.runs);
    this.runs = larger;
  }
}

/** Clamps without a branch. */
function within01(share: number): number {
  return (Math.abs(share) - Math.abs(share - 1) + 1) / 2;
}
