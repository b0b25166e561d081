import { GridLayer, type Coords } from "leaflet";
import type { WorldBox } from "./network.ts";

export const TILE_PX = 256;
/** Large tiles, because a road that crosses a tile's edge is traced once for each side. */
const CANVAS_PX = 512;
/** More than half of the widest stroke plus its shift to one side. */
const BLEED_PX = 24;

/** A canvas, and the part of the world that it shows. */
export interface Surface {
  context: CanvasRenderingContext2D;
  zoom: number;
  /** CSS pixels to a unit of the world. */
  scale: number;
  /** The canvas's corner, in CSS pixels from the world's. */
  leftPx: number;
  topPx: number;
  /** Holds everything that could leave paint on the canvas. */
  box: WorldBox;
}

export type Painter = (surface: Surface) => void;

/** Tiles painted in the browser. A new painter paints over the same canvases, so a change does not flicker. */
export class CanvasLayer extends GridLayer {
  private painter?: Painter;
  private readonly surfaces = new Map<HTMLElement, Surface>();
  private readonly clears: boolean;

  /** Unless it `clears` a canvas first, the painter must cover what it painted before. */
  constructor(className: string, zIndex: number, { keepBuffer = 1, clears = true } = {}) {
    super({ className, zIndex, tileSize: CANVAS_PX, keepBuffer, updateWhenZooming: false, updateWhenIdle: false });
    this.clears = clears;
    this.on("tileunload", ({ tile }) => this.surfaces.delete(tile));
  }

  paintWith(painter: Painter): void {
    this.painter = painter;
    for (const surface of this.surfaces.values()) this.paint(surface);
  }

  protected override createTile({ x, y, z: zoom }: Coords): HTMLElement {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = Math.round(CANVAS_PX * Math.min(2, devicePixelRatio));
    const context = canvas.getContext("2d");
    if (!context) return canvas;
    const scale = TILE_PX * 2 ** zoom;
    const [leftPx, topPx] = [x * CANVAS_PX, y * CANVAS_PX];
    const edges = [leftPx - BLEED_PX, topPx - BLEED_PX, leftPx + CANVAS_PX + BLEED_PX, topPx + CANVAS_PX + BLEED_PX];
    const surface = { context, zoom, scale, leftPx, topPx, box: edges.map((px) => px / scale) as WorldBox };
    const begin = () => {
      context.scale(canvas.width / CANVAS_PX, canvas.width / CANVAS_PX);
      this.paint(surface);
    };
    // A browser that is short of memory takes a canvas away, and gives it back blank.
    canvas.addEventListener("contextrestored", begin);
    this.surfaces.set(canvas, surface);
    begin();
    return canvas;
  }

  private paint(surface: Surface): void {
    if (this.clears) surface.context.clearRect(0, 0, CANVAS_PX, CANVAS_PX);
    this.painter?.(surface);
  }
}
