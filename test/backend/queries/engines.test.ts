import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Engines, memorySharesOf } from "../../../backend/queries/engines.ts";
import { openCity } from "../../support/city.ts";
import { scratchFolder } from "../../support/folders.ts";
import { drawTown } from "../../support/town.ts";

test.each([
  { topMb: 0, commonMb: 0, top: 400, common: 400 },
  { topMb: 30, commonMb: 50, top: 350, common: 370 },
  { topMb: 30, commonMb: 370, top: 300, common: 370 },
  { topMb: 390, commonMb: 390, top: 300, common: 100 },
])("of 400 MB, threads that hold $topMb and $commonMb may have $top and $common", ({ topMb, commonMb, ...shares }) => {
  expect(memorySharesOf(400, topMb * 2 ** 20, commonMb * 2 ** 20)).toEqual(shares);
});

describe("the threads", () => {
  /** No answer is awaited, so a thread is ended before it has loaded anything. */
  async function open(settings = {}) {
    const town = await drawTown();
    const engines = new Engines(await openCity(town), {}, () => ({ map: town.buffer, ...settings }));
    onTestFinished(() => engines.close());
    const start = (id, priority) =>
      engines
        .place(id, priority)
        .call("states", [id])
        .catch(() => {});
    return { engines, start, started: () => engines.links.map(({ started }) => started) };
  }

  test("the top one ends a minute after its last query, and the next such query starts another", async () => {
    const { engines, start, started } = await open();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const lost = vi.fn();
    engines.on("lost", lost);
    // Or a thread would be given up for its silence.
    const answering = vi.spyOn(Worker.prototype, "postMessage").mockImplementation(function () {
      this.emit("message", { reply: 0 });
    });
    onTestFinished(() => answering.mockRestore());
    const pass = (seconds) => vi.advanceTimersByTime(1000 * seconds);
    void [start("alert", "top"), start("report", "normal")];
    pass(120);
    engines.end("alert");
    pass(60);
    expect(started()).toEqual([true, true]);
    pass(1);
    expect(started()).toEqual([false, true]);
    void start("alert", "top");
    pass(5);
    expect(started()).toEqual([true, true]);
    expect(lost).not.toHaveBeenCalled();
  });

  test("a restart leaves the spill folder to the threads that follow", async () => {
    const { path: spillFolder, remove } = scratchFolder();
    onTestFinished(remove);
    const { engines, start, started } = await open({ spillFolder });
    engines.common.on("restarted", () => start("report"));
    void start("report");
    await engines.restart();
    expect([started(), existsSync(spillFolder)]).toEqual([[false, true], true]);
  });
});
