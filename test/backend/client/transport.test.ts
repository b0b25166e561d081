import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { Forelane, ForelaneError } from "../../../backend/client/index.ts";

const INTENT = { start: [0, 0], destination: [1, 1] };
const refusal = (status, code, headers) => (response) =>
  response.writeHead(status, headers).end(JSON.stringify({ status, code, detail: "not now" }));
const FAULTS = {
  "a 503": refusal(503, "unavailable", { "retry-after": "0" }),
  "a lost connection": (response) => response.destroy(),
  "half an answer": (response) => response.writeHead(200).write('{"id', () => response.destroy()),
  "a proxy's 502": (response) => response.writeHead(502).end("<h1>Bad Gateway</h1>"),
};

/** A server that gives these answers in turn, and then `{ "id": "ok" }`. */
async function answering(answers, options = { mostWaitMs: 1 }) {
  const seen = [];
  const http = createServer(async (request, response) => {
    seen.push({ url: request.url, body: Buffer.concat(await request.toArray()).toString() });
    (answers[seen.length - 1] ?? (() => response.end('{"id":"ok"}')))(response);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return { seen, client: new Forelane(`http://127.0.0.1:${http.address().port}/base/`, options) };
}

test.each(Object.keys(FAULTS))("after %s, only what is safe is sent again", async (fault) => {
  async function attempts(call) {
    const { client, seen } = await answering([FAULTS[fault]]);
    const succeeded = await call(client).then(
      () => true,
      () => false,
    );
    expect(succeeded).toBe(seen.length === 2);
    return seen.length;
  }
  expect(await attempts(({ trips }) => trips.get("a"))).toBe(2);
  expect(await attempts(({ trips }) => trips.book({ ...INTENT, id: "a" }))).toBe(2);
  expect(await attempts(({ trips }) => trips.report("a", { kind: "replan", seq: 0 }))).toBe(2);
  expect(await attempts(({ trips }) => trips.book(INTENT))).toBe(1);
  expect(await attempts(({ trips }) => trips.bookAll([{ ...INTENT, id: "a" }, INTENT]))).toBe(1);
  expect(await attempts(({ trips }) => trips.report("a", { kind: "replan" }))).toBe(1);
  expect(await attempts(({ keys }) => keys.create({ name: "a", role: "viewer" }))).toBe(1);
  expect(await attempts(({ queries }) => queries.remove("a"))).toBe(1);
});

test("a 429 is waited out for as long as it says, if it says and if that is not too long", async () => {
  const busy = (seconds) => refusal(429, "too-many", seconds && { "retry-after": seconds });
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  expect(await (await answering([busy("1")], {})).client.trips.book(INTENT)).toEqual({ id: "ok" });
  expect(timers.mock.calls.some(([, ms]) => ms >= 1125 && ms <= 1250)).toBe(true);

  await expect((await answering([busy()], {})).client.clock()).rejects.toMatchObject({ code: "too-many" });
  await expect((await answering([busy("3600")], {})).client.clock()).rejects.toMatchObject({ retryAfterMs: 3_600_000 });
});

test("it gives up after its retries, or when its signal aborts", async () => {
  const { client, seen } = await answering(Array(9).fill(FAULTS["a proxy's 502"]));
  const error = await client.clock().catch((error) => error);
  expect(error).toBeInstanceOf(ForelaneError);
  expect(error).toMatchObject({ status: 502, code: undefined, message: "GET /v1/clock answered 502" });
  expect(seen).toHaveLength(4);

  const patient = await answering([refusal(503, "unavailable", { "retry-after": "1000" })], { mostWaitMs: Infinity });
  const waiting = patient.client.with({ signal: AbortSignal.timeout(200) }).clock();
  await expect(waiting).rejects.toMatchObject({ name: "TimeoutError" });
});

test("ids, times, lists and files arrive as they were given", async () => {
  const { client, seen } = await answering([]);
  await client.trips.get("a/b?#", { knownAt: "2026-03-02T08:00:00+01:00" });
  await client.occupancy.at({ bbox: [1, 2, 3, 4], road: undefined });
  await client.request("POST", "/v1/imports", { body: Buffer.from("a,b\n") });
  expect(seen).toEqual([
    { url: "/base/v1/trips/a%2Fb%3F%23?knownAt=2026-03-02T08%3A00%3A00%2B01%3A00", body: "" },
    { url: "/base/v1/occupancy?bbox=1%2C2%2C3%2C4", body: "" },
    { url: "/base/v1/imports", body: "a,b\n" },
  ]);
  await expect(client.request("GET", "v1/clock")).rejects.toThrow("path: must begin with /");
  await expect(client.vehicles.release(".")).rejects.toThrow("path: no id can be . or ..");
  await expect(client.trips.get("..")).rejects.toThrow("path: no id can be . or ..");
  expect(() => new Forelane("localhost:8080")).toThrow("url: must begin with http");
});
