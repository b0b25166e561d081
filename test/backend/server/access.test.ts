import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { io } from "socket.io-client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { RULES } from "../../../backend/server/access/rules.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { spawnForelane, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

const town = await drawTown();
const folder = scratchFolder();
const flags = ["--map", mapFileOf(town), "--data", folder.path, "--clock", iso("08:00")];
const ROUTE = `/route/v1/driving/${town.position("A")};${town.position("B")}`;
const intent = (id, more) => ({
  id,
  start: town.position("A"),
  destination: town.position("E"),
  speed: STEADY,
  ...more,
});

let server;
const keys = {};
const as = (who) => (keys[who] ? { authorization: `Bearer ${keys[who]}` } : {});

/** Unlike `fetch`, it lets a test set the headers that a browser would. */
function send(method, path, headers = {}) {
  return new Promise((resolve, reject) => {
    const asking = request(server.url + path, { method, headers }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const isJson = /json/.test(response.headers["content-type"]);
      resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text });
    });
    asking.on("error", reject).end();
  });
}

function connect(options) {
  const socket = io(server.url, { transports: ["websocket"], reconnection: false, forceNew: true, ...options });
  onTestFinished(() => void socket.close());
  return new Promise((resolve, reject) => socket.on("connect", () => resolve(socket)).on("connect_error", reject));
}

afterAll(async () => {
  await server.stop();
  folder.remove();
});

describe("behind a proxy", () => {
  beforeAll(async () => {
    server = await startServer([...flags, "--behind-proxy"]);
    [, keys.admin] = /only this once: (\S+)/.exec(server.output.stdout);
    const roles = {
      operator: {},
      viewer: {},
      fleet: {},
      driver: {},
      osrm: {},
      tiles: {},
      detector: {},
      tracker: { fleet: "fleet" },
    };
    const others = { rival: { role: "fleet" }, stranger: { role: "driver" } };
    for (const [name, more] of Object.entries({ ...roles, ...others })) {
      keys[name] = (await server.post("/v1/keys", { name, role: name, ...more }, as("admin"))).body.key;
    }
    keys.trip = (await server.post("/v1/trips", intent("mine"), as("driver"))).body.token;
    await server.post("/v1/trips/batch", { trips: [intent("van", { vehicle: { id: "7" } })] }, as("fleet"));
    keys.phone = (await server.post("/v1/vehicles/7/pairing", undefined, as("fleet"))).body.token;
    await server.post("/v1/trips", intent("lorry", { vehicle: { id: "7" } }), as("rival"));
  });

  const SOCKET_MESSAGES = {
    "socket subscribe road": ["subscribe", { road: "none" }],
    "socket subscribe trip": ["subscribe", { trip: "none" }],
    "socket subscribe query": ["subscribe", { query: "none" }],
    "socket unsubscribe": ["unsubscribe", {}],
    "socket ask": ["ask", {}],
    "socket publish": ["publish", {}],
    "socket view": ["view", 0],
  };

  async function allActions() {
    const { paths } = (await server.get("/openapi.json")).body;
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
    );
    const actions = new Set(routes.map((route) => (route.includes("/v1/:profile/") ? "GET osrm" : route)));
    return [...actions, ...Object.keys(SOCKET_MESSAGES)].sort();
  }

  test("every route and socket message has a rule, and every rule has its route", async () => {
    expect([...RULES.keys()].sort()).toEqual(await allActions());
    const protocol = new URL("../../../backend/protocol/", import.meta.url);
    const source = readdirSync(protocol)
      .map((file) => readFileSync(new URL(file, protocol), "utf8"))
      .join();
    const declared = [...source.matchAll(/interface (?:Client|Viewer)Messages \{(.*?)\n\}/gs)].flatMap(([, body]) =>
      body.match(/(?<=^ {2})\w+(?=\()/gm),
    );
    expect(new Set(declared)).toEqual(new Set(Object.values(SOCKET_MESSAGES).map(([name]) => name)));
  });

  // Written apart from the rules, and by role, so that a slip in either shows.
  const PUBLIC =
    /^GET \/(healthz|readyz|openapi.json|v1\/(map|map\/segments|clock))$|\/v1\/session|\/v1\/shares\/|unsubscribe/;
  const MAP = /^GET \/v1\/(segments\/:id|map\/(retired|opened)|places|(incidents|corrections)(\/:id)?)$/;
  const ONE_TRIP = /\/v1\/trips\/:id|subscribe trip/;
  const BOOKING = /^POST \/v1\/(routes|routes\/departures|incident-reports)$|\/v1\/trips$|GET osrm/;
  const COUNTS =
    /^GET \/v1\/(occupancy|forecast(?!\/outcome)|tiles|roads\/series|exports\/segments|fleet$|.*travel-times)|subscribe road|socket view/;
  const MAY = {
    admin: [/./],
    operator: [/^(?!.*\/v1\/(keys|backup|restore)|PUT \/v1\/(clock|forecast))/],
    viewer: [PUBLIC, MAP, COUNTS, /^GET \/(metrics|v1\/corridors(\/:id)?)$/],
    fleet: [
      PUBLIC,
      MAP,
      ONE_TRIP,
      BOOKING,
      /\/v1\/(vehicles|stops|imports|addresses|exports\/stops.csv)/,
      /\/osmand|\/v1\/(trips\/batch|revisions|observed|exports\/trips.geojson)$/,
    ],
    driver: [PUBLIC, MAP, ONE_TRIP, BOOKING, /DELETE \/v1\/vehicles\/:id$/],
    trip: [PUBLIC, ONE_TRIP],
    phone: [
      PUBLIC,
      /^GET \/v1\/(trips|incidents)\/:id$|trips\/:id\/(reports|heartbeat)|subscribe trip/,
      /^POST \/v1\/incident-reports$|\/shift$/,
    ],
    osrm: [PUBLIC, /GET osrm/],
    tiles: [PUBLIC, /\/v1\/tiles/],
    detector: [PUBLIC, /^POST \/v1\/readings/],
    tracker: [PUBLIC, /\/osmand/],
    nobody: [PUBLIC],
  };

  test.each(Object.keys(MAY))("%s may do what is its to do, and nothing else", async (who) => {
    const socket = who === "nobody" ? undefined : await connect({ auth: { key: keys[who] } });
    // The requests are malformed, so one that is let through does nothing.
    async function statusOf(action) {
      if (action in SOCKET_MESSAGES) return (await socket.emitWithAck(...SOCKET_MESSAGES[action])).error.status;
      const [method, path] = action.split(" ");
      return (await send(method, `${path === "osrm" ? ROUTE : path.replace(/:\w+/g, "0")}?nonsense=1`, as(who))).status;
    }
    const actions = (await allActions()).filter((action) => socket ?? !(action in SOCKET_MESSAGES));
    const refused = [];
    for (const action of actions) if ((await statusOf(action)) === (who === "nobody" ? 401 : 403)) refused.push(action);
    expect(refused).toEqual(actions.filter((action) => !MAY[who].some((pattern) => pattern.test(action))));
  });

  test("a socket needs a valid key", async () => {
    await expect(connect()).rejects.toMatchObject({ data: { code: "unauthorized" } });
    await expect(connect({ auth: { key: "flk_guess" } })).rejects.toMatchObject({ data: { code: "unauthorized" } });
  });

  test.each([
    ["operator", ["mine", "van", "lorry"]],
    ["fleet", ["van"]],
    ["driver", ["mine"]],
    ["stranger", []],
    ["trip", ["mine"]],
  ])("%s sees and reports only %j", async (who, own) => {
    const socket = await connect({ auth: { key: keys[who] } });
    for (const id of ["mine", "van", "lorry"]) {
      const statuses = [
        (await server.get(`/v1/trips/${id}`, as(who))).status,
        (await server.get(`/v1/trips/${id}/revisions`, as(who))).status,
        (await server.post(`/v1/trips/${id}/reports`, { kind: "resumed" }, as(who))).status,
        (await socket.emitWithAck("subscribe", { trip: id, driver: true })).error?.status ?? 200,
      ];
      expect(statuses, id).toEqual(statuses.map(() => (own.includes(id) ? 200 : 404)));
    }
    for (const path of ["/v1/trips", "/v1/revisions"]) {
      const { trips = own.map((id) => ({ id })) } = (await server.get(path, as(who))).body;
      expect([...new Set(trips.map(({ id }) => id))], path).toEqual(own);
    }
  });

  test("a booking that is sent again has the same token, but only for its owner, and a token cannot be altered", async () => {
    expect((await server.post("/v1/trips", intent("mine"), as("driver"))).body.token).toBe(keys.trip);
    expect((await server.post("/v1/trips", intent("mine"), as("stranger"))).status).toBe(409);
    expect((await server.post("/v1/trips", intent("x", { owner: "fleet:fleet" }), as("stranger"))).status).toBe(400);
    const [claim, signature] = keys.trip.slice(4).split(".");
    const altered = Buffer.from(Buffer.from(claim, "base64url").toString().replace("mine", "van")).toString(
      "base64url",
    );
    expect((await server.get("/v1/trips/van", { authorization: `Bearer flt_${altered}.${signature}` })).status).toBe(
      401,
    );
  });

  test("a narrow key works in the path, from any page, and no other key does", async () => {
    const answer = await send("GET", `/k/${keys.osrm}${ROUTE}`, { origin: "https://maps.example" });
    expect([answer.body.code, answer.headers["access-control-allow-origin"]]).toEqual(["Ok", "*"]);
    expect((await send("GET", `/k/${keys.admin}${ROUTE}`)).body.detail).toMatch(/may stand in a URL/);
    expect((await send("GET", `/k/${keys.osrm}/nothing`)).body.detail).not.toContain(keys.osrm);
  });

  test("a fleet's tracker moves that fleet's vehicle, and not another's of the same name", async () => {
    const [lon, lat] = town.position("f");
    const revisionOf = async (id) => (await server.get(`/v1/trips/${id}`, as("admin"))).body.revision;
    const before = [await revisionOf("van"), await revisionOf("lorry")];
    for (const [step, time] of ["08:01:00", "08:01:05", "08:01:10", "08:01:15", "08:01:20"].entries()) {
      await server.put("/v1/clock", { now: iso(time) }, as("admin"));
      await server.get(`/k/${keys.tracker}/osmand?id=7&lon=${lon}&lat=${lat - step * 0.0003}&timestamp=${iso(time)}`);
    }
    await vi.waitFor(async () => expect(await revisionOf("van")).toBeGreaterThan(before[0]), { timeout: 10_000 });
    expect(await revisionOf("lorry")).toBe(before[1]);
  });

  test("a browser signs in for a cookie, which another site cannot use, and signs out", async () => {
    expect((await server.get("/v1/session")).body).toEqual({ role: null, local: false });
    const signedIn = await server.post("/v1/session", { key: ` ${keys.operator}\n` });
    expect(signedIn.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Strict/);
    const cookie = signedIn.headers.get("set-cookie").split(";")[0];
    expect((await server.get("/v1/session", { cookie })).body).toMatchObject({ role: "operator", name: "operator" });
    expect((await send("GET", "/v1/trips", { cookie, "sec-fetch-site": "same-site" })).body.code).toBe(
      "foreign-origin",
    );
    const socket = await connect({ extraHeaders: { cookie } });
    await server.delete("/v1/session", undefined, { cookie });
    await vi.waitFor(() => expect(socket.connected).toBe(false));
    expect((await server.get("/v1/trips", { cookie })).status).toBe(401);
  });

  test("a narrow key, which any page may hold, signs nobody in", async () => {
    for (const [path, key] of [
      ["", keys.tiles],
      [`/k/${keys.tiles}`, keys.operator],
    ]) {
      const { status, headers } = await server.post(`${path}/v1/session`, { key });
      expect([status, headers.get("set-cookie")]).toEqual([400, null]);
    }
  });

  test("a fleet exports its own trips and no others", async () => {
    const path = `/v1/exports/trips.geojson?from=${iso("08:00")}`;
    const idsFor = async (who) =>
      new Set((await server.get(path, as(who))).body.features.map((one) => one.properties.id));
    expect([await idsFor("fleet"), await idsFor("operator")]).toEqual([
      new Set(["van"]),
      new Set(["mine", "van", "lorry"]),
    ]);
  });

  test("a request whose body is still on its way ends with its key", async () => {
    const { id, key } = (await server.post("/v1/keys", { name: "Leaver", role: "admin" }, as("admin"))).body;
    const headers = { authorization: `Bearer ${key}`, expect: "100-continue" };
    const slow = request(`${server.url}/v1/keys`, { method: "POST", headers });
    const broken = once(slow, "error");
    await once(slow, "continue");
    await server.delete(`/v1/keys/${id}`, undefined, as("admin"));
    expect(await broken).toMatchObject([{ code: "ECONNRESET" }]);
  });

  test("every answer has the content security policy", async () => {
    for (const path of ["/", "/drive-worker.js", "/v1/trips", "/nothing", "/socket.io/?EIO=4&transport=polling"]) {
      const { headers } = await send("GET", path);
      expect(headers["content-security-policy"], path).toMatch(
        /^default-src 'none';(?!.*unsafe).*frame-ancestors 'none'/,
      );
      expect(headers["referrer-policy"], path).toBe("strict-origin");
    }
  });

  test("the command line makes, lists and revokes keys, and revoking ends sockets and tokens", async () => {
    const run = (...words) =>
      spawnForelane(["keys", ...words, "--url", server.url], { FORELANE_KEY: keys.admin }).exited;
    keys.ann = (await run("create", "Ann", "--role", "driver")).stdout.trim();
    keys.anns = (await server.post("/v1/trips", intent("anns"), as("ann"))).body.token;
    const socket = await connect({ auth: { key: keys.anns } });
    const [, id] = /^(\w+) +driver .* Ann$/m.exec((await run("list")).stdout);
    expect((await run("revoke", id)).stdout).toMatch(/revoked/);
    await vi.waitFor(() => expect(socket.connected).toBe(false));
    for (const who of ["ann", "anns"]) expect((await server.get("/v1/trips/anns", as(who))).status).toBe(401);
  });

  test("the log says who closed a road or read a trip, and holds no key and no position", async () => {
    await server.post(
      "/v1/incidents",
      { id: "bridge", segments: [town.segment("CH")], effect: "closed" },
      as("operator"),
    );
    const audit = () =>
      server.output.stderr
        .split("\n")
        .filter((line) => line.includes('"audit"'))
        .map((line) => JSON.parse(line));
    await vi.waitFor(() =>
      expect(audit()).toContainEqual(expect.objectContaining({ audit: "change roads", id: "bridge", by: "operator" })),
    );
    expect(audit()).toContainEqual(expect.objectContaining({ audit: "read trips", id: "van", by: "operator" }));
    expect(server.output.stderr).not.toMatch(/fl[kts]_|\d\.\d{4}/);
  });
});

describe("on loopback", () => {
  beforeAll(async () => {
    await server.stop();
    server = await startServer([...flags, "--allow-origin", "https://Friend.example/any/page"]);
  });

  test("no key is needed or printed, and those that were made still count", async () => {
    expect(server.output.stdout).not.toMatch(/flk_/);
    expect((await server.get("/v1/session")).body).toEqual({ role: "admin", local: true });
    expect((await server.get("/v1/trips", as("fleet"))).body.trips).toMatchObject([{ id: "van", fleet: "fleet" }]);
    expect((await server.get("/v1/trips", as("ann"))).status).toBe(401);
  });

  test.each([
    ["a script", { origin: "https://evil.example" }],
    ["a sandboxed frame", { origin: "null" }],
    ["an image", { "sec-fetch-site": "cross-site" }],
    ["an image in an old browser", { referer: "https://evil.example/page" }],
    ["a page on another port", { origin: "http://127.0.0.1:1", "sec-fetch-site": "same-site" }],
    [
      "a name that was rebound",
      { host: "evil.example", origin: "http://evil.example", "sec-fetch-site": "same-origin" },
    ],
  ])("%s of another site is refused, and told of the flag", async (_, headers) => {
    for (const path of ["/v1/trips", "/osmand?id=7&lat=1&lon=1", ROUTE]) {
      expect((await send("GET", path, headers)).body).toMatchObject({
        status: 403,
        detail: expect.stringContaining("--allow-origin"),
      });
    }
    await expect(connect({ extraHeaders: headers })).rejects.toThrow();
  });

  test("a site that was named may call, and a link from anywhere may open a page", async () => {
    const headers = { origin: "https://friend.example", "sec-fetch-site": "cross-site" };
    for (const [method, status] of [
      ["OPTIONS", 204],
      ["GET", 200],
    ]) {
      expect(await send(method, "/v1/trips", headers)).toMatchObject({
        status,
        headers: { "access-control-allow-origin": headers.origin },
      });
    }
    expect((await connect({ extraHeaders: headers })).connected).toBe(true);
    expect((await send("GET", "/", { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" })).status).toBe(200);
  });

  test("what a proxy has passed on needs a key, even if the server was not told of the proxy", async () => {
    expect((await send("GET", "/v1/trips", { "x-forwarded-for": "192.0.2.1" })).status).toBe(401);
  });
});
