import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An empty folder, and the way to remove it. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), "forelane-"));
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) };
}
