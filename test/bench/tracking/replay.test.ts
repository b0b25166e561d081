import { expect, test } from "vitest";
import { at } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";
import { guidedDriver, taxi } from "./drivers.ts";
import { replay } from "./replay.ts";

test("the benchmark counts the booking, the arrival, a deviation, heartbeats and pings", async () => {
  const town = await drawTown();
  const trace = (letters) => ({ departAt: at("08:00"), positions: [...letters].map(town.position) });

  const guided = await replay(town, [guidedDriver(trace("AE"), 1, town)], { socket: true });
  expect(guided.sent).toEqual({ booking: 1, arrived: 1 });
  expect(guided.pings).toBeGreaterThan(2);

  const detour = await replay(town, [taxi(trace("AaBfGkHlImJiE"))], {});
  expect(detour).toMatchObject({ fixes: 13, sent: { booking: 1, "off-route": expect.any(Number), arrived: 1 } });

  const parked = await replay(town, [taxi(trace(`Aa${"B".repeat(40)}bC`))], {});
  expect(parked.sent).toMatchObject({ stopped: 1, heartbeat: 1, resumed: 1 });
});
