/** Files in and events out, through a real server. */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../support/folders.ts";
import { runInProcess } from "../../support/query-commands.ts";
import { SECRET, startReceiver } from "../../support/receiver.ts";
import { spawnForelane } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { servedTown, squareAt } from "../queries/town.ts";

const folder = scratchFolder();
afterAll(folder.remove);
const receiver = await startReceiver(undefined, afterAll);
const town = servedTown(() => ["--data", folder.path, "--allow-webhook", receiver.host]);

const CARS = "SELECT count(*) AS cars FROM occupancy WHERE road = 'High Street'";
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 300 });
const run = (command, ...args) => runInProcess(command, "--url", town.server.url, ...args);
const csv = async (...args) => (await run("query", "--format", "csv", ...args)).stdout;

async function firstEvent(path, headers) {
  const response = await fetch(town.server.url + path, { headers });
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const [, id, data] = /^id: (.*)\ndata: (.*)\n\n/m.exec((text += chunk)) ?? [];
    if (data) return { id, ...JSON.parse(data) };
  }
}

/** The vehicles' milliseconds in a sink's events, which no cutting of rows at a reset changes. */
function carMsOf(events) {
  const rows = new Map();
  for (const event of events) {
    if (event.kind === "insert") rows.set(event.id, { ...event });
    else if (event.kind === "retract") rows.get(event.id).end = event.newEnd;
    else if (event.kind === "reset") for (const row of rows.values()) if (row.end > event.time) row.end = event.time;
  }
  return [...rows.values()].reduce(
    (sum, { start, end, payload }) => sum + payload.cars * Math.max(0, Date.parse(end) - Date.parse(start)),
    0,
  );
}

test("the terminal asks, registers, lists and deletes, and a feed resumes after its last event", async () => {
  await town.book("van", "AC", { departAt: iso("08:01") });
  expect(await csv(CARS, "--at", iso("08:02"))).toBe("cars\n1\n");
  const range = ["--from", iso("08:00"), "--to", iso("08:05")];
  expect(await csv(CARS, range)).toBe(`start,end,cars\n${iso("08:01")},${iso("08:02:20")},1\n`);
  expect((await run("query", CARS, "--follow", range)).stdout).toMatch(
    /^insert +\S+08:01:00.000Z +\S+08:02:20.000Z +1$/m,
  );
  expect((await run("query", `EXPLAIN ${CARS}`)).stdout).toMatch(/^ +source occupancy$/m);
  await expect(run("query", "SELECT raod FROM occupancy")).rejects.toThrow(
    /^Line 1, column 8: [^?]*\n {2}SELECT raod FROM occupancy\n {9}\^\nDid you mean road\?$/,
  );
  await run("query", CARS, "--view", "high");
  expect(await csv("--view", "high", "--at", iso("08:02"))).toBe("cars\n1\n");

  expect((await run("query", CARS, "--register", "--id", "a/b")).stdout).toBe("a/b\n");
  expect(await csv("--list")).toContain("a/b,running");
  const path = "/v1/queries/a%2Fb/events";
  const first = await firstEvent(path);
  expect(first).toMatchObject({
    id: first.cursor,
    events: [{ kind: "insert", payload: { cars: 1 } }, { kind: "cti" }],
  });
  await town.report("van", "cancelled");
  expect(await town.rows("a%2Fb", "08:02")).toEqual([]);
  const resumed = [
    firstEvent(`${path}?from=${iso("08:00")}`, { "last-event-id": first.id }),
    firstEvent(`${path}?after=${first.id}`),
  ];
  for (const next of await Promise.all(resumed))
    expect(next.events[0]).toMatchObject({ kind: "retract", id: first.events[0].id });
  await run("query", "--delete", "a/b");
  expect((await town.server.get(path)).status).toBe(404);
});

test("a file makes a stream and can be sent twice, a growing one is followed, and zones come from GeoJSON", async () => {
  const rows = `time;place;kmh\n${iso("08:00")};Å;41,5\nnever;B;1\n`;
  expect((await town.server.post("/v1/sources/speeds2/import", rows)).body.detail).toContain("create=true");
  expect(await town.post("/v1/sources/loops/import?create=true&dryRun=true", rows)).toMatchObject({
    taken: 1,
    rejections: [{ row: 3 }],
  });
  expect((await town.get("/v1/sources")).sources).toEqual([]);
  expect((await town.server.post("/v1/sources/loops/import?create=true", rows)).status).toBe(201);

  const path = join(folder.path, "loops.csv");
  writeFileSync(path, rows);
  expect(await run("publish", "LOOPS", path)).toMatchObject({ stdout: "loops: 1 row taken, 1 rejected.\n", code: 2 });
  const total = () => town.run("SELECT sum(kmh) AS kmh FROM loops [Range 1 Hour]");
  expect(await total()).toEqual([{ kmh: 41.5 }]);

  const { child, output } = spawnForelane(["publish", "loops", path, "--follow", "--url", town.server.url]);
  onTestFinished(() => void child.kill());
  await until(() => expect(output.stderr).toContain("Rejected row 3"));
  appendFileSync(path, `${iso("08:00")};C;10\n${iso("08:00")};D;1`);
  await until(async () => expect(await total()).toEqual([{ kmh: 51.5 }]));
  appendFileSync(path, "00\n");
  await until(async () => expect(await total()).toEqual([{ kmh: 151.5 }]));
  writeFileSync(path, `time;place;kmh\n${iso("08:00")};E;2\n`);
  await until(async () => expect(await total()).toEqual([{ kmh: 153.5 }]));

  const features = [{ type: "Feature", properties: { name: "Corner" }, geometry: squareAt("A") }];
  expect(await town.post("/v1/zones/import", { type: "FeatureCollection", features })).toMatchObject({
    zones: ["Corner"],
    rejected: 0,
  });
  expect(await town.run("SELECT name FROM zones")).toEqual([{ name: "Corner" }]);
});

test("sinks miss nothing of what became final while their receiver was down and the server was killed", async () => {
  const other = await startReceiver();
  const refused = await town.server.post("/v1/queries", {
    cql: CARS,
    sinks: [{ kind: "webhook", url: other.url, secret: SECRET }],
  });
  expect(refused.body.detail).toContain(`--allow-webhook ${other.host}`);

  const id = await town.register(CARS, {
    sinks: [
      { kind: "webhook", url: receiver.url, secret: SECRET },
      { kind: "file", name: "cars.ndjson" },
    ],
  });
  const states = async () => (await town.get(`/v1/queries/${id}`)).sinks;
  await town.book("one", "AC", { departAt: iso("08:01") });
  await until(async () => expect(await states()).toMatchObject([{ delivered: 1 }, { delivered: 1 }]));
  const taken = receiver.requests.splice(0);

  receiver.answer = (response) => response.writeHead(503).end();
  await town.book("two", "AC", { departAt: iso("08:10") });
  await town.book("three", "AC", { departAt: iso("08:30") });
  await town.goTo("08:20");
  await until(async () => expect(await states()).toMatchObject([{ status: "retrying" }, { delivered: 3 }]));
  const { stderr } = await town.server.stop("SIGKILL");
  receiver.requests.length = 0;
  receiver.answer = (response) => response.end();
  await town.start();
  const caughtUp = { status: "running", finalUntil: iso("08:15") };
  await until(async () => expect(await states()).toMatchObject([caughtUp, caughtUp]));

  const posted = () =>
    [...taken, ...receiver.requests].flatMap(
      ({ body, headers }) => new Webhook(SECRET).verify(body, headers).data.events,
    );
  const written = () =>
    readFileSync(join(folder.path, "sinks", "cars.ndjson"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  await until(() => expect([carMsOf(posted()), carMsOf(written())]).toEqual([3 * 80_000, 3 * 80_000]));
  expect(stderr).toContain("the receiver answered 503");
  expect(stderr + JSON.stringify(await town.get("/v1/queries"))).not.toContain(SECRET);
  expect(other.requests).toEqual([]);
});
