import type { Painter, Surface } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { paintArrows, trafficPx } from "./painters.ts";
import type { Palette } from "./palette.ts";
import type { Band, Scale } from "./scales.ts";
import { Stencil } from "./stencil.ts";

/** Further out, the lines are too narrow to hold one. */
const ARROWS_FROM_ZOOM = 16;

/** `#rrggbb` as a pixel holds it, with red in the lowest byte and no alpha. */
function pixelOf(colour: string): number {
  const rgb = parseInt(colour.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

function bandOf(bands: Band[], value: number): number {
  let band = 0;
  while (band + 1 < bands.length && value >= bands[band + 1].least) band++;
  return band;
}

/** Where two lines meet, the cover is the larger of theirs, so a road of many segments shows no joints. */
function fill(pixels: Int32Array, runs: Uint32Array, start: number, colour: number): void {
  for (let at = start + 1, last = start + runs[start]; at <= last; at++) {
    const pixel = runs[at] >>> 8;
    const cover = runs[at] & 0xff;
    const under = pixels[pixel];
    if (cover >= under >>> 24) {
      pixels[pixel] = (cover << 24) | colour;
    } else {
      const redBlue = (((colour & 0xff00ff) * cover + (under & 0xff00ff) * (256 - cover)) >>> 8) & 0xff00ff;
      const green = (((colour & 0xff00) * cover + (under & 0xff00) * (256 - cover)) >>> 8) & 0xff00;
      pixels[pixel] = (under & 0xff000000) | redBlue | green;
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
    return (surface) => {
      const { context } = surface;
      const stencil = this.stencilOf(surface);
      const { segments } = stencil;
      const members = bands.map((): number[] => []);
      for (let place = 0; place < segments.length; place++) {
        const value = values[segments[place]];
        if (value !== 0) members[bandOf(bands, value)].push(place);
      }
      if (members.every(({ length }) => length === 0)) return;

      const side = context.canvas.width;
      if (this.image?.width !== side) this.image = new ImageData(side, side);
      const pixels = new Int32Array(this.image.data.buffer).fill(0);
      for (const band of lightestFirst) {
        const [colour, { weight }] = [pixelOf(bands[band].colour), bands[band]];
        for (const place of members[band]) {
          const start = stencil.runOf(place, weight);
          fill(pixels, stencil.runs, start, colour);
        }
      }
      context.putImageData(this.image, 0, 0);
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
