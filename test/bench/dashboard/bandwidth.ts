import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, watchFaults } from "../../support/browser.ts";
import { FULL_MS, NOW } from "./city.ts";

const WATCH_MS = 15_000;
/** A busy machine takes minutes to send and open a large city's map. */
const PATIENCE_MS = 300_000;

/** What the server writes to the connections of the real page: with the map alone, and with its first panel. */
export async function measureBandwidth(browser, city, views) {
  for (const [view, { camera }] of Object.entries(views)) {
    const rows = [];
    const address = `${city.url}/?panel=none&map=${camera.zoom}/${camera.centre.toReversed().join("/")}`;
    const page = await browser.newPage(DESKTOP);
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = watchFaults(page, city.url);
    await page.goto(address);
    await page.getByTestId("map-vehicles").waitFor({ state: "attached" });
    const shownAt = async () => Date.parse(await page.getByTestId("instant").getAttribute("datetime"));
    const play = async (rate, until) => {
      await page.getByRole("combobox", { name: "Playing speed" }).selectOption(String(rate));
      await page.getByRole("application").focus();
      // When the traffic would thin out, it begins again.
      while (performance.now() < until) {
        await page.keyboard.press("l");
        await page.keyboard.press("Space");
        do await sleep(200);
        while (performance.now() < until && (await shownAt()) < NOW + FULL_MS - rate * 500);
      }
      await page.keyboard.press("l");
    };

    for (const [panel, rate] of [[false], [false, 10], [false, 60], [false, 600], [true], [true, 60]]) {
      if (panel && !rate) await page.getByRole("navigation").getByRole("button").first().click();
      const reading = () => ({
        ...city.sent(),
        at: performance.now(),
      });
      const before = reading();
      await (rate ? play(rate, before.at + WATCH_MS) : sleep(WATCH_MS));
      const after = reading();
      const perS = (name, unit) =>
        Number(((after[name] - before[name]) / unit / ((after.at - before.at) / 1000)).toFixed(1));
      rows.push({
        view: panel ? `${view}, with a panel` : view,
        time: rate ? `played at ${rate}×` : "live",
        "socket, KB/s": perS("socket", 1000),
        "with all HTTP, KB/s": perS("all", 1000),
        "frames/s": perS("frames", 1),
        "KB a frame": Number(((after.socket - before.socket) / 1000 / (after.frames - before.frames)).toFixed(1)),
      });
    }
    await page.close();
    console.table(rows);
    // A page that is refused what it asks for receives less than a real one.
    if (faults.length > 0) throw new Error(`The page met faults: ${[...new Set(faults)].join("; ")}`);
  }
}
