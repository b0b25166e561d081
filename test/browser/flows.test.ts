import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { accessibilityFaults, buildPage, launchBrowser, openPage, paintedBox } from "../support/browser.ts";
import { mapFileOf } from "../support/map-file.ts";
import { findProgram } from "../support/programs.ts";
import { spawnForelane, startServer } from "../support/server.ts";
import { at, iso } from "../support/times.ts";
import { drawTown } from "../support/town.ts";

const chromium = findProgram("chromium");
const town = await drawTown();

test.skipIf(!chromium)(
  "a city's first morning: a matrix and detectors are imported, compared, exported and deleted",
  async () => {
    buildPage();
    const [server, browser] = await Promise.all([
      startServer(["--map", mapFileOf(town), "--clock", iso("08:00")]),
      launchBrowser(chromium),
    ]);
    onTestFinished(() => Promise.all([browser.close(), server.stop()]));
    const { page, faults } = await openPage(browser, `${server.url}/?panel=flows`);
    const button = (name, within = page) => within.getByRole("button", { name });
    const tab = (name) => page.getByRole("tab", { name }).click();
    async function upload(things, text, seen) {
      const card = page.getByRole("region", { name: `File of ${things}` });
      await card
        .locator("[type=file]")
        .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
      if (seen) await card.getByText(seen).waitFor();
      await button(/^Import \d/, card).click();
      await button("Choose a file", card).waitFor();
    }

    // With no evidence every road is drawn, as unknown.
    await expect.poll(() => paintedBox(page, "highlights"), { timeout: 30_000 }).not.toBeNull();
    await button("Import data").click();
    await upload("zones", `id,lon,lat\nW,${town.position("A")}\nE,${town.position("E")}`);
    await upload("cells", "from,to,vehicles\nW,E,500\nW,Moon,5", '"Moon" is not one of the zones');
    await upload("detectors", `id,lon,lat,bearing\nd1,${town.position("b")},E\n<i>d2,${town.position("b")},W`);
    const sending = spawnForelane(["detectors", "readings", "-", "--interval-s", "900", "--url", server.url]);
    sending.child.stdin.end(`id,time,count\nd1,${at("07:45")},150\n<i>d2,${at("07:45")},-1\nd3,${at("07:45")},1`);
    expect(await sending.exited).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/row 4.*\n.*2 taken, 1 rejected/),
    });
    for (const time of ["08:00:10", "08:00:20"]) await server.put("/v1/clock", { now: iso(time) });

    await tab("Flows");
    await button(/High Street/, page.getByRole("table", { name: "Counted roads" })).click();
    await page.getByRole("table", { name: "Turning counts" }).waitFor();
    const { flows } = (await server.get(`/v1/flows?segment=${town.segment("BC")}`)).body;
    expect(await page.getByTestId("flow-measured").textContent()).toBe("600");
    expect(await page.getByTestId("flow-modelled").textContent()).toBe(String(Math.round(flows[0].modelledVph)));
    expect(await accessibilityFaults(page)).toEqual([]);
    const [download] = await Promise.all([page.waitForEvent("download"), button("Turning counts").click()]);
    expect(readFileSync(await download.path(), "utf8")).toMatch(/High Street,straight/);

    await tab("Detectors");
    await button(/<i>d2.*Impossible/, page.getByRole("list", { name: "Detectors" })).click();
    await page.getByText("It counted -1 vehicles in 15 min").waitFor();
    await button("Delete detector").click();
    await button("Yes, with its readings").click();

    await button("Add a detector").click();
    await page.getByLabel("Id", { exact: true }).fill("d4");
    await button("Place it on the map").click();
    await page.getByRole("application").press("Enter");
    await button("Reverse").click();
    await button("Save").click();
    await page.getByRole("heading", { name: "d4" }).waitFor();
    expect((await server.get("/v1/detectors")).body.detectors).toMatchObject([
      { id: "d1" },
      { id: "d4", road: "High Street" },
    ]);
    expect(faults).toEqual([]);
  },
  180_000,
);
