import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { drawBypass } from "../backend/traffic/forecast/bypass.ts";
import { accessibilityFaults, buildPage, launchBrowser, openPage } from "../support/browser.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { EMBEDDED, startServer } from "../support/server.ts";
import { at, iso } from "../support/times.ts";

const chromium = findProgram("chromium");
const map = await drawBypass();
const mapFile = mapFileOf(map);

test.skipIf(!chromium)(
  "an operator's morning: a jam is found, a closure tried and applied, and all of it replayed and exported",
  async () => {
    buildPage();
    const [server, browser] = await Promise.all([
      startServer(["--map", mapFile, "--clock", iso("08:00")], EMBEDDED),
      launchBrowser(chromium),
    ]);
    onTestFinished(() => Promise.all([browser.close(), server.stop()]));
    const ends = { start: map.position("S"), destination: map.position("T"), policy: "shortest" };
    await server.post("/v1/trips/batch", {
      trips: Array.from({ length: 120 }, (_, i) => ({ ...ends, departAt: at("08:20") + i * 3000 })),
    });
    await server.put("/v1/clock", { now: iso("08:05") });

    const { page, faults } = await openPage(browser, server.url);
    const api = async (path, query = {}) => (await server.get(`${path}?${new URLSearchParams(query)}`)).body;
    const vehicles = async (query) =>
      String((await api("/v1/occupancy", query)).segments.reduce((sum, { count }) => sum + count, 0));
    const shown = (id) => expect.poll(() => page.getByTestId(id).first().textContent(), { timeout: 30_000 });
    const button = (name) => page.getByRole("button", { name, exact: true });

    /** The drawn map is in Berlin's zone, an hour ahead. */
    const onTheWall = (time) => new Date(at(time) + 3_600_000).toISOString().slice(0, 16);
    async function choose(label, time) {
      await page.getByLabel(label).fill(onTheWall(time));
      await page.keyboard.press("Enter");
    }

    // The coming jam is the first thing on the page.
    const [jam] = (await api("/v1/forecast/bottlenecks")).bottlenecks;
    await page.getByRole("button", { name: "Jam 1: Main Street" }).press("Enter");
    await shown("jam-why").toMatch(/traffic signal/);
    await shown("certainty").toBe("Forecast");
    await shown("map-vehicles").toBe(await vehicles({ at: jam.peakAt }));
    await button("Trace its traffic").click();
    await shown("flow-trips").toBe("120 trips");

    // Closing the street before the signal is tried on a copy, and then applied.
    await button("Act").click();
    await button("New incident").click();
    await page.getByLabel("End", { exact: true }).fill(onTheWall("09:00"));
    await button("Try it first").click();
    const { summary } = (
      await server.post("/v1/what-if", {
        incidents: [{ segments: [jam.segment], effect: "closed", end: iso("09:00") }],
      })
    ).body;
    await shown("trial-rerouted").toBe("120");
    expect([summary.rerouted, (await api("/v1/incidents")).incidents]).toEqual([120, []]);
    await button("Apply").click();
    await button("Move it on a second").click();
    await shown("moved-rerouted").toBe("120");
    expect((await api("/v1/trips", { road: "Bypass", limit: 1000 })).trips).toHaveLength(120);
    expect(await accessibilityFaults(page)).toEqual([]);

    // By noon it is history: what happened, what was believed before the closure, and their difference.
    await server.put("/v1/clock", { now: iso("12:00") });
    await button("Go to a date").click();
    await choose("Date and time", "08:26");
    const [happened, believed] = [
      await vehicles({ at: iso("08:26") }),
      await vehicles({ at: iso("08:26"), knownAt: iso("08:04") }),
    ];
    expect(Number(happened)).toBeLessThan(Number(believed));
    await shown("map-vehicles").toBe(happened);
    await shown("certainty").toBe("Final");
    await button("Believed").click();
    await page.getByRole("button", { name: /^as of/ }).click();
    await choose("Show what was believed at", "08:04");
    await shown("map-vehicles").toBe(believed);
    await button("Difference").click();
    await shown("map-believed").toBe(believed);
    await shown("map-vehicles").toBe(happened);
    await button("End the replay").click();

    // The export has every trip on the bypass, and none on the closed street.
    await button("Export").click();
    for (const [label, time] of Object.entries({ From: "08:00", To: "09:00" })) {
      await page.getByLabel(label, { exact: true }).fill(onTheWall(time));
    }
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
    const rows = parse(readFileSync(await download.path()), { columns: true, bom: true });
    const entered = (id) => rows.reduce((sum, row) => sum + (row.segment === id ? Number(row.entered) : 0), 0);
    const [{ segments }] = (await api("/v1/trips", { limit: 1, detail: "full" })).trips;
    expect([entered(segments.find(({ name }) => name === "Bypass").id), entered(jam.segment)]).toEqual([120, 0]);
    expect(faults).toEqual([]);
  },
);
