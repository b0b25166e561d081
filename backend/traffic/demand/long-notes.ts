import { EventEmitter } from "node:events";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";
import { Problem } from "../../protocol/problem.ts";
import type { Journal } from "../journal.ts";
import type { Notebook, Shelf } from "../notebook.ts";

/** Well within what one note may hold. */
const PAGE_LENGTH = 300_000;
const MOST_PACKED_MB = 16;

interface Page {
  key: string;
  name: string;
  text: string;
}

interface Cover {
  name: string;
  pages: string[];
  writtenAt: number;
}

/**
 * A few named values that may be too long for a note. Each is packed into pages, and a cover that is written after
 * them names its pages, so a value is replaced whole or not at all, wherever a commit ends.
 */
export class LongNotes<Values> extends EventEmitter<{ change: [] }> {
  readonly #topic: string;
  readonly #notebook: Notebook;
  readonly #journal: Journal;
  readonly #covers: Shelf<Cover>;
  readonly #pages: Shelf<Page>;
  readonly #unpacked = new WeakMap<Cover, unknown>();

  private constructor(topic: string, notebook: Notebook, journal: Journal, covers: Shelf<Cover>, pages: Shelf<Page>) {
    super();
    this.#topic = topic;
    this.#notebook = notebook;
    this.#journal = journal;
    this.#covers = covers.on("change", () => this.emit("change"));
    this.#pages = pages;
  }

  static async open<Values>(topic: string, notebook: Notebook, journal: Journal): Promise<LongNotes<Values>> {
    const pages = await notebook.shelf<Page>(`${topic}-pages`);
    return new LongNotes(topic, notebook, journal, await notebook.shelf<Cover>(topic), pages);
  }

  get<Name extends keyof Values & string>(name: Name): { value: Values[Name]; writtenAt: number } | undefined {
    const cover = this.#covers.get(name);
    if (!cover) return undefined;
    if (!this.#unpacked.has(cover)) {
      const packed = Buffer.from(cover.pages.map((key) => this.#pages.get(key)?.text).join(""), "base64");
      this.#unpacked.set(cover, JSON.parse(gunzipSync(packed).toString()));
    }
    return { value: this.#unpacked.get(cover) as Values[Name], writtenAt: cover.writtenAt };
  }

  async put<Name extends keyof Values & string>(name: Name, value: Values[Name]): Promise<void> {
    const packed = (await promisify(gzip)(JSON.stringify(value))).toString("base64");
    if (packed.length > MOST_PACKED_MB * 2 ** 20)
      throw new Problem("too-large", `body: takes over ${MOST_PACKED_MB} MB even when packed; simplify or round it`);
    const writePages = (): Cover => {
      const { knownAt } = this.#notebook.next;
      const pages: string[] = [];
      for (let at = 0; at < packed.length; at += PAGE_LENGTH) {
        const page = { key: this.#notebook.nextName, name, text: packed.slice(at, at + PAGE_LENGTH) };
        this.#notebook.write({ topic: `${this.#topic}-pages`, key: page.key, body: page });
        pages.push(page.key);
      }
      return { name, pages, writtenAt: knownAt };
    };
    if (this.#journal.defers) await this.#replaceInSteps(name, await this.#journal.answer(writePages));
    else await this.#journal.answer(() => this.#replace(name, writePages()));
  }

  delete(name: keyof Values & string): Promise<void> {
    return this.#journal.defers ? this.#replaceInSteps(name) : this.#journal.answer(() => this.#replace(name));
  }

  /** A cluster keeps notes in no sure order, and pages that no cover names may be another node's, on their way. */
  async #replaceInSteps(name: string, cover?: Cover): Promise<void> {
    const replaced = await this.#journal.answer(() => {
      this.#notebook.write({ topic: this.#topic, key: name, body: cover, yields: true });
      return this.#covers.get(name);
    });
    await Promise.all(replaced?.pages.map((key) => this.#pages.delete(key)) ?? []);
  }

  #replace(name: string, cover?: Cover): void {
    this.#notebook.write({ topic: this.#topic, key: name, body: cover });
    for (const page of this.#pages.list())
      if (page.name === name) this.#notebook.write({ topic: `${this.#topic}-pages`, key: page.key });
  }
}
