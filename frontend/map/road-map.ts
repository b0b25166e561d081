import * as L from "leaflet";
import "leaflet/dist/leaflet.css";
import type { Position } from "../../backend/protocol/values.ts";
import { CanvasLayer, TILE_PX } from "./canvas-layer.ts";
import { LabelLayer } from "./label-layer.ts";
import type { Network, WorldBox, WorldPoint } from "./network.ts";
import { OverlayLayer } from "./overlay-layer.ts";
import type { Overlay } from "./overlay.ts";
import { isDrawn, paintRoads, paintSelection, paintTraffic } from "./painters.ts";
import type { Palette } from "./palette.ts";
import "./road-map.css";
import { text } from "./text.ts";

/** Web Mercator without Leaflet's wrapping of tiles, so that a map may run on past longitude 180. */
export const FLAT_WORLD = { ...L.CRS.EPSG3857, wrapLng: undefined, infinite: true };
const REACH_PX = 14;
/** Within this, a road with traffic is taken to be meant rather than an empty one that is nearer. */
const TRAFFIC_REACH_PX = 5;
const CLOSEST_FRAMING_ZOOM = 16;

export interface Pick {
  position: Position;
  segment?: number;
}

export { text };

/** The map of roads and their traffic. It knows nothing of the server or of the page around it. */
export class RoadMap {
  private readonly network: Network;
  private readonly map: L.Map;
  private readonly roads = new CanvasLayer("layer-roads", 1);
  private readonly selection = new CanvasLayer("layer-selection", 2);
  private readonly traffic = new CanvasLayer("layer-traffic", 3);
  private readonly labels: LabelLayer;
  private readonly overlays: OverlayLayer;
  private readonly resizing: ResizeObserver;
  private palette?: Palette;
  private counts?: Uint32Array;

  constructor(element: HTMLElement, network: Network, attribution: string, onPick: (pick: Pick) => void) {
    this.network = network;
    const options = { crs: FLAT_WORLD, minZoom: 5, maxZoom: 19, zoomControl: false, fadeAnimation: false };
    const map = (this.map = L.map(element, { ...options, doubleClickZoom: false }));
    const credit = `<a href="https://www.openstreetmap.org/copyright">${text(attribution).innerHTML}</a>`;
    map.attributionControl.setPrefix(false).addAttribution(credit);
    L.control.zoom({ position: "topright" }).addTo(map);
    L.control.scale({ position: "bottomright", imperial: false }).addTo(map);
    for (const layer of [this.roads, this.selection, this.traffic]) layer.addTo(map);
    this.overlays = new OverlayLayer(map, network);
    this.labels = new LabelLayer(map);
    map.on("moveend", () => this.writeLabels());

    map.on("click", ({ latlng }) => onPick(this.pickAt(latlng)));
    map.on("keydown", ({ originalEvent: { key, target } }) => {
      if (key === "Enter" && target === element) onPick(this.pickAt(map.getCenter()));
    });
    if (matchMedia("(hover: hover)").matches) this.nameRoadsOnHover();

    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(element);
  }

  showRoads(palette: Palette): void {
    this.palette = palette;
    this.roads.paintWith(paintRoads(this.network, palette));
    this.writeLabels();
  }

  showTraffic(palette: Palette, counts: Uint32Array): void {
    this.counts = counts;
    this.traffic.paintWith(paintTraffic(this.network, palette, counts));
  }

  showSelection(palette: Palette, segments: number[]): void {
    this.selection.paintWith(paintSelection(this.network, palette, segments));
  }

  showOverlays(palette: Palette, overlays: Overlay[]): void {
    this.overlays.show(palette, overlays);
  }

  /** West, south, east and north. */
  get bbox(): [number, number, number, number] {
    const bounds = this.map.getBounds();
    return [bounds.getWest(), bounds.getSouth(), bounds.getEast(), bounds.getNorth()];
  }

  onMoved(listener: () => void): void {
    this.map.on("moveend", listener);
  }

  frame([left, top, right, bottom]: WorldBox): void {
    if (left > right) return;
    const bounds = L.latLngBounds(this.latLngOf([left, top]), this.latLngOf([right, bottom]));
    this.map.fitBounds(bounds, { maxZoom: CLOSEST_FRAMING_ZOOM, animate: false, padding: [8, 8] });
  }

  remove(): void {
    this.resizing.disconnect();
    this.map.remove();
  }

  private latLngOf([x, y]: WorldPoint): L.LatLng {
    return this.map.unproject([x * TILE_PX, y * TILE_PX], 0);
  }

  private pickAt(latlng: L.LatLng): Pick {
    const { network, counts } = this;
    const { lng, lat } = latlng.wrap();
    const point = network.project([lng, lat]);
    const zoom = this.map.getZoom();
    const pixel = 1 / (TILE_PX * 2 ** zoom);
    const hasTraffic = (s: number) => Boolean(counts?.[s] || counts?.[network.opposites[s]]);
    const segment =
      network.nearest(point, TRAFFIC_REACH_PX * pixel, hasTraffic) ??
      network.nearest(point, REACH_PX * pixel, (s) => isDrawn(network, s, zoom));
    return { position: [lng, lat], segment };
  }

  private nameRoadsOnHover(): void {
    const { map } = this;
    const tooltip = L.tooltip({ direction: "top", offset: [0, -8], opacity: 1 });
    map.on("mouseout movestart", () => tooltip.remove());
    map.on("mousemove", ({ latlng, originalEvent }) => {
      const segment = originalEvent.buttons ? undefined : this.pickAt(latlng).segment;
      map.getContainer().classList.toggle("over-road", segment !== undefined);
      if (segment === undefined) tooltip.remove();
      else
        tooltip
          .setLatLng(latlng)
          .setContent(text(this.network.names[segment] || "Unnamed road"))
          .addTo(map);
    });
  }

  private writeLabels(): void {
    if (this.palette) this.labels.write(this.network, this.palette);
  }
}
