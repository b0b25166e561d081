import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { Monitor } from "../../backend/protocol/monitor.ts";
import { accessibilityFaults, buildPage, launchBrowser, openPage, paintedBox } from "../support/browser.ts";
import { scratchFolder } from "../support/folders.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";
import { drawTown } from "../support/town.ts";

const chromium = findProgram("chromium");
const NOW = Date.parse("2026-03-02T08:00:00Z");
const MINUTE_MS = 60_000;
/** A hundred metres a minute, so four minutes from one junction to the next. */
const CRAWL = { model: "constant", kmh: 6 };
const ROAD = "St Mary's <b>Way</b>";
const BY_ROAD = "SELECT road, count(*) AS cars FROM occupancy GROUP BY road ORDER BY cars DESC";

/** Runs in the page. */
function keepSockets() {
  globalThis.sockets = [];
  globalThis.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      globalThis.sockets.push(this);
    }
  };
}

/** One story on one page: each test goes on from where the last left it. */
describe.skipIf(!chromium)("the query console, alerts and the plan monitor", () => {
  let folder, town, server, browser, page, faults;

  beforeAll(async () => {
    town = await drawTown(ROAD);
    folder = scratchFolder();
    writeFileSync(join(folder.path, "town.osm"), town.xml);
    const starting = startServer(["--map", join(folder.path, "town.osm"), "--clock", String(NOW)]);
    buildPage();
    [server, browser] = await Promise.all([starting, launchBrowser(chromium)]);
    await Promise.all([book("one", "ab"), book("two", "ab"), book("three", "jk")]);
    ({ page, faults } = await openPage(browser, server.url));
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    folder?.remove();
  });
  afterEach(() => expect(faults).toEqual([]));

  async function book(id, [from, to], inMinutes = 0) {
    const ends = { start: town.position(from), destination: town.position(to) };
    const trip = { id, ...ends, departAt: NOW + inMinutes * MINUTE_MS, speed: CRAWL, policy: "shortest" };
    expect((await server.post("/v1/trips", trip)).status).toBe(201);
  }
  const eventually = (read) => expect.poll(read, { timeout: 20_000 });
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const editor = () => page.getByRole("textbox", { name: "Query text" });
  const listed = (name) => page.getByRole("list", { name, exact: true }).getByRole("listitem");
  const address = () => new URL(page.url()).searchParams;
  const shownRows = () =>
    page
      .locator(".query-table tbody tr")
      .evaluateAll((rows) =>
        rows.map((row) => [...row.querySelectorAll(".text, .number")].map((cell) => cell.textContent)),
      );
  async function rowsAt(cql, at) {
    const { body } = await server.post("/v1/queries/run", { cql, at });
    return body.rows.map((row) => Object.values(row).map(String));
  }
  async function run(text) {
    await editor().fill(text);
    await page.keyboard.press("Control+Enter");
  }

  test("the editor is fetched when it is opened, completes a name, marks a fault, and lets Tab out", async () => {
    const scripts = () =>
      page.evaluate(() =>
        performance
          .getEntriesByType("resource")
          .map(({ name }) => name)
          .join(),
      );
    expect(await scripts()).not.toContain("/console-");
    await button("Queries").click();
    await listed("Examples").first().waitFor();
    expect(await scripts()).toContain("/console-");

    await tab("Schema");
    await page.locator("summary", { hasText: "occupancy" }).first().waitFor();
    await editor().fill("SELECT trip,\n  raod FROM ");
    await page.keyboard.type("occu");
    await page.getByRole("option", { name: "occupancy" }).first().click();
    await page.keyboard.press("Control+Enter");
    await eventually(() => page.getByRole("alert").textContent()).toMatch(/^Line 2, column 3 .*raod.*road/);
    await eventually(() => page.locator(".cm-lintRange-error").textContent()).toBe("raod");
    await page.keyboard.press("Tab");
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe("Line 2, column 3");
  });

  test("rows are those of the API, in the present, the future and the past, and follow a correction", async () => {
    await run(BY_ROAD);
    await eventually(shownRows).toEqual([
      [ROAD, "2"],
      ["Rua de Camões", "1"],
    ]);
    expect(address().get("queries.text")).toBe(BY_ROAD);
    await page.getByTitle("Working out the future").waitFor({ state: "detached" });
    await Promise.all([book("four", "jl"), book("five", "jl")]);
    await eventually(shownRows).toEqual(await rowsAt(BY_ROAD, NOW));
    expect((await shownRows())[0]).toEqual(["Rua de Camões", "3"]);
    await page.getByText(/\d corrections?/).waitFor();

    await page.getByRole("slider").fill(String(36 * MINUTE_MS));
    await eventually(shownRows).toEqual([["Rua de Camões", "2"]]);
    expect(await page.getByTestId("result-certainty").textContent()).toBe("Forecast");
    expect(await accessibilityFaults(page)).toEqual([]);

    // After a reload the events begin at the new CTI, so the rows can only come out of history.
    await server.put("/v1/clock", { now: NOW + 20 * MINUTE_MS });
    await page.goto(
      `${server.url}/?${new URLSearchParams({ dock: "queries", "queries.text": BY_ROAD, at: "2026-03-02T08:01:00Z" })}`,
    );
    await eventually(shownRows).toEqual(await rowsAt(BY_ROAD, NOW + MINUTE_MS));
    expect(await shownRows()).toHaveLength(2);
    expect(await page.getByTestId("result-certainty").textContent()).toBe("Final");
  });

  test("a zone is drawn, named and asked about", async () => {
    await tab("Zones");
    await button("Draw a zone").click();
    const { left, top, right, bottom } = await paintedBox(page, "roads");
    // A band along the western half of the northern road, which is clear of the map's legend and controls.
    const [west, east, north, south] = [left + 10, (left + right) / 2, top - 6, top + (bottom - top) / 8];
    await page.mouse.click(west, north);
    await page.mouse.click(west, south);
    await page.mouse.click(east, south);
    await page.mouse.click(east, north);
    await page.getByText("4 corners").waitFor();
    await button("Done").click();
    await page.getByLabel("Name of the zone").fill("O'Neil's <i>side</i>");
    await page.keyboard.press("Enter");
    await button("Ask who is in O'Neil's <i>side</i>").click();
    await eventually(shownRows).toEqual([["one"], ["two"]]);
  });

  test("every example runs, with this map's road, trip and zone in it", async () => {
    await Promise.all([book("six", "ad", 20), book("seven", "ad", 20)]);
    await page.addInitScript(keepSockets);
    await page.goto(`${server.url}/?dock=queries`);
    await listed("Examples").first().waitFor();
    const titles = await listed("Examples").locator(".words > span").allTextContents();
    expect(titles).toEqual(expect.arrayContaining([`Vehicles on ${ROAD}`, "Vehicles that enter O'Neil's <i>side</i>"]));
    const outcomes = [];
    for (const index of titles.keys()) {
      await tab("Examples");
      await listed("Examples").nth(index).getByRole("button").click();
      outcomes.push(await page.getByTestId("result-summary").or(page.getByRole("alert")).first().textContent());
    }
    expect(outcomes).toEqual(titles.map(() => expect.stringMatching(/^\d+ (row|element)s? (at|from) /)));
    expect(await shownRows()).toEqual([["2"]]);
  });

  test("an alert fires ahead while another panel is open, leads to its time, and is withdrawn by a replan", async () => {
    await run(
      "SELECT road, count(*) AS cars FROM occupancy WHERE road = 'Rua de Camões' GROUP BY road HAVING count(*) > 1",
    );
    await button("Save as…").click();
    await button("Alert").click();
    await page.getByLabel("Name", { exact: true }).fill("<b>Crowded</b>");
    await page.keyboard.press("Enter");
    await page.getByText("Saved the alert").waitFor();
    await button("Close Query console").click();

    await Promise.all([book("eight", "jl", 32), book("nine", "jl", 32)]);
    await page.getByText("<b>Crowded</b>: in 12 min, for 8 min").waitFor();
    expect(await page.getByTestId("bell").textContent()).toBe("1");
    await button("Alerts").click();
    await listed("Now and ahead").getByRole("button").click();
    await eventually(() => [address().get("at"), address().get("road")]).toEqual([
      "2026-03-02T08:32:00Z",
      "Rua de Camões",
    ]);

    // The withdrawal is made while the page is cut off, and reaches it from its cursor.
    await page.evaluate(() => globalThis.sockets.at(-1).close());
    const replan = { kind: "replan", departAt: NOW + 60 * MINUTE_MS };
    expect((await server.post("/v1/trips/nine/reports", replan)).status).toBe(200);
    await eventually(() => listed("Withdrawn").locator("s").allTextContents()).toEqual(["<b>Crowded</b>"]);
    expect(await listed("Now and ahead").count()).toBe(0);
    expect(await page.getByTestId("bell").textContent()).toBe("");
  });

  test("the monitor shows what two queries share, and changes a query's settings and the scheduler", async () => {
    const cql = "SELECT trip FROM occupancy WHERE road = 'Rua de Camões'";
    await server.post("/v1/queries", { id: "second", name: "Who is there", cql });
    const { body: described } = await server.get("/v1/query-monitor");
    expect(Monitor.parse(described)).toEqual(described);
    await button("Monitor").click();
    await button(/^source shared by 2 occupancy/i).click();
    await page.getByRole("region", { name: "Box" }).getByRole("img", { name: "Selectivity" }).waitFor();

    await button(/^output Who is there/i).click();
    await page.getByLabel("Priority").selectOption("top");
    await page.getByLabel("QoS graph of its own").check();
    await page.getByLabel("Latency in ms of point 2").fill("2500");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button("Apply").click();
    await page.getByLabel("Scheduler").selectOption("min-memory");
    await eventually(async () => {
      const { policy, queries } = (await server.get("/v1/query-monitor")).body;
      const { priority, qos } = queries.find(({ id }) => id === "second").settings;
      return [policy, priority, qos[1].latencyMs];
    }).toEqual(["min-memory", "top", 2500]);
  });
});
