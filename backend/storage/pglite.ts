import { PGlite } from "@electric-sql/pglite";
import fs from "node:fs";
import { dirname, join } from "node:path";

/** The parts of Emscripten's file system that PGlite does not declare. A test shows that they are still there. */
interface NodeFileSystem {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

interface MainLoop {
  _PostgresMainLoopOnce: () => void;
}

/** The status with which PGlite leaves its loop after an ordinary SQL error. */
const AFTER_SQL_ERROR = 100;

function syncTree(path: string): void {
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder) for (const name of fs.readdirSync(path)) syncTree(join(path, name));
  syncPath(path, isFolder);
}

function syncPath(path: string, isFolder: boolean): void {
  if (isFolder && process.platform === "win32") return;
  const file = fs.openSync(path, isFolder ? "r" : "r+");
  fs.fsyncSync(file);
  fs.closeSync(file);
}

/** Builds the database beside its folder and then moves it in, so that a first start cut short leaves no half of one. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(dirname(folder), { recursive: true });
  await (await PGlite.create(draft)).close();
  syncTree(draft);
  fs.renameSync(draft, folder);
  syncPath(dirname(folder), true);
}

/** Opens PGlite so that a commit reaches the disk. Left to itself it never calls fsync, and a power cut loses data. */
export async function openDurablePglite(folder: string): Promise<PGlite> {
  if (!fs.existsSync(folder)) await create(folder);
  const startParams = [...PGlite.defaultStartParams.filter((flag) => flag !== "-F"), "-c", "wal_sync_method=fsync"];
  const database = await PGlite.create(folder, { startParams });
  (database.Module as unknown as NodeFileSystem).NODEFS.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) fs.fsyncSync(nfd);
    return 0;
  };
  return database;
}

/**
 * PGlite swallows whatever is thrown within PostgreSQL, be it a panic or a failed fsync, and carries on. It might then
 * acknowledge a commit that is not on the disk. `end` must not return: only a new start can recover from the log.
 */
export function onPanic(database: PGlite, end: (cause: Error) => never): void {
  const loop = database.Module as unknown as MainLoop;
  const step = loop._PostgresMainLoopOnce;
  loop._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== AFTER_SQL_ERROR) end(error as Error);
      throw error;
    }
  };
}
