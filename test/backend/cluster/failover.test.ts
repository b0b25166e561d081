import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { LEASE_MS } from "../../../backend/cluster/lease.ts";
import { canCluster, eventually, useEngines } from "../../support/cluster.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { drawTown, STEADY } from "../../support/town.ts";
import { roamingSubscriber, roundTheNodes } from "./crowd.ts";

const town = await drawTown();
const map = mapFileOf(town);
const TOPICS = [{ road: "High Street" }, { road: "Rua de Camões" }, { segment: "1:66:67" }];
const WRITERS = 3;
/** What the manual promises. NATS's election takes most of it. */
const RESUME_MS = 15_000;

describe.runIf(canCluster)("three NATS servers, PostgreSQL and three nodes", () => {
  const engines = useEngines();

  test("lose no write and mislead no subscriber while nodes and NATS servers die", { timeout: 400_000 }, async () => {
    const variables = await engines.newCluster();
    const nodes = new Set();
    const urls = () => [...nodes].map(({ url }) => url);
    async function join() {
      // With so short a grace, the CTI passes over the trips while they are being revised.
      const node = await startServer(["--map", map, "--grace-s", "1"], variables);
      onTestFinished(() => node.stop("SIGKILL"));
      nodes.add(node);
      return node;
    }
    await Promise.all([join(), join(), join()]);
    const send = roundTheNodes(urls);
    const holder = () =>
      eventually(async () => {
        const { body } = await send("/v1/cluster");
        const url = body.nodes.find(({ holder }) => holder)?.url;
        return [...nodes].find((node) => node.url === url) ?? expect.unreachable("no living node holds the lease");
      });

    const ends = (index) => ({
      start: town.position("aefj"[index % 4]),
      destination: town.position("dimlh"[index % 5]),
    });
    const subscribers = TOPICS.map((topic, index) => roamingSubscriber(urls, topic, index));
    await send("/v1/trips", { id: "phone", ...ends(0), speed: { model: "constant", kmh: 1 }, leaseS: 20 });
    const phones = [0, 1, 2].map((turn) => roamingSubscriber(urls, { trip: "phone", driver: true }, turn));
    onTestFinished(() => [...subscribers, ...phones].forEach((one) => one.close()));
    await eventually(() => expect([...subscribers, ...phones].map(({ moves }) => moves)).toEqual(Array(6).fill(0)));

    const [acknowledged, writes] = [new Map([["phone", 0]]), []];
    let loading = true;
    async function write(path, body) {
      const answer = await send(path, body);
      expect(answer.body).toMatchObject({ revision: expect.any(Number) });
      writes.push({ ...answer, answeredAt: performance.now() });
      const read = await send(`/v1/trips/${answer.body.id}`);
      expect(read.body.revision).toBeGreaterThanOrEqual(answer.body.revision);
    }
    async function load(writer) {
      for (let count = 0; loading; count++, await sleep(150)) {
        const id = `${writer}-${count}`;
        await write("/v1/trips", { id, ...ends(count + writer), ...(count % 2 && { speed: STEADY }) });
        const replan = { kind: "replan", seq: 1, destination: town.position("kc"[count % 2]) };
        await Promise.all([1, 2].map(() => write(`/v1/trips/${id}/reports`, replan)));
        acknowledged.set(id, 1);
      }
    }
    const loads = Promise.all(Array.from({ length: WRITERS }, (_, writer) => load(writer)));

    /** Until each node has acknowledged a write that was sent after the fault, and the CTI has moved on. */
    async function resumes(fault, excused) {
      const { finalUntil } = (await send("/v1/clock")).body;
      const since = performance.now();
      await fault();
      const firstAt = (node) => writes.find(({ url, sentAt }) => url === node.url && sentAt > since + 100)?.answeredAt;
      const living = [...nodes].filter((node) => node !== excused);
      await Promise.race([loads, eventually(() => expect(living.map(firstAt)).not.toContain(undefined))]);
      expect(Math.max(...living.map(firstAt)) - since).toBeLessThan(RESUME_MS);
      await eventually(async () => expect((await send("/v1/clock")).body.finalUntil).not.toBe(finalUntil));
    }
    const kill = (node) => (nodes.delete(node), node.stop("SIGKILL"));

    const first = await holder();
    await resumes(() => kill([...nodes].find((node) => node !== first)));
    await join();
    await resumes(async () => kill(await holder()));
    await holder();

    const { leader } = await eventually(async () => (await send("/v1/cluster")).body.stream ?? expect.unreachable());
    await resumes(() => engines.killNats(leader));
    const joiner = await join();
    expect((await joiner.get("/v1/trips/phone")).status).toBe(200);
    await engines.startNats(leader);

    const sleeper = await holder();
    await Promise.all([resumes(() => sleeper.child.kill("SIGSTOP"), sleeper), sleep(LEASE_MS)]);
    await eventually(async () => expect((await holder()).url).not.toBe(sleeper.url));
    await resumes(() => sleeper.child.kill("SIGCONT"));
    expect((await sleeper.get("/v1/cluster")).body.nodes[0].holder).toBe(false);

    await write("/v1/trips/phone/reports", { kind: "replan", seq: 1 });
    acknowledged.set("phone", 1);
    loading = false;
    await loads;

    const reasons = new Map();
    for (let page = { cursor: undefined }; page.trips?.length !== 0;) {
      page = (await send(`/v1/revisions?limit=1000${page.cursor ? `&after=${page.cursor}` : ""}`)).body;
      for (const { id, reason } of page.trips)
        if (reason !== "forecast") reasons.set(id, [...(reasons.get(id) ?? []), reason]);
    }
    expect(reasons).toEqual(new Map([...acknowledged.keys()].map((id) => [id, ["declared", "replan"]])));
    await eventually(() => expect(phones.map(({ trips }) => trips.at(-1).reason)).toEqual(Array(3).fill("replan")));

    const range = `from=${Date.now() - 3_600_000}&to=${Date.now() + 6 * 3_600_000}`;
    await eventually(async () => {
      for (const [index, topic] of TOPICS.entries()) {
        for (const node of nodes) {
          const { intervals } = (await node.get(`/v1/occupancy/timeline?${new URLSearchParams(topic)}&${range}`)).body;
          const timeline = intervals.map(({ start, end, count }) => [Date.parse(start), Date.parse(end), count]);
          expect(timeline.length).toBeGreaterThan(10);
          expect(subscribers[index].intervals()).toEqual(timeline);
        }
      }
      const at = Date.now();
      const maps = await Promise.all(
        [...nodes].map(async (node) => (await node.get(`/v1/occupancy?at=${at}`)).body.segments),
      );
      expect(maps).toEqual([maps[0], maps[0], maps[0]]);
    });
    expect(subscribers.map(({ resets }) => resets)).toEqual([0, 0, 0]);
    expect(subscribers.filter(({ moves }) => moves > 0).length).toBeGreaterThanOrEqual(2);

    // With no majority, a node says so, and still answers from memory.
    await Promise.all(engines.natsNames.slice(1).map(engines.killNats));
    await eventually(async () =>
      expect((await joiner.get("/readyz")).body.detail).toMatch(/cut off from the majority/),
    );
    expect(await joiner.post("/v1/trips", ends(0))).toMatchObject({
      status: 503,
      body: { detail: expect.stringMatching(/cut off/) },
    });
    const stale = await joiner.get("/v1/trips/phone");
    expect([stale.status, stale.headers.get("forelane-stale")]).toEqual([200, "true"]);
    await engines.startNats(engines.natsNames[1]);
    await write("/v1/trips", { id: "afterwards", ...ends(0) });
  });
});
