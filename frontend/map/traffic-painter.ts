import type { Painter, Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { paintArrows, trafficPx } from "./painters.ts";
import type { Palette } from "./palette.ts";
import type { Scale } from "./scales.ts";
import { Stencil } from "./stencil.ts";

/** Further out, the lines are too narrow to hold one. */
const ARROWS_FROM_ZOOM = 16;

/** `#rrggbb` as a pixel holds it, with red in the lowest byte and no alpha. */
function pixelOf(colour: string): number {
  const rgb = parseInt(colour.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

/** For each band, the places in `segments` of those whose value is in it. */
function sortIntoBands(segments: Uint32Array, values: Int16Array, leasts: number[]): number[][] {
  const members = leasts.map((): number[] => []);
  for (let place = 0; place < segments.length; place++) {
    const value = values[segments[place]];
    if (value === 0) continue;
    let band = 0;
    for (let next = 1; next < leasts.length; next++) band += Number(value >= leasts[next]);
    members[band].push(place);
  }
  return members;
}

/** Where two lines meet, the cover is the larger of theirs, so a road of many segments shows no joints. */
function blend(under: number, colour: number, cover: number): number {
  if (cover >= under >>> 24) return (cover << 24) | colour;
  return (
    (under & 0xff000000) |
    (((Math.imul(colour & 0xff00ff, cover) + Math.imul(under & 0xff00ff, 256 - cover)) >> 8) & 0xff00ff) |
    (((Math.imul(colour & 0xff00, cover) + Math.imul(under & 0xff00, 256 - cover)) >> 8) & 0xff00)
  );
}

function fill(pixels: Int32Array, runs: Int32Array, starts: number[], colour: number): void {
  for (let index = 0; index < starts.length; index++) {
    for (let at = starts[index] + 1, end = at + runs[at - 1]; at < end; at++) {
      const entry = runs[at];
      const under = pixels[entry >> 8];
      pixels[entry >> 8] = under === 0 ? (entry << 24) | colour : blend(under, colour, entry & 0xff);
    }
  }
}

/** Paints traffic by writing pixels through each tile's stencil, which is many times as fast as stroking its lines. */
export class TrafficPainter {
  private readonly network: Network;
  private readonly stencils = new WeakMap<CanvasRenderingContext2D, Stencil>();
  /** One for all tiles, which are painted in turn. */
  private image?: ImageData;

  constructor(network: Network) {
    this.network = network;
  }

  painterOf(values: Int16Array, { bands }: Scale, palette: Palette): Painter {
    const lightestFirst = [...bands.keys()].sort((a, b) => bands[a].weight - bands[b].weight);
    const leasts = bands.map(({ least }) => least);
    const colours = bands.map(({ colour }) => pixelOf(colour));
    return (surface) => {
      const { context } = surface;
      const stencil = this.stencilOf(surface);
      const { segments } = stencil;
      const members = sortIntoBands(segments, values, leasts);
      if (surface.zoom >= ARROWS_FROM_ZOOM) context.clearRect(0, 0, context.canvas.width, context.canvas.height);
      const starts = members.map((places, band) => stencil.runsOf(places, bands[band].weight));
      const { left, top, right, bottom } = stencil.reach;
      if (left > right) return;

      const side = context.canvas.width;
      if (this.image?.width !== side) this.image = new ImageData(side, side);
      const pixels = new Int32Array(this.image.data.buffer).fill(0, top * side, (bottom + 1) * side);
      for (const band of lightestFirst) fill(pixels, stencil.runs, starts[band], colours[band]);
      context.putImageData(this.image, 0, 0, left, top, right - left + 1, bottom - top + 1);

      if (surface.zoom < ARROWS_FROM_ZOOM) return;
      members.forEach((places, band) => {
        const shown = places.map((place) => segments[place]);
        paintArrows(surface, this.network, palette.ground, shown, trafficPx(bands[band].weight, surface.zoom));
      });
    };
  }

  private stencilOf(surface: Surface): Stencil {
    let stencil = this.stencils.get(surface.context);
    if (!stencil) this.stencils.set(surface.context, (stencil = new Stencil(this.network, surface)));
    return stencil;
  }
}
