import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { minutesAndSeconds } from "../../frontend/operator/corridors/travel-wording.ts";
import { duration } from "../../frontend/operator/wording.ts";
import { drawBypass } from "../backend/traffic/forecast/bypass.ts";
import { accessibilityFaults, buildPage, launchBrowser } from "../support/browser.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { at, iso } from "../support/times.ts";
import { keptTab } from "./tab.ts";

const chromium = findProgram("chromium");
const map = await drawBypass();
const mapFile = mapFileOf(map);
const MARKUP = "<b>x</b>";

describe.skipIf(!chromium)("the panels that explain the traffic", () => {
  let server, browser, tabs, page, faults;
  const ends = { start: map.position("S"), destination: map.position("T"), policy: "shortest" };
  const crawler = (id, departAt) => ({ ...ends, id, departAt: iso(departAt), speed: { model: "constant", kmh: 6 } });

  beforeAll(async () => {
    buildPage();
    const flags = ["--map", mapFile, "--clock", iso("08:00")];
    [server, browser] = await Promise.all([startServer(flags), launchBrowser(chromium)]);
    tabs = keptTab(browser);
    // A rush that the signal on Main Street cannot take, and before it two slow vehicles, of which one goes round.
    const rush = Array.from({ length: 150 }, (_, i) => ({ ...ends, id: `t${i}`, departAt: at("08:20") + i * 3000 }));
    await server.post("/v1/trips/batch", { trips: [crawler("steady", "08:00"), crawler(MARKUP, "08:00"), ...rush] });
    await server.put("/v1/clock", { now: iso("08:02") });
    await server.post(`/v1/trips/${encodeURIComponent(MARKUP)}/reports`, { kind: "replan", via: [map.position("e")] });
    await server.put("/v1/clock", { now: iso("08:12") });
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));
  afterEach(async () => {
    expect(await page.locator("b", { hasText: /^x$/ }).count()).toBe(0);
    expect(await accessibilityFaults(page)).toEqual([]);
    await tabs.leave(page);
    expect(faults).toEqual([]);
  });

  async function open(query, options) {
    ({ page, faults } = await tabs.open(`${server.url}/?${new URLSearchParams(query)}`, options));
  }
  const api = async (path, query = {}) => (await server.get(`${path}?${new URLSearchParams(query)}`)).body;
  const eventually = (read) => expect.poll(read, { timeout: 30_000 });
  const shown = (id) => eventually(() => page.getByTestId(id).first().textContent());
  const button = (name) => page.getByRole("button", { name, exact: true });
  const berlin = (time) => new Date(Date.parse(time) + 3_600_000).toISOString().slice(11, 16);

  test("the coming jam leads to its time, its cause and its traffic", async () => {
    await open({});
    const [jam] = (await api("/v1/forecast/bottlenecks")).bottlenecks;
    const [fleet, messages] = [await api("/v1/fleet"), await api("/v1/fleet/messages")];
    const row = page.getByRole("region", { name: "Jams" }).getByRole("button", { name: /Main Street/ });

    await shown("jam-lost").toBe(`${duration(jam.lostVehicleS * 1000)} lost`);
    expect(await row.textContent()).toContain(`${berlin(jam.start)}–${berlin(jam.end)}`);
    expect(fleet).toMatchObject({ driving: 2, planned: 150 });
    for (const state of ["driving", "stopped", "lost", "planned"]) await shown(state).toBe(String(fleet[state]));
    await shown("sent").toBe(String(messages.sent));
    await shown("fixes").toBe(String(messages.fixes));

    await page.getByRole("button", { name: "Jam 1: Main Street" }).press("Enter");
    const cause = await api("/v1/roads/cause", { segment: jam.segment, at: jam.peakAt });
    await shown("jam-why").toMatch(new RegExp(`traffic signal.*${cause.enteringVph} vehicles an hour enter`));
    await eventually(() => Date.parse(new URL(page.url()).searchParams.get("at"))).toBe(Date.parse(jam.peakAt));
    expect(await accessibilityFaults(page)).toEqual([]);

    await button("Trace its traffic").click();
    await shown("flow-trips").toMatch(/^15\d trips$/);
    await shown("road-count").toBe(
      String((await api("/v1/occupancy", { segment: jam.segment, at: jam.peakAt })).segments[0].count),
    );
  });

  test("a road's chart and trips follow compensations", async () => {
    await open({ panel: "road", road: "Bypass", "road-tab": "trips" }, { colorScheme: "dark" });
    await shown("road-peak").toBe("1");
    await shown("road-trips").toBe("1 trip");
    const chart = () =>
      page
        .locator(".panel .chart canvas")
        .first()
        .evaluate((canvas) => canvas.toDataURL());
    const before = await chart();

    await server.post("/v1/trips", {
      ...crawler("extra", "08:12"),
      start: map.position("E"),
      destination: map.position("F"),
    });
    await shown("road-peak").toBe("2");
    await shown("road-trips").toBe("2 trips");
    await eventually(chart).not.toBe(before);

    await server.post("/v1/trips/extra/reports", { kind: "cancelled" });
    await shown("road-peak").toBe("1");
    await shown("road-changes").toMatch(/[1-9]\d* retraction/);
  });

  test("a replay sets what happened against what was believed", async () => {
    await open({ panel: "road", road: "Main Street", at: iso("08:06"), known: iso("08:01") });

    await shown("road-count").toBe("1");
    await shown("road-believed").toBe("2");
    await shown("road-difference").toBe("−1");
    await eventually(() => page.locator(".panel figcaption").allTextContents()).toEqual([
      expect.stringMatching(/^Happened 1Believed at 09:01 2/),
      expect.stringMatching(/^Difference -1/),
      expect.stringMatching(/^Happened 6Believed at 09:01 6/),
      expect.stringMatching(/^Difference 0/),
    ]);
  });

  test("a deviation opens its trip, whose revisions can be stepped through", async () => {
    await open({ "attention-feed": "drivers" });
    const { revisions } = await api(`/v1/trips/${encodeURIComponent(MARKUP)}/revisions`);
    await page.getByRole("button", { name: /Changed plan.*Leaves Main Street for Bypass/ }).click();

    await page.getByRole("heading", { name: MARKUP }).waitFor();
    await shown("revision-arrival").toBe(berlin(revisions[1].arriveAt));
    await shown("revision-change").toBe("Leaves Main Street for Bypass. Arrival +4 min.");
    await page.locator("path.before").waitFor({ state: "attached" });

    await page.getByRole("slider", { name: "Revision" }).press("ArrowLeft");
    await shown("revision-arrival").toBe(berlin(revisions[0].arriveAt));
    await page.locator("path.before").waitFor({ state: "detached" });
  });

  test("a corridor is picked on the map, timed, renamed and deleted", async () => {
    await open({ panel: "none", dock: "corridors", at: iso("08:25") });
    await button("New corridor").click();
    const { x, y, width, height } = await page.getByRole("region", { name: "Map" }).boundingBox();
    await page.getByText("Pick where the corridor begins").waitFor();
    await page.mouse.click(x + width / 2 - 150, y + 0.3 * height);
    await page.getByText("Pick where it goes").waitFor();
    await page.mouse.click(x + width / 2 + 150, y + 0.3 * height);
    await button("Save corridor").click();
    await page.getByRole("img", { name: /^Speed by distance and time/ }).waitFor();

    const [corridor] = (await api("/v1/corridors")).corridors;
    const { steps, freeFlowS } = await api(`/v1/corridors/${corridor.id}/travel-times`, { from: iso("08:25") });
    expect(steps[0].travelS).toBeGreaterThan(1.5 * freeFlowS);
    await shown("travel-time").toBe(minutesAndSeconds(steps[0].travelS));
    await shown("diagram-readout").toMatch(/forecast: slowest on Main Street/);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button("Rename the corridor").click();
    await page.getByLabel("New name").fill(MARKUP);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: MARKUP }).waitFor();
    await button("Delete the corridor").click();
    await button("Delete for good").click();
    await page.getByText("No corridor is saved").waitFor();
    expect((await api("/v1/corridors")).corridors).toEqual([]);
  });
});
