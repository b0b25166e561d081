/** Backing up and restoring on a server that is running. */
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Restored } from "../protocol/backups.ts";
import { Problem } from "../protocol/problem.ts";
import type { Backups } from "../server/backup-endpoints.ts";
import { BackupError } from "../storage/backup-file.ts";
import { backUp } from "../storage/backup.ts";
import type { Database } from "../storage/database.ts";
import { checkEmpty, checkRestorable, restore } from "../storage/restore.ts";

/** A reader that takes nothing for this long is given up, since its backup holds a snapshot and pauses erasing. */
const STALL_MS = 120_000;

/** Stops all that uses the database, does the work, and starts it all again on what is stored then. */
export type Reopen = (work: () => Promise<void>) => Promise<void>;

function refusalOf(error: unknown): Problem {
  if (error instanceof BackupError)
    return new Problem(error.fault === "file" ? "invalid-request" : "not-empty", error.message);
  return new Problem("unavailable", `the store or its disk failed: ${(error as Error).message}`, { cause: error });
}

export class RunningBackups implements Backups {
  readonly #database: Database;
  readonly #upload: string;
  readonly #reopen: Reopen;
  #making = false;
  #restoring = false;

  constructor(database: Database, data: string, reopen: Reopen) {
    this.#database = database;
    this.#upload = join(data, "restoring");
    this.#reopen = reopen;
  }

  /** Removes the upload, which a killed server may have left. */
  tidy(): Promise<void> {
    return rm(this.#upload, { force: true });
  }

  async *make(): AsyncIterable<Uint8Array> {
    if (this.#making) throw new Problem("too-many", "another backup is being made; wait for it to end");
    this.#making = true;
    const bytes = backUp(this.#database);
    let stall: NodeJS.Timeout | undefined;
    let stalled = false;
    const giveUp = () => {
      [stalled, this.#making] = [true, false];
      bytes.destroy();
    };
    try {
      for await (const chunk of bytes as AsyncIterable<Uint8Array>) {
        stall = setTimeout(giveUp, STALL_MS);
        yield chunk;
        clearTimeout(stall);
      }
    } catch (error) {
      throw refusalOf(error);
    } finally {
      clearTimeout(stall);
      if (!stalled) this.#making = false;
    }
  }

  /** The server goes on serving until the whole file has come and is found good. */
  async restore(file: Readable): Promise<Restored> {
    if (this.#restoring) throw new Problem("too-many", "another restore is under way");
    this.#restoring = true;
    try {
      await checkEmpty(this.#database.pool);
      // Left open if the disk fails, so that the refusal can still be sent.
      await pipeline(file.iterator({ destroyOnReturn: false }), createWriteStream(this.#upload, { mode: 0o600 }));
      const { createdAt, forelane, rows } = await checkRestorable(this.#upload);
      await this.#reopen(() => restore(this.#database, this.#upload));
      return { createdAt, forelane, rows };
    } catch (error) {
      file.resume();
      throw error instanceof Problem ? error : refusalOf(error);
    } finally {
      await this.tidy().finally(() => (this.#restoring = false));
    }
  }
}
