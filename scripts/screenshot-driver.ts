/** Makes docs/images/driver.png on the bundled city, and the app's icons from the logo: `npx tsx scripts/screenshot-driver.ts`. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildPage, launchBrowser, openPage, PHONE } from "../test/support/browser.ts";
import { findProgram } from "../test/support/programs.ts";
import { startServer } from "../test/support/server.ts";

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const chromium = findProgram("chromium");
if (!chromium) process.exit(1);

async function drawIcons(browser) {
  // Launchers cut an icon to their own shape, so the logo keeps to the middle of a full square.
  const logo = readFileSync(inRoot("frontend/logo.svg"), "utf8");
  for (const size of [192, 512]) {
    const page = await browser.newPage({ viewport: { width: size, height: size } });
    await page.setContent(`<body style="margin: 10%; background: #1760d6">${logo}`);
    await page.screenshot({ path: inRoot(`frontend/public/drive/icon-${size}.png`) });
  }
}

async function drawGuidance(browser, url) {
  const phone = { ...PHONE, deviceScaleFactor: 1, locale: "en-IE", timezoneId: "Europe/Stockholm" };
  const { page } = await openPage(browser, `${url}/drive`, phone);
  await page.getByRole("button", { name: "Where to?" }).click();
  await page.getByRole("searchbox").fill("Linnégatan");
  await page
    .getByRole("button", { name: /^Linnégatan/ })
    .first()
    .click();
  await page.getByRole("button", { name: "Simulate this drive" }).click();
  await page
    .getByRole("region", { name: "Next manoeuvre" })
    .getByText(/^Turn /)
    .first()
    .waitFor({ timeout: 120_000 });
  await page.screenshot({ path: inRoot("docs/images/driver.png") });
}

buildPage();
const [server, browser] = await Promise.all([startServer(["--no-demo"]), launchBrowser(chromium)]);
try {
  await drawIcons(browser);
  await drawGuidance(browser, server.url);
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
