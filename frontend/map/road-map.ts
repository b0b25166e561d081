import * as L from "leaflet";
import { roadLabel } from "../../backend/protocol/road-label.ts";
import type { Position } from "../../backend/protocol/values.ts";
import { CanvasLayer, TILE_PX } from "./canvas-layer.ts";
import { LabelLayer } from "./label-layer.ts";
import { FLAT_WORLD, latLngOf } from "./leaflet-world.ts";
import type { Network, WorldBox } from "./network.ts";
import { OverlayLayer } from "./overlay-layer.ts";
import type { Overlay } from "./overlay.ts";
import { isDrawn, paintRoads, paintSelection } from "./painters.ts";
import { FONT, type Palette } from "./palette.ts";
import "./road-map.css";
import type { Scale } from "./scales.ts";
import { text } from "./text.ts";
import { TrafficPainter } from "./traffic-painter.ts";
import { VehicleLayer } from "./vehicle-layer.ts";

const REACH_PX = 14;
/** Within this, a road with traffic is taken to be meant rather than an empty one that is nearer. */
const TRAFFIC_REACH_PX = 5;
const CLOSEST_FRAMING_ZOOM = 16;
const LABEL_EM = 0.8;

export interface Pick {
  position: Position;
  segment?: number;
}

/** Where the map looks. */
export interface Camera {
  centre: Position;
  zoom: number;
}

/** Tiles from elsewhere, under the roads. */
export interface Backdrop {
  /** With `{z}`, `{x}` and `{y}`. */
  url: string;
  credit: string;
}

/** The map of roads and their traffic. It knows nothing of the server or of the page around it. */
export class RoadMap {
  readonly vehicles: VehicleLayer;
  private readonly network: Network;
  private readonly map: L.Map;
  private readonly roads = new CanvasLayer("layer-roads", 1);
  private readonly selection = new CanvasLayer("layer-selection", 2);
  /** It keeps no tile that is out of view, since each would be painted at every step. */
  private readonly traffic = new CanvasLayer("layer-traffic", 3, { keepBuffer: 0, clears: false });
  private readonly trafficPainter: TrafficPainter;
  private readonly labels: LabelLayer;
  private readonly overlays: OverlayLayer;
  private readonly resizing: ResizeObserver;
  private backdrop?: L.TileLayer;
  private palette?: Palette;
  private shown?: { values: Int16Array; scale: Scale };

  constructor(element: HTMLElement, network: Network, attribution: string, onPick: (pick: Pick) => void) {
    this.network = network;
    const options = { crs: FLAT_WORLD, minZoom: 5, maxZoom: 19, zoomControl: false, fadeAnimation: false };
    const map = (this.map = L.map(element, { ...options, doubleClickZoom: false }));
    const credit = `<a href="https://www.openstreetmap.org/copyright">${text(attribution).innerHTML}</a>`;
    map.attributionControl.setPrefix(false).addAttribution(credit);
    L.control.scale({ position: "bottomright", imperial: false }).addTo(map);
    for (const layer of [this.roads, this.traffic]) layer.addTo(map);
    this.trafficPainter = new TrafficPainter(network);
    this.overlays = new OverlayLayer(map, network);
    this.vehicles = new VehicleLayer(map, network);
    this.labels = new LabelLayer(map);
    map.on("moveend", () => this.writeLabels());

    map.on("click", ({ latlng }) => onPick(this.pickAt(latlng)));
    map.on("keydown", ({ originalEvent: event }) => {
      if (event.key !== "Enter" || event.target !== element) return;
      // Or the key would go on to press the button that the answer gives the focus to.
      event.preventDefault();
      onPick(this.pickAt(map.getCenter()));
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

  showTraffic(palette: Palette, values: Int16Array, scale: Scale): void {
    this.shown = { values, scale };
    this.traffic.paintWith(this.trafficPainter.painterOf(values, scale, palette));
  }

  showSelection(palette: Palette, segments: number[]): void {
    this.selection.paintWith(paintSelection(this.network, palette, segments));
    if (segments.length > 0) this.selection.addTo(this.map);
    else this.selection.remove();
  }

  showBackdrop(backdrop: Backdrop | undefined): void {
    this.backdrop?.remove();
    const options = { className: "layer-backdrop", zIndex: 0, maxZoom: 19 };
    this.backdrop =
      backdrop &&
      L.tileLayer(backdrop.url, { ...options, attribution: text(backdrop.credit).innerHTML }).addTo(this.map);
  }

  showOverlays(palette: Palette, overlays: Overlay[]): void {
    this.overlays.show(palette, overlays);
  }

  /** West, south, east and north, with a margin of so many pixels, as the API takes them. */
  bboxWith(marginPx: number): [number, number, number, number] {
    const { min = L.point(0, 0), max = min } = this.map.getPixelBounds();
    const southWest = this.map.unproject([min.x - marginPx, max.y + marginPx]);
    const northEast = this.map.unproject([max.x + marginPx, min.y - marginPx]);
    const [west, east] =
      northEast.lng - southWest.lng < 360 ? [southWest.wrap().lng, northEast.wrap().lng] : [-180, 180];
    return [west, southWest.lat, east, northEast.lat];
  }

  get camera(): Camera {
    const { lng, lat } = this.map.getCenter().wrap();
    return { centre: [lng, lat], zoom: this.map.getZoom() };
  }

  lookFrom({ centre, zoom }: Camera): void {
    this.map.setView(latLngOf(this.network.project(centre)), zoom, { animate: false });
  }

  zoomBy(levels: number): void {
    this.map.setZoom(this.map.getZoom() + levels);
  }

  onMoved(listener: () => void): void {
    this.map.on("moveend", listener);
  }

  frame([left, top, right, bottom]: WorldBox): void {
    if (left > right) return;
    // A panel may have opened with the same click.
    this.map.invalidateSize();
    const bounds = L.latLngBounds(latLngOf([left, top]), latLngOf([right, bottom]));
    this.map.fitBounds(bounds, { maxZoom: CLOSEST_FRAMING_ZOOM, animate: false, padding: [8, 8] });
  }

  remove(): void {
    this.resizing.disconnect();
    this.vehicles.remove();
    this.map.remove();
  }

  private pickAt(latlng: L.LatLng): Pick {
    const { network } = this;
    const values = this.shown?.values;
    const { lng, lat } = latlng.wrap();
    const point = network.project([lng, lat]);
    const zoom = this.map.getZoom();
    const pixel = 1 / (TILE_PX * 2 ** zoom);
    const hasTraffic = (s: number) => Boolean(values?.[s] || values?.[network.opposites[s]]);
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
          .setContent(text(this.describe(segment)))
          .addTo(map);
    });
  }

  private describe(segment: number): string {
    const { network, shown } = this;
    const value = shown?.values[segment];
    const notes = [value && shown?.scale.describe(value), network.isRetired(segment) && "on an older map"];
    return [roadLabel(network.names[segment]) || "Unnamed road", ...notes].filter(Boolean).join(" · ");
  }

  private writeLabels(): void {
    // Names grow with the text around the map, as on a wall.
    const sizePx = Math.round(LABEL_EM * parseFloat(getComputedStyle(this.map.getContainer()).fontSize));
    const lettering = { font: FONT.replace(/^\d+/, String(sizePx)), liftPx: sizePx + 1 };
    if (this.palette) this.labels.write(this.network, this.palette, lettering);
  }
}
