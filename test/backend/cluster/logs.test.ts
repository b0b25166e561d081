import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectToNats } from "../../../backend/cluster/connection.ts";
import { dissolve } from "../../../backend/cluster/founding.ts";
import { contentOf, subjectOf, writeProposal } from "../../../backend/cluster/proposal.ts";
import { claimBy } from "../../../backend/cluster/referee.ts";
import { Intent } from "../../../backend/protocol/trips.ts";
import { openServerDatabase } from "../../../backend/storage/server-database.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { canCluster, eventually, openNode, useEngines } from "../../support/cluster.ts";
import { at } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";
import { drawBlock } from "../traffic/corrections/block.ts";
import { intent, logContract, report, shelved, timeline, town } from "./contract.ts";

describe.runIf(canCluster)("with NATS and PostgreSQL", () => {
  const engines = useEngines();

  describe("a server's own log", () =>
    logContract(async () => {
      const variables = { DATABASE_URL: await engines.postgres.createDatabase() };
      return { open: () => openNode(variables, town, shelved) };
    }));

  describe("a cluster's log", () =>
    logContract(async () => {
      const variables = await engines.newCluster();
      return { shared: true, open: () => openNode(variables, town, shelved) };
    }));

  async function open(variables, map = town) {
    const node = await openNode(variables, map, shelved);
    onTestFinished(node.close);
    return node;
  }
  async function pair() {
    const variables = await engines.newCluster();
    return { variables, holder: await open(variables), other: await open(variables) };
  }

  test("a direction that one node opens has the same index on another, and on one that joins later", async () => {
    const variables = await engines.newCluster();
    const [map, ...others] = await Promise.all([drawBlock(), drawBlock(), drawBlock()]);
    const [holder, other] = [await open(variables, map), await open(variables, others[0])];
    await other.corrections.make({ segments: [map.segment("FED")], direction: "reversed" });
    const ends = { start: map.position("D"), destination: map.position("F"), departAt: at("08:10") };
    const { trip } = await other.dispatcher.book(Intent.parse({ id: "van", ...ends, policy: "shortest" }));
    expect(trip.plan.bookings().map(({ segment }) => segment)).toContain(map.graph.mappedCount);
    await other.dispatcher.setClock(at("08:01"));

    for (const node of [holder, await open(variables, others[1])]) {
      await eventually(() => expect(node.journal.live.get("van").trip.plan.entries).toEqual(trip.plan.entries));
      expect([node.atlas.roads.edition, node.atlas.retired]).toEqual([other.atlas.roads.edition, []]);
    }
  });

  /** Publishes a record with whatever sequence gets it past JetStream, as a faulty server would let it. */
  async function force(node, record, more) {
    const { stream, journal, member } = node;
    const { position, knownAt, cti } = journal.committed;
    const content = contentOf({ position: position + 1, bookedPosition: position + 1, knownAt, cti, ...record });
    const proposal = { node: member.peers.node, serial: 0, seen: position, onDuty: false, ...content, ...more };
    const send = (last) => stream.publish(subjectOf(proposal), writeProposal(proposal), last);
    const first = await send(0);
    const { stored } = "stored" in first ? first : await send(first.last);
    await journal.catchUp();
    return stored;
  }

  test("a rival's, a late and a deposed holder's records are blank on every node, and on one that joins", async () => {
    const { variables, holder, other } = await pair();
    const tripOf = (id, more) => declare(id, intent(id, more), other.dispatcher.situation())[0];
    const [rival, late] = [tripOf("van", { destination: town.position("m") }), tripOf("late")];
    const seen = other.journal.committed.position;
    await holder.dispatcher.book(intent("van"));
    await holder.store.reach();
    const joiner = await open(variables);

    await force(other, { trip: rival }, { seen });
    const before = other.journal.committed;
    await other.dispatcher.setClock(at("08:10"));
    await force(other, { trip: late, cti: before.cti });
    await force(other, { knownAt: at("09:00"), cti: at("08:55") }, { onDuty: true });
    await other.stream.publish("time", Buffer.from("not a record"), other.journal.committed.position);
    await force(other, { trip: tripOf("sound") });
    for (const node of [holder, other, joiner]) {
      await node.journal.catchUp();
      expect([...node.journal.live.trips()].map(({ id, controls }) => [id, controls.destination])).toEqual([
        ["van", town.position("d")],
        ["sound", town.position("d")],
      ]);
      expect(node.journal.committed).toMatchObject({ knownAt: at("08:10"), cti: at("08:05") });
    }

    // A claim that comes late fences the lease's holder off, until that has claimed again.
    const changes = [];
    holder.duty.watch((held) => changes.push(held));
    await force(other, { note: claimBy("somebody") });
    await eventually(() => expect(changes).toEqual([false, true]));
  });

  test("all nodes route by the holder's forecast and the bookings since, and the next holder carries it on", async () => {
    const { holder, other } = await pair();
    const crowd = (count) =>
      Array.from({ length: count }, () => intent(undefined, { departAt: at("08:10"), policy: "shortest" }));
    const segment = town.graph.indexOf("1:66:67");
    const timesOn = ({ lookout }) => ["08:11", "08:13"].map((time) => lookout.forecast.travelTime(segment, at(time)));
    const empty = timesOn(other);

    await other.dispatcher.bookAll(crowd(150));
    expect(timesOn(other)[0]).toBeGreaterThan(empty[0]);
    await other.lookout.setDeclaredShare(0.5);
    await other.dispatcher.setClock(at("08:01"));
    expect(other.lookout.forecast.madeAt).toBe(at("08:01"));
    expect(other.lookout.forecast.knowledge.data.declaredShare).toBe(0.5);
    expect(timesOn(other)).toEqual(timesOn(holder));
    const flowOn = ({ lookout }) =>
      lookout.forecast.timetable.usedValues.reduce((sum, value, cell) => sum + (cell % 3 === 1 ? value : 0), 0);
    const flow = flowOn(holder);

    await holder.close();
    await other.dispatcher.setClock(at("08:02"));
    expect([other.duty.held, other.lookout.forecast.madeAt]).toEqual([true, at("08:02")]);
    expect(flowOn(other)).toBeCloseTo(flow, -1);
  });

  test("a write that hangs neither delays nor fails a read on its node", async () => {
    const node = await open(await engines.newCluster());
    await node.dispatcher.book(intent("van"));
    let thaw;
    const thawed = new Promise((resolve) => (thaw = resolve));
    const publish = node.stream.publish.bind(node.stream);
    const stalled = vi.spyOn(node.stream, "publish");
    stalled.mockImplementation((...message) => thawed.then(() => publish(...message)));
    const booking = node.dispatcher.book(intent("cab"));
    await eventually(() => expect(stalled).toHaveBeenCalled());

    const find = (id) => node.occupancy.asKnown(undefined, (mark) => node.trips.find(id, mark));
    const answers = vi.fn();
    void Promise.all([find("van"), find("cab")]).then(answers);
    await eventually(() => expect(answers).toHaveBeenCalledWith([expect.objectContaining({ id: "van" }), undefined]));
    thaw();
    await booking;
    expect((await find("cab")).id).toBe("cab");
  });

  test("a trip is revised as before once the stream has dropped it, and a node that missed that says so", async () => {
    const { variables, holder, other } = await pair();
    await other.dispatcher.bookAll([intent("van"), intent("cab")]);
    await holder.journal.catchUp();
    const seen = holder.journal.committed.position;
    await holder.member.dropUpTo(seen);
    expect((await holder.stream.state()).first).toBe(seen + 1);

    const joiner = await open(variables);
    expect((await joiner.dispatcher.report("van", report("replan"))).revision).toBe(2);
    expect((await other.dispatcher.book(intent("cab"))).created).toBe(false);
    const [stale] = declare("cab", intent("cab", { destination: town.position("m") }), other.dispatcher.situation());
    await force(other, { trip: stale }, { seen: seen - 1 });
    expect(other.journal.live.get("cab").trip.controls.destination).toEqual(town.position("d"));

    const leftBehind = vi.fn();
    joiner.member.follower.on("left-behind", leftBehind).position = seen - 1;
    await eventually(() => expect(leftBehind).toHaveBeenCalledOnce());
    await expect(joiner.dispatcher.book(intent("bus"))).rejects.toThrow(/fell behind/);
  });

  test("a server's database becomes a cluster's and a server's again; another map or database is refused", async () => {
    const variables = await engines.newCluster();
    const alone = await open({ DATABASE_URL: variables.DATABASE_URL });
    await alone.dispatcher.book(intent("van"));
    await alone.shelf.put("key", 1);
    await expect(open(variables)).rejects.toThrow(/in use by another Forelane/);
    await alone.close();

    const node = await open(variables);
    expect([node.shelf.get("key"), (await node.dispatcher.report("van", report("replan"))).revision]).toEqual([1, 2]);
    await node.dispatcher.book(intent("cab"));
    const counts = await timeline(node);
    await expect(open(variables, await drawTown("Renamed Street"))).rejects.toThrow(/another map than the cluster/);
    const elsewhere = { ...variables, DATABASE_URL: await engines.postgres.createDatabase() };
    await expect(open(elsewhere)).rejects.toThrow(/belongs to a cluster with another database/);
    await node.close();

    const [database, nats] = [
      await openServerDatabase(variables.DATABASE_URL, () => {}),
      await connectToNats(variables.NATS_URL),
    ];
    expect(await dissolve(nats, database, false)).toBe(0);
    await Promise.all([database.close(), nats.close()]);
    const again = await open({ DATABASE_URL: variables.DATABASE_URL });
    expect(await timeline(again)).toEqual(counts);
    await again.close();
    expect(await timeline(await open(variables, await drawTown("High Street")))).toEqual(counts);
  });
});
