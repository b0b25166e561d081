import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { RoutingPool } from "../../../../backend/traffic/drafts/routing-pool.ts";
import { openCity } from "../../../support/city.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "../forecast/bypass.ts";

const map = await drawBypass();

/** On so small a map the main thread would outrun every draft, so this one waits for each. */
class PatientPool extends RoutingPool {
  order(...parts) {
    const ticket = super.order(...parts);
    while (!("draft" in ticket)) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      this.collect();
    }
    return ticket;
  }
}

function watched(pool) {
  const outcomes = { used: 0, stale: 0, late: 0 };
  onTestFinished(() => pool.close());
  return { pool: pool.on("draft", (outcome) => outcomes[outcome]++), outcomes };
}

/** Quiet traffic, a rush that fills the bypass, a closure and a pass, with trips of every kind and some refused. */
async function logOfAMorning(pool) {
  const city = await openCity(map, { pool });
  const log = [];
  city.journal.on("committed", (group) => log.push(...group.map(({ record }) => record)));
  await city.stream("ST", 120, 20, { departAt: "09:00" });
  await city.stream("ST", 200, 1, { policy: "cooperative" });
  await city.incident("BC", { start: "09:10", end: "09:20" });
  await city.goTo("08:01");
  const kinds = [{}, { policy: "shortest" }, { vehicle: { class: "lorry" } }, { destination: [0, 0] }];
  const results = await city.dispatcher.bookAll(
    Array.from({ length: 200 }, (_, i) => {
      const time = at("08:06") + ((i * 37) % 200) * 25_000;
      return city.intentOf("ST", { ...kinds[i % 4], [i % 5 ? "departAt" : "arriveBy"]: time });
    }),
  );
  return { log, refusals: results.map(({ code }) => code) };
}

const alone = await logOfAMorning();

test("the log is the same with routing threads as without, whether their drafts hold or are spoilt", async () => {
  const { pool, outcomes } = watched(new PatientPool(map.buffer, 1));

  expect(await logOfAMorning(pool)).toEqual(alone);
  expect(outcomes.used).toBeGreaterThan(150);
  expect(outcomes.stale).toBeGreaterThan(20);
});

test("a thread that dies in the middle of a batch loses nothing, and the next batch has a new one", async () => {
  const { pool } = watched(new RoutingPool(map.buffer, 2));
  let victim;
  pool.once("draft", () => (victim = pool.workers[0]).terminate());
  const lost = once(pool, "lost");

  expect(await logOfAMorning(pool)).toEqual(alone);
  await lost;
  await (await openCity(map, { pool })).stream("ST", 100, 20);
  expect(pool.workers).toHaveLength(2);
  expect(pool.workers).not.toContain(victim);
});

test("a small batch starts no thread", async () => {
  const { pool } = watched(new RoutingPool(map.buffer, 2));
  await (await openCity(map, { pool })).stream("ST", 99, 20);

  expect(pool.workers).toEqual([]);
});
