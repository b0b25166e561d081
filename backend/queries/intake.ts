import { z } from "zod";
import type { Value } from "../cql/catalog.ts";
import { SourceRow, type RowsTaken } from "../protocol/catalog.ts";
import { Geometry } from "../protocol/geometry.ts";
import { attempt, parse, Problem } from "../protocol/problem.ts";
import { Time, writeTime } from "../protocol/values.ts";
import { same } from "../stream/state/same.ts";
import type { Notebook } from "../traffic/notebook.ts";
import { Turns } from "../traffic/turns.ts";
import { DAY_MS } from "../trips/trip.ts";
import type { SavedRow, SavedSource } from "./notes.ts";
import type { Shelves } from "./shelves.ts";

const MOST_AHEAD_MS = 30 * DAY_MS;
const MOST_KEY_LENGTH = 128;

const CELLS = {
  number: z.number(),
  text: z.string(),
  boolean: z.boolean(),
  time: Time,
  geometry: z.preprocess((given) => (Array.isArray(given) ? { type: "Point", coordinates: given } : given), Geometry),
};

type Given = Omit<SourceRow, "values"> & { values: Value[] };
type Outcome = "taken" | "adjusted" | "dropped";

function readRow({ columns, name: source }: SavedSource, given: unknown): Given {
  const { values = {}, ...row } = parse(SourceRow, given, "row");
  const stray = Object.keys(values).find((name) => !columns.some((column) => column.name === name));
  if (stray !== undefined) {
    throw new Problem(
      "invalid-request",
      `values.${stray.slice(0, 100)}: ${source} has only ${columns.map(({ name }) => name).join(", ")}`,
    );
  }
  const cellOf = ({ name, type }: (typeof columns)[number]) => {
    const value = Object.hasOwn(values, name) ? values[name] : null;
    const cell = value === null ? { data: null } : attempt(CELLS[type], value);
    if (cell.data !== undefined) return cell.data;
    throw new Problem("invalid-request", `values.${name}: ${cell.error.issues[0].message}`);
  };
  return { ...row, values: columns.map(cellOf) };
}

/** Takes the rows of users' streams and tables into the log. A bad row is refused alone. */
export class Intake {
  readonly #notebook: Notebook;
  readonly #shelves: Shelves;
  readonly #late = new Map<string, number>();
  /** What was read of an element must still be true when it is written. */
  readonly #turns = new Turns();

  constructor(notebook: Notebook, shelves: Shelves) {
    this.#notebook = notebook;
    this.#shelves = shelves;
  }

  lateRows({ topic }: SavedSource): number {
    return this.#late.get(topic) ?? 0;
  }

  publish(name: string, given: readonly unknown[]): Promise<RowsTaken> {
    return this.#turns.take(async () => {
      const source = this.#shelves.source(name);
      const result: RowsTaken = { taken: 0, adjusted: 0, dropped: 0, refused: [] };
      const attempt = <Answer>(row: number, work: () => Answer) => {
        try {
          return work();
        } catch (error) {
          if (!(error instanceof Problem) || error.code === "unavailable") throw error;
          return void result.refused.push({ row, error: error.toJSON() });
        }
      };
      let rows = given.flatMap((one, index) => {
        const row = attempt(index, () => readRow(source, one));
        return row ? [{ row, index }] : [];
      });
      const outcomes = new Map<number, Outcome | undefined>();
      // In a cluster the CTI may pass a row on its way. It is then decided again, and so are the later ones of its id.
      while (rows.length > 0) {
        const ids = rows.flatMap(({ row }) => row.id ?? []);
        const stored = ids.length > 0 ? await this.#notebook.read<SavedRow>(source.topic, ids) : [];
        const known = new Map(stored.map(({ note }) => [note.key, note.body]));
        const put = (row: Given) =>
          source.kind === "table" ? this.#putRow(source, row) : this.#putElement(source, row, known);
        const verdicts = rows.map(({ row, index }) => {
          const { result: outcome, kept } = this.#notebook.propose(() => attempt(index, () => put(row)));
          kept.catch(() => {}); // A later row may throw before it is awaited.
          outcomes.set(index, outcome);
          return kept;
        });
        const [kept, overtaken] = [await Promise.all(verdicts), new Set<string | undefined>()];
        rows = rows.filter(({ row: { id }, index }, at) => {
          if (!kept[at]) overtaken.add(id);
          return !kept[at] || (id !== undefined && overtaken.has(id) && outcomes.get(index) !== undefined);
        });
      }
      await this.#notebook.settled();
      for (const outcome of outcomes.values()) if (outcome) result[outcome]++;
      result.refused.sort((a, b) => a.row - b.row);
      return { ...result, taken: result.taken + result.adjusted };
    });
  }

  #putRow({ topic, columns, key: column }: SavedSource & { kind: "table" }, row: Given): Outcome {
    if ((row.id ?? row.at) !== undefined) {
      throw new Problem(
        "invalid-request",
        `${row.id === undefined ? "at" : "id"}: a table's row goes by its ${column}, and holds from now`,
      );
    }
    const value = row.values[columns.findIndex(({ name }) => name === column)] as string | number | boolean | null;
    if (value === null) throw new Problem("invalid-request", `values.${column}: is required, since it is the key`);
    const key = String(value);
    if (key.length > MOST_KEY_LENGTH)
      throw new Problem("invalid-request", `values.${column}: a key has at most ${MOST_KEY_LENGTH} characters`);
    this.#notebook.write({ topic, key, body: row.delete ? undefined : ({ values: row.values } satisfies SavedRow) });
    return "taken";
  }

  #putElement(
    { topic, late }: SavedSource & { kind: "stream" },
    row: Given,
    known: Map<string, SavedRow | undefined>,
  ): Outcome {
    const { knownAt: now, cti } = this.#notebook.next;
    if (row.delete && row.id === undefined)
      throw new Problem("invalid-request", "id: is required, to say which element to delete");
    // The padding keeps elements of one millisecond in their order of arrival, and no given id holds a line break.
    const key = row.id ?? `\n${this.#notebook.nextName.padStart(12, "0")}`;
    const before = known.get(key);
    const { values, at: givenAt = before?.givenAt ?? before?.at ?? now } = row;
    if (row.delete ? !before : before && (before.givenAt ?? before.at) === givenAt && same(before.values, values))
      return "taken";
    if (givenAt > now + MOST_AHEAD_MS)
      throw new Problem("too-far-ahead", `at: ${writeTime(givenAt)} is over 30 days ahead`);

    const isFinal = (before?.at ?? Infinity) < cti;
    const isLate = isFinal || (!row.delete && givenAt < cti);
    if (isLate) {
      this.#late.set(topic, (this.#late.get(topic) ?? 0) + 1);
      const cause = isFinal ? `id: the element "${key}" is` : `at: ${writeTime(givenAt)} is`;
      if (late === "refuse")
        throw new Problem("in-the-past", `${cause} before ${writeTime(cti)}, up to which all is final`);
      // To move the correction of a final element would count it twice.
      if (late === "drop" || isFinal) return "dropped";
    }
    const at = Math.max(givenAt, cti);
    const body = row.delete ? undefined : { values, at, ...(isLate && { givenAt }) };
    const changesFrom = Math.min(before?.at ?? Infinity, body?.at ?? Infinity);
    this.#notebook.write({ topic, key, body, until: at + 1, changesFrom });
    known.set(key, body);
    return isLate ? "adjusted" : "taken";
  }
}
