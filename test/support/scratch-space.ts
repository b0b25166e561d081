/**
 * The tests make and sync tens of thousands of files, and none of them cuts the power. So on Linux, where there is room,
 * a run keeps its scratch folders in memory. TMPDIR names another place.
 */
import { accessSync, chmodSync, constants, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MEMORY = "/dev/shm";
const ROOM_BYTES = 4 * 2 ** 30;

/** Vitest's global set-up. */
export default function keepScratchInMemory() {
  if (process.env.TMPDIR || process.platform !== "linux") return undefined;
  let folder;
  const remove = () => folder && rmSync(folder, { recursive: true, force: true });
  try {
    const { bavail, bsize } = statfsSync(MEMORY);
    if (bavail * bsize < ROOM_BYTES) return undefined;
    folder = mkdtempSync(join(MEMORY, "forelane-"));
    // PostgreSQL may run as another user, and the installed package has to run from here.
    chmodSync(folder, 0o711);
    writeFileSync(join(folder, "program"), "", { mode: 0o700 });
    accessSync(join(folder, "program"), constants.X_OK);
    process.env.TMPDIR = folder;
  } catch {
    // The usual place will do.
  }
  return remove;
}
