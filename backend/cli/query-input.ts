/** A user's file of rows, read as it is needed. */
import { createReadStream } from "node:fs";
import { open, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import type { Chunks } from "../formats/rows/lines.ts";
import { Problem } from "../protocol/problem.ts";
import { UsageError, userPath } from "./flags.ts";
import { unreadable } from "./import-client.ts";
import { flagOf } from "./query-options.ts";
import { inert } from "./query-output.ts";

const POLL_MS = 200;
const CHUNK_BYTES = 65_536;
const CAUGHT_UP = new Uint8Array();

/** So that a script can tell a file with bad rows from one that was not read at all. */
export const SOME_REJECTED = 2;

export const chunksOf = (file: string): Chunks => (file === "-" ? process.stdin : createReadStream(userPath(file)));

/** Whether it can be read twice, as a pipe cannot. */
export const isPlainFile = async (file: string) => file !== "-" && (await stat(userPath(file))).isFile();

/** Ends once the file has been cut short, or another has taken its name. */
export async function* growingChunksOf(file: string): Chunks {
  if (!(await isPlainFile(file))) {
    for await (const chunk of chunksOf(file)) yield* [chunk, CAUGHT_UP];
    return;
  }
  const handle = await open(userPath(file));
  try {
    const { ino } = await handle.stat();
    for (let [position, isReplaced] = [0, false]; ;) {
      const { bytesRead, buffer } = await handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      position += bytesRead;
      if (bytesRead === 0 && isReplaced) return;
      yield buffer.subarray(0, bytesRead);
      if (bytesRead > 0) continue;
      await setTimeout(POLL_MS);
      const now = await stat(userPath(file)).catch(() => undefined);
      isReplaced = now !== undefined && (now.ino !== ino || now.size < position);
    }
  } finally {
    await handle.close();
  }
}

/** Without the hints for those who upload. */
export const forTerminal = (message: string) => message.replace(/ \(in a URL, \w+=\w*\)/g, "");

/** An error in reading a file, as it is said at a terminal. */
export function faultIn(file: string, error: unknown): unknown {
  if ((error as NodeJS.ErrnoException).syscall) return unreadable(file, "file", error as NodeJS.ErrnoException);
  if (!(error instanceof Problem)) return error;
  const message = forTerminal(error.message).replace(/^(timeColumn|idColumn|type|key)(?=: )/, flagOf);
  return new UsageError(
    inert(
      message.startsWith("body: ") ? `The file ${file} ${message.slice("body: ".length)}.` : `${file}: ${message}.`,
    ),
  );
}
