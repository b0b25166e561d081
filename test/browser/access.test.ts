import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { accessibilityFaults, buildPage, DESKTOP, launchBrowser, PHONE, watchFaults } from "../support/browser.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { iso } from "../support/times.ts";
import { drawTown } from "../support/town.ts";

const chromium = findProgram("chromium");
const eventually = (read) => expect.poll(read, { timeout: 20_000 });

/** One story: each test goes on from where the last left it. */
describe.skipIf(!chromium)("signing in, and keys", () => {
  let town, server, browser, admin, viewer, phone, link;
  const keys = {};
  const asAdmin = () => ({ authorization: `Bearer ${keys.admin}` });

  beforeAll(async () => {
    town = await drawTown();
    const starting = startServer(["--map", mapFileOf(town), "--clock", iso("08:00"), "--behind-proxy"]);
    buildPage();
    [server, browser] = await Promise.all([starting, launchBrowser(chromium)]);
    [, keys.admin] = /only this once: (\S+)/.exec(server.output.stdout);
    const trips = [..."AAAAAAAAFFF"].map((from) => ({
      start: town.position(from),
      destination: town.position(from === "A" ? "E" : "J"),
      speed: { model: "constant", kmh: 6 },
      policy: "shortest",
    }));
    await server.post("/v1/trips/batch", { trips }, asAdmin());
    await server.post("/v1/corridors", { name: "Across", points: [town.position("A"), town.position("E")] }, asAdmin());
    await server.put("/v1/clock", { now: iso("08:01") }, asAdmin());
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  async function open(url, options = DESKTOP) {
    const page = await browser.newPage({ ...options, deviceScaleFactor: 1, reducedMotion: "reduce" });
    const faults = watchFaults(page, url);
    await page.goto(url);
    const button = (name) => page.getByRole("button", { name, exact: true });
    const field = (name) => page.getByLabel(name, { exact: true });
    return { page, faults, button, field, shows: (text) => page.getByText(text).first().waitFor() };
  }
  async function signIn({ field, button }, key) {
    await field("Key").fill(key);
    await button("Sign in").click();
  }
  async function expectAccessible({ page }) {
    expect((await accessibilityFaults(page)).filter((fault) => /^(serious|critical)/.test(fault))).toEqual([]);
  }
  async function makeKey(name, role) {
    await admin.field("Whose it is").fill(name);
    await admin.page.getByRole("combobox", { name: "Role" }).selectOption(role);
    await admin.button("Make the key").click();
    keys[role] = await admin.field("Key").inputValue();
  }
  async function revoke(name) {
    await admin.page.getByRole("listitem").filter({ hasText: name }).getByRole("button").click();
    await admin.button("Revoke for good").click();
  }
  /** Chromium logs each answer that is a refusal. */
  const takeRefusals = ({ faults }) => faults.splice(0).filter((fault) => !/status of 401/.test(fault));

  test("an administrator signs in, and makes keys that are shown once", async () => {
    admin = await open(`${server.url}/?panel=keys`);
    await signIn(admin, "flk_guess");
    await admin.shows("not one of this server's keys");
    expect(takeRefusals(admin)).toEqual([]);
    await expectAccessible(admin);
    await signIn(admin, `shown only this once: ${keys.admin}`);

    await makeKey("Press <b>office</b>", "viewer");
    await admin.button("Done").click();
    await makeKey("City map", "tiles");
    const { tiles } = await (await fetch(await admin.field("TileJSON, for MapLibre").inputValue())).json();
    expect(tiles).toEqual([await admin.field("Tile address, for QGIS").inputValue()]);
    await admin.button("Done").click();
    await makeKey("Ann", "driver");
    link = await admin.field("Link that signs a phone in").inputValue();
    await admin.page.getByRole("img", { name: "QR code" }).waitFor();
    await expectAccessible(admin);
    await admin.button("Done").click();
    await admin.shows("4 keys in use");
    expect(await admin.page.content()).not.toMatch(/flk_\w/);
  });

  test("a viewer's page asks for nothing that it may not, and ends with its key", async () => {
    viewer = await open(`${server.url}/?known=${iso("08:00")}&dock=queries`);
    const { page, button, shows } = viewer;
    await signIn(viewer, keys.viewer);
    await shows("Counts below 5 are hidden");
    expect(await page.getByRole("navigation").getByRole("button").allTextContents()).toEqual([
      "Attention",
      "Road",
      "Corridors",
      "Export",
    ]);
    const busiest = page.getByRole("list", { name: "Busiest roads" }).getByRole("button");
    await eventually(() => busiest.allTextContents()).toEqual(["High Street8"]);
    await button("Press <b>office</b>").click();
    await expectAccessible(viewer);
    await busiest.click();
    await eventually(() => page.getByTestId("road-count").textContent()).toBe("8");
    await button("Corridors").click();
    await page.getByTestId("travel-time").waitFor();
    await button("Export").click();
    await viewer.field("A key for map tiles").fill(keys.tiles);
    await eventually(() => viewer.field("TileJSON, for MapLibre").inputValue()).toBe(
      `${server.url}/k/${keys.tiles}/v1/tiles.json`,
    );
    expect(viewer.faults).toEqual([]);

    await revoke("Press");
    await shows("Your session has ended");
    await signIn(viewer, keys.driver);
    await page.getByRole("link", { name: "Open the driver's app" }).waitFor();
    await expectAccessible(viewer);
    await button("Sign out").click();
    await viewer.field("Key").waitFor();
    expect(takeRefusals(viewer)).toEqual([]);
    await page.close();
  });

  test("a link signs a phone in, and a report outlasts the end of its session", async () => {
    const [longitude, latitude] = town.position("A");
    phone = await open(link, { ...PHONE, geolocation: { longitude, latitude }, permissions: ["geolocation"] });
    const { page, button, shows } = phone;
    await shows("Signed in as Ann");
    expect(page.url()).toBe(`${server.url}/drive/`);
    const recents = JSON.stringify([{ name: "The depot", position: town.position("E") }]);
    await page.evaluate((text) => localStorage.setItem("forelane.driver.1.recents", text), recents);
    await page.reload();
    await shows("Signed in as Ann");
    await expectAccessible(phone);
    await button("The depot").click();
    await button("Start").click();
    await button("Trip options").click();
    expect(phone.faults).toEqual([]);

    await page.context().clearCookies();
    await button("Report an incident").click();
    await button("Hazard").click();
    await page.getByRole("button", { name: /Tap to sign in. Reports waiting: [1-9]/ }).click();
    await expectAccessible(phone);
    await signIn(phone, link);
    const reports = async () => (await server.get("/v1/incident-reports", asAdmin())).body.reports;
    await eventually(reports).toMatchObject([{ kind: "hazard" }]);

    await revoke("Ann");
    await shows("Signed out");
    expect([...takeRefusals(phone), ...admin.faults]).toEqual([]);
  });

  test("a trip is erased at the second click", async () => {
    const [{ id }] = (await server.get("/v1/trips", asAdmin())).body.trips;
    await admin.page.goto(`${server.url}/?panel=trip&trip=${id}`);
    await admin.button("Erase this trip").click();
    await expectAccessible(admin);
    expect((await server.get(`/v1/trips/${id}`, asAdmin())).status).toBe(200);
    await admin.button("Erase it for good").click();
    await admin.shows("No trip is chosen");
    expect((await server.get(`/v1/trips/${id}`, asAdmin())).status).toBe(410);
  });

  test("the arrival page needs no key, and works under the policy", async () => {
    const { trips } = (await server.get("/v1/trips", asAdmin())).body;
    const { url } = (await server.post(`/v1/trips/${trips[0].id}/shares`, {}, asAdmin())).body;
    const { shows, faults } = await open(server.url + url, PHONE);
    await shows("On the way");
    expect(faults).toEqual([]);
  });
});
