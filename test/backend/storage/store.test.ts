import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "node:events";
import { PrismaPg } from "@prisma/adapter-pg";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { detailsOf } from "../../../backend/server/trip-view.ts";
import { PrismaClient } from "../../../backend/storage/generated/client.ts";
import { migrate } from "../../../backend/storage/migrations.ts";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { useDatabase } from "../../support/databases.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { findProgram } from "../../support/programs.ts";
import { at } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

const town = await drawTown();
const initdb = findProgram("initdb");
const intent = (id, more) =>
  Intent.parse({ id, start: town.position("a"), destination: town.position("d"), speed: STEADY, ...more });

const timeline = ({ occupancy, atlas }, topic) =>
  occupancy.asKnown(undefined, async (mark) =>
    (await occupancy.during(at("07:00"), at("23:00"), atlas.segmentsOf(topic), mark)).map(
      ({ payload }) => payload.count,
    ),
  );
const show = async ({ trips, journal, atlas }, id) =>
  detailsOf(await trips.find(id, journal.live.mark), { atlas, now: 0 });

/** Makes the next commit fail, before or after it has reached the database. */
function failing() {
  const fault = {
    wrap(store) {
      const append = store.append.bind(store);
      store.append = async (records) => {
        const when = fault.when;
        fault.when = undefined;
        if (when !== "before") await append(records);
        if (when) throw new Error("The connection was lost");
      };
      return store;
    },
  };
  return fault;
}

for (const [name, program] of [["PGlite"], ["PostgreSQL", initdb]]) {
  describe.skipIf(name === "PostgreSQL" && !program)(name, () => {
    const stored = useDatabase(program);
    beforeEach(() => stored.empty());

    test("a trip comes back exactly, whatever its id holds", async () => {
      const id = `'); DROP TABLE log; -- {"a",NULL} \\ 🚗`;
      const before = await stored.start(town);
      await before.dispatcher.book(intent(id, { vehicle: { id: "NULL" }, via: [town.position("k")] }));
      await before.dispatcher.setClock(at("08:00:40"));
      await before.dispatcher.report(id, Report.parse({ kind: "stopped", position: town.position("f"), seq: 3 }));

      const after = await stored.start(town);
      expect(after.journal.live.get(id)).toEqual(before.journal.live.get(id));
      expect((await after.trips.list({ vehicle: "NULL", limit: 9 }, 0)).trips.map((trip) => trip.id)).toEqual([id]);
    });

    test("the same commands give the same log, ids included", async () => {
      const run = async () => {
        await stored.empty();
        const { dispatcher } = await stored.start(town);
        await dispatcher.bookAll([intent(), intent()]);
        await dispatcher.setClock(at("09:00"));
        return (await stored.database.pool.query("SELECT * FROM log ORDER BY position")).rows;
      };
      const first = await run();
      expect(new Set(first.map((row) => row.trip_id)).size).toBe(3);
      expect(await run()).toEqual(first);
    });

    test("a restart reads only the live window, and a clock set back undoes no promise", async () => {
      const { dispatcher } = await stored.start(town);
      await dispatcher.bookAll([intent("old"), intent("coming", { departAt: at("13:00") })]);
      await dispatcher.setClock(at("12:00"));

      const after = await stored.start(town, { time: "06:00" });
      expect([after.journal.live.size, after.dispatcher.now, after.journal.live.mark.cti]).toEqual([
        1,
        at("12:00"),
        at("11:55"),
      ]);
      expect(await timeline(after, { road: "High Street" })).toEqual([1, 1]);
    });

    test("thousands of trips are read back whole, across pages", async () => {
      const { dispatcher } = await stored.start(town);
      await dispatcher.bookAll(Array.from({ length: 2600 }, (_, index) => intent(`t${index}`, { policy: "shortest" })));
      const after = await stored.start(town);
      expect([after.journal.live.size, await timeline(after, { road: "High Street" })]).toEqual([2600, [2600]]);
    });

    test("history keeps its names and shapes on a newer map, where a live trip is routed again", async () => {
      const before = await stored.start(town);
      await before.dispatcher.book(intent("old"));
      const newer = await drawMap(
        `A---B---C   D---E
                 |   |
                 H---I`,
        { ABC: { name: "New Street" }, DE: {}, CHID: {} },
      );

      const after = await stored.start(newer);
      expect({ ...(await show(after, "old")), steps: [] }).toEqual({ ...(await show(before, "old")), steps: [] });
      expect([await timeline(after, { road: "High Street" }), await timeline(after, { road: "New Street" })]).toEqual([
        [1],
        [],
      ]);
      expect(await timeline(after, { segment: town.segment("CD") })).toEqual([1]);

      await after.dispatcher.setClock(at("08:00:40"));
      await after.dispatcher.report("old", Report.parse({ kind: "progress", position: town.position("b") }));
      const { segments } = await show(await stored.start(newer), "old");
      expect(segments.map(({ id, name }) => `${lettersOf(id)} ${name}`.trim())).toEqual([
        "AB High Street",
        "BC High Street",
        "AC New Street",
        "CD",
        "DE",
      ]);
    });

    test.each([
      ["before", [1], true],
      ["after", [2], false],
    ])(
      "a commit that fails %s it is stored is refused, and memory and subscribers follow the store",
      async (when, counts, created) => {
        const fault = failing();
        const traffic = await stored.start(town, fault);
        const table = new HistoryTable();
        (await traffic.subscribe({ road: "High Street" })).start(({ events }) => table.fold(events));
        await traffic.dispatcher.book(intent("kept"));

        fault.when = when;
        const recovered = once(traffic.journal, "recovered");
        const doubtful = intent("doubtful", { via: [town.position("c")] });
        await expect(traffic.dispatcher.book(doubtful)).rejects.toMatchObject({ code: "unavailable" });
        await recovered;
        expect([await timeline(traffic, {}), table.rows.map(({ payload }) => payload.count)]).toEqual([counts, counts]);

        expect((await traffic.dispatcher.book(doubtful)).created).toBe(created);
        await traffic.dispatcher.book(intent("next", { destination: town.position("m") }));
        expect(await show(await stored.start(town), "next")).toEqual(await show(traffic, "next"));
      },
    );

    test("an answer that saw a record which is then lost is refused too", async () => {
      const fault = failing();
      const traffic = await stored.start(town, fault);
      fault.when = "before";
      const recovered = once(traffic.journal, "recovered");
      const booking = traffic.dispatcher.book(intent());
      const results = await Promise.allSettled([booking, timeline(traffic, {})]);
      expect(results.map(({ reason }) => reason?.code)).toEqual(["unavailable", "unavailable"]);
      await recovered;
    });

    test("the migrations build the columns of the Prisma schema, and no others", async () => {
      await (await stored.start(town)).dispatcher.book(intent("one"));
      const { pool } = stored.database;
      const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });
      const names = (row) =>
        Object.keys(row)
          .map((key) => key.replaceAll("_", "").toLowerCase())
          .sort();
      expect(names(await prisma.logRecord.findFirst())).toEqual(names((await pool.query("SELECT * FROM log")).rows[0]));
      expect(names(await prisma.segment.findFirst())).toEqual(
        names((await pool.query("SELECT * FROM segments")).rows[0]),
      );
    });

    test("a migration that fails changes nothing, and a newer database is refused", async () => {
      const folder = scratchFolder();
      onTestFinished(folder.remove);
      cpSync("migrations", folder.path, { recursive: true });
      mkdirSync(join(folder.path, "9999_next"));
      const { pool } = stored.database;

      writeFileSync(join(folder.path, "9999_next/migration.sql"), "ALTER TABLE log ADD extra int; SELECT 1 / 0");
      await expect(migrate(pool, folder.path)).rejects.toThrow(/9999_next failed.*division by zero/);
      await expect(pool.query("SELECT extra FROM log WHERE position = $1", [1])).rejects.toThrow(
        /"extra" does not exist/,
      );

      writeFileSync(join(folder.path, "9999_next/migration.sql"), "ALTER TABLE log ADD extra int");
      await migrate(pool, folder.path);
      await expect(migrate(pool)).rejects.toThrow(/9999_next.*newer Forelane/);
    });
  });
}
