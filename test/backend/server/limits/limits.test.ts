import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Problem } from "../../../../backend/protocol/problem.ts";
import { MOST_SAVED, Shelves } from "../../../../backend/queries/shelves.ts";
import { RULES } from "../../../../backend/server/access/rules.ts";
import { erasureEndpoints } from "../../../../backend/server/erasure-endpoints.ts";
import { addressOf } from "../../../../backend/server/limits/address.ts";
import * as LIMITS from "../../../../backend/server/limits/allowances.ts";
import { Backlog, LONGEST_IN_BACKLOG_MS, MOST_IN_BACKLOG } from "../../../../backend/server/limits/backlog.ts";
import { DEMANDS } from "../../../../backend/server/limits/demands.ts";
import { Buckets } from "../../../../backend/traffic/buckets.ts";
import { drawTown, STEADY } from "../../../support/town.ts";
import { inTurn, NOTEBOOK, serveCity } from "./rig.ts";

const town = await drawTown();
const intent = (id) => ({ id, start: town.position("A"), destination: town.position("E"), speed: STEADY });
const ROUTE = `/route/v1/driving/${town.position("A")};${town.position("B")}`;
const statuses = async (count, act) => (await inTurn(count, act)).map(({ status }) => status);
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

test("every route with a demand of its own exists", () => {
  expect([...DEMANDS.keys()].filter((action) => !RULES.has(action))).toEqual([]);
});

test("wrong keys hold up wrong keys from that address, and no valid key, however it is shown", async () => {
  const { as, holding, local, time } = await serveCity(town, { rateScale: 0.04, behindProxy: true });
  const [viewer, wrong] = [await as("viewer"), holding("flk_wrong")];
  const signIn = (key) => local.post("/v1/session", { key });
  const tries = [() => wrong.get("/v1/clock"), () => local.get(`/k/flk_wrong${ROUTE}`), () => signIn("flk_wrong")];
  await expect(wrong.connect()).rejects.toMatchObject({ data: { status: 401 } });
  expect(await statuses(6, (i) => tries[i % 3]())).toEqual([401, 401, 401, 429, 429, 429]);
  await expect(wrong.connect()).rejects.toMatchObject({ data: { status: 429, retryAfterS: 25 } });
  const from = (forwarded) => local.get("/v1/clock", { ...wrong.headers, "x-forwarded-for": forwarded });
  expect(await statuses(5, (i) => from(`198.51.100.${i}, 192.0.2.1`))).toEqual([401, 401, 401, 401, 429]);

  expect((await viewer.get("/v1/clock")).status).toBe(200);
  expect((await viewer.connect()).connected).toBe(true);
  expect(await statuses(5, () => signIn(viewer.key))).toEqual([200, 200, 200, 200, 429]);
  expect((await signIn((await as("viewer")).key)).status).toBe(200);
  time.ms += 25_000;
  expect(await statuses(2, tries[0])).toEqual([401, 429]);
});

test("a driver and its tokens may erase only a few times, and what is refused erases nothing", async () => {
  const erase = vi.fn(async () => ({ trips: 1, recordedTrips: 0, rejections: 0 }));
  const more = () => erasureEndpoints({ eraseTrip: erase, eraseVehicle: erase });
  const { as, holding } = await serveCity(town, { more });
  const { burst } = LIMITS.ERASURES.driver;
  for (const role of ["driver", "fleet", "operator"]) {
    const holder = await as(role);
    const trips = await inTurn(burst + 1, async (i) => (await holder.post("/v1/trips", intent(`${role}${i}`))).body);
    const expected = [...Array(burst).fill(200), role === "driver" ? 429 : 200];
    const withKey = (i) => holder.delete(i % 2 ? "/v1/vehicles/van" : `/v1/trips/${trips[i].id}`);
    const withToken = (i) => holding(trips[i].token).delete(`/v1/trips/${trips[i].id}`);
    expect([await statuses(burst + 1, withKey), await statuses(burst + 1, withToken)]).toEqual([expected, expected]);
  }
  expect(erase).toHaveBeenCalledTimes(6 * (burst + 1) - 2);
});

describe("rates, at a hundredth", () => {
  const serve = (settings) => serveCity(town, { rateScale: 0.01, ...settings });

  test("a key that has spent its burst is told when to come back, and others are not held up", async () => {
    const { as, time, local } = await serve();
    const [driver, other] = [await as("driver"), await as("driver")];
    expect(await statuses(3, () => driver.get("/v1/clock"))).toEqual([200, 200, 200]);
    const { status, headers, body } = await driver.get(ROUTE);
    expect([status, headers.get("retry-after"), body.code, body.retryAfterS]).toEqual([429, "10", "too-many", 10]);
    expect((await driver.get("/healthz")).status).toBe(200);
    expect((await other.get("/v1/clock")).status).toBe(200);
    expect(new Set(await statuses(10, () => local.post("/v1/trips/batch", { trips: Array(30).fill({}) })))).toEqual(
      new Set([200]),
    );
    time.ms += 10_000;
    expect(await statuses(2, () => driver.get(ROUTE))).toEqual([200, 429]);
  });

  test("a batch costs its trips, and one that is refused books none", async () => {
    const { as, city } = await serve();
    const fleet = await as("fleet");
    const batch = (round) => ({ trips: Array.from({ length: 60 }, (_, i) => intent(`${round}-${i}`)) });
    expect(await statuses(2, (round) => fleet.post("/v1/trips/batch", batch(round)))).toEqual([200, 429]);
    expect(city.journal.live.size).toBe(60);
  });

  test("a packed body costs what it unpacks to", async () => {
    const { as, local } = await serve();
    const headers = { ...(await as("driver")).headers, "content-encoding": "gzip" };
    const body = gzipSync(JSON.stringify(intent("a")) + " ".repeat(1e6));
    expect((await fetch(`${local.url}/v1/routes`, { method: "POST", headers, body })).status).toBe(429);
  });

  test("each of a fleet's tokens has its own, and a driver's share one", async () => {
    const { as, holding, time } = await serve();
    async function heartbeats(role) {
      const booker = await as(role);
      const book = (i) => ((time.ms += 1e7), booker.post("/v1/trips", intent(role + i)));
      const trips = (await inTurn(2, book)).map(({ body }) => body);
      const beat = ({ id, token }) => statuses(4, () => holding(token).post(`/v1/trips/${id}/heartbeat`));
      return (await inTurn(2, (i) => beat(trips[i]))).flat().join(" ");
    }
    expect(await heartbeats("fleet")).toBe("200 200 200 429 200 200 200 429");
    expect(await heartbeats("driver")).toBe("200 200 200 429 429 429 429 429");
  });

  test.each([
    [true, 200],
    [false, 429],
  ])("callers with no key go by address; behind a proxy: %s", async (behindProxy, ofAnother) => {
    const { local } = await serve({ behindProxy });
    const from = (address) => local.get("/v1/clock", { "x-forwarded-for": address });
    expect((await statuses(7, (i) => from(`192.0.2.${i}, 198.51.100.1`))).slice(-2)).toEqual([200, 429]);
    expect((await from("198.51.100.2")).status).toBe(ofAnother);
  });

  test("a socket's messages come out of the same bucket", async () => {
    const driver = await (await serve()).as("driver");
    const socket = await driver.connect();
    await driver.get("/v1/clock");
    const answers = await inTurn(2, () => socket.emitWithAck("unsubscribe", { subscription: "s1" }));
    expect(answers).toMatchObject([{ error: { code: "not-found" } }, { error: { code: "too-many", retryAfterS: 10 } }]);
  });
});

test.each([
  ["198.51.100.7:4711", "198.51.100.7"],
  ["::ffff:198.51.100.7", "198.51.100.7"],
  ["2001:DB8::1", "2001:db8:0:0"],
  ["[2001:db8:0:0:9:9:9:9]:443", "2001:db8:0:0"],
  ["nonsense", "192.0.2.1"],
])("the forwarded address %s counts as %s", (forwarded, address) => {
  const arrival = { headers: { "x-forwarded-for": forwarded }, socket: { remoteAddress: "192.0.2.1" } };
  expect(addressOf(arrival, true)).toBe(address);
});

test("buckets are bounded in number, and one that is in use is not forgotten", () => {
  const [buckets, rate] = [new Buckets(10), { perS: 1, burst: 1 }];
  buckets.take("busy", rate, 1, 0);
  for (let i = 0; i < 100; i++) {
    buckets.take(`passing ${i}`, rate, 1, 0);
    expect(buckets.take("busy", rate, 1, 0)).toBe(1);
    expect(buckets.size).toBeLessThanOrEqual(10);
  }
});

describe("what a key holds at once", () => {
  test("sockets and subscriptions are counted over all its sockets, and given back", async () => {
    const { as, holding } = await serveCity(town);
    const trip = holding((await (await as("fleet")).post("/v1/trips", intent("a"))).body.token);
    const { sockets: most, subscriptions } = LIMITS.ALLOWANCES.trip;
    const sockets = await inTurn(most, trip.connect);
    await expect(trip.connect()).rejects.toMatchObject({ data: { code: "too-many", retryAfterS: 1 } });
    const subscribe = (i) => sockets[i % most].emitWithAck("subscribe", { trip: "a", driver: true });
    expect((await inTurn(subscriptions, subscribe)).filter(({ error }) => error)).toEqual([]);
    expect((await subscribe(1)).error.detail).toBe("key: a trip's token may have 20 subscriptions at once");
    sockets[0].close();
    await vi.waitFor(trip.connect, 30_000);
    expect(await subscribe(1)).toHaveProperty("subscription");
  });

  test("an export is refused while the key has too many, and one that is over does not count", async () => {
    const { as, limiter } = await serveCity(town);
    const operator = await as("operator");
    const ask = () => operator.get("/v1/exports/segments.csv?unknown=1");
    const held = await inTurn(LIMITS.AT_ONCE.exports, () => limiter.hold(operator.caller, "exports"));
    expect((await ask()).status).toBe(429);
    held[0]();
    expect(await statuses(2, ask)).toEqual([400, 400]);
  });

  test("no more is saved than a shelf holds, though a retry is still answered", async () => {
    const shelves = await Shelves.open(NOTEBOOK);
    for (let i = 0; i < MOST_SAVED.views; i++)
      shelves.views.apply({ key: `v${i}`, body: { name: `v${i}`, cql: "", columns: [] } });
    await expect(shelves.addView({ name: "more", cql: "" })).rejects.toThrow("already 10000 views");
    expect(await shelves.addView({ name: "v1", cql: "" })).toBe(false);
  });
});

describe("a body or a message", () => {
  test("that is nested too deeply is refused", async () => {
    const { local, as } = await serveCity(town);
    const { status, body } = await local.post("/v1/trips/batch", `{"trips":${"[".repeat(1e5)}${"]".repeat(1e5)}}`);
    expect([status, body.detail]).toEqual([400, "body: is nested more than 100 deep"]);
    expect((await local.post("/v1/trips/batch", { trips: nested(99) })).status).toBe(200);
    const socket = await (await as("operator")).connect();
    expect((await socket.emitWithAck("publish", nested(101))).error.detail).toBe(
      "message: is nested more than 100 deep",
    );
  });

  function begin(url, headers) {
    const asking = request(url, { method: "POST", headers }).on("error", () => {});
    onTestFinished(() => void asking.destroy());
    asking.write("{");
    return once(asking, "response").then(([{ statusCode }]) => statusCode);
  }

  test.each(["/v1/trips", "/v1/incidents/import"])("to %s is refused by its length before it is sent", async (path) => {
    const { local } = await serveCity(town);
    expect(await begin(local.url + path, { "content-length": 1e9 })).toBe(413);
  });

  test("that does not arrive is given up on", async () => {
    const { local, as } = await serveCity(town);
    const { headers } = await as("driver");
    const wait = setTimeout;
    const spy = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => spy.mockRestore());
    spy.mockImplementation((act, ms, ...rest) => wait(act, ms === LIMITS.SLOWEST_BODY_MS ? 0 : ms, ...rest));
    expect(await begin(`${local.url}/v1/trips`, { ...headers, "content-length": 100 })).toBe(408);
  });
});

describe("in overload", () => {
  /** A backlog whose turns are given by hand. */
  function manual() {
    const [due, time] = [[], { ms: 0 }];
    const backlog = new Backlog(
      () => time.ms,
      (work) => due.push(work),
    );
    return { backlog, time, turns: (count) => inTurn(count, async () => due.shift()?.()) };
  }

  test("a report passes all that waits, bookings go before suggestions, and what is overdue is refused", async () => {
    const { backlog, time, turns } = manual();
    const queued = vi.spyOn(backlog, "turn");
    const { as, city, local } = await serveCity(town, { backlog });
    await city.book("AE", { id: "driving" });
    const operator = await as("operator");
    const send = async (caller, path) => {
      const [count, answer] = [queued.mock.calls.length, caller.post(path, intent())];
      await vi.waitFor(() => expect(queued).toHaveBeenCalledTimes(count + 1), 30_000);
      return { answer };
    };
    const suggestion = await send(operator, "/v1/routes");
    const localSuggestion = await send(local, "/v1/routes");
    const booking = await send(operator, "/v1/trips");

    expect((await operator.post("/v1/trips/driving/heartbeat")).status).toBe(200);
    expect((await operator.post("/v1/trips/driving/reports", { kind: "cancelled" })).status).toBe(200);
    await turns(1);
    expect((await booking.answer).status).toBe(201);
    time.ms += LONGEST_IN_BACKLOG_MS + 1;
    await turns(1);
    const { status, headers, body } = await suggestion.answer;
    expect([status, headers.get("retry-after"), body.code]).toEqual([503, "5", "overloaded"]);
    expect((await localSuggestion.answer).status).toBe(200);
  });

  test("one piece of work starts in a turn, and a full queue refuses at once", async () => {
    const { backlog, turns } = manual();
    let started = 0;
    for (let i = 0; i < MOST_IN_BACKLOG; i++) void backlog.turn("suggestions", false).then(() => started++);
    await expect(backlog.turn("suggestions", false)).rejects.toMatchObject({ code: "overloaded" });
    await turns(3);
    expect(started).toBe(3);
  });

  test("when commits back up, bookings are refused and reports are not", async () => {
    const { as, city, local } = await serveCity(town);
    const fleet = await as("fleet");
    await fleet.post("/v1/trips", intent("a"));
    vi.spyOn(city.journal, "uncommitted", "get").mockReturnValue(LIMITS.MOST_UNCOMMITTED + 1);
    const { status, headers } = await fleet.post("/v1/trips", intent("b"));
    expect([status, headers.get("retry-after")]).toEqual([503, "2"]);
    expect((await fleet.post("/v1/trips/a/reports", { kind: "cancelled" })).status).toBe(200);
    expect((await local.post("/v1/trips", intent("c"))).status).toBe(201);
  });

  test("every 429 and 503 says when to try again, even from another thread", () => {
    const waits = ["too-many", "unavailable", "overloaded", "too-large"].map((code) => new Problem(code, "").toJSON());
    expect(waits.map(({ retryAfterS }) => retryAfterS)).toEqual([1, 1, 1, undefined]);
    expect(Problem.from(new Problem("too-many", "", { retryAfterS: 7 }).toJSON()).retryAfterS).toBe(7);
  });
});
