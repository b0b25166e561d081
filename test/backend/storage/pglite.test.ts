import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDurablePglite } from "../../../backend/storage/pglite.ts";
import { scratchFolder } from "../../support/folders.ts";

test("every commit syncs the write-ahead log to the disk, even after a first start that was cut short", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  fs.mkdirSync(join(folder.path, "database.new"));
  fs.writeFileSync(join(folder.path, "database.new/PG_VERSION"), "half written");
  const database = await openDurablePglite(join(folder.path, "database"));
  await database.exec("CREATE TABLE t (n int)");

  const wal = join(folder.path, "database/pg_wal");
  const walFiles = fs.readdirSync(wal).map((name) => fs.statSync(join(wal, name)).ino);
  const synced = [];
  vi.spyOn(fs, "fsyncSync").mockImplementation((file) => synced.push(fs.fstatSync(file).ino));
  for (let n = 0; n < 3; n++) await database.query("INSERT INTO t VALUES ($1)", [n]);

  expect(synced.filter((file) => walFiles.includes(file))).toHaveLength(3);
  await database.close();
});
