import { Problem } from "../../protocol/problem.ts";
import type { SavedWhatIf, SaveRequest } from "../../protocol/saved-what-ifs.ts";
import { writeTime } from "../../protocol/values.ts";
import type { WhatIf, WhatIfRequest } from "../../protocol/what-if.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Journal } from "../journal.ts";
import type { Notebook, Shelf } from "../notebook.ts";
import { Turns } from "../turns.ts";
import type { Laboratory } from "./laboratory.ts";

const TOPIC = "what-ifs";
export const MOST_SAVED = 100;
/** A what-if is one note. Its result is cut to fit beside its request, the smallest changes first. */
export const MOST_BYTES = { request: 200_000, result: 280_000 };
/** Enough that a road that matters in one what-if is seldom missing from another. */
const ROADS_KEPT = 300;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** The log is never rewritten, so a note must not name a trip that may have to be erased. */
function kept({ trips: _, ...whole }: WhatIf): SavedWhatIf["result"] {
  const result = { ...whole, roads: whole.roads.map((road) => ({ ...road, segments: road.segments.slice(0, 10) })) };
  while (bytesOf(result) > MOST_BYTES.result) {
    if (result.segments.length > 0)
      result.segments = result.segments.slice(0, Math.floor(0.8 * result.segments.length));
    else result.roads = result.roads.slice(0, Math.floor(0.8 * result.roads.length));
  }
  return result;
}

/** Keeps named what-ifs in the log, each with the result of its last run. */
export class SavedWhatIfs {
  readonly #journal: Journal;
  readonly #notebook: Notebook;
  readonly #laboratory: Laboratory;
  readonly #shelf: Shelf<SavedWhatIf>;
  readonly #turns = new Turns();

  private constructor(journal: Journal, notebook: Notebook, laboratory: Laboratory, shelf: Shelf<SavedWhatIf>) {
    this.#journal = journal;
    this.#notebook = notebook;
    this.#laboratory = laboratory;
    this.#shelf = shelf;
  }

  static async open(journal: Journal, notebook: Notebook, laboratory: Laboratory): Promise<SavedWhatIfs> {
    return new SavedWhatIfs(journal, notebook, laboratory, await notebook.shelf<SavedWhatIf>(TOPIC));
  }

  list(): SavedWhatIf[] {
    return this.#shelf.list().sort((a, b) => a.serial - b.serial || (a.id < b.id ? -1 : 1));
  }

  get(id: string, field = "id"): SavedWhatIf {
    const saved = this.#shelf.get(id);
    if (!saved) throw new Problem("not-found", `${field}: there is no what-if "${id}"`);
    return saved;
  }

  async save({ id: given, name, ...request }: SaveRequest): Promise<{ saved: SavedWhatIf; created: boolean }> {
    const id = given ?? digestOf([name, request]);
    if (bytesOf(request) > MOST_BYTES.request)
      throw new Problem(
        "too-large",
        `body: a what-if of over ${MOST_BYTES.request / 1000} kB is not saved; give crowds in place of trips`,
      );
    const earlier = () => {
      const saved = this.#shelf.get(id);
      if (saved && digestOf(saved.request) !== digestOf(request))
        throw new Problem("id-conflict", `id: what-if "${id}" was saved with another body`);
      if (!saved && this.#shelf.size >= MOST_SAVED)
        throw new Problem("too-many", `${MOST_SAVED} what-ifs are saved already; delete some first`);
      return saved && { saved, created: false };
    };
    const repeated = earlier();
    if (repeated) return repeated;
    const [result] = await this.#run([request]);
    const savedAt = writeTime(this.#notebook.next.knownAt);
    return this.#decide(
      () =>
        earlier() ?? {
          saved: this.#write({ id, name, serial: this.#notebook.next.position, savedAt, request, result }),
          created: true,
        },
    );
  }

  /** Runs them again from one copy of the present state, and keeps the new results. */
  async rerun(ids: readonly string[], fields?: readonly string[]): Promise<SavedWhatIf[]> {
    const find = () => ids.map((id, index) => this.get(id, fields?.[index]));
    const results = await this.#run(
      find().map(({ request }) => request),
      fields,
    );
    return this.#decide(() => {
      const renewed = find().map((saved, index) => ({ ...saved, result: results[index] }));
      // One that is named twice is written once, or each note would keep yielding to the other.
      new Map(renewed.map((saved) => [saved.id, saved])).forEach((saved) => this.#write(saved));
      return renewed;
    });
  }

  rename(id: string, name: string): Promise<SavedWhatIf> {
    return this.#decide(() => this.#write({ ...this.get(id), name }));
  }

  remove(id: string): Promise<SavedWhatIf> {
    return this.#decide(() => {
      const saved = this.get(id);
      this.#notebook.write({ topic: TOPIC, key: id, yields: true });
      return saved;
    });
  }

  async #run(requests: readonly WhatIfRequest[], fields?: readonly string[]): Promise<SavedWhatIf["result"][]> {
    const answers = await this.#laboratory.tryAll(
      requests.map((request) => ({ ...request, limit: ROADS_KEPT })),
      fields,
    );
    return answers.map(kept);
  }

  #decide<Result>(decide: () => Result): Promise<Result> {
    return this.#turns.take(() => this.#journal.answer(decide));
  }

  #write(saved: SavedWhatIf): SavedWhatIf {
    this.#notebook.write({ topic: TOPIC, key: saved.id, body: saved, yields: true });
    return saved;
  }
}
