import { expect, onTestFinished, test, vi } from "vitest";
import { Problem } from "../../../backend/protocol/problem.ts";
import { openQueries } from "../../../backend/queries/queries.ts";
import { useDatabase } from "../../support/databases.ts";
import { map } from "./town.ts";

const database = useDatabase();

test("queries start once a store that was away answers again", async () => {
  let store;
  const traffic = await database.start(map, { wrap: (opened) => (store = opened) });
  const { desk, link } = await openQueries(traffic, store, { map: map.buffer });
  onTestFinished(() => link.close());
  const failOnce = () => vi.spyOn(store, "lastMark").mockRejectedValueOnce(new Problem("unavailable", "away"));
  const stops = [];
  link.on("stopped", (_, { kind }) => stops.push(kind)).on("lost", () => stops.push("lost"));

  // First while the thread reads the live trips, and then while a window reads its history.
  failOnce();
  await desk.check({ cql: "SELECT trip FROM occupancy" });
  failOnce();
  const { standing } = await desk.register({ cql: "SELECT count(*) FROM reports [Range 1 hour]" });
  await vi.waitFor(async () => expect(await desk.describe([standing])).toMatchObject([{ status: "running" }]), {
    timeout: 30_000,
  });
  expect(stops).toEqual(["suspended"]);
});
