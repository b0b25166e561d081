import { expect, test } from "vitest";
import { rehearse } from "../../../backend/simulation/rehearsal.ts";
import { useStoredServer } from "../../support/stored-server.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const server = useStoredServer(town);

test("cars that a closure with no end shuts out give up, and are not said to arrive hours later", async () => {
  await server.post("/v1/crowds?wait=true", {
    id: "match",
    position: town.position("E"),
    count: 8,
    start: iso("08:10"),
  });
  const segments = ["DE", "JE"].map((letters) => town.segment(letters));
  expect((await server.post("/v1/incidents", { segments, effect: "closed" })).status).toBe(201);

  const errors = [];
  const quietly = { onProgress: () => {}, onError: (error) => errors.push(error) };
  const { stranded, endedAt } = await rehearse({
    url: server.url,
    crowd: "match",
    seed: 1,
    stepMs: 120_000,
    ...quietly,
  });
  const { trips } = await server.read("/v1/trips");
  expect(errors).toEqual([]);
  expect(stranded).toBeGreaterThan(0);
  expect(endedAt).toBeLessThan(at("10:00"));
  expect(trips.filter(({ status }) => status === "cancelled").length).toBeGreaterThanOrEqual(stranded);
  expect(trips.filter(({ status }) => status !== "cancelled" && status !== "arrived")).toEqual([]);
});
