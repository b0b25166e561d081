import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { DatasetTrips, FileImport } from "../../../backend/protocol/imports.ts";
import { createApp } from "../../../backend/server/app.ts";
import { SqlArchive } from "../../../backend/storage/sql-archive.ts";
import { ImportDesk } from "../../../backend/traffic/imports/desk.ts";
import { loadMap } from "../../../routing/load-map.ts";
import { useDatabase } from "../../support/databases.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { httpClient, spawnForelane } from "../../support/server.ts";
import { at, iso, timeOfDay } from "../../support/times.ts";
import { drawTown, lettersOf } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const stored = useDatabase();
let server;

/** The HTTP interface in this process. Calling it again is a restart. */
async function start(map = town, wrapArchive = (archive) => archive) {
  await server?.stop();
  let store;
  const traffic = await stored.start(map, { wrap: (opened) => (store = opened) });
  const imports = await ImportDesk.open({ ...traffic, store, archive: wrapArchive(new SqlArchive(stored.database)) });
  const parts = { traffic, router: map.router, imports, label: { name: "town" }, log: pino({ level: "error" }) };
  const http = createApp(parts).listen(0, "127.0.0.1");
  await once(http, "listening");
  async function stop() {
    server = undefined;
    http.close().closeAllConnections();
    await imports.close();
    await traffic.journal.close();
  }
  server = { ...httpClient(`http://127.0.0.1:${http.address().port}`), traffic, stop };
}
beforeEach(() => stored.clear().then(() => start()));
afterEach(() => server.stop());

const upload = async (file, query = "name=plan") => (await server.post(`/v1/imports?${query}`, file)).body;
const read = async (path) => (await server.get(path)).body;
const wait = (time) => server.put("/v1/clock", { now: iso(time) });
const counts = (result) =>
  ["created", "updated", "unchanged", "removed", "rejected"]
    .filter((name) => result[name])
    .map((name) => `${result[name]} ${name}`)
    .join(", ");

/** `plan("van AE 09:00")` is a file with a trip from A to E, driven at 36 km/h. The id `-` is none. */
function plan(...rows) {
  const lines = rows.map((row) => {
    const [id, letters, time] = row.split(" ");
    return [id.replace(/^-$/, ""), [...letters].map(town.position), iso(time), 36].join();
  });
  return ["id,start_lon,start_lat,end_lon,end_lat,departure,kmh", ...lines].join("\n");
}
const trips = async (query = "") =>
  (await read(`/v1/trips?${query}`)).trips.map(
    ({ id, status, departAt, distanceM }) =>
      `${id} ${status} ${timeOfDay(departAt).slice(0, 5)} ${Math.round(distanceM / 10) * 10}`,
  );

describe("trips", () => {
  test("a file is booked, and a row that cannot be is rejected with its cause", async () => {
    const { status, headers, body } = await server.post(
      "/v1/imports?name=a%2Fb",
      plan("van AE 09:00", "old AE 07:00", "bus AB 09:30"),
    );
    expect([status, FileImport.parse(body)]).toEqual([201, body]);
    expect(body).toMatchObject({ status: "done", progress: { done: 3, total: 3 }, created: 2 });
    expect(body.rejections).toEqual([{ row: 3, id: "old", cause: expect.stringContaining("the past is final") }]);
    expect(await trips()).toEqual(["van planned 09:00 1600", "bus planned 09:30 400"]);
    expect(await read(headers.get("location"))).toEqual(body);
    expect((await read("/v1/imports")).imports).toMatchObject([{ id: "a/b", rejected: 1 }]);
    expect((await read("/openapi.json")).paths["/v1/imports"].post.requestBody.content).toHaveProperty(
      "application/octet-stream",
    );
  });

  test("a round is booked without the stops that no road leads to, and each of those is rejected once", async () => {
    const coast = await drawMap(`A-a-B-b-C${" ".repeat(20)}X-x-y-Y`, { ABC: {}, XY: {} });
    await start(coast);
    const stops = [..."Aaxbyx"].map((letter) => `van,${letter},${coast.position(letter).join()},1`);
    const result = await upload(["Vehicle,Name,Lon,Lat,Dwell", ...stops].join("\n"));
    expect(result).toMatchObject({ progress: { done: 1, total: 1 }, created: 1, rejected: 3 });
    const cause = expect.stringMatching(/^the stop cannot be reached from the one before it/);
    expect(result.rejections).toEqual([4, 6, 7].map((row) => ({ row, id: "van", cause })));
    expect((await read("/v1/trips/van")).legs.map(({ name }) => name)).toEqual(["A", "a", "b"]);
  });

  test("repeating it after a restart updates, leaves and cancels trips as the file says, as its dry run foretells", async () => {
    await upload(plan("same AE 09:00", "moved AE 09:00", "gone AE 09:00", "typo AB 09:00"));
    await start();
    const edited = `${plan("moved BC 10:00", "same AE 09:00", "new AB 09:00")}\ntypo,x,y`;
    const before = await read("/v1/revisions");
    expect(counts(await upload(edited, "name=plan&dryRun=true"))).toBe(
      "1 created, 1 updated, 1 unchanged, 1 removed, 1 rejected",
    );
    expect(await read("/v1/revisions")).toEqual(before);

    expect(counts(await upload(edited))).toBe("1 created, 1 updated, 1 unchanged, 1 removed, 1 rejected");
    expect(await trips()).toEqual([
      "same planned 09:00 1600",
      "moved planned 10:00 400",
      "gone cancelled 09:00 0",
      "typo planned 09:00 400",
      "new planned 09:00 400",
    ]);
    expect((await read(`/v1/occupancy?at=${iso("09:01")}`)).segments).toEqual([{ id: town.segment("BC"), count: 1 }]);
  });

  test("rows without ids are not doubled, be the file the same, edited or sent with no name", async () => {
    const file = plan("- AE 09:00", "- AE 09:00", "- AB 09:00");
    expect([await upload(file, ""), await upload(file, "")].map(counts)).toEqual(["3 created", "3 unchanged"]);
    const [{ id }] = (await read("/v1/imports")).imports;
    expect(counts(await upload(file.replace(/36$/, "20"), `name=${id}`))).toBe("1 created, 2 unchanged, 1 removed");
    expect(await trips("status=planned")).toHaveLength(3);
  });

  test("undoing cancels what is not over, and the file then books again under the same ids", async () => {
    const file = plan("early AB 08:00", "driving AE 08:00", "later AE 09:00");
    await upload(file);
    await wait("08:01");
    expect((await server.delete("/v1/imports/plan")).body).toMatchObject({ status: "undone", removed: 2 });
    expect(await trips()).toEqual([
      "early arrived 08:00 400",
      "driving cancelled 08:00 600",
      "later cancelled 09:00 0",
    ]);
    await wait("08:30");
    await start();
    expect(counts(await upload(file))).toBe("1 created, 1 unchanged, 1 rejected");
    expect(await trips("status=planned")).toEqual(["later planned 09:00 1600"]);
  });

  test("a trip under way gets a new destination but no new start, and one that is over is followed by another", async () => {
    await upload(plan("a AE 08:00", "b AE 08:00"));
    await wait("08:01");
    const result = await upload(plan("a AD 08:00", "b BE 08:00"));
    expect([counts(result), result.rejections[0].cause]).toEqual([
      "1 updated, 1 rejected",
      expect.stringMatching(/^start: cannot change/),
    ]);
    await wait("12:00");
    expect([await upload(plan("a AB 13:00")), await upload(plan("a AB 13:00"))].map(counts)).toEqual([
      "1 created",
      "1 unchanged",
    ]);
    expect(await trips()).toEqual(["a arrived 08:00 1200", "b arrived 08:00 1600", "a~2 planned 13:00 400"]);
  });

  test("a driver's own trip, a driver's cancellation and another import's trip are left alone", async () => {
    await server.post("/v1/trips", { id: "mine", start: town.position("A"), destination: town.position("B") });
    await upload(plan("theirs AE 09:00"), "name=other");
    const file = plan("mine AE 09:00", "theirs AB 09:00", "van AB 09:00");
    await upload(file);
    await server.post("/v1/trips/van/reports", { kind: "cancelled" });
    expect((await upload(file)).rejections.map(({ cause }) => cause).join()).toMatch(
      /no import booked it.*the import "other"/,
    );
    await server.delete("/v1/imports/plan");
    expect(await trips()).toEqual(["mine driving 08:00 400", "theirs planned 09:00 1600", "van cancelled 09:00 0"]);
  });

  test("a long import shows its progress, and is finished by repeating it if the store fails half way", async () => {
    let reach;
    const reached = new Promise((resolve) => (reach = resolve));
    await start(town, (archive) =>
      Object.assign(archive, { saveClaims: () => new Promise((_, reject) => reach(reject)) }),
    );
    const file = plan(...Array.from({ length: 150 }, (_, i) => `t${i} AB 09:00`));
    expect((await upload(file, "name=plan&wait=false")).status).toBe("running");
    const fail = await reached;
    expect((await read("/v1/imports/plan")).progress).toEqual({ done: 100, total: 150 });
    expect((await upload(file)).code).toBe("id-conflict");
    fail(new Error("no disk"));
    await start();
    expect(await read("/v1/imports/plan")).toMatchObject({
      status: "interrupted",
      error: expect.stringContaining("again"),
    });
    expect(counts(await upload(file))).toBe("50 created, 100 unchanged");
    expect((await server.delete("/v1/imports/plan")).body.removed).toBe(150);
  });

  test("the bundled sample books on the bundled map", async () => {
    await start(await loadMap("data/gothenburg.geojson.gz"));
    expect(counts(await upload(readFileSync("data/gothenburg-trips.csv", "utf8")))).toBe("8 created");
  });
});

describe("traces", () => {
  /** A fix every 20 s from 06:00, long before the log's final time. */
  const recorded = (drives) =>
    [
      "vehicle,lon,lat,time",
      ...Object.entries(drives).flatMap(([vehicle, letters]) =>
        [...letters].map((letter, i) => [vehicle, town.position(letter), at("06:00") + 20_000 * i].join()),
      ),
    ].join("\n");
  const FILE = recorded({ one: "aBbCc", two: "aBfG", lone: "A" });
  const occupied = async (time) =>
    (await read(`/v1/occupancy?dataset=old&at=${iso(time)}`)).segments
      .map(({ id, count }) => `${lettersOf(id)} ${count}`)
      .sort();
  const listed = async (query) => (await read(`/v1/datasets/old/trips?${query}`)).trips.map(({ id }) => id);

  test("become a data set that is replayed and queried after a restart, and the log is left alone", async () => {
    const before = server.traffic.journal.committed.position;
    const result = await upload(FILE, "name=old");
    expect(result).toMatchObject({ kind: "traces", created: 2, fixes: { total: 10, matched: 9 } });
    expect(result.rejections).toEqual([{ row: 11, id: "lone", cause: "has only one fix" }]);
    expect(server.traffic.journal.committed.position).toBe(before);
    await start();

    expect((await read("/v1/datasets")).datasets).toEqual([
      { id: "old", trips: 2, distanceM: 1400, from: iso("06:00"), to: iso("06:01:20") },
    ]);
    expect([await occupied("06:00:10"), await occupied("06:00:30"), await occupied("06:02")]).toEqual([
      ["AB 2"],
      ["BC 1", "BG 1"],
      [],
    ]);
    expect((await read(`/v1/occupancy?at=${iso("06:00:10")}`)).segments).toEqual([]);
    const { intervals } = await read(
      `/v1/occupancy/timeline?dataset=old&road=high street&from=${iso("05:00")}&to=${iso("07:00")}`,
    );
    expect(intervals.map(({ end, count }) => `${count} until ${timeOfDay(end)}`)).toEqual([
      "2 until 06:00:20",
      "1 until 06:01:20",
    ]);

    const page = await read("/v1/datasets/old/trips?limit=1&detail=full");
    expect(DatasetTrips.parse(page).trips[0].segments.map(({ id }) => lettersOf(id))).toEqual(["AB", "BC", "CD"]);
    const filters = [
      `after=${page.cursor}`,
      "vehicle=one",
      "id=two",
      `segment=${town.segment("BG")}`,
      `at=${iso("06:01:10")}`,
    ];
    expect(await Promise.all(filters.map(listed))).toEqual([["two"], ["one"], ["two"], ["two"], ["one"]]);
  });

  test("are replaced by a repeat, kept through a dry run or a file that matches nothing, and deleted", async () => {
    await upload(FILE, "name=old");
    await upload(recorded({ three: "FjG" }), "name=old&dryRun=true");
    expect(
      (await upload("lon,lat,time\n52.5,13.4,1e0\n52.5,13.4,1700000000\n52.5,13.41,1700000015", "name=old"))
        .rejections[1].cause,
    ).toContain("swapping");
    expect(await listed("")).toEqual(["one", "two"]);
    expect(counts(await upload(recorded({ one: "aBbCc", three: "FjG" }), "name=old"))).toBe(
      "1 created, 1 unchanged, 1 removed",
    );
    expect(await occupied("06:00:10")).toEqual(["AB 1", "FG 1"]);
    expect((await upload(plan("van AE 09:00"), "name=old")).code).toBe("id-conflict");

    expect((await server.delete("/v1/datasets/old")).status).toBe(200);
    expect((await read("/v1/occupancy?dataset=old")).detail).toBe('dataset: there is no data set "old"');
    expect((await stored.database.pool.query("SELECT * FROM recorded_trips")).rows).toEqual([]);
  });

  test("that never pause are cut into trips of 48 hours", async () => {
    const rows = [..."aabbbcc"].map((letter, i) => [town.position(letter), at("00:00") + (i - 9) * 36_000_000].join());
    await upload(["lon,lat,time", ...rows].join("\n"), "name=old");
    const { trips } = await read("/v1/datasets/old/trips");
    const hours = ({ departAt, arriveAt }) => (Date.parse(arriveAt) - Date.parse(departAt)) / 3_600_000;
    expect(trips.map((trip) => [trip.id, hours(trip)])).toEqual([
      ["trace", 48],
      ["trace~2", 12],
    ]);
    expect(trips[0].distanceM + trips[1].distanceM).toBeCloseTo(800, 0);
  });

  test("keep the roads that a newer map still has", async () => {
    await upload(FILE, "name=old");
    await start(await drawMap(`A-a-B-b-C\n.   |\n.   G`, { ABC: {}, BG: {} }));
    expect([await occupied("06:00:10"), await occupied("06:00:30")]).toEqual([["AB 2"], ["BC 1"]]);
    const { trips } = await read("/v1/datasets/old/trips?detail=full");
    expect(trips.map(({ segments }) => segments.map(({ id }) => lettersOf(id)).join())).toEqual(["AB,BC", "AB"]);
  });
});

test("the command imports, reports and undoes", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const file = join(folder.path, "week 10.csv");
  writeFileSync(
    file,
    plan("van AE 09:00", "old AE 07:00").replace(iso("09:00"), "02/03/2026 09:00").replace("departure", "Avgång"),
  );
  const run = (...flags) => spawnForelane(["import", file, "--url", server.url, ...flags]).exited;

  const { code, stdout } = await run("--date-order", "dmy", "--time-zone", "UTC", "--column", "time=Avgång");
  expect([code, stdout]).toEqual([
    2,
    expect.stringMatching(/^Rejected row 3 \("old"\): .*\nweek 10.csv: trips: 1 created/),
  ]);
  expect(await trips()).toEqual(["van planned 09:00 1600"]);
  expect(await run("--undo")).toMatchObject({ code: 0, stdout: "week 10.csv: undone; 1 trips cancelled.\n" });
});
