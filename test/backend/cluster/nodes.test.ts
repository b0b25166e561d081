/** What holds across nodes besides the log itself: erasure, retention, queries, sinks, imports, trackers and backups. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import pg from "pg";
import pino from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { driverServices } from "../../../backend/cli/driver-services.ts";
import { insightServices } from "../../../backend/cli/insight-services.ts";
import { Services } from "../../../backend/cli/services.ts";
import { startDemand } from "../../../backend/cli/start-demand.ts";
import { startFleet } from "../../../backend/cli/start-fleet.ts";
import { Intake } from "../../../backend/queries/intake.ts";
import { Shelves } from "../../../backend/queries/shelves.ts";
import { Keyring } from "../../../backend/server/access/keyring.ts";
import { createApp } from "../../../backend/server/app.ts";
import { erasureEndpoints } from "../../../backend/server/erasure-endpoints.ts";
import { SqlArchive } from "../../../backend/storage/sql-archive.ts";
import { bookmarksOf } from "../../../backend/storage/sql-bookmarks.ts";
import { reversed } from "../../../backend/traffic/corrections/correction.ts";
import { OPENINGS } from "../../../backend/traffic/corrections/openings.ts";
import { ImportDesk } from "../../../backend/traffic/imports/desk.ts";
import { countable } from "../../../backend/traffic/privacy/countable.ts";
import { Eraser } from "../../../backend/traffic/privacy/eraser.ts";
import { replaceInStore } from "../../../backend/traffic/privacy/reduce.ts";
import { Retention } from "../../../backend/traffic/privacy/retention.ts";
import { DAY_MS } from "../../../backend/trips/trip.ts";
import { canCluster, eventually, openNode, useEngines } from "../../support/cluster.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { SECRET, startReceiver } from "../../support/receiver.ts";
import { httpClient, spawnForelane, startServer } from "../../support/server.ts";
import { subscribe } from "../../support/subscriber.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";
import { intent, timeline, town } from "./contract.ts";

const log = pino({ enabled: false });

async function ok(answering) {
  const { status, body } = await answering;
  expect(status, body.detail).toBeLessThan(300);
  return body;
}
const statuses = async (...answering) => (await Promise.all(answering)).map(({ status }) => status).sort();

/** All of a server but its queries' thread and its sockets. */
async function serving(node, defer) {
  const { store, database, member, notebook, duty } = node;
  const imports = await ImportDesk.open({ ...node, archive: new SqlArchive(database) });
  defer(() => imports.close());
  const wallClock = vi.fn(Date.now);
  const keyring = await Keyring.open(notebook, wallClock);
  const fleet = await startFleet(node, store, database, keyring.pairings);
  const restartQueries = (member.rewriter.restartQueries = vi.fn(async () => {}));
  const parts = { ...node, imports, remnants: store.remnants, rewriter: member.rewriter, eraseNotes: fleet.eraseNotes };
  const retention = new Retention(parts, 1);
  node.dispatcher.afterClockSet = () => retention.sweep();
  const more = [
    ...erasureEndpoints(new Eraser(parts)),
    ...fleet.endpoints,
    ...driverServices(node, database),
    ...insightServices(node, database, store),
    ...(await startDemand(node, store)),
  ];
  const label = { name: "town", demo: false };
  const app = createApp({
    traffic: node,
    router: node.dispatcher.situation().router,
    imports,
    label,
    log,
    more,
    garage: fleet.garage,
  });
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  defer(() => http.close().closeAllConnections());
  const shelves = await Shelves.open(notebook, duty);
  const own = {
    keyring,
    wallClock,
    imports,
    retention,
    restartQueries,
    shelves,
    intake: new Intake(notebook, shelves),
  };
  return { ...httpClient(`http://127.0.0.1:${http.address().port}`), ...own };
}

/** Every row of every table, and every message that the stream still has. */
async function allStored({ database: { pool }, stream, store }) {
  await store.reach();
  const { rows } = await pool.query("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
  const texts = [];
  for (const { tablename } of rows) texts.push((await pool.query(`SELECT t::text FROM "${tablename}" t`)).rows);
  const { first, last } = await stream.state();
  for (let next = first; next <= last; next++) texts.push(Buffer.from((await stream.read(next)).data).toString());
  return JSON.stringify(texts);
}

describe.runIf(canCluster)("across nodes", () => {
  const engines = useEngines();
  const mapFile = mapFileOf(town);

  async function open(variables, more = serving) {
    // A correction changes its node's map in place.
    const node = await openNode(variables, await drawTown(), { open: more });
    onTestFinished(node.close);
    return node;
  }
  async function pair() {
    const variables = await engines.newCluster();
    return { variables, holder: await open(variables), other: await open(variables) };
  }
  const level = (...nodes) => Promise.all(nodes.map(({ journal }) => journal.catchUp()));
  const secretly = (id, more) => intent(id, { vehicle: { id: "secret-van" }, ...more });
  const stays = async ({ store, journal }) => {
    let count = 0;
    for await (const page of countable(store, { asOf: journal.committed.position })) count += page.length;
    return count;
  };

  test("an erasure asked of any node leaves the same counts and no name, also where a node was starting", async () => {
    const { variables, holder, other } = await pair();
    await other.dispatcher.bookAll([secretly("secret-1"), secretly("secret-2"), intent("stays")]);
    await ok(other.put("/v1/vehicles/secret-van", { name: "secret name" }));
    await other.dispatcher.setClock(at("08:01"));
    expect(await allStored(other)).toMatch(/secret-1/);

    // It has read history, and the erasure comes before it follows the log.
    let erasing = true;
    const services = new Services({ removeAllListeners: vi.fn().mockReturnThis(), on() {} }, log, () =>
      open(variables, async (node, defer) => {
        if (erasing) expect((await ok(other.delete("/v1/trips/secret-1"))).trips).toBe(1);
        erasing = false;
        return serving(node, defer);
      }),
    );
    const joiner = await services.open();
    expect(joiner.journal.live.get("secret-1")).toBeUndefined();

    const [lon, lat] = town.position("a");
    await ok(joiner.get(`/osmand?id=secret-van&lat=${lat}&lon=${lon}`));
    expect((await ok(other.delete("/v1/vehicles/secret-van"))).trips).toBe(1);
    const nodes = [holder, other, joiner];
    for (const node of nodes) {
      expect([...node.journal.live.trips()].map(({ id }) => id)).toEqual(["stays"]);
      expect(node.restartQueries).toHaveBeenCalled();
      expect((await node.get("/v1/trips/secret-2")).status).toBe(410);
      expect(JSON.stringify(await ok(node.get("/v1/vehicles")))).not.toMatch(/secret/);
      expect(await timeline(node)).toEqual(await timeline(holder));
    }
    expect((await timeline(holder))[0]).toEqual([at("08:00"), at("08:01"), 3]);
    expect(await allStored(other)).not.toMatch(/secret-|secret name/);

    await joiner.dispatcher.book(intent("secret-2"));
    await level(...nodes);
    expect(await timeline(other)).toEqual(await timeline(joiner));
  });

  test("the next holder finishes an erasure, and what the deposed one still does changes nothing", async () => {
    const { holder, other } = await pair();
    await other.dispatcher.book(intent("secret"));
    await other.dispatcher.setClock(at("08:01"));
    const { remnants } = holder.store;
    const replace = vi.spyOn(remnants, "replace").mockRejectedValue(new Error("it hangs here"));
    expect((await holder.delete("/v1/trips/secret")).status).toBe(500);
    await holder.member.duty.close();

    await eventually(async () => expect(await allStored(other)).not.toMatch(/"secret|,secret,/));
    const before = await stays(other);
    const [late] = replace.mock.calls;
    replace.mockRestore();
    expect(await remnants.replace(...late)).toBe(false);
    expect([before > 0, await stays(other), await stays(holder)]).toEqual([true, before, before]);
    expect(holder.journal.live.size).toBe(0);
    expect(await timeline(holder)).toEqual([[at("08:00"), at("08:01"), 1]]);
  });

  test("retention is the holder's, waits for a read on another node, and spoils one that it cannot wait for", async () => {
    const { holder, other } = await pair();
    await other.dispatcher.bookAll([
      intent("old-1"),
      intent("old-2"),
      intent("new", { departAt: at("08:00") + DAY_MS }),
    ]);
    await other.dispatcher.setClock(at("08:30"));
    const counts = await timeline(other);

    const reading = countable(other.store, { asOf: other.journal.committed.position })[Symbol.asyncIterator]();
    expect((await reading.next()).value).toHaveLength(3);
    const moving = other.dispatcher.setClock(at("12:00") + DAY_MS);
    await eventually(() => expect(other.journal.withheld?.size).toBe(2));
    expect(await other.retention.sweep()).toBe(0);
    expect((await reading.next()).done).toBe(true);
    await moving;
    for (const node of [holder, other]) {
      expect([(await node.get("/v1/trips/old-1")).status, await timeline(node)]).toEqual([410, counts]);
    }

    const spoiled = countable(other.store, { asOf: other.journal.committed.position })[Symbol.asyncIterator]();
    await spoiled.next();
    const { remnants } = holder.store;
    await replaceInStore(await remnants.find({ id: "new" }), "retention", { atlas: holder.atlas, remnants });
    await expect(async () => {
      while (!(await spoiled.next()).done);
    }).rejects.toThrow(/reduced to counts while this node read/);
  });

  test("of two nodes that are given one id at once, one answers 409", async () => {
    const { holder, other } = await pair();
    const both = (ask) => statuses(ask(holder, 0), ask(other, 1));
    const position = town.position("a");
    const stream = (name) => ({ name: "s", kind: "stream", columns: [{ name, type: "number" }], constraints: [] });
    const made = await Promise.allSettled([
      holder.shelves.addSource(stream("x")),
      other.shelves.addSource(stream("y")),
    ]);
    expect(made.map(({ value, reason }) => value ?? reason.code).sort()).toEqual(["id-conflict", true]);

    const segments = ["1:66:67"];
    const kinds = ["accident", "closed"];
    expect(await both((node, i) => node.post("/v1/incident-reports", { id: "r", kind: kinds[i], position }))).toEqual([
      201, 409,
    ]);
    expect(await both((node, i) => node.post("/v1/corrections", { id: "c", segments, kmh: 20 + i }))).toEqual([
      201, 409,
    ]);
    const whatIf = (i) => ({
      id: "w",
      name: "w",
      incidents: [{ segments: [`1:6${6 + i}:6${7 + i}`], effect: "closed" }],
    });
    expect(await both((node, i) => node.post("/v1/what-ifs", whatIf(i)))).toEqual([201, 409]);
    expect(await both((node, i) => node.put(`/v1/vehicles/v${i}/tracker`, { tracker: "t" }))).toEqual([200, 409]);

    expect((await ok(other.get("/v1/corridors"))).corridors).toEqual([]);
    const { id } = await ok(holder.post("/v1/corridors", { points: [position, town.position("d")] }));
    await ok(other.patch(`/v1/corridors/${id}`, { name: "High" }));
    expect((await ok(holder.get("/v1/corridors"))).corridors).toMatchObject([{ id, name: "High" }]);
  });

  test("a session that is ended on one node is not brought back by its renewal on another", async () => {
    const { holder, other } = await pair();
    const { saved } = await holder.keyring.create({ name: "Van", role: "driver" });
    const [ended, kept] = [await holder.keyring.signIn(saved.id), await holder.keyring.signIn(saved.id)];
    await level(other);
    other.wallClock.mockReturnValue(Date.now() + 2 * DAY_MS);
    const prolong = (secret) => other.keyring.prolong(other.keyring.holderOfSession(secret));
    // The renewal is decided while the session lasts, and reaches the stream after its end.
    const publish = other.stream.publish.bind(other.stream);
    vi.spyOn(other.stream, "publish").mockImplementationOnce(async (...message) => {
      await holder.keyring.signOut(ended);
      return publish(...message);
    });
    expect([await prolong(ended), await prolong(kept), await prolong(kept)]).toEqual([false, true, false]);
    await level(holder);
    for (const { keyring } of [holder, other]) expect(keyring.holderOfSession(ended)).toBeUndefined();
  });

  test("a direction whose correction was never committed is on the map of a running node, as of one that starts", async () => {
    const { variables, holder, other } = await pair();
    const { id, line, name } = town.graph.describe(town.index("DI"));
    holder.notebook.write({ topic: OPENINGS, key: "orphan", body: [reversed({ id, line, name })] });
    await holder.notebook.settled();
    await level(other);
    const { roads } = (await open(variables)).atlas;
    expect([roads.edits.opened.length, roads.edition]).toEqual([1, other.atlas.roads.edition]);
  });

  test("a stream's row that the CTI passes on its way is late, as its stream says", async () => {
    const { holder, other } = await pair();
    const columns = [{ name: "n", type: "number" }];
    await other.shelves.addSource({ name: "s", kind: "stream", columns, constraints: [], late: "adjust" });
    const publish = other.stream.publish.bind(other.stream);
    vi.spyOn(other.stream, "publish").mockImplementationOnce(async (...message) => {
      await holder.dispatcher.setClock(at("08:10"));
      return publish(...message);
    });
    const taken = await other.intake.publish("s", [{ at: iso("08:00"), values: { n: 1 } }]);
    expect(taken).toEqual({ taken: 1, adjusted: 1, dropped: 0, refused: [] });
    const notes = await other.notebook.read(other.shelves.source("s").topic);
    expect(notes.map(({ cti, note }) => [cti, note.body.at])).toEqual([[at("08:05"), at("08:05")]]);
  });

  test("imports, trackers and heartbeats are the same on any node, and a node that joins disturbs no import", async () => {
    const { variables, holder, other } = await pair();
    const fix = (letter, time) => `${town.position(letter).join()},${iso(time)}`;
    const traces = `id,lon,lat,time\n${[fix("a", "07:00"), fix("b", "07:00:40"), fix("c", "07:01:20")].map((one) => `t,${one}`).join("\n")}`;
    const upload = (node, name, text) => node.post(`/v1/imports?name=${name}`, text, { "content-type": "text/csv" });
    expect(await ok(upload(other, "drives", traces))).toMatchObject({ status: "done", created: 1 });
    const dataset = await ok(holder.get("/v1/datasets/drives"));
    expect(await ok(other.get("/v1/datasets/drives"))).toEqual(dataset);

    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    vi.spyOn(SqlArchive.prototype, "digests").mockImplementationOnce(() => held);
    const again = upload(other, "drives", traces);
    await eventually(async () => expect((await ok(other.get("/v1/imports/drives"))).status).toBe("running"));
    const joiner = await open(variables);
    expect((await upload(joiner, "drives", traces)).status).toBe(409);
    goOn(new Map());
    await ok(again);
    expect((await ok(joiner.get("/v1/datasets/drives/trips"))).trips).toHaveLength(1);
    await ok(joiner.delete("/v1/trips/t"));
    expect((await ok(other.get("/v1/datasets/drives"))).trips).toBe(0);

    await other.dispatcher.book(intent("van"));
    for (const [index, node] of [holder, other, joiner].entries()) {
      await ok(node.post("/v1/trips/van/heartbeat", {}));
      const [lon, lat] = town.position("jkl"[index]);
      const time = at("07:59") + index * 30_000;
      await ok(node.get(`/osmand?id=stray&lat=${lat}&lon=${lon}&timestamp=${time}`));
    }
    const seen = (node) => Promise.all(["/v1/observed", "/v1/vehicles"].map((path) => ok(node.get(path))));
    const [observed, board] = await seen(other);
    expect(observed.vehicles).toMatchObject([{ id: "stray", segment: "2:72:73" }]);
    expect(board.trackers).toMatchObject([{ id: "stray", position: town.position("l") }]);
    expect(await seen(holder)).toEqual([observed, board]);
    expect(JSON.stringify(await ok(other.get("/v1/fleet/messages")))).toMatch(/"heartbeats":3/);

    const [earlier, later] = [1, 2].map((term) => bookmarksOf(holder.database, term));
    await earlier.claim("sink");
    await later.claim("sink");
    await expect(earlier.save("sink", {}, { id: "another message" })).rejects.toThrow(/taken this sink over/);
  });

  test("demand and readings given to one node scale the flows of all, also after all have restarted", async () => {
    const { variables, holder, other } = await pair();
    const zones = ["A", "E"].map((id) => `${id},${town.position(id).join()}`);
    await ok(other.post("/v1/demand/zones", `id,lon,lat\n${zones.join("\n")}`));
    await ok(other.post("/v1/demand/matrix", "from,to,vehicles\nA,E,200"));
    await ok(other.post("/v1/detectors", { id: "loop", position: town.position("b"), bearing: 90 }));
    const reading = { detector: "loop", start: iso("07:00"), intervalS: 3600, count: 400 };
    await ok(other.post("/v1/readings", { readings: [reading] }));
    const flowsOn = (node) => ok(node.get(`/v1/flows?only=known&from=${at("07:45")}&to=${at("08:00")}`));
    await other.dispatcher.setClock(at("08:01"));
    const scaled = await flowsOn(holder);
    const on = (segment) => scaled.flows.find((flow) => flow.segment === segment);
    expect(on("1:66:67")).toMatchObject({ basis: "detector", measuredVph: 400, modelledVph: expect.closeTo(400, -2) });
    expect(on("1:67:68").modelledVph).toBeGreaterThan(350);
    await eventually(async () => expect(await flowsOn(other)).toEqual(scaled));

    await other.close();
    await holder.close();
    const restarted = await open(variables);
    await restarted.dispatcher.setClock(at("08:02"));
    expect(await flowsOn(restarted)).toEqual(scaled);
  });

  test("two servers share keys, a query and its webhook, an incident, an erasure and a backup", async () => {
    let hanging;
    const [variables, receiver] = [await engines.newCluster(), await startReceiver((response) => (hanging = response))];
    const database = new pg.Client(variables.DATABASE_URL);
    await database.connect();
    onTestFinished(() => database.end());
    const unsent = async () => (await database.query("SELECT sending FROM _cluster_sinks")).rows[0].sending;
    async function start() {
      const server = await startServer(
        ["--map", mapFile, "--clock", iso("08:00"), "--allow-webhook", receiver.host],
        variables,
      );
      onTestFinished(() => server.stop("SIGKILL"));
      return server;
    }
    const servers = await Promise.all([start(), start()]);
    const { node, nodes } = await ok(servers[0].get("/v1/cluster"));
    const [holder, other] = nodes.find(({ id }) => id === node).holder ? servers : servers.toReversed();

    const { id, key } = await ok(holder.post("/v1/keys", { name: "desk", role: "operator" }));
    const asDesk = { authorization: `Bearer ${key}` };
    const closure = { id: "works", segments: ["1:68:69"], effect: "closed", start: iso("12:00") };
    await ok(other.post("/v1/incidents", closure, asDesk));
    await ok(holder.get("/v1/incidents/works", asDesk));
    await ok(other.delete(`/v1/keys/${id}`));
    expect((await holder.get("/v1/incidents/works", asDesk)).status).toBe(401);

    const book = (id, time) =>
      ok(
        other.post("/v1/trips", {
          id,
          start: town.position("a"),
          destination: town.position("b"),
          departAt: iso(time),
          speed: STEADY,
        }),
      );
    await book("secret", "08:00");
    const cql = "SELECT DISTINCT trip FROM occupancy";
    await ok(
      other.post("/v1/queries", { id: "q", cql, sinks: [{ kind: "webhook", url: receiver.url, secret: SECRET }] }),
    );
    await eventually(() => expect(receiver.requests).toHaveLength(1));
    expect(await unsent()).toMatch(/secret/);
    const watching = await subscribe(other.url, { query: "q" });
    onTestFinished(() => watching.socket.close());
    const tripsIn = ({ rows }) => rows.map(({ payload }) => payload.trip).sort();
    await eventually(() => expect(tripsIn(watching)).toEqual(["secret"]));
    await ok(other.delete("/v1/trips/secret"));
    await eventually(() => expect(tripsIn(watching)).toEqual([]));
    expect(await unsent()).toBeNull();
    watching.socket.close();

    await book("missed", "08:00");
    const tripsOn = async (server) => (await ok(server.get(`/v1/queries/q/result?at=${iso("08:00:10")}`))).rows;
    expect(await tripsOn(other)).toEqual([{ trip: "missed" }]);
    other.child.kill("SIGSTOP");
    await ok(holder.delete("/v1/trips/missed")).finally(() => other.child.kill("SIGCONT"));
    await eventually(async () =>
      expect([(await other.get("/v1/trips/missed")).status, await tripsOn(other)]).toEqual([410, []]),
    );

    // The receiver takes all until the van's row, and leaves that unanswered.
    const isVans = ({ body }) => body.includes('"van"');
    receiver.answer = (response, index) => isVans(receiver.requests[index]) || response.end();
    hanging.end();
    const leaving = await subscribe(holder.url, { query: "q" });
    leaving.socket.close();
    await book("van", "08:01");
    await eventually(() => expect(receiver.requests.filter(isVans)).toHaveLength(1));
    await ok(other.put("/v1/clock", { now: iso("08:10") }));
    const packed = Buffer.from(await (await fetch(`${other.url}/v1/backup`)).arrayBuffer());
    expect(gunzipSync(packed).toString()).toContain(String(at("08:10")));
    expect((await other.post("/v1/restore", "")).body.detail).toMatch(/forelane cluster dissolve/);
    const folder = scratchFolder();
    onTestFinished(folder.remove);
    writeFileSync(join(folder.path, "backup.gz"), packed);
    const { stderr } = await spawnForelane(["restore", join(folder.path, "backup.gz"), "--database"], variables).exited;
    expect(stderr).toMatch(/^.*Nothing was restored: .*forelane cluster dissolve/);

    receiver.answer = (response) => response.end();
    await holder.stop("SIGKILL");
    const resumed = await subscribe(other.url, { query: "q", after: leaving.messages.at(-1).cursor });
    onTestFinished(() => resumed.socket.close());
    await eventually(() => expect(tripsIn(resumed)).toEqual(["van"]));
    await eventually(async () => {
      const { sinks } = await ok(other.get("/v1/queries/q"));
      expect(sinks).toMatchObject([{ status: "running", finalUntil: iso("08:05") }]);
    });
    const [first, repeat] = receiver.requests.filter(isVans).map(({ headers, body }) => [headers["webhook-id"], body]);
    expect(repeat).toEqual(first);
  });
});
