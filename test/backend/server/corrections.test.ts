import { expect, test } from "vitest";
import { Forelane } from "../../../backend/client/index.ts";
import { useStoredServer } from "../../support/stored-server.ts";
import { iso } from "../../support/times.ts";
import { drawBlock, WAYS } from "../traffic/corrections/block.ts";

const map = await drawBlock();
const server = useStoredServer(map);
const [main, back] = ["ABC", "FED"].map(map.segment);
const against = back
  .split(":")
  .toSpliced(1, 2, ...back.split(":").slice(1).reverse())
  .join(":");
const ends = { start: map.position("S"), destination: map.position("T") };
const roadsOf = ({ segments }) => [...new Set(segments.map(({ name }) => name).filter(Boolean))];

test("a correction is made, read, changed and withdrawn, and the segment and OSRM follow", async () => {
  const { corrections } = new Forelane(server.url);
  const segment = () => server.read(`/v1/segments/${main}`);
  const osrm = async () =>
    (await server.read(`/route/v1/driving/${ends.start};${ends.destination}`)).routes[0].duration;
  const [mapped, mappedS] = [await segment(), await osrm()];
  const body = { id: "main", segments: [main], lanes: 3, kmh: 90, capacityVph: 2500, greenShare: 0.9 };

  expect((await server.post("/v1/corrections", body)).status).toBe(201);
  expect((await server.post("/v1/corrections", body)).status).toBe(200);
  expect((await server.post("/v1/corrections", { ...body, lanes: 2 })).status).toBe(409);
  expect(await segment()).toMatchObject({ lanes: 3, freeFlowKmh: 90, capacityVph: 2500, greenShare: 0.9 });
  expect(await osrm()).toBeLessThan(mappedS - 30);
  expect(await corrections.list({ road: "main street" })).toMatchObject([
    { id: "main", fit: "exact", roads: ["Main Street"] },
  ]);
  expect(await corrections.list({ segment: back })).toEqual([]);

  expect(await corrections.edit("main", { kmh: null, lanes: 2 })).toMatchObject({ revision: 2, lanes: 2 });
  expect((await corrections.edit("main", { lanes: 2 })).revision).toBe(2);
  expect(await segment()).toMatchObject({ lanes: 2, freeFlowKmh: mapped.freeFlowKmh });
  await corrections.withdraw("main");
  expect([await segment(), await osrm()]).toEqual([mapped, mappedS]);

  for (const [fields, status, detail] of [
    [{ lanes: 2 }, 400, "segments: is required"],
    [{ segments: [main] }, 400, "must set one of"],
    [{ segments: ["1:2:3"], lanes: 2 }, 404, "segments[0]"],
    [{ segments: [main], greenShare: 45 }, 400, "greenShare"],
    [{ road: "Main Street", direction: "one-way" }, 400, "both directions"],
    [{ bannedTurn: { from: main, to: back } }, 400, "bannedTurn.to: does not begin"],
    [{ bannedTurn: { from: main, to: map.segment("CT") }, kmh: 30 }, 400, "kmh: does not go"],
  ]) {
    const { body: problem } = await server.post("/v1/corrections", fields);
    expect(problem).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  expect(await corrections.list()).toEqual([]);
});

test("an opened direction keeps its index and its history through a withdrawal and a restart", async () => {
  await server.post("/v1/corrections", { segments: [map.segment("CBA")], direction: "one-way" });
  await server.post("/v1/corrections", { id: "open", road: "Back Street", direction: "two-way" });
  const { body: trip } = await server.post("/v1/trips", { id: "van", ...ends });
  expect(trip.segments.map(({ id }) => id)).toContain(against);
  expect((await server.read("/v1/map/opened")).ids).toEqual([against]);
  await server.goTo("11:00");
  await server.delete("/v1/corrections/open");
  const index = map.graph.indexOf(against);

  await server.restart(await drawBlock());
  expect(server.traffic.atlas.roads.indexOf(against)).toBe(index);
  expect((await server.read("/v1/trips/van")).segments).toEqual(trip.segments);
  expect((await server.read(`/v1/segments/${against}`)).barred).toBe(true);
  const timeline = await server.read(`/v1/occupancy/timeline?road=Back Street&from=${iso("08:00")}&to=${iso("09:00")}`);
  expect(timeline.intervals).toHaveLength(1);
  expect(roadsOf((await server.post("/v1/trips", ends)).body)).toContain("Long Way");
});

test("corrections find their roads on a newer map by shape, and say when those are gone", async () => {
  const make = (id, fields) => server.post("/v1/corrections", { id, ...fields });
  await make("one-way", { segments: [map.segment("CBA")], direction: "one-way" });
  await make("open", { segments: [back], direction: "reversed", lanes: 2 });
  await make("gone", { road: "Long Way", kmh: 50 });
  await make("some", { segments: [map.segment("GH"), map.segment("SA")], kmh: 50 });
  await make("ban", { bannedTurn: { from: map.segment("FC"), to: map.segment("CBA") } });
  await server.post("/v1/trips", { id: "van", ...ends, departAt: iso("09:00") });

  // The ways get other ids, two are split, and one is lost.
  const { SA, CT, ABC, FED } = WAYS;
  const newer = await drawBlock({ SA, CT, AD: {}, CF: {}, AB: ABC, BC: ABC, FE: FED, ED: FED });
  await server.restart(newer);
  const { corrections } = await server.read("/v1/corrections");
  expect(corrections.map(({ id, fit, segments }) => [id, fit, segments.length])).toEqual([
    ["one-way", "moved", 2],
    ["open", "moved", 2],
    ["gone", "lost", 0],
    ["some", "partial", 1],
    ["ban", "moved", 2],
  ]);
  expect(corrections[3].unmapped).toEqual([map.segment("GH")]);
  expect(corrections[4].bannedTurn).toEqual({ from: newer.segment("FC"), to: newer.segment("CB") });
  expect(await server.read(`/v1/segments/${newer.segment("DE")}`)).toMatchObject({ lanes: 2 });
  expect(await server.read("/v1/trips/van")).toMatchObject({ reason: "map" });
  expect(roadsOf(await server.read("/v1/trips/van"))).toEqual(["West Road", "Back Street", "East Road"]);
});

test("what-ifs are saved, compared, run again, renamed and deleted, and outlast a restart", async () => {
  await server.post("/v1/trips", { id: "secret-van", ...ends, departAt: iso("08:10") });
  const trips = Array.from({ length: 150 }, (_, index) => ({
    ...ends,
    departAt: Date.parse(iso("08:01")) + 4000 * index,
  }));
  const closed = { incidents: [{ road: "Main Street", effect: "closed" }], trips };
  const narrow = { road: "Long Way", capacityVph: 400 };
  let { whatIfs } = new Forelane(server.url);
  const saved = await whatIfs.save({ id: "a", name: "Nothing done", ...closed, corrections: [narrow] });
  await whatIfs.save({
    id: "b",
    name: "Open it",
    ...closed,
    corrections: [narrow, { segments: [back], direction: "reversed" }],
  });
  expect(saved.result.jams[0]).toMatchObject({ name: "Long Way" });
  expect(JSON.stringify(saved)).not.toContain("secret-van");
  expect((await server.post("/v1/what-ifs", { id: "a", name: "Other", ...closed })).status).toBe(409);

  await server.restart();
  ({ whatIfs } = new Forelane(server.url));
  expect(await whatIfs.get("a")).toEqual(saved);
  const { sameStart, whatIfs: columns, roads } = await whatIfs.compare(["a", "b"]);
  expect(sameStart).toBe(true);
  expect(columns[1].summary.extraMeanS).toBeLessThan(columns[0].summary.extraMeanS / 2);
  expect(roads[0].name).toBe("Long Way");

  await server.goTo("08:00:30");
  expect((await whatIfs.rerun("a")).result.at).toBe(iso("08:00:30"));
  expect((await whatIfs.compare(["a", "b"])).sameStart).toBe(false);
  expect((await whatIfs.compare(["a", "b"], { rerun: true })).sameStart).toBe(true);
  await whatIfs.rename("b", "Reverse Back Street");
  await whatIfs.remove("a");
  expect((await whatIfs.list()).map(({ name }) => name)).toEqual(["Reverse Back Street"]);
  await expect(whatIfs.compare(["b", "a"])).rejects.toThrow('ids[1]: there is no what-if "a"');
});
