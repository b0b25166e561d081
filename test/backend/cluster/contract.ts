import { expect, onTestFinished, test } from "vitest";
import { IncidentRequest } from "../../../backend/protocol/incidents.ts";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { cursorOf } from "../../../backend/traffic/log.ts";
import { at } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

export const town = await drawTown();
export const intent = (id, more) =>
  Intent.parse({ id, start: town.position("a"), destination: town.position("d"), speed: STEADY, ...more });
export const report = (kind, more) => Report.parse({ kind, ...more });

export const shelved = { open: async ({ notebook }) => ({ shelf: await notebook.shelf("things") }) };

const lifetimes = (rows) => rows.map(({ start, end, payload }) => [start, end, payload.count]).sort();
export const timeline = ({ occupancy, atlas }, knownAt) =>
  occupancy.asKnown(knownAt, async (mark) =>
    lifetimes(await occupancy.during(at("07:00"), at("23:00"), atlas.segmentsOf({ road: "High Street" }), mark)),
  );
const routeOf = ({ plan }, { atlas }) => plan.bookings().map(({ segment }) => lettersOf(atlas.idOf(segment)));

/**
 * What the rest of the system may count on, whichever log it has. `newLog` gives a function that opens the log, and
 * another that gives a second way into it: another node, or for a server on its own the same one.
 */
export function logContract(newLog) {
  async function start() {
    const log = await newLog();
    const open = async () => {
      const node = await log.open();
      onTestFinished(node.close);
      return node;
    };
    const one = await open();
    const other = log.shared ? await open() : one;
    const level = () => Promise.all([one.journal.catchUp(), other.journal.catchUp()]);
    return { one, other, open, level };
  }

  test("positions have no gaps, times never go back, and history holds just what was announced", async () => {
    const { one, other, level } = await start();
    const [from, heard] = [other.journal.committed.position, []];
    other.journal.on("committed", (group) => heard.push(...group.map(({ record }) => record)));
    const oddId = `a.b *>"ü😀`;
    await Promise.all([
      one.dispatcher.bookAll(Array.from({ length: 40 }, () => intent(undefined))),
      other.dispatcher.bookAll([intent(oddId), ...Array.from({ length: 40 }, () => intent(undefined))]),
      one.shelf.put("\0 key", { text: "x".repeat(100_000) }),
      other.incidents.open(IncidentRequest.parse({ segments: ["1:68:69"], effect: "closed", start: at("12:00") })),
      one.dispatcher.setClock(at("08:00:01")),
    ]);
    await level();

    expect(heard.map(({ position }) => position)).toEqual(heard.map((_, index) => from + 1 + index));
    for (const time of ["knownAt", "cti"]) {
      expect(heard.map((record) => record[time])).toEqual(heard.map((record) => record[time]).sort((a, b) => a - b));
    }
    expect(new Set(heard.flatMap(({ trip }) => trip?.id ?? [])).size).toBe(81);
    const told = heard.filter(
      (record, index) => record.trip || record.incident || record.note || index === heard.length - 1,
    );
    expect(await one.store.records(from, heard.at(-1).position, true)).toEqual(told);
    expect(other.shelf.get("\0 key").text).toHaveLength(100_000);
    expect((await one.trips.find(oddId, one.journal.committed)).id).toBe(oddId);
  });

  test("a request that is sent twice has one effect, and no report is lost to another", async () => {
    const { one, other, level } = await start();
    const booked = await Promise.all([one, other, one].map(({ dispatcher }) => dispatcher.book(intent("van"))));
    expect(booked.map(({ created }) => created).sort()).toEqual([false, false, true]);
    await expect(other.dispatcher.book(intent("van", { policy: "shortest" }))).rejects.toMatchObject({
      code: "id-conflict",
    });

    const numbered = report("replan", { seq: 1, destination: town.position("m") });
    const repeats = await Promise.all([one, other].map(({ dispatcher }) => dispatcher.report("van", numbered)));
    expect(repeats.map(({ revision }) => revision)).toEqual([2, 2]);

    const rivals = Array.from({ length: 20 }, (_, index) =>
      [one, other][index % 2].dispatcher.report("van", report("replan")),
    );
    const revisions = (await Promise.all(rivals)).map(({ revision }) => revision).sort((a, b) => a - b);
    expect(revisions).toEqual(Array.from({ length: 20 }, (_, index) => index + 3));
    await level();
    expect((await other.trips.revisions(undefined, 100)).trips).toHaveLength(22);
    expect(await timeline(other)).toEqual(await timeline(one));
  });

  test("time does its work once: stops are prolonged, leases run out, closures move trips, and the past is final", async () => {
    const { one, other, level } = await start();
    await one.dispatcher.bookAll([
      intent("stopper"),
      intent("silent", { leaseS: 20 }),
      intent("beating", { leaseS: 60 }),
      intent("listening", { leaseS: 20 }),
      intent("later", { departAt: at("09:00") }),
    ]);
    await level();
    other.dispatcher.leases.hold("listening");
    await other.dispatcher.setClock(at("08:00:50"));
    await level();
    await other.dispatcher.heartbeat("beating");
    await one.dispatcher.report("stopper", report("stopped", { position: town.position("b") }));
    await other.incidents.open(IncidentRequest.parse({ segments: ["1:66:67"], effect: "closed", start: at("08:50") }));
    await one.dispatcher.setClock(at("08:01:40"));
    await other.dispatcher.setClock(at("08:17"));
    await level();

    const trip = (id) => one.journal.live.get(id).trip;
    expect(trip("stopper")).toMatchObject({ reason: "still-stopped", revision: 5, stop: { until: at("08:20:50") } });
    expect(trip("silent")).toMatchObject({ ended: "lost", revision: 2, effectiveAt: at("08:00:20") });
    expect(trip("beating")).toMatchObject({ ended: "lost", effectiveAt: at("08:01:50") });
    expect(trip("listening").revision).toBe(1);
    expect(trip("later")).toMatchObject({ reason: "incident", revision: 2 });
    expect(routeOf(trip("later"), one)).not.toContain("BC");
    await expect(other.dispatcher.book(intent("late", { departAt: at("08:11") }))).rejects.toMatchObject({
      code: "in-the-past",
    });
    await expect(other.dispatcher.setClock(at("08:16"))).rejects.toMatchObject({ code: "in-the-past" });
  });

  test("a cursor and knownAt mean the same wherever they are used, and after a restart", async () => {
    const { one, other, open, level } = await start();
    await one.dispatcher.book(intent("first", { departAt: at("08:10") }));
    const events = [];
    const subscription = await one.subscribe({ road: "High Street" });
    let cursor;
    subscription.start((delivery) => void (events.push(...delivery.events), (cursor = delivery.cursor)));
    subscription.end();
    expect(cursor).toBe(cursorOf(one.journal.committed));
    const believed = await timeline(one);

    await other.dispatcher.setClock(at("08:01"));
    await other.dispatcher.bookAll([intent("second", { departAt: at("08:11") }), intent("third")]);
    await other.dispatcher.report("first", report("cancelled"));
    await level();
    const present = await timeline(one);
    expect(present).not.toEqual(believed);
    await Promise.all([...new Set([one, other])].map((node) => node.close()));

    const again = await open();
    expect([await timeline(again), await timeline(again, at("08:00"))]).toEqual([present, believed]);
    (await again.subscribe({ road: "High Street", after: cursor })).start((delivery) => {
      expect(delivery.reset).toBeUndefined();
      events.push(...delivery.events);
    });
    expect(lifetimes(new HistoryTable().fold(events).rows)).toEqual(present);
  });
}
