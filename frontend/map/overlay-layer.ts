import * as L from "leaflet";
import type { Position } from "../../backend/protocol/values.ts";
import { CanvasLayer } from "./canvas-layer.ts";
import { latLngOf } from "./leaflet-world.ts";
import type { Network } from "./network.ts";
import type { Marker, Overlay } from "./overlay.ts";
import { paintHighlights } from "./painters.ts";
import { colourOf, type Palette } from "./palette.ts";
import { text } from "./text.ts";

const PIN_PX = 26;
const DOT_PX = 14;

/** Draws overlays. One that stays is left alone, so that its markers keep the keyboard's focus. */
export class OverlayLayer {
  private readonly map: L.Map;
  private readonly network: Network;
  private readonly highlights = new CanvasLayer("layer-highlights", 4);
  private readonly drawn = new Map<Overlay, L.LayerGroup>();
  private palette?: Palette;

  constructor(map: L.Map, network: Network) {
    this.map = map;
    this.network = network;
  }

  show(palette: Palette, overlays: Overlay[]): void {
    const { map, drawn } = this;
    const gone = [...drawn.keys()].filter((overlay) => palette !== this.palette || !overlays.includes(overlay));
    for (const overlay of gone) {
      drawn.get(overlay)?.remove();
      drawn.delete(overlay);
    }
    const come = overlays.filter((overlay) => !drawn.has(overlay));
    for (const overlay of come) drawn.set(overlay, this.shapesOf(overlay, palette).addTo(map));
    this.palette = palette;
    map.getContainer().classList.toggle(
      "dimmed",
      overlays.some(({ dims }) => dims),
    );

    if (![...gone, ...come].some(({ segments }) => segments)) return;
    const segments = overlays.flatMap((overlay) => overlay.segments ?? []);
    this.highlights.paintWith(paintHighlights(this.network, palette, segments));
    if (segments.length > 0) this.highlights.addTo(map);
    else this.highlights.remove();
  }

  private readonly place = (position: Position): L.LatLng => latLngOf(this.network.project(position));

  private shapesOf({ polygons = [], lines = [], markers = [] }: Overlay, palette: Palette): L.LayerGroup {
    return L.layerGroup([
      ...polygons.map(({ ring, colour }) =>
        L.polygon(ring.map(this.place), {
          color: colourOf(palette, colour),
          weight: 2,
          fillOpacity: 0.14,
          interactive: false,
        }),
      ),
      ...lines.map(({ positions, colour, widthPx = 5, dashed, className }) =>
        L.polyline(positions.map(this.place), {
          color: colourOf(palette, colour),
          weight: widthPx,
          dashArray: dashed ? `1 ${2 * widthPx + 1}` : undefined,
          className,
          interactive: false,
        }),
      ),
      ...markers.map((marker, index) => this.pinOf(marker, palette, index)),
    ]);
  }

  private pinOf(
    { position, text: letters, title, colour, square, hollow, level = 0, onClick }: Marker,
    palette: Palette,
    index: number,
  ): L.Marker {
    const face = text(letters ?? "");
    face.style.setProperty("--pin", colourOf(palette, colour));
    face.classList.toggle("square", square === true);
    face.classList.toggle("hollow", hollow === true);
    const sizePx = letters ? PIN_PX : DOT_PX;
    const icon = L.divIcon({ className: "pin", html: face, iconSize: [sizePx, sizePx] });
    const pin = L.marker(this.place(position), {
      icon,
      // Leaflet stacks markers by their height on the screen, in pixels.
      zIndexOffset: 100 * level - PIN_PX * index,
      interactive: Boolean(onClick ?? title),
      keyboard: Boolean(onClick),
    });
    if (title) pin.bindTooltip(text(title), { direction: "top", offset: [0, -sizePx / 2], opacity: 1 });
    if (!onClick) return pin;
    return pin
      .on("add", () => pin.getElement()?.setAttribute("aria-label", title ?? letters ?? "Marker"))
      .on("click", onClick)
      .on("keydown", ({ originalEvent: { key } }) => (key === "Enter" || key === " ") && onClick());
  }
}
