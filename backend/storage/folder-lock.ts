import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { StoreError } from "./store-error.ts";

// Pinned in package.json: 1.6 crashes Node 20 as it loads.
const { tryLock } = createRequire(import.meta.url)("fs-native-extensions") as { tryLock: (file: number) => boolean };

/**
 * Makes a data folder if need be, and holds it until the returned function is called. Two processes on one embedded
 * database would corrupt it silently. The lock is the operating system's, so a killed process does not leave it held.
 */
export function lockFolder(folder: string): () => void {
  let file: number;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    file = openSync(join(folder, "lock"), "a");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EEXIST" || code === "ENOTDIR" ? "it is a file, not a folder" : message;
    throw new StoreError(`Cannot keep data in ${folder}: ${cause}.`);
  }
  if (tryLock(file)) return () => closeSync(file);
  closeSync(file);
  throw new StoreError(
    `The data folder ${folder} is in use by another Forelane. Stop that one, or give another --data.`,
  );
}
