import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Message } from "./outlet.ts";

const Marks = z.object({
  /** The sink has the whole result before this time. */
  cti: z.number().optional(),
  /** How often it has begun to read its query. */
  runs: z.number(),
  delivered: z.number(),
  failures: z.number(),
  /** A file's length before a write that may not have been finished. */
  writingAt: z.number().optional(),
});
type Marks = z.infer<typeof Marks>;

/** Each node has files of its own. */
export type SharedMarks = Omit<Marks, "writingAt">;

/** Where a cluster keeps bookmarks. Once a later holder has claimed one, an earlier one's `claim` and `save` reject. */
export interface SharedBookmarks {
  claim(key: string): Promise<{ marks?: SharedMarks; sending?: Message }>;
  /** Without `sending`, that stays as it is. */
  save(key: string, marks: SharedMarks, sending?: Message | null): Promise<void>;
  remove(key: string): Promise<void>;
  /** Deletes the others that earlier holders have left. */
  keepOnly(keys: readonly string[]): Promise<void>;
}

/**
 * How far a sink has come. One that is lost or out of date costs repeats, and never a gap. In a cluster the file is
 * only a copy, by which a server that joins one, or is left of one, goes on where it was.
 */
export class Bookmark {
  marks: Marks = { runs: 0, delivered: 0, failures: 0 };
  readonly #path: string;
  readonly #key: string;
  readonly #shared?: SharedBookmarks;
  #claimed = false;
  /** The message that is stored may still have to be delivered. */
  #sending = false;

  constructor(path: string, shared?: SharedBookmarks) {
    this.#path = path;
    this.#key = basename(path, ".json");
    this.#shared = shared;
  }

  async load(): Promise<void> {
    try {
      this.marks = Marks.parse(JSON.parse(await readFile(this.#path, "utf8")));
    } catch {
      // There is none yet, or it is damaged, and the sink begins where its query does.
    }
  }

  /** Takes it over from the last holder, once, and gives the message that that one may not have delivered. */
  async claim(): Promise<Message | undefined> {
    if (!this.#shared || this.#claimed) return undefined;
    const { marks, sending } = await this.#shared.claim(this.#key);
    if (marks) this.marks = { ...marks, writingAt: this.marks.writingAt };
    [this.#claimed, this.#sending] = [true, sending !== undefined];
    return sending;
  }

  /** Comes before a message is sent, so that the next holder can send the very same, and a deposed one sends no other. */
  async announce(message: Message): Promise<void> {
    await this.#saveShared(message);
    this.#sending = true;
  }

  /** The next save drops the message. */
  delivered(): void {
    this.#sending = false;
  }

  async save(): Promise<void> {
    if (this.#shared && !this.#claimed) return;
    await this.#saveShared(this.#sending ? undefined : null);
    await mkdir(dirname(this.#path), { recursive: true });
    await writeFile(`${this.#path}.new`, JSON.stringify(this.marks), { flush: true });
    await rename(`${this.#path}.new`, this.#path);
  }

  async remove(): Promise<void> {
    await rm(this.#path, { force: true });
    await this.#shared?.remove(this.#key);
  }

  #saveShared(sending?: Message | null): Promise<void> | undefined {
    const { writingAt, ...marks } = this.marks;
    return this.#shared?.save(this.#key, marks, sending);
  }
}
