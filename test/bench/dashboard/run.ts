/** The operator's map in a full city: how fast a step is drawn beside Leaflet's polylines, and what a viewer receives. */
import { userPath } from "../../../backend/cli/flags.ts";
import { openMap } from "../../../backend/cli/map-options.ts";
import { buildPage, DESKTOP, launchBrowser } from "../../support/browser.ts";
import { findProgram } from "../../support/programs.ts";
import { measureBandwidth } from "./bandwidth.ts";
import { serveCity } from "./city.ts";
import { compareRedraws } from "./redraw.ts";

const DRIVING = 50_000;
const CLOSE_ZOOM = 14;

/** The closest view that holds the whole map, and a close one of where its streets are densest. */
function viewsOf(graph) {
  const [west, south, east, north] = graph.bounds;
  const { width, height } = DESKTOP.viewport;
  const squeeze = Math.cos(((south + north) * Math.PI) / 360);
  const zoom = Math.floor(
    Math.log2((360 / 256) * Math.min(width / (east - west), (height * squeeze) / (north - south))),
  );
  const cells = new Map();
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    const cell = graph
      .lineOf(segment)[0]
      .map((degrees) => degrees.toFixed(2))
      .join();
    cells.set(cell, (cells.get(cell) ?? 0) + 1);
  }
  const centre = [...cells]
    .sort(([, a], [, b]) => b - a)[0][0]
    .split(",")
    .map(Number);
  const degreesPerPx = 360 / 256 / 2 ** CLOSE_ZOOM;
  const [across, up] = [(width / 2) * degreesPerPx, (height / 2) * degreesPerPx * squeeze];
  return {
    "whole city": { camera: { centre: [(west + east) / 2, (south + north) / 2], zoom } },
    "zoomed in": {
      camera: { centre, zoom: CLOSE_ZOOM },
      bbox: [centre[0] - across, centre[1] - up, centre[0] + across, centre[1] + up],
    },
  };
}

/** `--trips` is the number driving at once, and `--case` is `redraw` or `bandwidth`. */
export async function run({ map, trips: driving = DRIVING, case: only }) {
  const chromium = findProgram("chromium");
  if (!chromium) throw new Error("This benchmark needs Chromium.");
  const opened = await openMap({ map: map && userPath(map) }, userPath(".forelane/maps"));
  const city = await serveCity(opened, Number(driving));
  console.log(`${opened.graph.segmentCount} segments, ${city.trips} trips`);
  const views = viewsOf(opened.graph);
  const browser = await launchBrowser(chromium);
  try {
    if (only !== "bandwidth") for (const view of Object.values(views)) await compareRedraws(browser, city.url, view);
    if (only === "redraw") return;
    buildPage();
    city.runClock();
    await measureBandwidth(browser, city, views);
  } finally {
    await browser.close();
    await city.stop();
  }
}
