import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

export const digest = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);

/** The folder of `work` that `fill` made from these inputs. It gets its name only once it is complete. */
export async function cachedFolder(work, kind, inputs, fill) {
  const folder = join(work, `${kind}-${digest(JSON.stringify(inputs))}`);
  if (existsSync(folder)) return folder;
  mkdirSync(work, { recursive: true });
  const draft = mkdtempSync(join(work, "draft-"));
  try {
    await fill(draft);
    // Another run may have made the same in the meantime.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}
