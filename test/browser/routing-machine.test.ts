/** An existing OSRM client, on a page of another origin, with nothing changed but its `serviceUrl`. */
import express from "express";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { drawOsrmTown } from "../backend/server/osrm-town.ts";
import { launchBrowser } from "../support/browser.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";

const chromium = findProgram("chromium");
const town = await drawOsrmTown();
const latLngs = (letters) => [...letters].map((letter) => town.position(letter).toReversed());

const pageOf = (serviceUrl) => `<!doctype html>
  <meta charset="utf-8">
  <link rel="stylesheet" href="/leaflet/dist/leaflet.css">
  <link rel="stylesheet" href="/leaflet-routing-machine/dist/leaflet-routing-machine.css">
  <div id="map" style="height: 700px"></div>
  <script src="/leaflet/dist/leaflet.js"></script>
  <script src="/leaflet-routing-machine/dist/leaflet-routing-machine.js"></script>
  <script>
    const waypoints = ${JSON.stringify(latLngs("AD"))};
    window.control = L.Routing.control({ serviceUrl: "${serviceUrl}", waypoints }).addTo(L.map("map").fitBounds(waypoints));
  </script>`;

describe.skipIf(!chromium)("Leaflet Routing Machine", () => {
  const map = mapFileOf(town);
  let server, site, browser;

  beforeAll(async () => {
    site = express()
      .get("/", (_, response) => response.send(pageOf(`${server.url}/route/v1`)))
      .use(express.static(fileURLToPath(new URL("../../node_modules", import.meta.url))))
      .listen(0, "127.0.0.1");
    await once(site, "listening");
    [server, browser] = await Promise.all([
      startServer([
        "--map",
        map,
        "--clock",
        "2026-03-02T12:00:00Z",
        "--allow-origin",
        `http://127.0.0.1:${site.address().port}`,
      ]),
      launchBrowser(chromium),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop(), site?.close()]));

  test("draws a route with its alternative and directions, and routes again through a new via", async () => {
    const page = await browser.newPage();
    const [faults, asked] = [[], []];
    page.on("pageerror", (error) => faults.push(String(error)));
    await page.route("**/*", (route) => {
      const url = new URL(route.request().url());
      if (url.origin === server.url) asked.push(url.searchParams);
      if (url.hostname === "127.0.0.1") return route.continue();
      faults.push(`asked for ${url}`);
      return route.abort();
    });
    const instructions = (route) =>
      page.locator(".leaflet-routing-alt").nth(route).locator("td:nth-child(2)").allTextContents();

    await page.goto(`http://127.0.0.1:${site.address().port}/`);
    await page.locator(".leaflet-routing-alt").first().waitFor();
    expect(await page.locator(".leaflet-routing-alt h3").first().textContent()).toMatch(/^1.6 km, /);
    expect(await page.locator(".leaflet-overlay-pane path").count()).toBeGreaterThan(0);
    expect(await instructions(0)).toEqual(["Head east on High Street", "You have arrived at your destination"]);
    expect(await instructions(1)).toContain("Turn right onto Back Road");

    await page.evaluate((waypoints) => void window.control.setWaypoints(waypoints), latLngs("AED"));
    await page.getByText("You have arrived at your 1st destination").waitFor();
    expect(asked.at(-1).get("hints")).toMatch(/^[\w-]+;;[\w-]+$/);
    expect(faults).toEqual([]);
  });
});
