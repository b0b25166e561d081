// Runs in the browser: one map, drawn in one of several ways from the same feed, in the same colours and widths.
import * as L from "leaflet";
import { io } from "socket.io-client";
import { ViewFeed } from "../../../frontend/api/view-feed.ts";
import { Network } from "../../../frontend/map/network.ts";
import { trafficPx } from "../../../frontend/map/painters.ts";
import { PALETTES } from "../../../frontend/map/palette.ts";
import { RoadMap } from "../../../frontend/map/road-map.ts";
import { scaleOf } from "../../../frontend/map/scales.ts";

const palette = PALETTES.dark;
const scale = scaleOf("count", palette);
const bandOf = (count) => scale.bands.findLastIndex(({ least }) => count >= least);

function ours(element, network, camera) {
  const map = new RoadMap(element, network, "", () => {});
  map.lookFrom(camera);
  return (values) => map.showTraffic(palette, values, scale);
}

/** It has no margin beyond the view, and nothing listens for a pointer. */
function leaflet(element, network, { centre: [lon, lat], zoom }, makeRenderer) {
  const renderer = makeRenderer({ padding: 0 });
  const map = L.map(element, { renderer, zoomControl: false, attributionControl: false }).setView([lat, lon], zoom);
  const lines = [];
  return {
    map,
    lineOf: (segment) => (lines[segment] ??= network.lineOf(segment).map(([x, y]) => L.latLng(y, x))),
    styles: scale.bands.map(({ colour, weight }) => ({
      color: colour,
      weight: trafficPx(weight, zoom),
      interactive: false,
    })),
    // The canvas would wait for the next animation frame, and that wait is not drawing.
    flush() {
      if (!renderer._redrawRequest) return;
      cancelAnimationFrame(renderer._redrawRequest);
      renderer._redraw();
    },
  };
}

/** A polyline for each segment with traffic. It is made once, and touched only when its colour changes. */
const polylines = (makeRenderer) => (element, network, camera) => {
  const { map, lineOf, styles, flush } = leaflet(element, network, camera, makeRenderer);
  const made = [];
  const bands = new Int8Array(network.ids.length).fill(-1);
  return (values) => {
    values.forEach((count, segment) => {
      const [before, band] = [bands[segment], count === 0 ? -1 : bandOf(count)];
      if (band === before) return;
      bands[segment] = band;
      const line = (made[segment] ??= L.polyline(lineOf(segment), styles[band]));
      if (band < 0) line.remove();
      else line.setStyle(styles[band]);
      if (before < 0) line.addTo(map);
    });
    flush();
  };
};

/** One polyline of many parts for each colour. */
function merged(element, network, camera) {
  const { map, lineOf, styles, flush } = leaflet(element, network, camera, L.canvas);
  const lines = styles.map((style) => L.polyline([], style).addTo(map));
  return (values) => {
    const parts = styles.map(() => []);
    values.forEach((count, segment) => count > 0 && parts[bandOf(count)].push(lineOf(segment)));
    lines.forEach((line, band) => line.setLatLngs(parts[band]));
    flush();
  };
}

const WAYS = { ours, canvas: polylines(L.canvas), svg: polylines(L.svg), merged };
const pixelsOf = (canvas, width, height) => canvas.getContext("2d").getImageData(0, 0, width, height).data;
const canvases = () => [...document.querySelectorAll(".layer-traffic canvas, .leaflet-overlay-pane canvas")];
const animationFrame = () => new Promise(requestAnimationFrame);

window.enter = async (way, camera, bbox) => {
  const network = new Network(await (await fetch("/v1/map/segments")).json(), "right");
  const element = Object.assign(document.createElement("div"), { style: "position: fixed; inset: 0" });
  document.body.replaceChildren(element);
  const draw = WAYS[way](element, network, camera);
  const socket = io({ transports: ["websocket"] });
  let arrivedAt;
  socket.on("frame", () => {
    console.timeStamp("arrived");
    arrivedAt = performance.now();
  });
  const feed = new ViewFeed(socket, network.ids.length);

  /** From the frame's arrival until its pixels exist. Reading one back makes a canvas do the drawing that it put off. */
  window.step = async (at) => {
    const askedAt = performance.now();
    await new Promise((resolve) => {
      const stop = feed.listen(() => feed.shown?.header.at === at && resolve(stop()));
      feed.look({ at, bbox });
    });
    draw(feed.values);
    for (const canvas of canvases()) pixelsOf(canvas, 1, 1);
    // SVG has no pixels to read. It has been laid out and painted once the next frame but one begins.
    if (way === "svg") await animationFrame().then(animationFrame);
    const doneAt = performance.now();
    console.timeStamp(`drawn ${way}`);
    await animationFrame().then(animationFrame);
    return { ms: doneAt - arrivedAt, askedMs: doneAt - askedAt, vehicles: feed.shown.header.vehicles };
  };

  window.segments = () => feed.values.filter(Boolean).length;

  /** The ink on the screen, in whole pixels. */
  window.ink = () => {
    const screen = new OffscreenCanvas(innerWidth, innerHeight);
    for (const canvas of canvases()) {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      screen.getContext("2d").drawImage(canvas, left, top, width, height);
    }
    return pixelsOf(screen, innerWidth, innerHeight).reduce(
      (sum, byte, at) => sum + (at % 4 === 3 ? byte / 255 : 0),
      0,
    );
  };
};
