import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { io } from "socket.io-client";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../support/folders.ts";
import { mishapsIn } from "../../support/mishaps.ts";
import { startPostgres } from "../../support/postgres.ts";
import { findProgram } from "../../support/programs.ts";
import { spawnForelane, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const initdb = findProgram("initdb");
const scratch = scratchFolder();
afterAll(scratch.remove);
const patiently = { timeout: 90_000, interval: 50 };
const trip = (id) => ({ id, start: town.position("a"), destination: town.position("m") });
const run = (...args) => spawnForelane(args).exited;
const as = (key) => ({ authorization: `Bearer ${key}` });

const STORES = "test/fixtures/stores";
const stores = readdirSync(STORES).sort();

test.runIf(initdb)("--database restores into and backs up the PostgreSQL that DATABASE_URL names", async () => {
  const postgres = await startPostgres(initdb);
  onTestFinished(postgres.stop);
  const [stored, copy] = [join(STORES, stores.at(-1), "backup.gz"), join(scratch.path, "direct.gz")];
  const direct = (DATABASE_URL, ...args) => spawnForelane([...args, "--database"], { DATABASE_URL }).exited;
  const refusal = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });
  const url = await postgres.createDatabase();
  expect(await direct("", "backup", copy)).toMatchObject(refusal(/needs DATABASE_URL/));
  expect(await direct(url, "backup", copy)).toMatchObject(refusal(/holds nothing of Forelane's/));
  const [, rows] = /^Restored ([1-9]\d* rows)/.exec((await direct(url, "restore", stored)).stdout);
  expect(await direct(url, "backup", copy)).toMatchObject({ code: 0, stdout: expect.stringContaining(rows) });
  expect(await direct(url, "restore", copy)).toMatchObject(refusal(/^Nothing was restored/));
});

describe.each(stores)("the store of format %s", (name) => {
  const { admin, answers } = JSON.parse(readFileSync(join(STORES, name, "answers.json"), "utf8"));
  const flags = ["--map", join(STORES, name, "town.osm"), "--clock", iso("08:00")];
  const data = join(scratch.path, name);
  const { env, fillDisk, freeDisk } = mishapsIn(scratch.path);
  const isNewest = name === stores.at(-1);
  let server;
  afterAll(() => server?.stop("SIGKILL"));
  const readiness = async (of = server) => (await of.get("/readyz")).status;

  async function expectRecordedAnswers(of) {
    for (const { path, key, body } of answers) expect((await of.get(path, as(key))).body, path).toMatchObject(body);
  }

  test("is restored into a new data folder, and gives the recorded answers to its own keys", async () => {
    expect(await run("restore", join(STORES, name, "backup.gz"), "--data", data)).toMatchObject({ code: 0 });
    server = await startServer([...flags, "--data", data], env);
    await expectRecordedAnswers(server);
  });

  test.runIf(isNewest && initdb)("moves from one running server to another, on PostgreSQL", async () => {
    const file = join(scratch.path, "moved.gz");
    expect(await run("backup", file, "--url", server.url)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/checked \d+ rows/),
    });
    expect(statSync(file).mode & 0o077).toBe(0);

    const postgres = await startPostgres(initdb);
    const other = await startServer([...flags, "--behind-proxy"], { DATABASE_URL: await postgres.createDatabase() });
    onTestFinished(() => other.stop("SIGKILL").then(postgres.stop));
    const [, firstKey] = /only this once: (\S+)/.exec(other.output.stdout);
    const upload = async (body, key) =>
      (await fetch(`${other.url}/v1/restore`, { method: "POST", body, headers: as(key) })).json();
    const bytes = readFileSync(file);
    expect(await upload(bytes.subarray(0, -9), firstKey)).toMatchObject({
      status: 400,
      detail: "the backup is cut short",
    });
    expect(await run("restore", file, "--url", other.url, "--key", firstKey)).toMatchObject({ code: 0, stderr: "" });
    await expectRecordedAnswers(other);
    const socket = io(other.url, { transports: ["websocket"], reconnection: false, auth: { key: admin } });
    socket.emit("subscribe", {
      road: "High Street",
      after: answers.find(({ path }) => /revisions/.test(path)).body.cursor,
    });
    expect(await new Promise((resolve) => socket.once("events", resolve))).not.toHaveProperty("reset");
    socket.close();
    expect((await other.get("/v1/keys", as(firstKey))).status).toBe(401);
    expect(await upload(bytes, admin)).toMatchObject({ code: "not-empty" });
    const corridor = { points: [town.position("j"), town.position("m")] };
    expect((await other.post("/v1/corridors", corridor, as(admin))).status).toBe(201);

    // With the manual clock standing, nothing is being written.
    await postgres.crash();
    expect([await readiness(other), (await other.get("/healthz")).status]).toEqual([503, 200]);
    writeFileSync(file, "the last good one");
    const failed = await run("backup", file, "--url", other.url, "--key", admin);
    expect([failed.code, failed.stderr]).toEqual([1, expect.stringMatching(/^No backup was made: the store/)]);
    expect(readFileSync(file, "utf8")).toBe("the last good one");
    await postgres.start();
    await vi.waitUntil(async () => (await readiness(other)) === 200, patiently);
    await postgres.crash();
    expect(await other.stop()).toMatchObject({ code: 0 });
  });

  test.runIf(isNewest)("on a full disk writes are refused and it is not ready, until there is room", async () => {
    fillDisk("growth");
    const taken = [];
    const book = () => server.post("/v1/trips", trip(`t${taken.length}`));
    let answer;
    while ((answer = await book()).status === 201) taken.push(answer.body.id);
    expect(answer.status).toBe(503);
    // The database still answers, and it is tried again twice a second.
    for (let tries = 0; tries < 15; tries++) expect(await setTimeout(100).then(() => readiness())).toBe(503);
    expect((await server.get("/v1/occupancy")).status).toBe(200);

    freeDisk();
    await vi.waitUntil(async () => (await readiness()) === 200, patiently);
    expect((await server.post("/v1/trips", trip("after"))).status).toBe(201);
    const { trips } = (await server.get("/v1/trips?limit=1000")).body;
    expect(trips.slice(-1 - taken.length).map(({ id }) => id)).toEqual([...taken, "after"]);
  });

  test.runIf(isNewest)("a commit that could not be synced is not acknowledged", async () => {
    fillDisk("syncs");
    expect((await server.post("/v1/trips", trip("unsynced"))).status).toBe(503);
    freeDisk();
    await vi.waitUntil(async () => (await readiness()) === 200, patiently);
  });

  test.runIf(isNewest)("on SIGTERM it turns new requests away, finishes one in flight, and ends a feed", async () => {
    const feed = await fetch(`${server.url}/v1/queries/cars/events`);
    const slow = request(`${server.url}/v1/trips`, { method: "POST", headers: { expect: "100-continue" } });
    await once(slow, "continue");
    const stopped = server.stop();
    await vi.waitUntil(async () => (await readiness()) === 503, patiently);
    const [response] = await once(slow.end(JSON.stringify(trip("last"))), "response");
    expect([response.statusCode, (await stopped).code]).toEqual([201, 0]);
    await expect(feed.text()).rejects.toThrow();
  });
});
