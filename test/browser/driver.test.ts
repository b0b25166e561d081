import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { plannedAlongM, pointAt, routeOf } from "../../routing/tracking/tracker.ts";
import { buildPage, goOffline, launchBrowser, PHONE, watchFaults } from "../support/browser.ts";
import { scratchFolder } from "../support/folders.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { subscribe } from "../support/subscriber.ts";
import { drawTown, lettersOf } from "../support/town.ts";

const chromium = findProgram("chromium");
const FIX_EVERY_MS = 8000;
const MARKUP = "<b>O'Neil</b>";
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

describe.skipIf(!chromium)("the driver's app", () => {
  let folder, town, server, browser, context, page, faults, sent, now;

  beforeAll(async () => {
    town = await drawTown();
    folder = scratchFolder();
    writeFileSync(join(folder.path, "town.osm"), town.xml);
    now = Date.parse("2026-03-02T08:00:00Z");
    buildPage();
    const flags = ["--map", join(folder.path, "town.osm"), "--clock", String(now)];
    [server, browser] = await Promise.all([startServer(flags), launchBrowser(chromium)]);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    folder?.remove();
  });
  beforeEach(() => server.put("/v1/clock", { now: (now += 2 * 3_600_000) }));
  afterEach(async () => {
    await context.close();
    expect(faults.filter((fault) => !/ERR_INTERNET_DISCONNECTED/.test(fault))).toEqual([]);
  });

  /** The phone's clock is seven minutes fast, and moves only with the server's. */
  const setPhoneClock = () => context.clock.setFixedTime(now + 7 * 60_000);
  const geolocationOf = ([longitude, latitude]) => ({ longitude, latitude, accuracy: 8 });
  const tap = (name) => page.getByRole("button", { name }).first().click();
  const shows = (text) => page.getByText(text).first().waitFor();
  const spoken = () => page.evaluate(() => globalThis.spoken);

  async function open({ at, locale = "en-IE", prepare }) {
    const gps = at && { geolocation: geolocationOf(town.position(at)), permissions: ["geolocation"] };
    context = await browser.newContext({ ...PHONE, deviceScaleFactor: 1, reducedMotion: "reduce", locale, ...gps });
    await setPhoneClock();
    await context.addInitScript(() => {
      globalThis.spoken = [];
      globalThis.speechSynthesis.speak = ({ text }) => globalThis.spoken.push(text);
    });
    if (prepare) await context.addInitScript(prepare);
    page = await context.newPage();
    faults = watchFaults(page, server.url);
    sent = [];
    page.on("request", (request) => sent.push(`${request.method()} ${new URL(request.url()).pathname}`));
    // Socket.io numbers its frames, and 3 only answers the server's ping.
    page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => payload !== "3" && sent.push(payload)));
    await page.goto(`${server.url}/drive`);
    await page.locator(".layer-roads canvas").first().waitFor();
  }
  async function openWithRecent(letter, options) {
    const recents = JSON.stringify([{ name: "The depot", position: town.position(letter) }]);
    await open({ ...options, prepare: `localStorage["forelane.driver.1.recents"] ??= ${JSON.stringify(recents)}` });
    await tap("The depot");
  }
  async function book(button) {
    const [response] = await Promise.all([page.waitForResponse("**/v1/trips"), tap(button)]);
    await eventually(() => sent.some((message) => message.includes('"driver":true'))).toBe(true);
    return response.json();
  }
  async function pass(ms) {
    await server.put("/v1/clock", { now: (now += ms) });
    await setPhoneClock();
  }
  const fixTaken = () =>
    page.waitForFunction(
      (at) => JSON.parse(localStorage["forelane.driver.1.drive"]).tracking.trail.last?.at === at,
      now,
      {
        polling: 10,
      },
    );
  async function fixAt(position, afterMs = FIX_EVERY_MS) {
    await pass(afterMs);
    await context.setGeolocation(geolocationOf(position));
    await fixTaken();
  }
  /** Drives straight from each letter to the next, which is 200 m in 16 s. */
  async function driveThrough(letters, fixes = 2) {
    for (let at = 1; at < letters.length; at++) {
      const [from, to] = [town.position(letters[at - 1]), town.position(letters[at])];
      for (let fix = 1; fix <= fixes; fix++) {
        await fixAt(
          from.map((degrees, axis) => degrees + ((to[axis] - degrees) * fix) / fixes),
          16_000 / fixes,
        );
      }
    }
  }
  async function keepToPlan(trip, untilM) {
    const route = routeOf(trip);
    const nextM = () => plannedAlongM(route, now + FIX_EVERY_MS);
    while (nextM() < untilM) await fixAt(pointAt(route, nextM()).position);
  }
  const latest = async ({ id }) => (await server.get(`/v1/trips/${id}`)).body;
  const wayOf = ({ segments }) => segments.map(({ id }) => lettersOf(id)).join(" ");
  async function reportsOf({ id }) {
    const { trips } = (await server.get("/v1/revisions")).body;
    return trips.filter((trip) => trip.id === id && trip.reason !== "forecast").map(({ reason }) => reason);
  }

  test("a whole trip, with a wrong turn, a stop and a spell offline", async () => {
    await openWithRecent("E", { at: "A" });
    await shows("via High Street");
    const trip = await book("Start");
    expect(trip).toMatchObject({ leaseS: 600, language: "en-IE" });
    expect(wayOf(trip)).toBe("AB BC CD DE");
    const subscriber = await subscribe(server.url, { segment: trip.segments[3].id });
    const [booked] = await subscriber.take();
    expect(booked).toMatch(/^insert .* 1$/);
    await page.waitForFunction(() => navigator.serviceWorker.controller);

    // On plan, as far as D: not a request, and not a frame on the socket.
    sent.length = 0;
    await keepToPlan(trip, 1190);
    expect(await page.getByRole("region", { name: "Next manoeuvre" }).innerText()).toMatch(
      /^[45]\d0 m\s+Arrive at your destination/,
    );
    expect(sent).toEqual([]);
    expect(await subscriber.take()).toEqual([]);

    // A wrong turn at D is one report, and the road that was not taken is given back.
    await driveThrough("Dh", 4);
    await shows("Turn left onto Rua de Camões");
    expect(sent.filter((message) => message.startsWith("POST"))).toEqual([`POST /v1/trips/${trip.id}/reports`]);
    expect(await subscriber.take()).toEqual([booked.replace(/^insert (.*) 1$/, "delete $1")]);
    subscriber.socket.close();
    expect(wayOf(await latest(trip))).toBe("AB BC CD DI IJ JE");
    expect((await spoken()).join()).toContain("Turn left onto Rua de Camões");

    // A minute's wait is a red light, and four minutes are a stop.
    await driveThrough("hIm");
    const stand = async (minutes) => {
      for (let fix = 0; fix < 2 * minutes; fix++) await fixAt(town.position("m"), 30_000);
    };
    await stand(1);
    expect((await latest(trip)).status).toBe("driving");
    await stand(3);
    await eventually(async () => (await latest(trip)).status).toBe("stopped");
    const before = await reportsOf(trip);

    // Without a network, guidance goes on, through a reload and to the end.
    const reconnect = await goOffline(page);
    await driveThrough("mJ");
    await shows("Offline. Guidance goes on. Reports waiting: 1");
    await page.reload();
    await page.locator(".layer-roads canvas").first().waitFor();
    await driveThrough("Ji");
    expect(await page.getByRole("region", { name: "Next manoeuvre" }).innerText()).toMatch(
      /^200 m\s+Arrive at your destination/,
    );
    await driveThrough("iE");
    await page.getByRole("heading", { name: "You have arrived" }).waitFor();
    const waiting = await page.evaluate(() =>
      JSON.parse(localStorage["forelane.driver.1.outbox"]).map(({ body }) => body),
    );
    const kinds = waiting.map(({ kind }) => kind);
    expect([kinds[0], kinds.at(-1)]).toEqual(["resumed", "arrived"]);
    expect(await reportsOf(trip)).toEqual(before);

    // What waited is delivered once, in order, with the times at which it happened.
    const arrivedAt = now;
    await pass(30_000);
    await reconnect();
    await eventually(() => reportsOf(trip)).toEqual([...before, ...kinds]);
    expect(Date.parse((await latest(trip)).arriveAt)).toBeLessThanOrEqual(arrivedAt);
    await tap("Done");
    await page.reload();
    await shows("Where to?");
  });

  test("a closure brings a new plan with its reason, and the menu changes the trip", async () => {
    await openWithRecent("E", { at: "A", locale: "en-US" });
    await shows("1 mi · via High Street");
    const trip = await book("Start");
    await keepToPlan(trip, 200);
    await server.post("/v1/incidents", { segments: [trip.segments[2].id], effect: "closed", end: now + 1_800_000 });
    await pass(1000);
    await shows(/^Closure ahead; \d+ min faster$/);

    const choose = async (...names) => {
      for (const name of ["Trip options", ...names]) await tap(name);
    };
    await choose("Report an incident", "Accident");
    await eventually(async () => (await server.get("/v1/incident-reports")).body.reports).toMatchObject([
      { kind: "accident", status: "pending", trip: trip.id, road: "High Street" },
    ]);
    await choose("Kind of route", "Shortest");
    await eventually(async () => (await latest(trip)).policy).toBe("shortest");
    await choose("Take a break", "15 min");
    await eventually(async () => (await latest(trip)).stoppedUntil).toBe(new Date(now + 900_000).toISOString());
    await tap("Drive on");
    await eventually(async () => (await latest(trip)).status).toBe("driving");

    await choose("Change destination");
    await page.getByRole("searchbox").fill("o'neil");
    await tap(MARKUP);
    await page.getByRole("heading", { name: MARKUP }).waitFor();
    await tap("Go there");
    await eventually(async () => wayOf(await latest(trip))).toBe("AB BG");
    await shows(`Turn right onto ${MARKUP}`);

    // A phone that saves data has no socket, also after a reload, and hears of a new plan when it connects again.
    let sockets = 0;
    page.on("websocket", () => sockets++);
    await choose("Data use", "Save data");
    await page.reload();
    await shows(`Turn right onto ${MARKUP}`);
    await server.post(`/v1/trips/${trip.id}/reports`, { kind: "replan", destination: town.position("B") });
    await choose("Data use");
    expect(sockets).toBe(0);
    await shows(`Turn right onto ${MARKUP}`);
    await tap("Stay connected");
    await shows("Arrive at your destination");
    expect(sockets).toBe(1);

    await choose("Share arrival");
    const link = await page.getByRole("textbox").inputValue();
    await tap("Close");
    await choose("Cancel trip", "Cancel trip");
    await eventually(async () => (await latest(trip)).status).toBe("cancelled");
    await page.goto(link);
    await shows("The trip was cancelled");
    await pass(2 * 3_600_000);
    await page.reload();
    await shows("This link has expired");
    expect(faults.splice(0)).toEqual([expect.stringContaining("410")]);
  });

  test("without HTTPS it says so in the phone's language, and simulates a drive to a tapped point", async () => {
    await open({
      locale: "de-DE",
      prepare: () => Object.defineProperty(globalThis, "isSecureContext", { value: false }),
    });
    await shows("Browser geben ihn nur an HTTPS-Seiten weiter");
    await page.mouse.click(380, 60);
    await page.getByRole("button", { name: "Fahrt simulieren" }).waitFor();
    expect(await page.getByRole("button", { name: "Starten" }).count()).toBe(0);
    const trip = await book("Fahrt simulieren");
    expect(trip.language).toBe("de-DE");
    await pass(FIX_EVERY_MS);
    await fixTaken();
    await shows("Simuliert");
    expect(await reportsOf(trip)).toEqual(["declared"]);

    const second = await context.newPage();
    await second.goto(`${server.url}/drive`);
    await second.getByRole("button", { name: "Falsch abbiegen" }).waitFor();
    await shows("Forelane ist in einem anderen Tab geöffnet.");
  });
});
