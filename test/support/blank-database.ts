/** Making an embedded database takes seconds, so a run of the tests makes one, and most tests begin with a copy. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folders.ts";

/** Optimizes only the hottest of the database's WebAssembly, since the rest takes longer than a test uses it for. */
export const QUICK_START = ["--wasm-tiering-budget=200000000"];

/** Vitest's global set-up. */
export default async function makeBlankDatabase() {
  if (process.env.BLANK_DATABASE) return undefined;
  const { openDurablePglite } = await import("../../backend/storage/pglite.ts");
  const folder = scratchFolder();
  process.env.BLANK_DATABASE = join(folder.path, "database");
  await (await openDurablePglite(process.env.BLANK_DATABASE)).close();
  return folder.remove;
}

/** Gives an empty data folder a database with no tables, if there is one to copy. */
export function copyBlankDatabase(data) {
  if (!process.env.BLANK_DATABASE || existsSync(join(data, "database"))) return;
  cpSync(process.env.BLANK_DATABASE, join(data, "database"), { recursive: true });
}
