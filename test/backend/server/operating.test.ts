/** What an operator and a programmer get of one real server: metrics, logs, the document, its page and the client. */
import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Forelane } from "../../../backend/client/index.ts";
import { RULES } from "../../../backend/server/access/rules.ts";
import { accessibilityFaults, buildPage, launchBrowser, PHONE, watchFaults } from "../../support/browser.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { findProgram } from "../../support/programs.ts";
import { spawnForelane, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

const town = await drawTown();
const flags = ["--map", mapFileOf(town), "--clock", iso("08:00"), "--behind-proxy"];
const intent = (id) => ({ id, start: town.position("A"), destination: town.position("E"), speed: STEADY });
const until = (check) => vi.waitFor(check, { timeout: 30_000 });

let server, key, admin;
beforeAll(async () => {
  server = await startServer([...flags, "--log-requests", "--log-level", "warn"]);
  [, key] = /only this once: (\S+)/.exec(server.output.stdout);
  admin = new Forelane(server.url, { key });
});
afterAll(() => server.stop());

const scrape = async () => (await admin.fetch("GET", "/metrics")).text();
const valueIn = (text, name) => Number(text.split(`\n${name} `)[1]?.split("\n")[0]);

describe("metrics and logs", () => {
  test("requests are told by their route's pattern, and never by what their URL holds", async () => {
    await admin.trips.book({ ...intent("secret-van"), departAt: iso("12:00") });
    await admin.trips.get("secret-van");
    await admin.fetch("GET", `/nearest/v1/secret/${town.position("A")}`);
    await server.get("/v1/trips/secret-van?secret=1");
    await server.get("/secret");
    await server.get("/k/secret/v1/tiles.json");
    const metrics = await scrape();
    const counted = [...metrics.matchAll(/^forelane_http_requests_total\{(.*)\} (\d+)/gm)];
    expect(counted.map(([, labels, count]) => `${labels.replace(/\w+=|"/g, "")} ${count}`)).toEqual([
      "POST,/v1/trips,201 1",
      "GET,/v1/trips/:id,200 1",
      "GET,/nearest/v1/:profile/:coordinates,200 1",
      "GET,/v1/trips/:id,401 1",
      "GET,other,404 1",
      "GET,other,401 1",
    ]);
    expect(valueIn(metrics, 'forelane_http_request_seconds_count{method="GET",route="/v1/trips/:id"}')).toBe(2);
    expect(valueIn(metrics, "forelane_commit_seconds_sum")).toBeGreaterThan(0);
    expect(valueIn(metrics, "forelane_commit_records_sum")).toBeGreaterThan(0);

    await until(() => expect(server.output.stderr).toContain("GET /metrics"));
    const lines = server.output.stderr.match(/^\{.*/gm).map((line) => JSON.parse(line));
    expect(lines.find(({ route }) => route === "GET /v1/trips/:id")).toEqual({
      ...{ level: 30, time: expect.any(Number), msg: "Request", route: "GET /v1/trips/:id", status: 200 },
      ...{ durationMs: expect.any(Number), keyId: (await admin.keys.list())[0].id },
    });
    expect(metrics + server.output.stderr).not.toContain("secret");
  });

  test("queries and sinks are measured, and every metric is in the manual", async () => {
    expect(valueIn(await scrape(), 'forelane_queries{status="running"}')).toBe(0);
    const sinks = [{ kind: "file", name: "cars.csv" }];
    await admin.queries.register({ id: "cars", cql: "SELECT count(*) AS cars FROM occupancy", sinks });
    await admin.trips.book({ ...intent("counted"), departAt: iso("08:30") });
    await until(async () =>
      expect(valueIn(await scrape(), 'forelane_sink_events_total{kind="file"}')).toBeGreaterThan(0),
    );
    const metrics = await scrape();
    expect(valueIn(metrics, 'forelane_queries{status="running"}')).toBe(1);
    expect(valueIn(metrics, 'forelane_sinks{kind="file",status="running"}')).toBe(1);
    expect(valueIn(metrics, "forelane_query_memory_bytes")).toBeGreaterThan(0);

    const manual = readFileSync(new URL("../../../docs/operations.md", import.meta.url), "utf8");
    const names = metrics.match(/(?<=^# TYPE )forelane_\w+/gm);
    expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  });

  test("a log level that there is not is refused", async () => {
    const { code, stderr } = await spawnForelane(["serve", "--log-level", "loud"]).exited;
    expect([code, stderr]).toEqual([1, expect.stringContaining("must be debug, info, warn, error or silent")]);
  });
});

test("the OpenAPI document is valid, and names each operation and its roles", async () => {
  const api = (await server.get("/openapi.json")).body;
  const validator = new Validator();
  expect(await validator.validate(structuredClone(api))).toEqual({ valid: true });
  expect(
    validator.resolveRefs().paths["/v1/trips"].post.responses[201].content["application/json"].schema,
  ).toMatchObject({
    properties: { start: { type: "array" } },
  });
  const operations = Object.values(api.paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  expect(new Set(operations.flatMap(({ tags }) => tags))).toEqual(new Set(api.tags.map(({ name }) => name)));

  expect(api.paths["/v1/trips/{id}/reports"].post).toMatchObject({
    operationId: "postTripsByIdReports",
    "x-roles": ["admin", "operator", "fleet", "driver", "trip", "phone"],
    security: [{ key: [] }, { session: [] }],
    responses: { 200: { content: { "application/json": { schema: { $ref: "#/components/schemas/Trip" } } } } },
  });
  expect(api.paths["/healthz"].get.security).toContainEqual({});
  expect(api.paths["/metrics"].get["x-roles"]).toContain("viewer");
  const table = api.paths["/table/v1/{profile}/{coordinates}"].get;
  expect(table).toMatchObject({ operationId: "getTable", "x-roles": expect.arrayContaining(["osrm"]) });
  expect(table.parameters.map(({ name }) => name)).toContain("sources");
});

test("the OpenAPI document tells of keys in a URL, each error code and each socket message", async () => {
  const api = (await server.get("/openapi.json")).body;
  expect(api.paths["/route/v1/{profile}/{coordinates}"].get.description).toContain("/k/KEY");
  expect(api.info.description).toContain("- 410: `expired`, `trip-gone`\n");
  const messages = api["x-socket-messages"];
  const ruled = [...RULES.keys()].flatMap((action) => /^socket (\w+)/.exec(action)?.[1] ?? []);
  expect(new Set(messages.flatMap(({ name, from }) => (from === "client" ? name : [])))).toEqual(new Set(ruled));
  expect(messages.find(({ name }) => name === "subscribe")).toMatchObject({
    description: expect.stringContaining("Roles for a road or segment: admin, operator, viewer."),
    payload: { properties: { road: { type: "string" } } },
  });
});

test("a client of OSRM's that has no key, or a wrong one, is told so in the field that it reads", async () => {
  for (const headers of [{}, { authorization: "Bearer flk_wrong" }]) {
    const { status, body } = await server.get(`/nearest/v1/driving/${town.position("A")}`, headers);
    expect([status, body.code]).toEqual([401, "unauthorized"]);
    expect(body.message).toBe(`${body.detail}; a key of the role osrm may also stand in the URL, as /k/KEY`);
  }
});

describe("the client", () => {
  test("imports a sheet of stops, once its address is corrected, and undoes it", async () => {
    const sheet = "Van,Where to,Leaves\nv,High Street,19:00\nv,The old mill,";
    const options = { name: "sheet", column: { address: "Where to", time: "Leaves" }, timeZone: "UTC" };
    const tried = await admin.imports.send(sheet, { ...options, dryRun: true });
    expect(tried.rejections[0]).toMatchObject({ row: 3, address: "The old mill" });
    const mill = await admin.addresses.save({ address: "The old mill", position: town.position("E") });
    expect(await admin.addresses.list()).toEqual([mill]);
    expect(await admin.imports.send(sheet, options)).toMatchObject({ created: 1, rejected: 0 });
    expect(await admin.imports.list()).toContainEqual(expect.objectContaining({ id: "sheet" }));
    await admin.imports.undo("sheet");
    expect((await admin.imports.get("sheet")).status).toBe("undone");
    expect(await admin.addresses.remove(mill.id)).toEqual(mill);
  });

  test("asks the forecast, and finds a place", async () => {
    const { places } = await admin.places({ q: "high str", near: town.position("A"), limit: 1 });
    expect(places).toMatchObject([{ name: "High Street" }]);
    expect((await admin.forecast.at({ road: "High Street" })).segments[0].name).toBe("High Street");
    expect((await admin.forecast.bottlenecks({ limit: 1 })).bottlenecks).toEqual([]);
    const { best } = await admin.forecast.departures({ ...intent(), from: iso("18:00"), to: iso("18:10") });
    expect(best.departAt).toBe(iso("18:00"));
  });

  test("books, pages and reports, and a trip's token reaches no other trip", async () => {
    const vehicle = { id: "paged" };
    const later = (id) => ({ ...intent(id), vehicle, departAt: iso("14:00") });
    const [first, , , bad] = await admin.trips.bookAll([later("a/1"), later("b"), later("c"), { id: "d" }]);
    expect(bad.error.code).toBe("invalid-request");
    const driver = admin.with({ key: first.token });
    expect((await driver.trips.heartbeat("a/1")).status).toBe("planned");
    expect((await driver.trips.report("a/1", { kind: "cancelled" })).status).toBe("cancelled");
    await expect(driver.trips.get("b")).rejects.toMatchObject({
      name: "ForelaneError",
      status: 404,
      code: "not-found",
    });

    const ids = [];
    for await (const { id } of admin.trips.list({ vehicle: "paged", status: ["planned", "driving"], limit: 1 }))
      ids.push(id);
    expect(ids).toEqual(["b", "c"]);
    expect((await admin.trips.revisions()).trips.at(-1)).toMatchObject({ id: "a/1", reason: "cancelled" });
    expect((await admin.occupancy.at({ at: iso("14:00:10") })).segments).toMatchObject([{ count: 2 }]);
  });

  test("a subscription folds to the timeline, while an incident moves a trip away", async () => {
    const road = await admin.subscribe({ road: "High Street" });
    onTestFinished(road.close);
    await admin.trips.book({ ...intent("moved"), departAt: iso("09:00") });
    await until(() => expect(road.at(iso("09:01"))).toEqual([{ count: 1 }]));
    const { id } = await admin.incidents.open({ segments: ["1:66:67"], effect: "closed", start: iso("08:50") });
    await admin.incidents.edit(id, { end: iso("10:00") });
    await admin.request("PUT", "/v1/clock", { body: { now: iso("08:01") } });
    expect((await admin.incidents.list().next()).value).toEqual(await admin.incidents.get(id));
    const [route] = await admin.routes({ ...intent(), departAt: iso("09:00") });
    expect(route.segments.map(({ id }) => id)).not.toContain("1:66:67");

    const { intervals } = await admin.occupancy.timeline({ road: "High Street", from: iso("07:00"), to: iso("20:00") });
    await until(() =>
      expect(road.rows.map(({ start, end, payload }) => ({ start, end, ...payload }))).toEqual(intervals),
    );
    expect(road.at(iso("09:01"))).toEqual([]);
    expect((await admin.incidents.end(id)).withdrawn).toBe(true);
  });

  test("a query's subscription ends with the query, and any with its key", async () => {
    const cql = "SELECT count(*) AS cars FROM occupancy";
    await admin.trips.book({ ...intent("asked"), departAt: iso("08:20") });
    const { id } = await admin.queries.register({ cql });
    const query = await admin.subscribe({ query: id });
    const at = iso("08:20:10");
    expect((await admin.queries.run({ cql, at })).rows).toEqual([{ cars: 1 }]);
    expect((await admin.queries.result(id, { at })).rows).toEqual([{ cars: 1 }]);
    await until(() => expect(query.at(at)).toEqual([{ cars: 1 }]));
    await expect(admin.queries.run({ cql: "SELEC" })).rejects.toMatchObject({ problem: { line: 1 } });
    await admin.queries.remove(id);
    expect(await query.ended).toMatchObject({ kind: "deleted" });

    const made = await admin.keys.create({ name: "Night shift", role: "operator" });
    const operator = admin.with({ key: made.key });
    await expect(operator.subscribe({ query: "none" })).rejects.toMatchObject({ code: "not-found" });
    const trip = await operator.subscribe({ trip: "asked" });
    expect(trip.at(at)).toMatchObject([{ road: "High Street" }]);
    await admin.keys.revoke(made.id);
    expect(await trip.ended).toMatchObject({ kind: "refused", error: { code: "unauthorized" } });
  });
});

const chromium = findProgram("chromium");
test.skipIf(!chromium)("/docs tries a route with a key, under a strict policy and from its own origin", async () => {
  buildPage();
  const browser = await launchBrowser(chromium);
  onTestFinished(() => browser.close());
  const page = await browser.newPage(PHONE);
  const faults = watchFaults(page, server.url);
  // On top of the server's own, which may allow more.
  await page.route("**/docs/", async (route) => {
    const response = await route.fetch();
    await route.fulfill({
      response,
      headers: { ...response.headers(), "content-security-policy": "default-src 'self'" },
    });
  });
  await page.goto(`${server.url}/docs/`);
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.getByText("Moving from OSRM").click();
  expect(await page.locator(".lead details[open] code").first().textContent()).toBe("/k/KEY");
  await page.getByLabel("Find a route").fill("subscribe");
  await page.locator("#socket-subscribe > summary").click();
  expect(await page.locator("#socket-subscribe .fields").first().innerText()).toContain("road");
  await page.getByLabel("Find a route").fill("post book a trip");
  const booking = page.locator("#postTrips");
  await booking.getByText("Book a trip").click();
  await booking.getByRole("textbox").fill(JSON.stringify(intent("<b>tried</b>")));
  await booking.getByRole("button", { name: "Send" }).click();
  expect(await booking.locator(".answer").textContent()).toContain('"id": "<b>tried</b>"');
  expect(await booking.getByRole("status").textContent()).toBe("201 Created");
  expect(await page.locator("#getClock").isVisible()).toBe(false);
  expect(await page.locator("body").innerText()).not.toContain(key);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.viewport.width);
  expect(faults).toEqual([]);
  expect(await accessibilityFaults(page)).toEqual([]);
});
