import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { accessibilityFaults, buildPage, launchBrowser, paintedBox, PHONE } from "../support/browser.ts";
import { drawMap } from "../support/draw-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { keptTab } from "./tab.ts";

const chromium = findProgram("chromium");
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MARKUP = "<b>x</b>";
/** A hundred metres a minute. */
const CRAWL = { model: "constant", kmh: 6 };

describe.skipIf(!chromium)("the operator's page", () => {
  let folder, town, flags, server, browser, tabs, page, faults, now;

  beforeAll(async () => {
    town = await drawMap(
      `A--m--B--n--C
       |     |     |
       |     |     |
       |     |     |
       D--p--E--q--F`,
      {
        ABC: { highway: "primary", name: "Microsoft Way" },
        DEF: { name: MARKUP },
        AD: { name: "Västra gatan" },
        BE: {},
        CF: {},
      },
    );
    folder = scratchFolder();
    writeFileSync(join(folder.path, "town.osm"), town.xml);
    now = Date.parse("2026-03-02T08:00:00Z");
    flags = ["--map", join(folder.path, "town.osm"), "--data", join(folder.path, "data"), "--clock", String(now)];
    flags.push("--allow-backdrop", "https://{s}.tiles.example/{z}/{x}/{y}.png");
    buildPage();
    [server, browser] = await Promise.all([startServer(flags), launchBrowser(chromium)]);
    tabs = keptTab(browser);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    folder?.remove();
  });

  // Each test has the roads to itself, on the hour.
  beforeEach(() => setClock(Math.floor(now / HOUR_MS) * HOUR_MS + 3 * HOUR_MS));
  afterEach(async () => {
    await tabs.leave(page);
    expect(faults).toEqual([]);
  });

  async function setClock(time) {
    now = time;
    expect((await server.put("/v1/clock", { now })).status).toBe(200);
  }
  async function open(query = "panel=none", options) {
    ({ page, faults } = await tabs.open(`${server.url}/?${query}`, options));
  }
  async function book([from, to], inMinutes = 0) {
    const ends = { start: town.position(from), destination: town.position(to) };
    const { status, body } = await server.post("/v1/trips", {
      ...ends,
      departAt: now + inMinutes * MINUTE_MS,
      speed: CRAWL,
    });
    expect(status).toBe(201);
    return body;
  }
  const currentTrips = async () => (await server.get(`/v1/trips?from=${now}`)).body.trips;
  const eventually = (read) => expect.poll(read, { timeout: 30_000 });
  const shown = (id) => eventually(() => page.getByTestId(id).textContent());
  const button = (name) => page.getByRole("button", { name, exact: true });
  const card = (name) => page.getByRole("region", { name, exact: true });
  const slider = (name = "Time shown") => page.getByRole("slider", { name });
  const inUrl = (key) => eventually(() => new URL(page.url()).searchParams.get(key));
  const served = async (query) =>
    String((await server.get(`/v1/occupancy?${query}`)).body.segments.reduce((sum, { count }) => sum + count, 0));
  const slideTo = (minutesFromNow) => slider().fill(String((30 + minutesFromNow) * MINUTE_MS));
  const berlin = (time) => new Date(new Date(time).getTime() + HOUR_MS).toISOString().slice(11, 19);

  /** Found from where the roads were painted, whose corners are A and F. */
  async function pixelOf(letter) {
    const { left, top, right, bottom } = await paintedBox(page, "roads");
    const [[west, north], [east, south], [lon, lat]] = [..."AF", letter].map(town.position);
    const halfStrokePx = 2;
    return [
      left + halfStrokePx + ((lon - west) / (east - west)) * (right - left - 2 * halfStrokePx),
      top + halfStrokePx + ((lat - north) / (south - north)) * (bottom - top - 2 * halfStrokePx),
    ];
  }
  async function click(letter, belowPx = 0) {
    const [x, y] = await pixelOf(letter);
    await page.mouse.click(x, y + belowPx);
  }

  test("draws the roads, and then a vehicle on its own side of its own segment", async () => {
    await open();
    await shown("map-vehicles").toBe("0");
    await page.getByRole("link", { name: "OpenStreetMap" }).waitFor();
    const roads = await paintedBox(page, "roads");
    expect((roads.right - roads.left) / (roads.bottom - roads.top)).toBeCloseTo(3, 0);
    expect(await paintedBox(page, "traffic")).toBeNull();

    await book("pq");
    await eventually(() => paintedBox(page, "traffic")).not.toBeNull();
    const traffic = await paintedBox(page, "traffic");
    const [[startX, centreY], [endX]] = [await pixelOf("D"), await pixelOf("E")];
    expect(Math.abs(traffic.left - startX) + Math.abs(traffic.right - endX)).toBeLessThan(10);
    // Eastbound traffic that keeps right is south of the centre line.
    expect(traffic.top).toBeGreaterThanOrEqual(centreY - 1);
  });

  test("the time control shows the API's numbers in the map's zone, and the URL and back button follow it", async () => {
    for (const inMinutes of [0, 12, 13, 19, 19, 19, 38, 38, 39, 39]) await book("mn", inMinutes);
    await book("pq", 19);
    await setClock(now + 20 * MINUTE_MS);
    await open();
    await shown("map-vehicles").toBe("4");

    for (const [minutes, certainty, vehicles] of [
      [-19, "Final", "1"],
      [-3, "Provisional", "2"],
      [10, "Forecast", "0"],
      [20, "Forecast", "4"],
    ]) {
      await slideTo(minutes);
      expect(await served(`at=${now + minutes * MINUTE_MS}`)).toBe(vehicles);
      await shown("map-vehicles").toBe(vehicles);
      await shown("certainty").toBe(certainty);
      await shown("instant").toBe(berlin(now + minutes * MINUTE_MS));
    }
    await button("Load").click();
    await page.getByText("Share of the lanes filled").waitFor();
    await page.reload();
    await page.getByText("Share of the lanes filled").waitFor();
    await shown("instant").toBe(berlin(now + 20 * MINUTE_MS));

    await page.goBack();
    await page.getByText("Vehicles on a segment").waitFor();
    await page.goBack();
    await shown("instant").toBe(berlin(now));
    await button("Live").waitFor();
  });

  test("stored history is jumped to and played, as it happened and as it was believed", async () => {
    const began = now;
    const [, dropped] = [await book("mn", 10), await book("pq", 10)];
    await setClock(began + 5 * MINUTE_MS);
    await server.post(`/v1/trips/${dropped.id}/reports`, { kind: "cancelled" });
    await setClock(began + 5 * HOUR_MS);
    const choose = async (label, time) => {
      await page.getByLabel(label).fill(new Date(time + HOUR_MS).toISOString().slice(0, 16));
      await page.keyboard.press("Enter");
    };
    await open();
    await button("Go to a date").click();
    await choose("Date and time", began + 11 * MINUTE_MS);
    await shown("map-vehicles").toBe("1");
    await shown("certainty").toBe("Final");

    await button("Believed").click();
    await page.getByRole("button", { name: /^as of/ }).click();
    await choose("Show what was believed at", began + 2 * MINUTE_MS);
    await shown("map-vehicles").toBe("2");
    await shown("certainty").toBe("Forecast");
    expect(await served(`at=${began + 11 * MINUTE_MS}&knownAt=${began + 2 * MINUTE_MS}`)).toBe("2");

    await button("Difference").click();
    await shown("map-believed").toBe("2");
    // Only the trip that was given up differs, and it was to drive along the southern road.
    expect((await paintedBox(page, "traffic")).top).toBeGreaterThan((await pixelOf("D"))[1] - 5);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button("End the replay").click();
    await page.getByRole("combobox", { name: "Playing speed" }).selectOption("600");
    await button("Play").click();
    await shown("map-vehicles").toBe("0");
    await button("Pause").click();
    const pausedAt = () => page.getByTestId("instant").getAttribute("datetime").then(Date.parse);
    expect(await pausedAt()).toBeGreaterThan(began + 15 * MINUTE_MS);
    await inUrl("at").toBe(new Date(await pausedAt()).toISOString().replace(".000", ""));
  });

  test("vehicles move as time is played, and an incident is shown for its own time", async () => {
    await book("mn");
    const closure = {
      segments: [town.segment("DE")],
      effect: "closed",
      start: now + 30 * MINUTE_MS,
      end: now + 40 * MINUTE_MS,
    };
    const { body: incident } = await server.post("/v1/incidents", closure);
    await open("panel=none&rate=30", { reducedMotion: "no-preference" });
    await button(`Closed from ${berlin(closure.start).slice(0, 5)}: ${MARKUP}`).waitFor();
    const vehicleX = () =>
      page.locator(".layer-vehicles").evaluate((canvas) => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        return new Uint32Array(data.buffer).findIndex(Boolean) % canvas.width;
      });
    await eventually(vehicleX).toBeGreaterThan(0);
    const parkedX = await vehicleX();
    await button("Play").click();
    await eventually(vehicleX).toBeGreaterThan(parkedX + 10);

    await slideTo(35);
    await button("Play").waitFor();
    await button(`Closed: ${MARKUP}`).click();
    await inUrl("incident").toBe(incident.id);
    await slideTo(45);
    await page.locator(".pin").filter({ hasText: "✕" }).waitFor({ state: "detached" });
  });

  test("two clicks book a trip, which can be sent elsewhere and cancelled", async () => {
    await open("panel=book");
    await slideTo(10);
    await button("New trip").click();
    await page.getByRole("combobox", { name: "Route" }).selectOption("shortest");
    await click("m");
    await page.getByText("Now pick the destination").waitFor();
    await click("n");
    await card("Booked trip").getByText("Trip booked").waitFor();

    const [trip] = await currentTrips();
    expect(trip).toMatchObject({ policy: "shortest", departAt: new Date(now + 10 * MINUTE_MS).toISOString() });
    expect(trip.distanceM).toBeCloseTo(600, -2);
    await shown("arrival").toBe(berlin(trip.arriveAt).slice(0, 5));
    await shown("map-vehicles").toBe("1");
    expect(await page.locator("path.route").count()).toBe(1);
    await page.getByText("Directions").click();
    const { steps } = (await server.get(`/v1/trips/${trip.id}`)).body;
    expect(await page.locator(".steps span").allTextContents()).toEqual(steps.map(({ text }) => text));

    await button("Change destination").click();
    await page.getByText("Pick the new destination").waitFor();
    await click("q");
    await card("Booked trip").getByText("Revision 2 released").waitFor();
    await shown("distance").toBe("1.0 km");
    expect(await page.locator("path.route-released").count()).toBe(1);

    await button("Cancel trip").click();
    await card("Booked trip").getByText("Trip cancelled").waitFor();
    await shown("map-vehicles").toBe("0");
    expect((await server.get(`/v1/trips/${trip.id}`)).body.status).toBe("cancelled");
  });

  test("a refusal is shown in the server's words", async () => {
    await open("panel=book");
    await button("New trip").click();
    await page.getByText("Pick the start").waitFor();
    await click("m");
    await page.getByRole("button", { name: "Zoom out" }).click({ modifiers: ["Shift"] });
    await eventually(async () => (await pixelOf("C"))[0] - (await pixelOf("A"))[0]).toBeLessThan(200);
    const answer = page.waitForResponse("**/v1/trips");
    await click("m", 300);

    const problem = await (await answer).json();
    expect(problem.code).toBe("off-map");
    expect((await page.getByRole("alert").textContent()).toLowerCase()).toContain(problem.detail.toLowerCase());
    expect(faults.splice(0)).toEqual([expect.stringContaining("422")]);
    expect(await currentTrips()).toEqual([]);
  });

  test("a click selects the direction on its side, and a road's name is text wherever it appears", async () => {
    await book("pq");
    await open();
    await page.mouse.move(...(await pixelOf("q")));
    await page.getByRole("tooltip").getByText(MARKUP).waitFor();
    await click("n", 5);
    await inUrl("segment").toBe(town.segment("BC"));

    await page.getByRole("searchbox", { name: "Find a road" }).fill("<b");
    await page.getByRole("option", { name: MARKUP }).click();
    await inUrl("road").toBe(MARKUP);
    await inUrl("segment").toBeNull();
    expect(await page.locator("b", { hasText: /^x$/ }).count()).toBe(0);
  });

  test("the keyboard alone finds a road, books a trip and moves in time", async () => {
    await open();
    await shown("map-vehicles").toBe("0");
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("?");
    await page.getByRole("dialog", { name: "Keyboard shortcuts" }).waitFor();
    await press("Escape", "/");
    await page.keyboard.type("vastra");
    await press("Enter");
    await inUrl("road").toBe("Västra gatan");

    await button("Book").press("Enter");
    await button("New trip").press("Enter");
    await page.getByText("Pick the start").waitFor();
    await eventually(() => page.evaluate(() => document.activeElement.role)).toBe("application");
    await press("Enter");
    await page.getByText("Now pick the destination").waitFor();
    const [, before] = await pixelOf("A");
    await press("ArrowDown");
    await eventually(async () => Math.round(before - (await pixelOf("A"))[1])).toBe(80);
    await press("Enter");
    await card("Booked trip").getByText("On the way").waitFor();
    expect((await currentTrips())[0].distanceM).toBeGreaterThan(50);

    await slider().press("ArrowRight");
    await press(".", ".", ",", "3");
    await shown("instant").toMatch(/:01:10$/);
    await inUrl("measure").toBe("delay");
    await press("l");
    await shown("instant").toBe(berlin(now));
  });

  test("it fits a phone, follows the system's theme, takes taps, and ignores nonsense in its URL", async () => {
    await open("panel=none&at=noon&map=a/b&rate=-1&measure=x&span=1y&known=0&dock=no", {
      ...PHONE,
      colorScheme: "dark",
    });
    await button("Live").waitFor();
    const theme = () => page.locator("html").evaluate((root) => getComputedStyle(root).colorScheme);
    expect(await theme()).toBe("dark");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button("Use the light theme").tap();
    await eventually(theme).toBe("light");

    const [x, y] = await pixelOf("m");
    await page.touchscreen.tap(x, y + 4);
    await inUrl("segment").toBe(town.segment("AB"));
    const size = await page
      .locator("html")
      .evaluate((root) => ({ width: root.scrollWidth, height: root.scrollHeight }));
    expect(size).toEqual(PHONE.viewport);

    // There is room for one panel, so the one that was tapped last is shown.
    for (const name of ["Corridors", "Road"]) await button(name).tap();
    await button("Other direction").waitFor();
  });

  test("tiles are fetched from elsewhere only once the operator gives their address, and the server allows it", async () => {
    const origin = "https://a.tiles.example";
    await open();
    await page.route(`${origin}/**`, (route) =>
      route.fulfill({ contentType: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg"/>' }),
    );
    await button("Layers").click();
    await page.getByLabel("Backdrop tiles").fill(`${origin}/{zoom}.png`);
    await button("Use").click();
    await page.getByRole("alert").getByText("{z}, {x} and {y}").waitFor();
    await page.getByLabel("Backdrop tiles").fill("https://{s}.other.example/{z}/{x}/{y}.png");
    await button("Use").click();
    await page.getByRole("alert").getByText("--allow-backdrop https://*.other.example").waitFor();
    expect(faults).toEqual([]);

    await page.getByLabel("Backdrop tiles").fill(`${origin}/{z}/{x}/{y}.png`);
    await page.getByLabel("Their credit").fill(MARKUP);
    await button("Use").click();
    await page.locator(".layer-backdrop .leaflet-tile-loaded").first().waitFor();
    await page.locator(".leaflet-control-attribution").getByText(MARKUP).waitFor();
    await button("Remove").click();
    await page.locator(".layer-backdrop").waitFor({ state: "detached" });
    faults = faults.filter((fault) => !fault.startsWith(`left the origin: ${origin}/`));
  });

  test("it says when the server is gone, keeps the last picture, and catches up", async () => {
    await book("mn");
    await open();
    await shown("map-vehicles").toBe("1");

    await server.stop("SIGKILL");
    await page.getByRole("alert").getByText("Connection lost").waitFor();
    await shown("connection").toContain("Offline since");
    expect(await paintedBox(page, "traffic")).not.toBeNull();
    server = await startServer([...flags, "--port", new URL(server.url).port]);
    await book("pq");

    await shown("map-vehicles").toBe("2");
    await page.getByRole("alert").waitFor({ state: "hidden" });
    faults = faults.filter((fault) => !/net::ERR_|WebSocket|503/.test(fault));
  });
});
