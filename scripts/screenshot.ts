/** Makes docs/images/page.png from the demo on the bundled city: `npx tsx scripts/screenshot.ts [FILE]`. */
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { buildPage, launchBrowser, openPage } from "../test/support/browser.ts";
import { findProgram } from "../test/support/programs.ts";
import { startServer } from "../test/support/server.ts";

const NOW = Date.parse("2026-03-02T07:00:00Z");
const VIEW = "14/57.704/11.957";
const path = process.argv[2] ?? fileURLToPath(new URL("../docs/images/page.png", import.meta.url));
const chromium = findProgram("chromium");
if (!chromium) process.exit(1);

buildPage();
const server = await startServer(["--demo", "--clock", String(NOW)]);
try {
  // The demo books the coming hour in the background, and the slider shows all of it.
  const lastDepartures = `/v1/trips?from=${NOW + 64 * 60_000}&limit=1000`;
  const hasLeftLate = ({ departAt }) => Date.parse(departAt) > NOW + 62 * 60_000;
  while (!(await server.get(lastDepartures)).body.trips.some(hasLeftLate)) await sleep(1000);

  const browser = await launchBrowser(chromium);
  try {
    const { page } = await openPage(browser, `${server.url}/?map=${VIEW}`, { colorScheme: "dark" });
    // The pins are those of the coming jams.
    for (const part of [".pin", ".layer-vehicles"]) await page.locator(part).first().waitFor();
    await page.getByText(/^Peak .* on the road$/).waitFor();
    await page.locator(".spinner").first().waitFor({ state: "detached" });
    await page.screenshot({ path });
  } finally {
    await browser.close();
  }
} finally {
  await server.stop();
}
