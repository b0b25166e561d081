import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { copyBlankDatabase } from "../../support/blank-database.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startPostgres } from "../../support/postgres.ts";
import { findProgram } from "../../support/programs.ts";
import { spawnForelane, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const map = mapFileOf(town);
const initdb = findProgram("initdb");
const trip = (id) => ({ id, start: town.position("a"), destination: town.position("m") });
const patiently = { timeout: 60_000, interval: 50 };

function dataFolder() {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  copyBlankDatabase(folder.path);
  return folder.path;
}

async function serve(flags, env) {
  const server = await startServer(["--map", map, ...flags], env);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

async function expectRefusal(flags, message, env) {
  const { code, stderr } = await spawnForelane(["serve", "--port", "0", ...flags], env).exited;
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
}

async function revisionsOf(server) {
  const revisions = [];
  for (let page = {}; page.trips?.length !== 0; revisions.push(...page.trips)) {
    page = (await server.get(`/v1/revisions?limit=1000${page.cursor ? `&after=${page.cursor}` : ""}`)).body;
  }
  return revisions.map(({ id, revision }) => `${id} ${revision}`);
}

/** Eight writers book and revise until the server is killed under them, twice over. */
async function expectNoLossWhenKilled(flags, env) {
  const acknowledged = [];
  for (let round = 0; round < 2; round++) {
    const server = await serve([...flags, "--clock", iso("08:00")], env);
    const enough = acknowledged.length + 200;
    const writers = Array.from({ length: 8 }, async (_, writer) => {
      for (let n = 0; n < 2000; n++) {
        const id = `${round}-${writer}-${n}`;
        const { results } = (await server.post("/v1/trips/batch", { trips: [trip(id), trip(`${id}b`)] })).body;
        acknowledged.push(...results.map((result) => `${result.id} ${result.revision}`));
        const { body } = await server.post(`/v1/trips/${id}/reports`, {
          kind: "replan",
          destination: town.position("k"),
        });
        acknowledged.push(`${body.id} ${body.revision}`);
      }
    }).map((writing) => writing.catch(() => "cut off"));
    await vi.waitUntil(() => acknowledged.length >= enough, patiently);
    await server.stop("SIGKILL");
    expect(new Set(await Promise.all(writers))).toEqual(new Set(["cut off"]));
  }

  const server = await serve([...flags, "--clock", iso("08:00")], env);
  const stored = await revisionsOf(server);
  expect(acknowledged.filter((revision) => !stored.includes(revision))).toEqual([]);
  const { segments } = (await server.get("/v1/occupancy")).body;
  expect(segments.reduce((sum, { count }) => sum + count, 0)).toBe(stored.filter((one) => one.endsWith(" 1")).length);
}

describe("on the embedded database", () => {
  test("kill -9 under write load loses nothing that was acknowledged, and a second server is refused", async () => {
    const data = dataFolder();
    await expectNoLossWhenKilled(["--data", data]);
    await expectRefusal(["--map", map, "--data", data], /in use by another Forelane/);
  });

  test("the wall clock moves the CTI, cannot be set, and SIGTERM ends it cleanly; demo trips stay out of the data", async () => {
    const data = dataFolder();
    const demo = await serve(["--data", data], { FORELANE_DEMO: "true" });
    expect((await demo.get("/v1/trips")).body.trips.length).toBeGreaterThan(0);
    expect(await demo.stop()).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/error/i) });

    const server = await serve(["--data", data], { FORELANE_DEMO: "false", FORELANE_GRACE_S: "60" });
    expect((await server.get("/v1/trips")).body.trips).toEqual([]);
    const first = (await server.get("/v1/clock")).body;
    expect(Date.parse(first.now) - Date.parse(first.finalUntil)).toBeLessThan(300_000);
    await vi.waitUntil(async () => (await server.get("/v1/clock")).body.finalUntil > first.finalUntil, patiently);
    expect((await server.put("/v1/clock", { now: Date.now() + 1e6 })).body.code).toBe("clock-not-manual");
    expect(await server.stop()).toMatchObject({ code: 0 });
  });
});

test("a signal to `npm start` alone ends the server too", async () => {
  const flags = ["--map", map, "--data", dataFolder(), "--port", "0"];
  const npm = spawn("npm", ["start", "--", ...flags], { env: { ...process.env, DATABASE_URL: "" } });
  let printed = "";
  npm.stdout.on("data", (text) => (printed += text));
  const [, url] = await vi.waitUntil(() => /ready at (\S+)\n/.exec(printed), patiently);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);

  npm.kill("SIGTERM");
  await once(npm, "close"); // Its output closes only when the server, which shares it, has ended.
  await expect(fetch(`${url}/readyz`)).rejects.toThrow();
});

describe.skipIf(!initdb)("on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => (postgres = await startPostgres(initdb)));
  afterAll(() => postgres.stop());

  test("kill -9 under write load loses nothing that was acknowledged, and a second server is refused", async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    await expectNoLossWhenKilled([], env);
    await expectRefusal(["--map", map, "--data", dataFolder()], /in use by another Forelane/, env);
  });

  test("while the database is down writes are refused and memory still answers; then it goes on", async () => {
    const server = await serve(["--clock", iso("08:00")], { DATABASE_URL: await postgres.createDatabase() });
    await server.post("/v1/trips", trip("before"));
    await postgres.crash();
    expect((await server.post("/v1/trips", trip())).status).toBe(503);
    expect([(await server.get("/readyz")).status, (await server.get("/v1/occupancy")).body.segments[0].count]).toEqual([
      503, 1,
    ]);

    await postgres.start();
    await vi.waitUntil(async () => (await server.get("/readyz")).status === 200, patiently);
    expect((await server.post("/v1/trips", trip("after"))).status).toBe(201);
    expect(await revisionsOf(server)).toEqual(["before 1", "after 1"]);
  });

  test("a database that is not there is named", async () => {
    const DATABASE_URL = (await postgres.createDatabase()).replace("forelane_", "missing_");
    await expectRefusal(["--map", map, "--data", dataFolder()], /Cannot open the PostgreSQL database "missing_/, {
      DATABASE_URL,
    });
  });
});

describe("a start is refused in plain words", () => {
  test("on a busy port", async () => {
    const other = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => other.close());
    await once(other, "listening");
    await expectRefusal(["--port", `${other.address().port}`], /Port \d+ on 127.0.0.1 is already in use/);
  });

  test.each([
    [["--port", "http"], /whole number/],
    [["--clock", "2026-03-02T08:00"], /no offset/],
    [["--data", map], /a file, not a folder/],
  ])("for %j", (flags, message) => expectRefusal(flags, message));

  test("for a map that is not there", () =>
    expectRefusal(["--map", "nowhere.osm", "--data", dataFolder()], /nowhere\.osm/));
});
