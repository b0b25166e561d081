/** Makes docs/images/fleet.png from the example's rounds on the bundled city: `npx tsx scripts/screenshot-fleet.ts`. */
import { fileURLToPath } from "node:url";
import { buildPage, launchBrowser, openPage } from "../test/support/browser.ts";
import { findProgram } from "../test/support/programs.ts";
import { startServer } from "../test/support/server.ts";

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const chromium = findProgram("chromium");
if (!chromium) process.exit(1);

const START = Date.parse("2026-03-02T08:00:00+01:00");

buildPage();
const [server, browser] = await Promise.all([startServer(["--clock", String(START)]), launchBrowser(chromium)]);
try {
  const { page } = await openPage(browser, `${server.url}/fleet?tab=import`, {
    viewport: { width: 1440, height: 760 },
  });
  page.setDefaultTimeout(120_000);
  await page.locator("[type=file]").setInputFiles(inRoot("examples/gothenburg-rounds.csv"));
  await page.getByRole("button", { name: /^Import (it|all)/ }).click();
  await page.getByText("Imported", { exact: true }).waitFor();

  // Each stop is promised within a few minutes of its plan, and the first takes longer than that.
  const [{ id, via, legs }] = (await server.get("/v1/vehicles/van-1/shift")).body.trips;
  const report = (body) => server.post(`/v1/trips/${encodeURIComponent(id)}/reports`, body);
  const dueBy = (leg) => Date.parse(legs[leg].arriveAt) + (leg === 2 ? 3 : 15) * 60_000;
  await report({ kind: "replan", via: via.map((stop, leg) => ({ ...stop, dueBy: dueBy(leg) })) });
  await server.put("/v1/clock", { now: legs[0].arriveAt });
  await report({ kind: "reached", leg: 0 });
  await server.put("/v1/clock", { now: Date.parse(legs[0].departAt) + 7 * 60_000 });
  await report({ kind: "done", leg: 0 });

  await page.getByRole("tab", { name: "Vehicles" }).click();
  await page.getByRole("list", { name: "Vehicles" }).getByRole("button").first().click();
  await page.getByRole("table").getByText("min late").waitFor();
  await page.waitForTimeout(3000);
  await page.screenshot({ path: inRoot("docs/images/fleet.png") });
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
