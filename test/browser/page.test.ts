import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { buildPage, launchBrowser, openPage, paintedBox, PHONE } from "../support/browser.ts";
import { drawMap } from "../support/draw-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";

const chromium = findProgram("chromium");
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MARKUP = "<b>x</b>";
/** A hundred metres a minute. */
const CRAWL = { model: "constant", kmh: 6 };

describe.skipIf(!chromium)("the operator's page", () => {
  let folder, town, flags, server, browser, page, faults, now;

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
    buildPage();
    [server, browser] = await Promise.all([startServer(flags), launchBrowser(chromium)]);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    folder?.remove();
  });

  // Each test has the roads to itself, on the hour.
  beforeEach(() => setClock(Math.floor(now / HOUR_MS) * HOUR_MS + 3 * HOUR_MS));
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  async function setClock(time) {
    now = time;
    expect((await server.put("/v1/clock", { now })).status).toBe(200);
  }
  async function open(options) {
    ({ page, faults } = await openPage(browser, server.url, options));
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
  const slideTo = (minutesFromNow) => page.getByRole("slider").fill(String((30 + minutesFromNow) * MINUTE_MS));
  const berlin = (time) => new Date(Date.parse(time) + HOUR_MS).toISOString().slice(11, 19);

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
    await page.getByText("Nobody is on the road").waitFor();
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

  test("the slider shows the API's numbers for past, present and future, in the map's time zone", async () => {
    for (const inMinutes of [0, 12, 13, 19, 19, 19, 38, 38, 39, 39]) await book("mn", inMinutes);
    await book("pq", 19);
    await setClock(now + 20 * MINUTE_MS);
    await open();
    await shown("vehicles").toBe("4");

    for (const [minutes, certainty, vehicles] of [
      [-19, "Final", 1],
      [-3, "Provisional", 2],
      [10, "Planned", 0],
      [20, "Planned", 4],
    ]) {
      await slideTo(minutes);
      const { body } = await server.get(`/v1/occupancy?at=${now + minutes * MINUTE_MS}`);
      expect(body.segments.reduce((sum, { count }) => sum + count, 0)).toBe(vehicles);
      await shown("vehicles").toBe(String(vehicles));
      await shown("segments").toBe(String(body.segments.length));
      await shown("certainty").toBe(certainty);
      await shown("instant").toBe(berlin(body.at));
    }

    await button("Back to live").click();
    await shown("instant").toBe(berlin(new Date(now).toISOString()));
    await shown("segments").toBe("2");
  });

  test("two clicks book a trip, which can be sent elsewhere and cancelled", async () => {
    await open();
    await slideTo(10);
    await button("Book a trip").click();
    await page.getByRole("combobox", { name: "Route" }).selectOption("shortest");
    await click("m");
    await click("n");
    await card("Trip").getByText("Trip booked").waitFor();

    const [trip] = await currentTrips();
    expect(trip).toMatchObject({ policy: "shortest", departAt: new Date(now + 10 * MINUTE_MS).toISOString() });
    expect(trip.distanceM).toBeCloseTo(600, -2);
    await shown("arrival").toBe(berlin(trip.arriveAt).slice(0, 5));
    await shown("vehicles").toBe("1");
    expect(await page.locator("path.route").count()).toBe(1);
    await page.getByText("Directions").click();
    const { steps } = (await server.get(`/v1/trips/${trip.id}`)).body;
    expect(await page.locator(".steps span").allTextContents()).toEqual(steps.map(({ text }) => text));

    await button("Change destination").click();
    await click("q");
    await card("Trip").getByText("Revision 2 released").waitFor();
    await shown("distance").toBe("1.0 km");
    expect(await page.locator("path.route-released").count()).toBe(1);

    await button("Cancel trip").click();
    await card("Trip").getByText("Trip cancelled").waitFor();
    await shown("vehicles").toBe("0");
    expect((await server.get(`/v1/trips/${trip.id}`)).body.status).toBe("cancelled");
  });

  test("a refusal is shown in the server's words", async () => {
    await open();
    await button("Book a trip").click();
    await click("m");
    await page.getByRole("button", { name: "Zoom out" }).click({ modifiers: ["Shift"] });
    await eventually(async () => (await pixelOf("C"))[0] - (await pixelOf("A"))[0]).toBeLessThan(200);
    const answer = page.waitForResponse("**/v1/trips");
    await click("m", -330);

    const problem = await (await answer).json();
    expect(problem.code).toBe("off-map");
    expect((await page.getByRole("alert").textContent()).toLowerCase()).toContain(problem.detail.toLowerCase());
    expect(faults.splice(0)).toEqual([expect.stringContaining("422")]);
    expect(await currentTrips()).toEqual([]);
  });

  test("a clicked road's timeline joins its final past to bookings and reports as they come", async () => {
    await book("mn");
    await setClock(now + 20 * MINUTE_MS);
    await book("mn", 5);
    await open();
    await click("n", 5);
    await card("Road").getByText("eastbound").waitFor();
    await shown("road-peak").toBe("1");
    const chart = () => page.locator(".chart canvas").evaluate((canvas) => canvas.toDataURL());
    const withOneCar = await chart();

    const second = await book("mn", 6);
    await shown("road-peak").toBe("2");
    await eventually(chart).not.toBe(withOneCar);

    await server.post(`/v1/trips/${second.id}/reports`, { kind: "replan", destination: town.position("p") });
    await shown("road-peak").toBe("1");
    await shown("road-changes").toMatch(/[1-9]\d* retraction/);

    await slideTo(-19);
    await shown("road-count").toBe("0");
    await button("Whole road").click();
    await shown("road-count").toBe("1");
    await button("Segment").click();
    await button("Other direction").click();
    await card("Road").getByText("westbound").waitFor();
    await shown("road-peak").toBe("0");
  });

  test("a road's name is text wherever it appears", async () => {
    await book("pq");
    await open();
    await page.mouse.move(...(await pixelOf("q")));
    await page.getByRole("tooltip").getByText(MARKUP).waitFor();
    await page.getByRole("list", { name: "Busiest roads" }).getByText(MARKUP).click();
    await card("Road").getByRole("heading", { name: MARKUP }).waitFor();
    await shown("road-count").toBe("1");
    expect(await page.locator("b", { hasText: /^x$/ }).count()).toBe(0);
  });

  test("the keyboard alone finds a road, books a trip and moves in time", async () => {
    await open();
    await page.getByRole("searchbox").focus();
    await page.keyboard.type("vastra");
    await page.keyboard.press("Enter");
    await card("Road").getByRole("heading", { name: "Västra gatan" }).waitFor();

    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByText("Pick the start").waitFor();
    await page.keyboard.press("Enter");
    await page.getByText("Now pick the destination").waitFor();
    const [, before] = await pixelOf("A");
    await page.keyboard.press("ArrowDown");
    await eventually(async () => Math.round(before - (await pixelOf("A"))[1])).toBe(80);
    await page.keyboard.press("Enter");
    await card("Trip").getByText("On the way").waitFor();
    expect((await currentTrips())[0].distanceM).toBeGreaterThan(50);

    await page.getByRole("slider").press("ArrowRight");
    await shown("instant").toMatch(/:00:10$/);
  });

  test("it fits a phone, follows the system's theme, and takes taps", async () => {
    await open({ ...PHONE, colorScheme: "dark" });
    const theme = () => page.locator("html").evaluate((root) => getComputedStyle(root).colorScheme);
    expect(await theme()).toBe("dark");
    await button("Use the light theme").tap();
    await eventually(theme).toBe("light");

    await page.touchscreen.tap(...(await pixelOf("m")));
    await card("Road").getByRole("heading", { name: "Microsoft Way" }).waitFor();
    const size = await page
      .locator("html")
      .evaluate((root) => ({ width: root.scrollWidth, height: root.scrollHeight }));
    expect(size).toEqual(PHONE.viewport);
  });

  test("it says when the server is gone, and resumes the timeline from its cursor", async () => {
    await book("mn", 5);
    await open();
    await click("n", 5);
    await shown("road-peak").toBe("1");
    const sent = [];
    page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(payload)));

    await server.stop("SIGKILL");
    await page.getByRole("alert").getByText("Connection lost").waitFor();
    // Offline, so that the booking is certain to be made while the page is away.
    await page.context().setOffline(true);
    server = await startServer([...flags, "--port", new URL(server.url).port]);
    await book("mn", 6);
    await page.context().setOffline(false);

    await shown("road-peak").toBe("2");
    await page.getByRole("alert").waitFor({ state: "hidden" });
    expect(sent).toContainEqual(expect.stringMatching(/"subscribe".*"after"/));
    faults = faults.filter((fault) => !/net::ERR_|WebSocket|503/.test(fault));
  });
});
