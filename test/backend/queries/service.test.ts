import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { copyBlankDatabase } from "../../support/blank-database.ts";
import { scratchFolder } from "../../support/folders.ts";
import { spawnForelane } from "../../support/server.ts";
import { iso, timeOfDay } from "../../support/times.ts";
import { inWords, map, servedTown, squareAt } from "./town.ts";

const folder = scratchFolder();
afterAll(folder.remove);
const extensions = join(folder.path, "mine.mjs");
writeFileSync(
  extensions,
  `export const functions = [
    { name: "fussy", parameters: ["number"], returns: "number", call(n) { if (n === 13) throw new Error("unlucky"); return n; } },
    { name: "fatal", parameters: ["number"], returns: "number", call: (n) => (n === 66 ? process.exit(3) : n) },
  ];`,
);
const town = servedTown(() => ["--data", join(folder.path, "data"), "--extensions", extensions]);
const CARS = "SELECT count(*) AS cars FROM occupancy WHERE road = 'high street'";
const eventsOf = ({ messages }) => messages.flatMap(({ events }) => events);

// The tests share one server, and its clock only goes forward.
describe("a count on a road", () => {
  test("is corrected as drivers change their minds", async () => {
    const { status, body, headers } = await town.server.post("/v1/queries", { id: "cars", cql: CARS });
    expect([status, headers.get("location")]).toEqual([201, "/v1/queries/cars"]);
    expect(body).toMatchObject({
      status: "running",
      kind: "relation",
      columns: [{ name: "cars", type: "number" }],
      finalUntil: iso("07:55"),
    });
    const cars = await town.follow({ query: "cars" });

    await town.book("one", "AD");
    await town.book("two", "FD", { via: [map.position("f")] });
    expect(await town.rows("cars", "08:01:30")).toEqual([{ cars: 2 }]);
    await cars.folds(["08:00:00–08:01:20 1", "08:01:20–08:02:00 2", "08:02:00–08:02:40 1"]);

    await town.goTo("08:00:10");
    await town.report("two", "replan", { destination: map.position("H"), via: [] });
    expect(await town.rows("cars", "08:01:30")).toEqual([{ cars: 1 }]);
    await cars.folds(["08:00:00–08:02:00 1"]);
    expect(await town.rows("cars", "08:01:30", `&knownAt=${iso("08:00")}`)).toEqual([{ cars: 2 }]);
  });

  test("resumes from a cursor with only what was missed, and begins again from a strange one", async () => {
    const first = await town.follow({ query: "cars" });
    first.socket.close();
    await town.book("three", "AB", { departAt: iso("08:10") });
    const second = await town.follow({ query: "cars", after: first.messages.at(-1).cursor }, first.messages);
    await second.folds(["08:00:00–08:02:00 1", "08:10:00–08:10:40 1"]);
    expect(second.messages.some(({ reset }) => reset)).toBe(false);
    expect((await town.follow({ query: "cars", after: "nonsense" })).messages[0].reset).toBe(true);
  });

  test("still answers for a past that has left memory", async () => {
    await town.goTo("10:00");
    expect(await town.get(`/v1/queries/cars/result?at=${iso("08:01")}`)).toMatchObject({
      rows: [{ cars: 1 }],
      final: true,
    });
    const { rows, lifetimes } = await town.get(`/v1/queries/cars/result?from=${iso("08:01")}&to=${iso("09:00")}`);
    expect(rows.map((payload, row) => inWords({ ...lifetimes[row], payload }))).toEqual([
      "08:01:00–08:02:00 1",
      "08:10:00–08:10:40 1",
    ]);
  });

  test("gives its history without retractions, and goes on live", async () => {
    const cars = await town.follow({ query: "cars", from: iso("08:00") });
    await cars.folds(["08:00:00–08:02:00 1", "08:10:00–08:10:40 1"]);
    expect(eventsOf(cars).filter(({ kind }) => kind === "retract")).toEqual([]);
    await town.book("four", "BC");
    await cars.folds(["08:00:00–08:02:00 1", "08:10:00–08:10:40 1", "10:00:00–10:00:40 1"]);
  });

  test("tells its subscribers when it is deleted", async () => {
    const query = await town.register(CARS);
    const subscribers = [await town.follow({ query }), await town.follow({ query, from: iso("08:00") })];
    await town.server.delete(`/v1/queries/${query}`);
    for (const { messages } of subscribers)
      await vi.waitFor(() => expect(messages.at(-1).stopped?.kind).toBe("deleted"), { timeout: 20_000 });
  });

  test("with final output says nothing until the CTI has passed", async () => {
    const id = await town.register(CARS, { output: "final" });
    const cars = await town.follow({ query: id });
    expect([cars.rows, await town.rows(id, "10:00:10")]).toEqual([[], []]);
    await town.goTo("10:10");
    await cars.folds(["10:00:00–10:00:40 1"]);
    expect(await town.rows(id, "10:00:10")).toEqual([{ cars: 1 }]);
  });
});

describe("the built-in sources", () => {
  test("tell of a trip, its vehicle and its reports", async () => {
    await town.goTo("11:00");
    await town.book("van", "AE", { vehicle: { id: "van-7" }, departAt: iso("11:01") });
    const status = await town.follow({
      query: await town.register("SELECT DISTINCT status FROM trips WHERE id = 'van'"),
    });
    await town.goTo("11:01:40");
    await town.report("van", "stopped", { position: map.position("B"), until: iso("11:03:40") });
    await status.folds([
      "11:00:00–11:01:00 planned",
      "11:01:00–11:01:40 driving",
      "11:01:40–11:03:40 stopped",
      "11:03:40–11:05:40 driving",
      "11:05:40–12:05:40 arrived",
    ]);

    const [{ vehicle, position }] = await town.run("SELECT vehicle, position FROM vehicles", { at: iso("11:04:20") });
    expect([vehicle, position.coordinates[0]]).toEqual(["van-7", expect.closeTo(map.position("C")[0], 4)]);
    expect(await town.run("SELECT trip, kind, at, round(laterS) AS laterS FROM reports [Range 10 minutes]")).toEqual([
      { trip: "van", kind: "stopped", at: iso("11:01:40"), laterS: 120 },
    ]);
  });

  test("let a zone that is drawn today be asked about yesterday, and see vehicles enter it", async () => {
    await town.post("/v1/zones", { name: "Praça <C>", geometry: squareAt("C") });
    const cql =
      "SELECT Istream(v.trip) FROM vehicles v, zones z WHERE z.name = 'Praça <C>' AND ST_Within(v.position, z.geometry)";
    expect(await town.run(cql, { from: iso("08:00"), to: iso("09:00") })).toEqual([{ trip: "one" }]);
    const entering = await town.follow({ query: await town.register(cql) });
    await entering.folds(["11:04:15–11:04:15 van"]);
    await town.server.delete(`/v1/zones/${encodeURIComponent("Praça <C>")}`);
    await entering.folds([]);
  });

  test("join the map to what happens on it", async () => {
    const cql =
      "SELECT s.class, count(*) AS cars FROM occupancy o JOIN segments s ON s.id = o.segment GROUP BY s.class";
    expect(await town.run(cql, { at: iso("11:04") })).toEqual([{ class: "primary", cars: 1 }]);
  });

  test("have the map by itself, in a standing query and in the past", async () => {
    const cql = "SELECT count(*) AS segments FROM segments WHERE road = 'High Street'";
    expect(await town.rows(await town.register(cql), "11:04")).toEqual([{ segments: 8 }]);
    expect(await town.run(cql, { at: iso("08:00") })).toEqual([{ segments: 8 }]);
  });

  test("have incidents, and the speeds that the forecast expects of them", async () => {
    await town.goTo("13:00");
    const slow = await town.register("SELECT road, kmh FROM speeds WHERE delayS > 100");
    const incidents = await town.follow({ query: await town.register("SELECT id, road, effect FROM incidents") });
    await town.post("/v1/incidents", {
      id: "works",
      segments: [map.segment("AB")],
      effect: "speed",
      kmh: 5,
      start: iso("13:10"),
      end: iso("13:40"),
    });
    await town.goTo("13:01");
    await incidents.folds(["13:10:00–13:40:00 works High Street speed"]);
    expect([await town.rows(slow, "13:02"), await town.rows(slow, "13:20")]).toEqual([
      [],
      [{ road: "High Street", kmh: 5 }],
    ]);
    expect((await town.server.get(`/v1/queries/${slow}/result?at=${iso("09:00")}`)).body.code).toBe("in-the-past");

    await town.server.delete("/v1/incidents/works");
    await town.goTo("13:02");
    await incidents.folds([]);
    expect(await town.rows(slow, "13:20")).toEqual([]);
  });
});

describe("a region", () => {
  const region = { area: squareAt("e"), topSpeedKmh: 36 };
  const ctiOf = async (id) => (
    await town.rows(id, "15:00"),
    timeOfDay((await town.get(`/v1/queries/${id}`)).finalUntil)
  );

  test("is final up to when the nearest vehicle could have reached it, and treats a late trip by its policy", async () => {
    await town.goTo("15:00");
    const ids = {};
    for (const late of ["adjust", "drop", "refuse"])
      ids[late] = await town.register("SELECT DISTINCT trip FROM occupancy", { region: { ...region, late } });
    expect(await ctiOf(ids.adjust)).toBe("15:00:00");

    // E is 1,600 m from the region's street.
    await town.book("far", "EJ", { departAt: iso("16:00") });
    await town.goTo("15:10");
    expect([await ctiOf("cars"), await ctiOf(ids.adjust)]).toEqual(["15:05:00", "15:07:40"]);

    const [adjusting, dropping, refusing] = [
      await town.follow({ query: ids.adjust }),
      await town.follow({ query: ids.drop }),
      await town.follow({ query: ids.refuse }),
    ];
    await town.book("late", "AF", { departAt: iso("15:07:20") });
    await town.book("prompt", "AF");
    await adjusting.folds(["15:07:40–15:08:00 late", "15:10:00–15:10:40 prompt"]);
    await dropping.folds(["15:10:00–15:10:40 prompt"]);
    await vi.waitFor(() =>
      expect(refusing.messages.at(-1).stopped).toEqual({ kind: "failed", message: expect.stringContaining('"late"') }),
    );
    expect((await town.get(`/v1/queries/${ids.drop}`)).lateInputs).toBe(1);
  });
});

describe("the user's own streams and tables", () => {
  const publish = (source, ...rows) => town.post(`/v1/sources/${source}/rows`, { rows });
  const columns = [
    { name: "clerk", type: "text" },
    { name: "cost", type: "number" },
  ];

  test("take rows, corrections and deletions, and name each bad row", async () => {
    await town.goTo("17:00");
    await town.post("/v1/sources", { kind: "stream", name: "Orders", columns });
    await town.post("/v1/queries", {
      id: "takings",
      cql: "SELECT clerk, sum(cost) AS total FROM orders GROUP BY clerk",
    });
    const sue = (id, cost, time = "17:00") => ({ id, at: iso(time), values: { clerk: "Sue\u0000", cost } });
    const answer = await publish(
      "orders",
      sue("a", 1),
      sue("b", 2),
      sue("a", 1),
      sue("c", "3"),
      { values: { price: 1 } },
      sue("d", 4, "16:00"),
    );
    expect(answer).toMatchObject({ taken: 4, adjusted: 1, dropped: 0 });
    expect(answer.refused.map(({ row, error }) => `${row} ${error.detail}`)).toEqual([
      expect.stringMatching(/^3 values\.cost: .*number/),
      "4 values.price: Orders has only clerk, cost",
    ]);
    expect(await town.rows("takings", "17:00")).toEqual([{ clerk: "Sue\u0000", total: 7 }]);

    await publish("orders", sue("a", 10), { id: "b", delete: true }, sue("d", 4, "16:00"));
    expect(await town.rows("takings", "17:00")).toEqual([{ clerk: "Sue\u0000", total: 14 }]);
    await town.goTo("17:30");
    expect(await publish("orders", { id: "a", delete: true })).toMatchObject({ taken: 0, dropped: 1 });
    expect((await town.get("/v1/sources/orders")).lateRows).toBe(2);
  });

  test("keep a table's history, and take rows by socket", async () => {
    await town.post("/v1/sources", {
      kind: "table",
      name: "CurPrice",
      key: "stock",
      columns: [
        { name: "stock", type: "text" },
        { name: "price", type: "number" },
      ],
    });
    const { socket } = await town.follow({ query: "cars" });
    for (const [time, price] of [
      ["17:31", 10],
      ["17:50", 20],
      ["18:10", 60],
    ]) {
      await town.goTo(time);
      expect(
        await socket.emitWithAck("publish", { source: "curprice", rows: [{ values: { stock: "X", price } }] }),
      ).toMatchObject({ taken: 1 });
    }
    await town.post("/v1/views", {
      name: "mean",
      cql: "Select stock, Avg(price) AS price From Istream(CurPrice) [Range 1 Day] Group By stock",
    });
    expect((await town.get("/v1/views/mean/result")).rows).toEqual([{ stock: "X", price: 30 }]);
    expect((await town.get(`/v1/views/mean/result?at=${iso("18:00")}`)).rows).toEqual([{ stock: "X", price: 15 }]);
    await town.post("/v1/queries", { id: "dear", cql: "SELECT price FROM mean" });
  });

  test("cannot be deleted under a query or a view, nor take a name that is in use", async () => {
    expect((await town.server.delete("/v1/views/mean")).body).toMatchObject({
      code: "in-use",
      detail: expect.stringContaining('"dear"'),
    });
    expect((await town.server.delete("/v1/sources/curprice")).status).toBe(409);
    expect((await town.server.post("/v1/sources", { kind: "stream", name: "Trips", columns })).body.detail).toBe(
      'name: "trips" is built in',
    );
  });

  test("start empty when they are made again", async () => {
    const again = { kind: "stream", name: "again", columns };
    await town.post("/v1/sources", again);
    await publish("again", { values: { cost: 1 } });
    expect(await town.run("SELECT cost FROM again [Rows 5]")).toEqual([{ cost: 1 }]);
    await town.server.delete("/v1/sources/again");
    await town.post("/v1/sources", again);
    expect(await town.run("SELECT cost FROM again [Rows 5]")).toEqual([]);
  });
});

describe("faults", () => {
  test("in a query's text are named, with their place", async () => {
    const { status, body } = await town.server.post("/v1/queries", { cql: "SELECT trip\nFROM ocupancy" });
    expect([status, body.code, body.line, body.column, body.suggestion]).toEqual([
      400,
      "invalid-query",
      2,
      6,
      "Did you mean occupancy?",
    ]);
    expect((await town.server.post("/v1/queries", { id: "cars", cql: CARS })).status).toBe(200);
    expect((await town.server.post("/v1/queries", { id: "cars", cql: "SELECT trip FROM occupancy" })).status).toBe(409);
    expect((await town.follow({ query: "nothing" })).acknowledgement.error.code).toBe("not-found");
  });

  test("in a user's function stop its query and no other, and it can be resumed", async () => {
    const id = await town.register("SELECT fussy(cost) AS cost FROM orders [Range 1 minute]");
    await town.post("/v1/sources/orders/rows", { rows: [{ id: "bad", values: { clerk: "Joe", cost: 13 } }] });
    expect((await town.server.get(`/v1/queries/${id}/result`)).body).toMatchObject({
      code: "query-stopped",
      detail: expect.stringMatching(/fussy.*unlucky/),
    });
    expect(await town.rows("takings", "18:10")).toContainEqual({ clerk: "Joe", total: 13 });

    await town.post("/v1/sources/orders/rows", { rows: [{ id: "bad", values: { clerk: "Joe", cost: 12 } }] });
    await town.goTo("18:30");
    expect((await town.post(`/v1/queries/${id}/resume`)).status).toBe("running");
  });

  test("that end the queries' thread lose nothing, and a query of top priority does not notice", async () => {
    await town.register("SELECT cost FROM orders [Now] WHERE cost > 60", { id: "alarm", priority: "top" });
    const alarm = await town.follow({ query: "alarm" });
    const takings = await town.follow({ query: "takings" });
    await town.post("/v1/sources/orders/rows", { rows: [{ values: { clerk: "Ann", cost: 66 } }] });
    expect((await town.server.post("/v1/queries/run", { cql: "SELECT fatal(cost) FROM orders [Now]" })).status).toBe(
      503,
    );
    expect(await town.rows("takings", "18:30")).toContainEqual({ clerk: "Ann", total: 66 });
    await vi.waitFor(() => expect(takings.messages.some(({ reset }) => reset)).toBe(true));
    await takings.folds(["18:25:00– Joe 12", "18:25:00– Sue\u0000 14", "18:30:00– Ann 66"]);
    await vi.waitFor(() => expect(alarm.rows).toMatchObject([{ payload: { cost: 66 } }]));
    expect(alarm.messages.some(({ reset }) => reset)).toBe(false);

    const { boxes, arrows, queries } = await town.get("/v1/query-monitor");
    const readerOf = (box) => boxes.find(({ id }) => id === box).queries;
    expect(new Set(boxes.map(({ id }) => id)).size).toBe(boxes.length);
    expect(queries.map(({ id }) => id)).toEqual(expect.arrayContaining(["alarm", "takings"]));
    for (const { id, box } of queries) expect(readerOf(box)).toEqual([id]);
    for (const { from, to } of arrows) expect(readerOf(from)).toEqual(expect.arrayContaining(readerOf(to)));
    await town.server.delete("/v1/queries/alarm");
    await vi.waitFor(() => expect(alarm.messages.at(-1).stopped).toMatchObject({ kind: "deleted" }));
  });

  test("in the administrator's module stop the server from starting", async () => {
    const broken = join(folder.path, "broken.mjs");
    writeFileSync(broken, "export const functions = [{ name: 'half' }];");
    writeFileSync(join(folder.path, "town.osm"), map.xml);
    copyBlankDatabase(join(folder.path, "other"));
    const flags = [
      "--port",
      "0",
      "--map",
      join(folder.path, "town.osm"),
      "--data",
      join(folder.path, "other"),
      "--extensions",
      broken,
    ];
    expect(await spawnForelane(["serve", ...flags]).exited).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^--extensions: .*broken\.mjs/m),
    });
  });
});

test("queries, their settings and their windows survive a kill", async () => {
  await town.server.patch("/v1/queries/takings", { priority: "top", name: "Takings" });
  await town.server.put("/v1/query-monitor/settings", { scheduler: "min-memory" });
  await town.server.delete("/v1/queries/cars");
  const before = [await town.rows("takings", "18:30"), await town.rows("dear", "18:30")];
  await town.server.stop("SIGKILL");
  await town.start();

  expect([await town.rows("takings", "18:30"), await town.rows("dear", "18:30")]).toEqual(before);
  expect(before).toEqual([expect.objectContaining({ length: 3 }), [{ price: 30 }]]);
  expect(await town.get("/v1/queries/takings")).toMatchObject({ name: "Takings", priority: "top", status: "running" });
  expect((await town.server.get("/v1/queries/cars")).status).toBe(404);
  expect((await town.get("/v1/query-monitor")).policy).toBe("min-memory");
});
