import { fileURLToPath } from "node:url";
import { build } from "vite";
import { DESKTOP } from "../../support/browser.ts";
import { median } from "../router-race.ts";
import { NOW } from "./city.ts";

const STEPS = 20;
/** That of the time control's buttons. */
const STEP_MS = 60_000;
const WAYS = {
  ours: "Forelane",
  canvas: "Leaflet, canvas",
  merged: "Leaflet, canvas, one polyline a colour",
  svg: "Leaflet, SVG",
};

async function bundle() {
  const entry = fileURLToPath(new URL("contestants.ts", import.meta.url));
  const lib = { entry, formats: ["iife"], name: "contestants", cssFileName: "contestants" };
  const [{ output }] = await build({ configFile: false, logLevel: "error", build: { lib, write: false } });
  return { script: output.find(({ code }) => code).code, style: output.find(({ source }) => source).source };
}

/** The CPU time of the page's thread in each step, which other work on the machine disturbs less than the wall's. */
function threadMsOf(trace, way) {
  const stamps = JSON.parse(trace)
    .traceEvents.filter(({ name }) => name === "TimeStamp")
    .sort((a, b) => a.ts - b.ts);
  return stamps.flatMap(({ args, pid, tts }, index) => {
    if (args.data.message !== `drawn ${way}`) return [];
    return (tts - stamps.findLast((earlier, before) => before < index && earlier.pid === pid).tts) / 1000;
  });
}

/** Each way has a page of its own, and they take each step in turn. */
export async function compareRedraws(browser, url, { camera, bbox }) {
  const { script, style } = await bundle();
  const entrants = [];
  for (const way of Object.keys(WAYS)) {
    const page = await browser.newPage({ ...DESKTOP, bypassCSP: true });
    await page.goto(`${url}/healthz`);
    await page.addStyleTag({ content: style });
    await page.addScriptTag({ content: script });
    await page.evaluate((given) => window.enter(...given), [way, camera, bbox]);
    entrants.push({ way, page, steps: [] });
  }
  await browser.startTracing(undefined, { categories: ["devtools.timeline"] });
  for (let step = 0; step <= STEPS; step++) {
    for (const { page, steps } of entrants)
      steps.push(await page.evaluate((at) => window.step(at), NOW + step * STEP_MS));
  }
  const trace = await browser.stopTracing();
  for (const { way, steps } of entrants) threadMsOf(trace, way).forEach((cpuMs, step) => (steps[step].cpuMs = cpuMs));

  const middle = ({ steps }, figure) => median(steps.slice(1).map((step) => step[figure]));
  const segments = await entrants[0].page.evaluate(() => window.segments());
  const rows = {};
  for (const entrant of entrants) {
    rows[WAYS[entrant.way]] = {
      "step, ms": Number(middle(entrant, "ms").toFixed(1)),
      ratio: Number((middle(entrant, "ms") / middle(entrants[0], "ms")).toFixed(1)),
      "CPU, ms": Number(middle(entrant, "cpuMs").toFixed(1)),
      "CPU ratio": Number((middle(entrant, "cpuMs") / middle(entrants[0], "cpuMs")).toFixed(1)),
      // The others ask second, when the server has the picture already.
      ...(entrant.way === "ours" && { "with the server, ms": Math.round(middle(entrant, "askedMs")) }),
      "first picture, CPU ms": Math.round(entrant.steps[0].cpuMs),
      ...(entrant.way !== "svg" && { "ink, px": Math.round(await entrant.page.evaluate(() => window.ink())) }),
    };
    await entrant.page.close();
  }
  const fewest = Math.min(...entrants[0].steps.map(({ vehicles }) => vehicles));
  console.log(`Zoom ${camera.zoom}: ${segments} segments drawn; at least ${fewest} vehicles driving`);
  console.table(rows);
}
