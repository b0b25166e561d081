import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { canCluster, eventually, useEngines } from "../../support/cluster.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { httpClient, spawnForelane, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const map = mapFileOf(town);

test("NATS_URL without a database is refused", async () => {
  const { code, stderr } = await spawnForelane(["serve"], { NATS_URL: "nats://127.0.0.1:1" }).exited;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/NATS_URL needs DATABASE_URL/)]);
});

describe.runIf(canCluster)("forelane cluster local", () => {
  test("starts a whole cluster with one administrator's key, and stops all that it started", async () => {
    const folder = scratchFolder();
    chmodSync(folder.path, 0o755); // Under root, PostgreSQL runs as another user.
    const own = ["--data", join(folder.path, "cluster"), "--nodes", "2", "--port", "0"];
    const served = ["--map", map, "--clock", iso("08:00"), "--behind-proxy"];
    const { child, output, exited } = spawnForelane(["cluster", "local", ...own, "--", ...served]);
    onTestFinished(() => (child.kill(), exited.then(folder.remove)));
    await eventually(() => expect(output.stdout + output.stderr).toMatch(/The cluster is ready/));
    const found = (pattern) => [...output.stdout.matchAll(pattern)].map(([, text]) => text);
    const [one, other] = found(/is ready at (\S+)/g).map(httpClient);
    const keys = found(/only this once: (\S+)/g);
    expect(keys).toHaveLength(1);

    const headers = { authorization: `Bearer ${keys[0]}` };
    await one.post("/v1/trips", { id: "van", start: town.position("a"), destination: town.position("d") }, headers);
    await one.put("/v1/clock", { now: iso("08:30") }, headers);
    expect((await other.get("/v1/trips/van", headers)).body.status).toBe("arrived");
    const status = await spawnForelane(["cluster", "status", "--url", other.url, "--key", keys[0]]).exited;
    expect(
      [status.stdout.match(/^Node /gm), status.stdout.match(/holds the lease/g)].map(({ length }) => length),
    ).toEqual([2, 1]);

    child.kill("SIGINT");
    expect((await exited).code).toBe(0);
    const pids = found(/: process (\d+)/g);
    expect(pids).toHaveLength(5);
    for (const pid of pids) expect(() => process.kill(Number(pid), 0)).toThrow(/ESRCH/);
  });
});

describe.runIf(canCluster)("a single server's data", () => {
  const engines = useEngines();

  test("moves into a cluster by a backup, and out again when the cluster is dissolved", async () => {
    const store = "test/fixtures/stores/0010_reduced_trips";
    const { answers } = JSON.parse(readFileSync(join(store, "answers.json"), "utf8"));
    const variables = await engines.newCluster();
    const run = (...args) => spawnForelane(args, variables).exited;
    const flags = ["--map", join(store, "town.osm"), "--clock", iso("08:00")];
    expect(await run("restore", join(store, "backup.gz"), "--database")).toMatchObject({ code: 0 });

    const node = await startServer(flags, variables);
    onTestFinished(() => node.stop("SIGKILL"));
    for (const { path, key, body } of answers) {
      const answer = await node.get(path, { authorization: `Bearer ${key}` });
      // The node's claim of the lease is one more record.
      const { cursor, ...rest } = body;
      expect(answer.body, path).toMatchObject(rest);
    }
    expect((await run("cluster", "dissolve")).stderr).toMatch(/in use by another Forelane/);
    expect((await node.stop()).code).toBe(0);

    const alone = { DATABASE_URL: variables.DATABASE_URL };
    await expect(startServer(flags, alone)).rejects.toThrow(/belongs to a cluster/);
    expect(await run("cluster", "dissolve")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/stands alone\.\n/),
    });
    expect((await run("cluster", "dissolve")).stderr).toMatch(/does not belong to a cluster/);
  });
});
