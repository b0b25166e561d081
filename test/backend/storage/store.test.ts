import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { PrismaPg } from "@prisma/adapter-pg";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { detailsOf } from "../../../backend/server/trip-view.ts";
import { packBackup } from "../../../backend/storage/backup-file.ts";
import { backUp } from "../../../backend/storage/backup.ts";
import { PrismaClient } from "../../../backend/storage/generated/client.ts";
import { migrate } from "../../../backend/storage/migrations.ts";
import { checkRestorable, restore } from "../../../backend/storage/restore.ts";
import { SqlDocuments } from "../../../backend/storage/sql-documents.ts";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { useDatabase } from "../../support/databases.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { findProgram } from "../../support/programs.ts";
import { at, iso } from "../../support/times.ts";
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

function fileOf(bytes) {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  writeFileSync(join(folder.path, "backup.gz"), bytes);
  return join(folder.path, "backup.gz");
}
const header = (migrations) => ({ header: { forelane: "0.0.1", createdAt: "", migrations } });
const FIRST_FORMAT = [header(["0001_log"]), { table: "log", columns: ["position", "kind", "known_at", "cti"] }];

test("a backup that is cut short, damaged, newer or something else is refused in those words", async () => {
  const good = await buffer(packBackup([...FIRST_FORMAT, { rows: ['["1","cti","7","5"]'] }]));
  const edited = (from, to) => gzipSync(gunzipSync(good).toString().replace(from, to));
  const refusalOf = (bytes) => checkRestorable(fileOf(bytes)).catch(({ message }) => message);
  expect(await refusalOf(good)).toMatchObject({ rows: 1 });
  for (const [bytes, refusal] of [
    [good.subarray(0, 60), /cut short/],
    [good.subarray(0, -1), /cut short/],
    [edited(/\{"sha256.*\n/, ""), /cut short/],
    [edited('"7"', '"8"'), /damaged \(wrong checksum/],
    [good.map((byte, index) => (index === good.length - 6 ? byte ^ 1 : byte)), /damaged/],
    [Buffer.concat([good, good]), /damaged/],
    [edited('"version":1', '"version":2'), /format 2, of a newer Forelane/],
    [await buffer(packBackup([header(["9999_next"])])), /newer Forelane.*9999_next/],
    [town.xml, /not a Forelane backup/],
    [gzipSync(town.xml), /not a Forelane backup/],
  ])
    expect(await refusalOf(bytes)).toMatch(refusal);
});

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
      await before.dispatcher.setClock(at("08:00:40"));
      const newer = await drawMap(
        `A---B---C   D---E
                 |   |
                 H---I`,
        { ABC: { name: "New Street" }, DE: {}, CHID: {} },
      );

      const after = await stored.start(newer);
      const asItWas = detailsOf(await after.trips.find("old", before.journal.committed), { ...after, now: 0 });
      expect({ ...asItWas, steps: [] }).toEqual({ ...(await show(before, "old")), steps: [] });
      expect([await timeline(after, { road: "High Street" }), await timeline(after, { road: "New Street" })]).toEqual([
        [1],
        [1],
      ]);
      expect(await timeline(after, { segment: town.segment("BC") })).toEqual([1]);

      const { segments, revision, reason } = await show(await stored.start(newer), "old");
      expect([revision, reason]).toEqual([2, "map"]);
      expect(segments.map(({ id, name }) => `${lettersOf(id)} ${name}`.trim())).toEqual([
        "AB High Street",
        "BC High Street",
        "AC New Street",
        "CD",
        "DE",
      ]);
    });

    test("on a newer map a trip goes round a road that is gone, or is flagged until it has a way again", async () => {
      const picture = `A-a-B-b-C-c-D-d-E
                       |   |   |   |   |
                       e   f   g   h   i
                       |   |   |   |   |
                       F-j-G-k-H-l-I-m-J`;
      const draw = (ways) =>
        drawMap(picture, { AB: {}, BC: {}, BG: {}, GH: {}, CH: {}, ...ways }, { metresPerCell: 1000 });
      const [older, newer] = [
        await draw({ CD: {}, DE: {}, HI: {}, DI: {}, EJ: {} }),
        await draw({ DE: {}, HI: {}, DI: {} }),
      ];
      const book = (id, [from, to], more) =>
        intent(id, { start: older.position(from), destination: older.position(to), ...more });
      const before = await stored.start(older);
      await before.dispatcher.bookAll([
        book("driving", "ad"),
        book("planned", "ad", { departAt: at("09:00") }),
        book("parked", "ad"),
        book("spared", "ak"),
        book("stranded", "aJ"),
      ]);
      await before.dispatcher.setClock(at("08:01"));
      const stop = { kind: "stopped", position: older.position("B"), until: at("08:30") };
      await before.dispatcher.report("parked", Report.parse(stop));

      const summary = async (traffic, id) => {
        const { revision, reason, noRoute, segments } = await show(traffic, id);
        return `${revision} ${reason} ${noRoute ? "no route " : ""}${segments.map(({ id }) => lettersOf(id)).join(" ")}`;
      };
      await stored.start(newer);
      const after = await stored.start(newer);
      expect(await summary(after, "driving")).toMatch(/^2 map AB B\w .*H\w/);
      expect(await summary(after, "planned")).toMatch(/^2 map AB B\w .*H\w/);
      expect(await summary(after, "parked")).toMatch(/^3 map AB B\w .*H\w/);
      expect(await show(after, "planned")).toMatchObject({ departAt: iso("09:00"), advice: { rerouted: true } });
      expect(after.journal.live.get("parked").trip.stop.until).toBe(at("08:30"));
      expect(await summary(after, "spared")).toMatch(/^1 declared/);
      expect(await summary(after, "stranded")).toMatch(/^2 map no route AB BC CD/);
      expect(await summary(await stored.start(older), "stranded")).toMatch(/^3 map AB BC CD/);
    });

    test("a backup is of one instant, lets commits pass, and is restored row for row", async () => {
      const { database } = stored;
      let store;
      const { dispatcher } = await stored.start(town, { wrap: (opened) => (store = opened) });
      const rowsOf = async (table) => (await database.pool.query(`SELECT * FROM ${table} ORDER BY 1`)).rows;
      const everything = async () => [await rowsOf("log"), await rowsOf("segments"), await rowsOf("corridors")];
      const addCorridor = (id) =>
        database.pool.query("INSERT INTO corridors (id, name, course) VALUES ($1, $1, '')", [id]);
      await dispatcher.bookAll([`{"a",NULL} \\ 🚗`, ..."abcdefgh"].map((id) => intent(id)));
      // It does not compress, so the backup cannot run to its end while nobody reads.
      await database.pool.query(`INSERT INTO learned
        SELECT n, to_json(string_agg(md5(random()::text), '')) FROM generate_series(1, 40) AS n, generate_series(1, 2000) GROUP BY n`);
      await addCorridor("line\nbreak");
      const expected = await everything();

      const bytes = backUp(database);
      await once(bytes, "readable");
      await dispatcher.book(intent("too late", { destination: town.position("m") }));
      await addCorridor("too late");
      const rewritten = store.remnants.lock.rewrite(() => database.pool.query("UPDATE log SET body = NULL"));
      const file = fileOf(await buffer(bytes));
      await rewritten;

      await expect(restore(database, file)).rejects.toThrow(/already holds data, in its table log/);
      await stored.empty();
      await restore(database, file);
      expect(await everything()).toEqual(expected);
      await addCorridor("its number is free");
    });

    test("a backup that is given up lets rewrites go on", async () => {
      await stored.start(town);
      const bytes = backUp(stored.database);
      await once(bytes, "readable");
      bytes.destroy();
      expect(await stored.database.rewrites.take(async () => "done")).toBe("done");
    });

    test("an older backup goes through the migrations, and a restore that fails changes nothing", async () => {
      const { database } = stored;
      const backupOf = async (...batches) =>
        fileOf(await buffer(packBackup([...FIRST_FORMAT, ...batches.map((row) => ({ rows: [row] }))])));
      await stored.start(town);
      const row = `["1","cti","${at("09:00")}","5"]`;
      await expect(restore(database, await backupOf(row, row))).rejects.toThrow(/duplicate key/);
      expect((await stored.start(town)).dispatcher.now).toBe(at("08:00"));

      await restore(database, await backupOf(row));
      expect((await database.pool.query("SELECT cti, owner FROM log")).rows).toEqual([{ cti: "5", owner: null }]);
      expect((await stored.start(town)).dispatcher.now).toBe(at("09:00"));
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

describe("the learned documents", () => {
  const stored = useDatabase();

  test("are all read back in order, short ones and those longer than a page alike", async () => {
    await stored.start(town);
    const documents = new SqlDocuments(stored.database);
    const written = [1, 600_000, 2, 300_000, 300_000, 3].map((bytes, index) => [
      `typical/${index}`,
      [randomBytes(bytes).toString("base64")],
    ]);
    for (const [key, body] of written.toReversed()) await documents.write(key, body);
    const read = [];
    for await (const document of documents.readAll()) read.push(document);
    expect(read).toEqual(written);
  });
});
