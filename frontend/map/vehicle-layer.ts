import { DomUtil, type Map } from "leaflet";
import type { Position } from "../../backend/protocol/values.ts";
import type { FrameBody } from "../../backend/protocol/view-frame.ts";
import { TILE_PX } from "./canvas-layer.ts";
import type { Network } from "./network.ts";
import { shiftOf, trafficPx } from "./painters.ts";
import type { Palette } from "./palette.ts";
import { poseOn, visitVehicles, type Pose } from "./whereabouts.ts";

/** Thirty pictures a second look smooth at the speed of traffic, and cost half of sixty. */
const LEAST_GAP_MS = 30;
/** The share of its error that the layer's clock makes up in each picture, so that an uneven frame causes no jump. */
const CATCHING_UP = 0.1;
const POINTED_FROM_ZOOM = 16;

/** The vehicles of one frame. */
export interface Fleet extends Pick<FrameBody, "legCounts" | "legs"> {
  at: number;
  /** How fast its time runs. At 0 they stand. */
  rate: number;
}

export interface Sighting {
  position: Position;
  heading: number;
}

/** Vehicles that move along their plans between frames, and those that trackers have seen. */
export class VehicleLayer {
  private readonly map: Map;
  private readonly network: Network;
  private readonly canvas = DomUtil.create("canvas", "layer-vehicles leaflet-zoom-hide");
  private readonly calm = matchMedia("(prefers-reduced-motion: reduce)");
  private palette?: Palette;
  private fleet?: Fleet;
  private sightings: Sighting[] = [];
  private receivedAt = 0;
  private drawn = { time: 0, at: 0 };
  private request = 0;

  constructor(map: Map, network: Network) {
    this.map = map;
    this.network = network;
    map.createPane("vehicles").append(this.canvas);
    map.on("moveend", () => this.draw());
  }

  show(palette: Palette, fleet: Fleet | undefined, sightings: Sighting[]): void {
    if (fleet?.at !== this.fleet?.at) this.receivedAt = performance.now();
    Object.assign(this, { palette, fleet, sightings });
    this.draw();
  }

  remove(): void {
    cancelAnimationFrame(this.request);
  }

  private readonly animate = () => {
    if (performance.now() - this.drawn.at < LEAST_GAP_MS) this.request = requestAnimationFrame(this.animate);
    else this.draw();
  };

  /** How long after its instant to show the fleet. */
  private advance({ at, rate }: Fleet): number {
    const now = performance.now();
    const due = at + (now - this.receivedAt) * rate;
    const expected = this.drawn.time + (now - this.drawn.at) * rate;
    const time = Math.abs(due - expected) < 1000 * rate ? expected + CATCHING_UP * (due - expected) : due;
    this.drawn = { time, at: now };
    return time - at;
  }

  private draw(): void {
    const { map, canvas, network, palette, fleet, sightings } = this;
    cancelAnimationFrame(this.request);
    canvas.hidden = !fleet?.legCounts.length && sightings.length === 0;
    const context = canvas.getContext("2d");
    if (canvas.hidden || !context || !palette) return;
    this.prepare(context);
    const zoom = map.getZoom();
    const scale = TILE_PX * 2 ** zoom;
    const { x: leftPx, y: topPx } = map.getPixelBounds().getTopLeft();
    const trace = ([worldX, worldY, alongX, alongY]: Pose, shift: number, size: number, pointed: boolean) => {
      const [x, y] = [worldX * scale - leftPx - alongY * shift, worldY * scale - topPx + alongX * shift];
      context.moveTo(x + (pointed ? 1.7 * alongX : 1) * size, y + (pointed ? 1.7 * alongY * size : 0));
      if (!pointed) return context.arc(x, y, size, 0, 2 * Math.PI);
      context.lineTo(x - (alongX + alongY) * size, y - (alongY - alongX) * size);
      context.lineTo(x - (alongX - alongY) * size, y - (alongY + alongX) * size);
      context.closePath();
    };
    const finish = (fillStyle: string, strokeStyle: string) => {
      Object.assign(context, { fillStyle, strokeStyle, lineWidth: 2, lineJoin: "round" });
      context.stroke();
      context.fill();
      context.beginPath();
    };

    if (fleet?.legCounts.length) {
      const moves = fleet.rate > 0 && !this.calm.matches;
      const lanePx = trafficPx(1, zoom);
      const size = Math.min(4, Math.max(1.3, 0.7 * (zoom - 12)));
      visitVehicles(fleet, moves ? this.advance(fleet) : 0, (segment, share) =>
        trace(poseOn(network, segment, share), shiftOf(network, segment, lanePx), size, zoom >= POINTED_FROM_ZOOM),
      );
      finish(palette.vehicle.fill, palette.vehicle.edge);
      if (moves) this.request = requestAnimationFrame(this.animate);
    }
    for (const { position, heading } of sightings) {
      const radians = (heading * Math.PI) / 180;
      trace([...network.project(position), Math.sin(radians), -Math.cos(radians)], 0, 5, true);
    }
    finish(palette.tones.good, palette.ground);
  }

  /** Lays the canvas over the view, empty. */
  private prepare(context: CanvasRenderingContext2D): void {
    const { map, canvas } = this;
    const { x: widthPx, y: heightPx } = map.getSize();
    const density = Math.min(2, devicePixelRatio);
    const [width, height] = [Math.round(widthPx * density), Math.round(heightPx * density)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${widthPx}px`, height: `${heightPx}px` });
    DomUtil.setPosition(canvas, map.containerPointToLayerPoint([0, 0]));
    context.setTransform(density, 0, 0, density, 0, 0);
    context.clearRect(0, 0, widthPx, heightPx);
    context.beginPath();
  }
}
