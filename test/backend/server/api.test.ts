import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Segment } from "../../../backend/protocol/map.ts";
import { ProblemDetails } from "../../../backend/protocol/problem.ts";
import { Trip } from "../../../backend/protocol/trips.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { EMBEDDED, startServer } from "../../support/server.ts";
import { subscribe } from "../../support/subscriber.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const { position, segment } = town;
const file = mapFileOf(town);
const DAY_MS = 86_400_000;
let server;
let today = at("08:00");
let cursor;

beforeAll(async () => (server = await startServer(["--map", file, "--clock", iso("08:00")], EMBEDDED)));
afterAll(() => server.stop());
// Each test has a day to itself, so that the times of day in it can be read as they stand.
beforeEach(async () => {
  await server.put("/v1/clock", { now: (today += DAY_MS) });
  await newRevisions();
});

const after = (seconds) => today + seconds * 1000;
const wait = (seconds) => server.put("/v1/clock", { now: after(seconds) });
const trip = (more = {}) => ({ start: position("a"), destination: position("d"), speed: STEADY, ...more });
const book = async (more) => (await server.post("/v1/trips", trip(more))).body;
const report = (id, body) => server.post(`/v1/trips/${encodeURIComponent(id)}/reports`, body);
const get = async (path, query = {}) => (await server.get(`${path}?${new URLSearchParams(query)}`)).body;
const counts = async (query) =>
  Object.fromEntries((await get("/v1/occupancy", query)).segments.map(({ id, count }) => [lettersOf(id), count]));

async function newRevisions() {
  const revisions = [];
  for (;;) {
    const page = await get("/v1/revisions", { limit: 3, ...(cursor && { after: cursor }) });
    cursor = page.cursor;
    if (page.trips.length === 0) return revisions;
    revisions.push(...page.trips.map(({ id, revision, reason }) => `${id} ${revision} ${reason}`));
  }
}

async function listen(request, earlier) {
  const subscriber = await subscribe(server.url, request, earlier);
  onTestFinished(() => subscriber.socket.close());
  return subscriber;
}

describe("trips", () => {
  test("a booking answers 201 with the whole trip, which can be read at its location", async () => {
    const { status, headers, body } = await server.post(
      "/v1/trips",
      trip({ id: "van 7/ö?", vehicle: { id: "van-7" } }),
    );
    expect([status, Trip.strict().parse(body).status, Math.round(body.distanceM)]).toEqual([201, "driving", 1200]);
    expect(body.segments.map(({ id }) => lettersOf(id))).toEqual(["AB", "BC", "CD", "DE"]);
    expect([body.geometry.coordinates[0], body.geometry.coordinates.at(-1)]).toEqual([position("a"), position("d")]);
    expect((await server.get(headers.get("location"))).body).toEqual(body);
  });

  test("the same id and body is the same trip, even days later, and another body is a conflict", async () => {
    const first = await Promise.all([1, 2, 3].map(() => server.post("/v1/trips", trip({ id: "once" }))));
    expect(first.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    await wait(20_000);
    const again = await server.post("/v1/trips", Object.fromEntries(Object.entries(trip({ id: "once" })).reverse()));
    expect([again.status, again.body.departAt]).toEqual([200, first[0].body.departAt]);
    expect((await server.post("/v1/trips", trip({ id: "once", policy: "shortest" }))).body).toMatchObject({
      status: 409,
      code: "id-conflict",
    });
    expect(await newRevisions()).toEqual(["once 1 declared"]);
  });

  test("a bad trip in a batch stops none of the others", async () => {
    const trips = [
      trip({ id: "b1" }),
      trip({ colour: "red" }),
      7,
      trip({ start: [0, 0] }),
      trip({ id: "b1", via: [position("k")] }),
      trip({ id: "b2" }),
    ];
    const { results } = (await server.post("/v1/trips/batch", { trips })).body;
    expect(results.map(({ id, error }) => id ?? error.code)).toEqual([
      "b1",
      "invalid-request",
      "invalid-request",
      "off-map",
      "id-conflict",
      "b2",
    ]);
    expect(results[0]).not.toHaveProperty("segments");
    expect((await server.post("/v1/trips/batch?detail=full", { trips })).body.results[0].segments).toHaveLength(4);
    expect(await newRevisions()).toEqual(["b1 1 declared", "b2 1 declared"]);
  });

  test("asking for routes books nothing", async () => {
    const { routes } = (await server.post("/v1/routes", trip({ destination: position("l"), alternatives: 2 }))).body;
    expect(routes.map((route) => Trip.parse(route).segments.at(-1).name)).toEqual(Array(3).fill("Rua de Camões"));
    expect(await newRevisions()).toEqual([]);
  });

  test("a route can arrive by a time, keep out of a polygon, and speak the language asked for", async () => {
    const [lon, lat] = position("b");
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
      [-1, -1],
    ].map(([x, y]) => [lon + x / 2000, lat + y / 2000]);
    const avoid = { polygons: [{ type: "Polygon", coordinates: [corners] }] };
    const body = trip({ destination: position("c"), policy: "shortest", avoid, arriveBy: after(3600) });
    const [route] = (await server.post("/v1/routes", body, { "accept-language": "de-CH, en;q=0.5" })).body.routes;
    expect(route.segments.map(({ id }) => lettersOf(id))).toEqual(["AB", "BG", "GH", "HC", "CD"]);
    expect([Date.parse(route.arriveAt), route.steps[1].text]).toEqual([
      after(3600),
      expect.stringMatching(/^Rechts.*<b>O'Neil<\/b>/),
    ]);
  });

  test("the feed has every revision, and a trip can be read as it was believed", async () => {
    const start = cursor;
    await book({ id: "r" });
    await wait(40);
    await report("r", { kind: "stopped", position: position("b"), seq: 1 });
    await report("r", { kind: "stopped", position: position("b"), seq: 1 });
    await wait(700);
    await report("r", { kind: "cancelled" });
    expect(await newRevisions()).toEqual([
      "r 1 declared",
      "r 2 stopped",
      "r 3 still-stopped",
      "r 4 still-stopped",
      "r 5 cancelled",
    ]);
    expect((await get("/v1/revisions", { after: start })).trips.map(({ status }) => status)).toEqual([
      "driving",
      "stopped",
      "stopped",
      "stopped",
      "cancelled",
    ]);
    const known = await Promise.all(
      [39, 40, 340, 700].map((seconds) => get("/v1/trips/r", { knownAt: after(seconds) })),
    );
    expect(known.map(({ revision, status }) => `${revision} ${status}`)).toEqual([
      "1 driving",
      "2 stopped",
      "3 stopped",
      "5 cancelled",
    ]);
    expect((await get("/v1/trips/r", { knownAt: after(-1) })).status).toBe(404);
  });

  test("a report from before the CTI is counted", async () => {
    await book({ id: "tunnel" });
    await wait(350);
    await report("tunnel", { kind: "progress", position: position("b"), at: after(45) });
    expect(await (await fetch(`${server.url}/metrics`)).text()).toMatch(/^forelane_late_reports_total 1$/m);
  });

  test("a listing filters by status, vehicle, time and segment, a page at a time", async () => {
    await book({ id: "l1", vehicle: { id: "o'neil" } });
    await book({ id: "l2", departAt: after(600) });
    await book({ id: "l3", start: position("j"), destination: position("k") });
    await report("l3", { kind: "replan", destination: position("m") });
    await book({ id: "l4" });
    await report("l4", { kind: "cancelled" });
    const ids = async (query) => (await get("/v1/trips", { from: after(0), ...query })).trips.map(({ id }) => id);
    expect(await ids({ status: "driving" })).toEqual(["l1", "l3"]);
    expect(await ids({ status: "planned,cancelled" })).toEqual(["l2", "l4"]);
    expect(await ids({ vehicle: "o'neil" })).toEqual(["l1"]);
    expect(await ids({ from: after(500), to: after(700) })).toEqual(["l2"]);
    expect(await ids({ segment: segment("CD"), to: after(620) })).toEqual(["l1"]);
    const first = await get("/v1/trips", { from: after(0), limit: 3 });
    expect([first.trips.length, await ids({ after: first.cursor })]).toEqual([3, ["l4"]]);
    await wait(800);
    expect(await ids({ status: "arrived" })).toEqual(["l1", "l2", "l3"]);
  });
});

describe("occupancy", () => {
  test("is the same from memory and, hours later, from the store", async () => {
    await Promise.all([
      book(),
      book({ departAt: after(15) }),
      book({ start: position("j"), destination: position("m") }),
    ]);
    const range = { from: after(30), to: after(125) };
    const ask = () =>
      Promise.all([
        counts({ at: after(40) }),
        get("/v1/occupancy/timeline", { ...range, road: "High Street" }),
        get("/v1/occupancy/timeline", { ...range, scope: "map" }),
      ]);
    const [instant, road, map] = await ask();
    expect(instant).toEqual({ BC: 2, GH: 1 });
    expect(road.intervals.map(({ count }) => count)).toEqual([2, 1]);
    expect([Date.parse(road.intervals[0].start), Date.parse(road.intervals[1].end), map.intervals[0].count]).toEqual([
      after(30),
      after(125),
      3,
    ]);
    expect((await get("/v1/occupancy", { at: after(40) })).final).toBe(false);

    await wait(20_000);
    expect(await (await fetch(`${server.url}/metrics`)).text()).toMatch(/^forelane_live_trips 0$/m);
    const finalUntil = new Date(after(19_700)).toISOString();
    expect(await ask()).toEqual([instant, { ...road, finalUntil }, { ...map, finalUntil }]);
    expect((await get("/v1/occupancy", { at: after(40) })).final).toBe(true);
  });

  test("a box keeps the segments that cross it, even between their points", async () => {
    await Promise.all([book(), book({ start: position("j"), destination: position("m") })]);
    const [lon, lat] = position("b");
    expect(await counts({ at: after(40), bbox: [lon - 1e-4, lat - 1e-4, lon + 1e-4, lat + 1e-4].join() })).toEqual({
      BC: 1,
    });
  });

  test.each(["RUA DE CAMÕES", "rua de camo\u0303es", " Rua  de Camões", "<b>O'Neil</b>"])(
    "the road %s is found",
    async (road) => {
      await book({ start: position("f"), heading: 180, destination: position("k") });
      expect((await get("/v1/occupancy/timeline", { road, from: after(0), to: after(600) })).intervals).toHaveLength(1);
    },
  );

  test("a + that became a space in a URL is understood", async () => {
    expect((await server.get("/v1/occupancy?at=2026-03-02T09:00:00+01:00")).body.at).toBe(iso("08:00"));
  });

  test("a segment is described", async () => {
    const body = Segment.strict().parse(await get(`/v1/segments/${segment("BC")}`));
    expect([body.name, body.class, Math.round(body.lengthM), body.geometry.coordinates]).toEqual([
      "High Street",
      "primary",
      400,
      [position("B"), position("C")],
    ]);
  });
});

describe("events", () => {
  test("a revision tells a trip's subscriber only what changed, and wakes no one whom it does not touch", async () => {
    await book({ id: "e" });
    const [own, behind, elsewhere] = await Promise.all(
      [{ trip: "e" }, { segment: segment("AB") }, { road: "Rua de Camões" }].map((request) => listen(request)),
    );
    expect(await own.take()).toHaveLength(4);
    await wait(30);
    await Promise.all([behind.take(), elsewhere.take()]);
    const quiet = [behind.messages.length, elsewhere.messages.length];

    await report("e", { kind: "replan", destination: position("g") });
    expect(await own.take()).toEqual([
      "delete 08:01:00–08:01:40",
      "delete 08:01:40–08:02:00",
      `insert 08:01:00–08:01:20 ${segment("CH")}`,
    ]);
    await Promise.all([behind.take(), elsewhere.take()]);
    expect([behind.messages.length, elsewhere.messages.length]).toEqual(quiet);
  });

  test("a subscriber resumes with no gap and no repeat, even over a row that began hours before", async () => {
    await book({ id: "parked" });
    await wait(40);
    await report("parked", { kind: "stopped", position: position("b"), until: after(4 * 3600) });
    await wait(3 * 3600);
    const first = await listen({ segment: segment("BC") });
    expect(await first.take()).toEqual(["insert 08:00:20–12:00:20 1"]);
    first.socket.close();

    await report("parked", { kind: "resumed" });
    await wait(6 * 3600);
    const second = await listen({ segment: segment("BC"), after: first.messages.at(-1).cursor }, first.messages);
    expect(await second.take()).toEqual(["retract 08:00:20–12:00:20 to 11:00:20"]);
    expect(second.rows).toHaveLength(1);
  });

  test.each(["nonsense", "1-abc", "99999999-abc"])(
    "the cursor %s cannot be resumed, so the events begin again",
    async (cursor) => {
      await book();
      const subscriber = await listen({ segment: segment("BC"), after: cursor });
      expect([subscriber.messages[0].reset, subscriber.rows.length]).toEqual([true, 1]);
    },
  );

  test("after unsubscribing nothing comes", async () => {
    const subscriber = await listen({ road: "High Street" });
    await subscriber.socket.emitWithAck("unsubscribe", subscriber.acknowledgement);
    await book();
    expect(await subscriber.take()).toEqual([]);
  });

  test.each([
    [{ road: "Nowhere" }, "not-found"],
    [{ trip: "nobody" }, "not-found"],
    [{ road: "High Street", trip: "e" }, "invalid-request"],
    [null, "invalid-request"],
  ])("subscribing to %j is refused", async (request, code) => {
    expect((await listen(request)).acknowledgement.error.code).toBe(code);
  });
});

describe("bad input is refused with its cause, and changes nothing", () => {
  const booking = (more) => ["post", "/v1/trips", trip(more)];
  const reporting = (body, id = "once") => ["post", `/v1/trips/${id}/reports`, body];
  test.each(
    [
      [booking({ speed: { model: "constant", kmh: 30, mph: 1 } }), 400, /speed\.mph: unknown field/],
      [booking({ destination: undefined }), 400, /destination: is required/],
      [booking({ start: "13.4,52.5" }), 400, /start: must be \[lon, lat\]/],
      [booking({ policy: "scenic" }), 400, /policy: .*"shortest"/],
      [booking({ speed: { model: "constant", kmh: 0 } }), 400, /speed\.kmh/],
      [booking({ id: "x".repeat(129) }), 400, /id: must be 1 to 128 printable/],
      [booking({ id: "a\u0000b" }), 400, /id: must be 1 to 128 printable/],
      [booking({ departAt: 1772440200 }), 400, /departAt: .*Unix seconds/],
      [booking({ departAt: "2026-03-02T08:30:00" }), 400, /departAt: .*no offset/],
      [booking({ departAt: "2026-02-30T08:30:00Z" }), 400, /departAt: .*not a real date/],
      [booking({ departAt: iso("09:00"), arriveBy: iso("10:00") }), 400, /arriveBy: give either/],
      [booking({ departAt: iso("08:00") }), "in-the-past", /departAt: .*final/],
      [booking({ departAt: "2031-01-01T00:00:00Z" }), "too-far-ahead", /30 days/],
      [booking({ speed: { model: "constant", kmh: 1e-9 } }), "too-long", /limit is 48/],
      [booking({ destination: position("d").toReversed() }), "off-map", /^destination .*swap/i],
      [booking({ via: [position("k"), [0, 0]] }), "off-map", /^via\[1\] /],
      [["post", "/v1/trips", '{"start":'], 400, /body: is not valid JSON/],
      [["post", "/v1/trips", "[]"], 400, /body: /],
      [["post", "/v1/trips", JSON.stringify("x".repeat(9e6))], 413, /8 MB/],
      [["post", "/v1/trips/batch", { trips: Array(1001).fill({}) }], 413, /limit is 1000/],
      [reporting({ kind: "teleported" }), 400, /kind: /],
      [reporting({ kind: "progress" }), 400, /position: is required/],
      [reporting({ kind: "arrived" }, "nobody"), 404, /no trip "nobody"/],
      [["get", "/v1/trips/%E0%A4"], 400, /path: /],
      [["get", "/v1/trips?status=asleep"], 400, /status/],
      [["get", "/v1/revisions?after=7-zzz"], 400, /after: .*not a cursor/],
      [["get", "/v1/occupancy?time=now"], 400, /time: unknown field/],
      [["get", "/v1/occupancy?bbox=1,2,3"], 400, /bbox: must be four numbers/],
      [["get", `/v1/occupancy/timeline?from=${iso("08:00")}&to=${iso("09:00")}`], 400, /exactly one of segment, road/],
      [
        ["get", `/v1/occupancy/timeline?from=${iso("09:00")}&to=${iso("08:00")}&road=x`],
        400,
        /to: must not be before from/,
      ],
      [["get", "/v1/segments/1:2:3"], 404, /no segment "1:2:3"/],
      [["get", "/v1/nothing"], 404, /nothing at/],
      [["put", "/v1/trips", {}], 405, /takes POST, GET/],
      [["put", "/v1/clock", { now: iso("08:00") }], "in-the-past", /cannot go back/],
    ].map(([request, ...rest]) => [rest[1], request, rest[0]]),
  )("%s", async (detail, [method, path, sent], expected) => {
    const { status, headers, body } = await server[method](path, sent);
    expect(ProblemDetails.parse(body).detail).toMatch(detail);
    expect([status, body.code]).toEqual(typeof expected === "number" ? [expected, body.code] : [422, expected]);
    expect([headers.get("content-type"), body.status]).toEqual(["application/problem+json", status]);
    expect(await newRevisions()).toEqual([]);
  });

  test("a report from the future, or from off the map", async () => {
    await book({ id: "odd" });
    expect((await report("odd", { kind: "arrived", at: after(600) })).body.code).toBe("in-the-future");
    expect((await report("odd", { kind: "progress", position: [0, 0] })).body).toMatchObject({
      code: "off-map",
      detail: expect.stringMatching(/^position /),
    });
    expect(await newRevisions()).toEqual(["odd 1 declared"]);
  });
});

test("the OpenAPI document describes requests and answers from the schemas", async () => {
  const { paths } = await get("/openapi.json");
  expect(paths["/v1/trips"].post.requestBody.content["application/json"].schema.required).toEqual([
    "start",
    "destination",
  ]);
  expect(paths["/v1/trips/{id}"].get.parameters.map(({ name }) => name)).toContain("knownAt");
});
