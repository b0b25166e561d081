import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import {
  accessibilityFaults,
  buildPage,
  DESKTOP,
  goOffline,
  launchBrowser,
  PHONE,
  watchFaults,
} from "../support/browser.ts";
import { drawMap } from "../support/draw-map.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { at, iso } from "../support/times.ts";

const chromium = findProgram("chromium");
const map = await drawMap(
  `A-a-B-b-C-c-D
   .   |   |
   .   |   |
   .   |   |
   .   |   |
   .   E-e-F`,
  {
    AB: { highway: "primary", name: "West Street" },
    BC: { highway: "primary", name: "The Bridge" },
    CD: { highway: "primary", name: "East Street" },
    BEFC: { name: "Long Lane", maxspeed: 15 },
  },
);
const mapFile = mapFileOf(map);

/** As Excel saves it in much of Europe. The map's clock is an hour ahead of the server's. */
const row = (vehicle, name, letter, ...rest) =>
  [vehicle, name, ...map.position(letter).map((degrees) => degrees.toFixed(7).replace(".", ",")), ...rest].join(";");
const SHEET = `\uFEFF${[
  "Vehicle;Customer;Longitude;Latitude;Dwell (min);Due by;Departure;Address",
  row("van-1", "Depot", "A", "", "", "09:00"),
  row("van-1", "Café <b>Øst</b>", "a", "1", "09:10", ""),
  row("van-1", "Florist", "c", "2", "09:04", ""),
  row("van-1", "Garage", "D", "", "10:00", ""),
  row("van-2", "Depot", "A", "", "", "11:00"),
  "van-2;Baker;;;;12:00;;Wets Street 4",
].join("\r\n")}\r\n`;

test.skipIf(!chromium)(
  "a dispatcher's morning: rounds are imported, a phone is paired, and a closure makes a stop late on both pages",
  async () => {
    buildPage();
    const [server, browser] = await Promise.all([
      startServer(["--map", mapFile, "--clock", iso("08:00"), "--behind-proxy"]),
      launchBrowser(chromium),
    ]);
    onTestFinished(() => Promise.all([browser.close(), server.stop()]));
    const admin = { authorization: `Bearer ${/only this once: (\S+)/.exec(server.output.stdout)[1]}` };
    const { key } = (await server.post("/v1/keys", { name: "Acme", role: "fleet" }, admin)).body;
    await server.put("/v1/vehicles/not-ours?fleet=Rival", {}, admin);
    const round = async () => (await server.get("/v1/vehicles/van-1/shift?fleet=Acme", admin)).body.trips[0];
    const eventually = (read) => expect.poll(read, { timeout: 30_000 });
    const press = (on, name) => on.getByRole("button", { name, exact: true }).click();
    const shows = (on, text) => on.getByText(text).first().waitFor();

    // A fleet's key leads to the fleet page, and the sheet becomes two rounds.
    const desk = await browser.newPage({ ...DESKTOP, timezoneId: "Pacific/Honolulu", reducedMotion: "reduce" });
    const deskFaults = watchFaults(desk, server.url);
    await desk.request.post(`${server.url}/v1/session`, { data: { key } });
    await desk.goto(server.url);
    await press(desk, "Import a sheet");
    await desk
      .locator("[type=file]")
      .setInputFiles({ name: "monday.csv", mimeType: "text/csv", buffer: Buffer.from(SHEET) });
    await press(desk, "Accept 1 suggestion");
    await press(desk, "Import it");
    await shows(desk, /^Imported$/);
    await desk.getByRole("tab", { name: "Vehicles" }).click();
    const vehicles = desk.getByRole("list", { name: "Vehicles" }).getByRole("button");
    await eventually(() => vehicles.locator("> b").allInnerTexts()).toEqual(["van-1", "van-2"]);
    await vehicles.first().click();

    await press(desk, "Pair a phone");
    const link = await desk.getByRole("textbox", { name: "Link that pairs a phone" }).inputValue();
    await press(desk, "Done");
    const device = await browser.newContext({
      ...PHONE,
      deviceScaleFactor: 1,
      locale: "en-IE",
      reducedMotion: "reduce",
    });
    await device.clock.setFixedTime(at("08:00"));
    const phone = await device.newPage();
    const phoneFaults = watchFaults(phone, server.url);
    await phone.goto(link);
    const stops = phone.getByRole("listitem");
    await eventually(() => stops.locator("b").allInnerTexts()).toEqual(["Café <b>Øst</b>", "Florist", "Garage"]);
    expect(phone.url()).toBe(`${server.url}/drive/`);
    await press(phone, "Start");
    await eventually(async () => (await round()).seq).toBe(1);
    await press(phone, "Today’s stops");
    await eventually(() => vehicles.first().innerText()).toContain("Phone just now");
    const lateOn = (rows) => rows.filter({ hasText: /\d+ mins? late/ }).allInnerTexts();
    const table = desk.getByRole("row");
    expect([await lateOn(table), await lateOn(stops)]).toEqual([[], []]);

    // The bridge is closed, and the florist alone will be late, by as much on both pages.
    await server.post("/v1/incidents", { segments: [map.segment("BC")], effect: "closed" }, admin);
    await server.put("/v1/clock", { now: iso("08:00:01") }, admin);
    const lateMin = Math.round((await round()).legs[1].lateS / 60);
    expect(lateMin).toBeGreaterThan(1);
    const late = [expect.stringMatching(new RegExp(`Florist.*\\b${lateMin} mins? late`, "s"))];
    await eventually(() => lateOn(table)).toEqual(late);
    await eventually(() => lateOn(stops)).toEqual(late);
    await eventually(() => vehicles.first().innerText()).toContain("Late for Florist");
    await desk.getByRole("tab", { name: "Stops" }).click();
    await eventually(() => desk.getByRole("list", { name: "Stops" }).getByRole("listitem").allInnerTexts()).toEqual(
      late,
    );
    expect([...(await accessibilityFaults(desk)), ...(await accessibilityFaults(phone))]).toEqual([]);

    // With no network the driver goes on, while the dispatcher puts a new stop where the florist was.
    await phone.evaluate(() => navigator.serviceWorker.ready);
    const reconnect = await goOffline(phone);
    await press(phone, "Done");
    await press(phone, "Skip");
    await press(phone, "Skip this stop");
    await phone.reload();
    await shows(phone, "Stop 3 of 3");
    await press(desk, "Change stops");
    await desk.getByRole("searchbox", { name: "Add a stop" }).fill("Long Lane");
    await desk.getByRole("list", { name: "Places found" }).getByRole("button").first().click();
    for (const name of ["Stop 4", "Stop 3"]) await press(desk.getByRole("group", { name }), "Earlier");
    await press(desk, "Save and tell the driver");
    await shows(desk, "The round is changed.");
    await reconnect();
    await phone.getByRole("heading", { name: "Long Lane" }).waitFor();
    await eventually(async () => (await round()).seq).toBe(3);

    await desk.getByRole("tab", { name: "Export" }).click();
    const [file] = await Promise.all([
      desk.waitForEvent("download"),
      desk.getByRole("link", { name: "Download" }).click(),
    ]);
    const rows = parse(readFileSync(await file.path()), { columns: true, bom: true });
    expect(rows.map(({ name, state, arrival_is }) => [name, state, arrival_is])).toEqual([
      ["Café <b>Øst</b>", "done", "reported"],
      ["Long Lane", "ahead", "expected"],
      ["Florist", "skipped", ""],
      ["Garage", "ahead", "expected"],
      ["Baker", "ahead", "expected"],
    ]);

    await press(desk, "Reassign");
    await desk.getByLabel("Give it to").selectOption("van-2");
    await press(desk, "Reassign");
    await shows(phone, "given to another vehicle");
    await shows(phone, "No stops today");
    await press(desk, "Unpair");
    await press(desk, "Yes, unpair");
    await shows(phone, "This phone is no longer paired");

    expect(deskFaults).toEqual([]);
    expect(phoneFaults.filter((fault) => !/ERR_INTERNET_DISCONNECTED|status of 401/.test(fault))).toEqual([]);
    expect(server.output.stdout + server.output.stderr).not.toContain("flp_");
  },
);
