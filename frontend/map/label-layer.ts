import { DomUtil, type Map } from "leaflet";
import { TILE_PX } from "./canvas-layer.ts";
import { paintLabels, type Lettering } from "./labels.ts";
import type { Network, WorldBox } from "./network.ts";
import type { Palette } from "./palette.ts";

/** One canvas for the whole view, since a name cannot be placed well by a tile that sees only part of it. */
export class LabelLayer {
  private readonly map: Map;
  private readonly canvas = DomUtil.create("canvas", "layer-labels leaflet-zoom-hide");

  constructor(map: Map) {
    this.map = map;
    map.createPane("labels").append(this.canvas);
  }

  write(network: Network, palette: Palette, lettering?: Lettering): void {
    const { map, canvas } = this;
    const context = canvas.getContext("2d");
    if (!context) return;
    const { x: width, y: height } = map.getSize();
    const density = Math.min(2, devicePixelRatio);
    Object.assign(canvas, { width: width * density, height: height * density });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    context.scale(density, density);
    DomUtil.setPosition(canvas, map.containerPointToLayerPoint([0, 0]));
    const zoom = map.getZoom();
    const scale = TILE_PX * 2 ** zoom;
    const { x: leftPx, y: topPx } = map.getPixelBounds().getTopLeft();
    const box = [leftPx, topPx, leftPx + width, topPx + height].map((px) => px / scale) as WorldBox;
    paintLabels({ context, zoom, scale, leftPx, topPx, box }, network, palette, lettering);
  }
}
