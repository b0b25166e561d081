import { mkdtempSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { UsageError, userPath } from "./flags.ts";

const CAUSES: Record<string, string | undefined> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder is a file",
  EACCES: "permission denied",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
};

async function replace(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const drafts = mkdtempSync(join(dirname(path), ".forelane-export-"));
  const clear = () => rmSync(drafts, { recursive: true, force: true });
  const interrupt = (signal: NodeJS.Signals) => {
    clear();
    process.exit(128 + constants.signals[signal]);
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    await write(join(drafts, "partial"));
    renameSync(join(drafts, "partial"), path);
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    clear();
  }
}

/** Writes beside the output and then moves it in, so that what has the name is whole, and an older file stays till then. */
export async function writeWhole(output: string, kind: "file" | "folder", write: (draft: string) => Promise<void>) {
  const path = userPath(output);
  try {
    const there = statSync(path, { throwIfNoEntry: false });
    if (there && kind === "folder") throw new UsageError(`The output ${output} exists already; name a new folder.`);
    if (there?.isDirectory()) throw new UsageError(`The output ${output} is a folder; name a file.`);
    // A pipe or a device must not be replaced by a file, and neither must a link.
    if (there && !there.isFile()) await write(path);
    else await replace(there ? realpathSync(path) : path, write);
  } catch (error) {
    const { syscall, code = "", message } = error as NodeJS.ErrnoException;
    throw syscall ? new UsageError(`The output ${output} cannot be written: ${CAUSES[code] ?? message}.`) : error;
  }
}
