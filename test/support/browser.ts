import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 };

/** `npm test` has just built the page. Anything else builds it first, so as not to look at an old one. */
export function buildPage() {
  if (process.env.npm_lifecycle_event === "test") return;
  const env = { ...process.env, NODE_ENV: "production" };
  execFileSync(process.execPath, ["node_modules/vite/bin/vite.js", "build", "--logLevel", "error"], { cwd: ROOT, env });
}

export function launchBrowser(executablePath) {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}

/** A list that collects a page's errors and warnings, and its requests that leave the origin. */
export function watchFaults(page, url) {
  const faults = [];
  const checkHost = (request) => {
    if (new URL(request.url()).host !== new URL(url).host) faults.push(`left the origin: ${request.url()}`);
  };
  page.on("request", checkHost).on("websocket", checkHost);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  return faults;
}

/** Opens the page and waits for its map. */
export async function openPage(browser, url, options = {}) {
  // A zone that no map in the tests has, so that a time written in the browser's zone is noticed.
  const page = await browser.newPage({
    ...DESKTOP,
    timezoneId: "Pacific/Honolulu",
    reducedMotion: "reduce",
    ...options,
  });
  const faults = watchFaults(page, url);
  await page.goto(url);
  await page.locator(".layer-roads canvas").first().waitFor();
  return { page, faults };
}

/** The box on the screen around all that a layer of the map has painted, or null if it has painted nothing. */
export function paintedBox(page, layer) {
  return page.locator(`.layer-${layer} canvas`).evaluateAll((canvases) => {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const canvas of canvases) {
      const { left, top, width } = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(width, width).getContext("2d");
      copy.drawImage(canvas, 0, 0, width, width);
      const { data } = copy.getImageData(0, 0, width, width);
      for (let pixel = 0; pixel < width * width; pixel++) {
        if (data[4 * pixel + 3] < 128) continue;
        const [x, y] = [left + (pixel % width), top + Math.floor(pixel / width)];
        box.left = Math.min(box.left, x);
        box.top = Math.min(box.top, y);
        box.right = Math.max(box.right, x + 1);
        box.bottom = Math.max(box.bottom, y + 1);
      }
    }
    return box.left < box.right ? box : null;
  });
}

/** What axe finds wrong with the page as it stands, each as a line that names the rule and the element. */
export async function accessibilityFaults(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate(`axe.run({ resultTypes: ["violations"] })`);
  return violations.flatMap(({ id, impact, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${impact} ${id} at ${target}: ${failureSummary}`),
  );
}

function holdPostsWhileOffline() {
  const { fetch } = globalThis;
  globalThis.fetch = (url, init) =>
    localStorage.offline && init?.method === "POST" ? Promise.reject(new TypeError("Offline")) : fetch(url, init);
}

/**
 * Cuts a page off until the function that it gives is called. Around a reload under a service worker, a request can slip
 * past both Chromium's emulation and Playwright's routes, so the page's own `fetch` sends no POST either.
 */
export async function goOffline(page) {
  await page.evaluate(() => (localStorage.offline = "yes"));
  await page.evaluate(holdPostsWhileOffline);
  await page.addInitScript(holdPostsWhileOffline);
  await page.context().setOffline(true);
  return async () => {
    await page.evaluate(() => localStorage.removeItem("offline"));
    await page.context().setOffline(false);
  };
}
