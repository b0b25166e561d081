import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";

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

/** How far a sink has come. One that is lost or out of date costs repeats, and never a gap. */
export class Bookmark {
  marks: Marks = { runs: 0, delivered: 0, failures: 0 };
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  async load(): Promise<void> {
    try {
      this.marks = Marks.parse(JSON.parse(await readFile(this.#path, "utf8")));
    } catch {
      // There is none yet, or it is damaged, and the sink begins where its query does.
    }
  }

  async save(): Promise<void> {
    await mkdir(dirname(this.#path), { recursive: true });
    await writeFile(`${this.#path}.new`, JSON.stringify(this.marks), { flush: true });
    await rename(`${this.#path}.new`, this.#path);
  }

  remove(): Promise<void> {
    return rm(this.#path, { force: true });
  }
}
