/** Making an embedded database takes seconds, so a run of the tests makes one, and most tests begin with a copy. */
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folders.ts";

/** Spares V8 the work that takes longer than a test's short process gains by it. */
export const QUICK_START = ["--wasm-tiering-budget=200000000", "--wasm-lazy-validation"];

/** PostgreSQL's two templates, which are two thirds of its files and serve only to make more databases. */
const TEMPLATES = ["base/1", "base/4"];

/** Vitest's global set-up. */
export default async function makeBlankDatabase() {
  if (process.env.BLANK_DATABASE) return undefined;
  const { openEmbeddedDatabase } = await import("../../backend/storage/embedded-database.ts");
  const { migrate } = await import("../../backend/storage/migrations.ts");
  const folder = scratchFolder();
  const path = (process.env.BLANK_DATABASE = join(folder.path, "database"));
  const database = await openEmbeddedDatabase(path, console.error);
  await migrate(database.pool);
  await database.close();
  for (const template of TEMPLATES) rmSync(join(path, template), { recursive: true });
  return folder.remove;
}

/** Gives an empty data folder a database whose tables are empty, if there is one to copy. */
export function copyBlankDatabase(data) {
  if (!process.env.BLANK_DATABASE || existsSync(join(data, "database"))) return;
  cpSync(process.env.BLANK_DATABASE, join(data, "database"), { recursive: true });
}
