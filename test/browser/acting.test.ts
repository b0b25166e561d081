import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { accessibilityFaults, buildPage, launchBrowser, paintedBox, PHONE } from "../support/browser.ts";
import { drawMap } from "../support/draw-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { keptTab } from "./tab.ts";

const chromium = findProgram("chromium");
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
const MARKUP = "<img src=x> Street";

describe.skipIf(!chromium)("acting, importing and exporting on the page", () => {
  let folder, town, server, browser, tabs, page, faults;
  let now = Date.parse("2026-03-02T08:00:00Z");

  beforeAll(async () => {
    town = await drawMap(
      `A--m--B--n--C
       |     |     |
       |     |     |
       D--p--E--q--F`,
      { ABC: { highway: "primary", name: "High Street" }, DEF: { name: MARKUP }, AD: {}, BE: {}, CF: {} },
    );
    folder = scratchFolder();
    writeFileSync(join(folder.path, "town.osm"), town.xml);
    const starting = startServer(["--map", join(folder.path, "town.osm"), "--clock", String(now)]);
    buildPage();
    [server, browser] = await Promise.all([starting, launchBrowser(chromium)]);
    tabs = keptTab(browser);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    folder?.remove();
  });
  // Each test has the roads to itself, on the hour.
  beforeEach(() => server.put("/v1/clock", { now: (now += 2 * HOUR_MS) }));
  afterEach(async () => {
    await tabs.leave(page);
    expect(faults).toEqual([]);
  });

  async function open(query, options) {
    ({ page, faults } = await tabs.open(`${server.url}/?${query}`, options));
  }
  const read = async (path) => (await server.get(path)).body;
  const eventually = (look) => expect.poll(look, { timeout: 20_000 });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const region = (name) => page.getByRole("region", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const tab = (name) => page.getByRole("tab", { name });
  const expectAccessible = async () => expect(await accessibilityFaults(page)).toEqual([]);
  /** The drawn map is in Berlin's zone, and the browser is not. */
  const onTheWall = (time) => new Date(time + HOUR_MS).toISOString().slice(0, 16);
  const book = (id, [from, to], departAt) =>
    server.post("/v1/trips", { id, start: town.position(from), destination: town.position(to), departAt });

  async function drop(name, text) {
    const dataTransfer = await page.evaluateHandle(
      ([fileName, content]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([content], fileName));
        return transfer;
      },
      [name, text],
    );
    await page.getByRole("application").dispatchEvent("dragenter", { dataTransfer });
    await page.getByText("Drop the file to check it").waitFor();
    await page.getByRole("application").dispatchEvent("drop", { dataTransfer });
  }

  test("the map is corrected, and a remedy is compared with the problem side by side", async () => {
    await book("tram", "AC", now + 10 * MINUTE_MS);
    await open(`panel=road&segment=${town.segment("CB")}`);
    await button("Correct the map here").click();
    await field("Lanes, each way").fill("2");
    await page.getByRole("combobox", { name: "Direction" }).selectOption("one-way");
    await expectAccessible();
    await button("Try it first").click();
    await eventually(() => page.getByTestId("trial-rerouted").textContent()).toBe("1");
    await button("Keep as a what-if").click();
    await page.getByText("It is saved under What-ifs.").waitFor();
    await button("Apply").click();
    await page.getByRole("button", { name: "One-way · 2 lanes" }).click();
    expect(await read(`/v1/segments/${town.segment("BC")}`)).toMatchObject({ barred: true });
    await button("Withdraw").click();
    await button("Yes, withdraw it").click();
    await page.getByText("The map has no corrections").waitFor();

    await tab("What-ifs").click();
    await page.getByRole("button", { name: /^High Street: one-way/ }).click();
    await button("Make a variant").click();
    await field("Name").fill("Two-way after all");
    await button("Add correction").click();
    await page.getByRole("combobox", { name: "Direction" }).selectOption("two-way");
    await button("Add to the what-if").click();
    await button("Run and save").click();
    await button("All what-ifs").click();
    for (const name of [/^Compare High Street/, /^Compare Two-way/]) await page.getByRole("checkbox", { name }).check();
    await button("Compare 2").click();
    await eventually(() => page.getByRole("row", { name: "Rerouted" }).getByRole("cell").allTextContents()).toEqual([
      "1",
      "0",
    ]);
    await expectAccessible();

    await page.getByRole("button", { name: /^A High Street: one-way/ }).click();
    await button("Apply…").click();
    await button("Yes, apply it").click();
    await page.getByRole("button", { name: "One-way · 2 lanes" }).waitFor();
    const { corrections } = await read("/v1/corrections");
    expect(corrections).toMatchObject([{ lanes: 2, direction: "one-way" }]);
    await server.delete(`/v1/corrections/${corrections[0].id}`);

    await page
      .getByRole("navigation")
      .getByRole("button", { name: /^Alerts/ })
      .click();
    await button("New alert").click();
    await page.getByRole("combobox", { name: "Road" }).fill("high street");
    await field("More vehicles on it than").fill("0");
    await button("Set the alert").click();
    await page
      .getByRole("list", { name: "Now and ahead" })
      .getByText("Over 0 vehicles on High Street")
      .first()
      .waitFor();
    await server.delete(`/v1/queries/${(await read("/v1/queries")).queries[0].id}`);
  });

  test("a closure is placed on the map, tried, applied, edited and ended", async () => {
    for (const id of ["van", "bus"]) await book(id, "AC", now + 10 * MINUTE_MS);
    await open("panel=act");
    await button("New incident").click();
    const { left, top, right } = await paintedBox(page, "roads");
    await page.mouse.click(left + 0.75 * (right - left), top + 8);
    await button("Done").click();
    await page.getByText("1 segment, eastbound").waitFor();
    await field("Both directions").check();
    await field("End").fill(onTheWall(now - HOUR_MS));
    await page.getByText("Must be after the start").waitFor();
    await field("End").fill(onTheWall(now + HOUR_MS));
    await expectAccessible();

    await button("Try it first").click();
    const closure = {
      segments: ["BC", "CB"].map(town.segment),
      effect: "closed",
      end: new Date(now + HOUR_MS).toISOString(),
    };
    const tried = (await server.post("/v1/what-if", { incidents: [closure] })).body;
    expect([await page.getByTestId("trial-rerouted").textContent(), tried.summary.rerouted]).toEqual(["2", 2]);
    expect(tried.segments).toContainEqual(
      expect.objectContaining({ id: town.segment("EF"), vehicles: { before: 0, after: 2 } }),
    );
    const { before, after } = tried.totals.meanTripS;
    expect(after - before).toBeCloseTo(tried.summary.laterS / 2, -0.5);
    const cells = await page.getByRole("row", { name: MARKUP }).getByRole("cell").allTextContents();
    expect(cells).toEqual(["0", "2", "+2"]);
    expect((await read("/v1/incidents")).incidents).toEqual([]);
    await expectAccessible();

    await button("Apply").click();
    await button("Move it on a second").click();
    await eventually(() => page.getByTestId("moved-rerouted").textContent()).toBe("2");
    const [incident] = (await read("/v1/incidents")).incidents;
    expect(incident).toMatchObject(closure);
    await region("Moved trips").getByRole("button", { name: /^van/ }).click();
    await page.locator(".detour").first().waitFor({ state: "attached" });

    await button("Edit").click();
    await page.getByRole("combobox", { name: "Effect" }).selectOption("speed");
    await field("Limit, km/h").fill("20");
    await page.keyboard.press("Enter");
    await region("Incident").getByText("Limit 20 km/h").waitFor();
    expect(await read(`/v1/incidents/${incident.id}`)).toMatchObject({ ...closure, effect: "speed", kmh: 20 });
    await button("End now").click();
    await button("Yes, end it").click();
    await region("Incident").getByText("Ended").waitFor();
    await button("All incidents").click();
    await page.getByRole("list", { name: "Ended incidents" }).getByText("High Street").waitFor();
  });

  test("on a phone in the dark, reports are decided, and an event is booked and withdrawn", async () => {
    for (const [id, letter] of Object.entries({ first: "m", second: "p" }))
      await server.post("/v1/incident-reports", {
        id,
        kind: "accident",
        position: town.position(letter),
        note: MARKUP,
      });
    await open("panel=act&act-tab=reports", { ...PHONE, deviceScaleFactor: 1, colorScheme: "dark" });
    await page.getByText(`2. Accident on ${MARKUP}`).waitFor();
    await expectAccessible();
    await button("Dismiss").first().click();
    await page.getByText(`1. Accident on ${MARKUP}`).waitFor();
    await button("Confirm").click();
    await region("Incident").getByText("50 % of capacity").waitFor();
    expect((await read("/v1/incident-reports")).reports.map(({ status }) => status)).toEqual([
      "dismissed",
      "confirmed",
    ]);

    await tab("Events").click();
    await button("New event").click();
    await page.getByText("Click where the event is.").waitFor();
    await page.getByRole("application").press("Enter");
    await field("Name").fill("Cup final");
    await field("Vehicles").fill("12");
    await field("First departure").fill(onTheWall(now + 30 * MINUTE_MS));
    await button("Book the trips").click();
    await page.getByText("12 trips booked").waitFor();
    const planned = async () => (await read("/v1/trips?status=planned")).trips;
    expect(Date.parse((await planned())[0].departAt)).toBe(now + 30 * MINUTE_MS);
    // On so small a map, some cars are parked where they are bound for.
    const driven = String((await planned()).filter(({ departAt, arriveAt }) => departAt < arriveAt).length);
    await button("Forecast and outcome of Cup final").click();
    await eventually(() =>
      page
        .getByRole("row", { name: /^Trips/ })
        .getByRole("cell")
        .allTextContents(),
    ).toEqual([driven, driven, "0"]);
    await page.getByText("It is not over").waitFor();
    await expectAccessible();
    const [saved] = await Promise.all([page.waitForEvent("download"), button("CSV").click()]);
    expect(saved.suggestedFilename()).toMatch(/outcome\.csv$/);
    await button("Replay").click();
    await page.getByText("What happened, less what was believed").waitFor();
    await page.goBack();
    await page.goBack();
    await button("Withdraw").click();
    await button("Yes, cancel its trips").click();
    await page.getByText("Withdrawn: 12 trips cancelled").waitFor();
    expect(await planned()).toEqual([]);
  });

  test("a dropped file is checked before it is imported, and recorded history is replayed and exported", async () => {
    await open("");
    const ends = [..."AF"].map(town.position);
    await drop("vans.csv", `id,start_lon,start_lat,end_lon,end_lat\r\nvan-1,${ends}\r\nvan-2,${ends[0]},oops,1\r\n`);
    await page.getByRole("row", { name: /^3 van-2: .*"oops"/ }).waitFor();
    expect((await read(`/v1/trips?from=${now}`)).trips).toEqual([]);
    await expectAccessible();
    await button("Import all but the rejected").click();
    await page.getByRole("list", { name: "Imported files" }).getByText("1 trip, imported").waitFor();
    expect((await read(`/v1/trips?from=${now}`)).trips).toMatchObject([{ id: "van-1" }]);

    const start = Date.parse("2026-02-01T10:00:00Z");
    const fixes = [..."mBn"].map((letter, index) => ["taxi", town.position(letter), start + 30_000 * index].join());
    const choosing = page.waitForEvent("filechooser");
    await button("Choose another file").press("Enter");
    const buffer = Buffer.from(`\uFEFFvehicle,lon,lat,time\n${fixes.join("\n")}`, "utf16le");
    await (await choosing).setFiles({ name: "Février.csv", mimeType: "text/csv", buffer });
    await button("Import it").click();
    await page.getByRole("list", { name: "Imported files" }).getByRole("button", { name: "Replay" }).click();
    await eventually(() => new URL(page.url()).searchParams.get("dataset")).toBe("Février.csv");

    await button("Export").click();
    const downloading = page.waitForEvent("download");
    await button("Download").click();
    const download = await downloading;
    expect(download.suggestedFilename()).toBe("forelane-Février.csv-2026-02-01-0000-segments.csv");
    const rows = readFileSync(await download.path(), "utf8")
      .trim()
      .split("\r\n")
      .slice(1);
    expect(rows.map((row) => row.split(",").slice(2, 5))).toEqual(
      ["AB", "BC"].map((letters) => ["2026-02-01 11:00:00", "final", town.segment(letters)]),
    );
    const { tiles } = await (await fetch(await field("TileJSON, for MapLibre").inputValue())).json();
    expect(Object.fromEntries(new URL(tiles[0]).searchParams)).toEqual({
      at: new Date(start).toISOString(),
      dataset: "Février.csv",
    });
    await expectAccessible();
  });
});
