import * as L from "leaflet";
import type { Position } from "../../../backend/protocol/values.ts";
import { wrapDegrees } from "../../../routing/graph/geo.ts";
import { CanvasLayer } from "../../map/canvas-layer.ts";
import { LabelLayer } from "../../map/label-layer.ts";
import { FLAT_WORLD, latLngOf } from "../../map/leaflet-world.ts";
import type { Network } from "../../map/network.ts";
import { paintStreets } from "../../map/painters.ts";
import { FONT, PALETTES, type Palette, type Theme } from "../../map/palette.ts";
import { text } from "../../map/text.ts";

const STYLES: Record<Theme, Palette & { edge: string }> = {
  light: {
    ...PALETTES.light,
    ground: "#e9edf2",
    roads: ["#f6c768", "#fce7ab", "#fff", "#fff", "#f7f9fb"],
    edge: "#c3cbd7",
    label: "#3c4657",
  },
  dark: {
    ...PALETTES.dark,
    roads: ["#7a6a45", "#56627a", "#434e62", "#343e4f", "#232b38"],
    edge: "#28313f",
    label: "#b9c3d3",
  },
};
const CLOSEST_FRAMING_ZOOM = 16;
/** While the map follows, names are placed again only after this much movement or turning, so that they hold still. */
const RELABEL = { px: 120, degrees: 30 };

export interface Vehicle {
  position: Position;
  heading?: number;
}

export interface Scene {
  route?: Position[];
  alternatives?: { line: Position[]; choose: () => void }[];
  delays?: { position: Position; label: string }[];
  stops?: { position: Position; label: string; late: boolean }[];
  start?: Position;
  destination?: Position;
}

/** The part of the screen that no sheet or banner covers. */
export type Clearing = { left: number; top: number; right: number; bottom: number };

/**
 * The driver's map. Leaflet cannot rotate, so to put the heading at the top, its element is made a square around the
 * vehicle that covers the screen at any angle, and is turned by CSS. A touch undoes that before Leaflet sees it.
 */
export class StreetMap {
  private readonly frame: HTMLElement;
  private readonly network: Network;
  private readonly map: L.Map;
  private readonly roads = new CanvasLayer("layer-roads", 1);
  private readonly labels: LabelLayer;
  private readonly scene = L.layerGroup();
  private readonly puck = L.DomUtil.create("div", "puck");
  private readonly marker: L.Marker;
  private readonly resizing: ResizeObserver;
  private style = STYLES.light;
  /** Only while following. It runs on past 360, so that the map turns the short way. */
  private bearing?: number;
  private labelled?: { centre: L.LatLng; zoom: number; bearing: number };

  constructor(frame: HTMLElement, network: Network, on: { tap: (position: Position) => void; touch: () => void }) {
    this.frame = frame;
    this.network = network;
    const controls = { zoomControl: false, attributionControl: false, fadeAnimation: false };
    const element = L.DomUtil.create("div", "street-map", frame);
    const map = (this.map = L.map(element, { crs: FLAT_WORLD, minZoom: 5, maxZoom: 19, zoomSnap: 0.25, ...controls }));
    map.setView([0, 0], 16).addLayer(this.roads).addLayer(this.scene);
    this.labels = new LabelLayer(map);
    const icon = L.divIcon({ className: "", html: this.puck, iconSize: [44, 44] });
    this.marker = L.marker([0, 0], { icon, interactive: false, keyboard: false, zIndexOffset: 1000 });

    const tap = (latlng: L.LatLng) => on.tap([latlng.wrap().lng, latlng.lat]);
    map.on("moveend", () => this.writeLabels()).on("click", ({ latlng }) => tap(latlng));
    map.on("keydown", ({ originalEvent }) => originalEvent.key === "Enter" && tap(map.getCenter()));
    const touch = () => {
      this.letGo();
      on.touch();
    };
    for (const name of ["pointerdown", "wheel"])
      element.addEventListener(name, touch, { capture: true, passive: true });
    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(frame);
  }

  showRoads(theme: Theme): void {
    this.style = STYLES[theme];
    this.roads.paintWith(paintStreets(this.network, this.style, this.style.edge));
    this.labelled = undefined;
    this.writeLabels();
  }

  showScene({ route, alternatives = [], delays = [], stops = [], start, destination }: Scene): void {
    const line = (positions: Position[], className: string, interactive = false) =>
      L.polyline(
        positions.map((position) => this.place(position)),
        { className, interactive, bubblingMouseEvents: false, noClip: true },
      ).addTo(this.scene);
    const mark = (position: Position, className: string, label = "") => {
      const icon = L.divIcon({ className: `mark ${className}`, html: text(label), iconSize: [0, 0] });
      L.marker(this.place(position), { icon, interactive: false, keyboard: false }).addTo(this.scene);
    };
    this.scene.clearLayers();
    for (const { line: positions, choose } of alternatives) {
      for (const className of ["alternative-edge", "alternative"]) line(positions, className);
      line(positions, "reach", true).on("click", choose);
    }
    if (route) for (const className of ["route-edge", "route"]) line(route, className);
    for (const { position, label } of delays) mark(position, "delay", label);
    for (const { position, label, late } of stops) mark(position, late ? "call overdue" : "call", label);
    if (start) mark(start, "start");
    if (destination) mark(destination, "destination");
  }

  showVehicle(vehicle: Vehicle | undefined): void {
    if (!vehicle) return void this.marker.remove();
    this.puck.classList.toggle("heading", vehicle.heading !== undefined);
    this.puck.style.rotate = `${vehicle.heading ?? 0}deg`;
    this.marker.setLatLng(this.place(vehicle.position)).addTo(this.map);
  }

  /** Keeps the vehicle low in the clearing, facing up. The map glides for as long as a fix usually takes to come. */
  follow({ position, heading = 0 }: Vehicle, zoom: number, clearing: Clearing): void {
    const { map, frame } = this;
    const x = Math.round((clearing.left + clearing.right) / 2);
    const y = Math.round(clearing.top + 0.72 * (clearing.bottom - clearing.top));
    const radius = Math.ceil(Math.hypot(Math.max(x, frame.clientWidth - x), Math.max(y, frame.clientHeight - y)));
    const sized = this.bearing !== undefined && map.getSize().x === 2 * radius;
    const glides = sized && zoom === map.getZoom() && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.bearing = (this.bearing ?? heading) + wrapDegrees(heading - (this.bearing ?? heading));
    const values = { x: `${x}px`, y: `${y}px`, radius: `${radius}px`, bearing: `${this.bearing}deg` };
    for (const [name, value] of Object.entries(values)) frame.style.setProperty(`--${name}`, value);
    frame.classList.add("following");
    if (!sized) map.invalidateSize({ pan: false });
    if (glides) map.panTo(this.place(position), { duration: 1, easeLinearity: 1 });
    else map.setView(this.place(position), zoom, { animate: false });
  }

  frameAll(positions: Position[], { left, top, right, bottom }: Clearing): void {
    this.letGo();
    const { clientWidth, clientHeight } = this.frame;
    this.map.fitBounds(L.latLngBounds(positions.map((position) => this.place(position))), {
      paddingTopLeft: [left + 24, top + 48],
      paddingBottomRight: [clientWidth - right + 24, clientHeight - bottom + 24],
      maxZoom: CLOSEST_FRAMING_ZOOM,
      animate: false,
    });
  }

  /** North is up again, and the vehicle stays where it was on the screen. */
  letGo(): void {
    if (this.bearing === undefined) return;
    const { map, frame } = this;
    const centre = map.project(map.getCenter());
    const [x, y] = ["--x", "--y"].map((name) => parseFloat(frame.style.getPropertyValue(name)));
    this.bearing = undefined;
    frame.classList.remove("following");
    map.invalidateSize({ pan: false });
    const shifted = centre.add([frame.clientWidth / 2 - x, frame.clientHeight / 2 - y]);
    map.setView(map.unproject(shifted), map.getZoom(), { animate: false });
  }

  remove(): void {
    this.resizing.disconnect();
    this.map.remove();
  }

  private place(position: Position): L.LatLng {
    return latLngOf(this.network.project(position));
  }

  private writeLabels(): void {
    const { map, labelled, bearing } = this;
    const [centre, zoom] = [map.getCenter(), map.getZoom()];
    if (labelled?.zoom === zoom && bearing !== undefined) {
      const movedPx = map.project(centre).distanceTo(map.project(labelled.centre));
      if (movedPx < RELABEL.px && Math.abs(bearing - labelled.bearing) < RELABEL.degrees) return;
    }
    this.labelled = bearing === undefined ? undefined : { centre, zoom, bearing };
    this.labels.write(this.network, this.style, {
      font: `500 ${FONT.replace("11px", "12.5px")}`,
      liftPx: zoom > 16 ? 16 : 12,
      bearing,
    });
  }
}
