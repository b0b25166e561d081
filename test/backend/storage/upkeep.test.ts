import { expect, test } from "vitest";
import { roundOfUpkeep } from "../../../backend/storage/upkeep.ts";
import { useDatabase } from "../../support/databases.ts";

const held = useDatabase();

test("a round of upkeep vacuums every table, one at a time, and measures all but the bulky columns", async () => {
  const { pool } = held.database;
  const column = async (sql) => (await pool.query(sql)).rows.map((row) => Object.values(row)[0]);
  await pool.query(`CREATE TABLE "odd plans" AS SELECT n, ARRAY[n, n] AS exits FROM generate_series(1, 100) n`);
  await pool.query(`DELETE FROM "odd plans"`);
  await pool.query(`INSERT INTO "odd plans" VALUES (1, '{1}')`);
  const round = await roundOfUpkeep(pool);
  const [tables] = await column("SELECT count(*)::int FROM pg_class WHERE relkind = 'r'");
  expect(new Set(round.filter((sql) => /^VACUUM \S/.test(sql))).size).toBe(tables);

  for (const sql of round.filter((one) => one.includes("odd plans"))) await pool.query(sql);
  expect(await column("SELECT attname FROM pg_stats WHERE tablename = 'odd plans'")).toEqual(["n"]);
  expect(await column("SHOW default_statistics_target")).toEqual(["100"]);
  // The first dead row's place is free again.
  expect(await column(`INSERT INTO "odd plans" VALUES (2, '{2}') RETURNING ctid`)).toEqual(["(0,1)"]);
});
