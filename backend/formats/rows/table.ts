/** A file whose columns are known fields, under whatever headings people give them. */
import { setImmediate } from "node:timers/promises";
import type { Rejection } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { MOST_REJECTED_ROWS } from "../../protocol/row-imports.ts";
import type { TableImport, TableQuery } from "../../protocol/table-imports.ts";
import { Id } from "../../protocol/values.ts";
import { plain } from "../imports/columns.ts";
import { TOTAL } from "../imports/csv.ts";
import { option, quoted, refusal, RowError } from "../imports/sheet.ts";
import { isShort } from "../imports/sizes.ts";
import { cellReader, isNothing, textOf, type CellReader } from "./cells.ts";
import type { Entry } from "./entry.ts";
import { headingOf } from "./layout.ts";
import { ROW_NOUNS, type RowFile } from "./row-file.ts";

/** For each field, patterns of headings in lower case without punctuation or units. An earlier pattern wins. */
export type Fields<Field extends string> = Record<Field, readonly string[]>;

const MOST_LISTED = 20;

export const listed = (names: readonly string[]) =>
  names.slice(0, MOST_LISTED).map(quoted).join(", ") + (names.length > MOST_LISTED ? " and more" : "");

function namedHeadings<Field extends string>(file: RowFile, fields: Field[], { column = [] }: TableQuery) {
  return new Map(
    [column].flat().map((pair) => {
      const [, name = "", heading = ""] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      const field = fields.find((one) => plain(one) === plain(name));
      if (field) return [field, heading.trim() && headingOf(file, heading.trim(), "column")];
      const cause = `must be FIELD=HEADING, with one of the fields ${fields.join(", ")}`;
      throw new Problem("invalid-request", `column: ${quoted(pair)} ${cause}`);
    }),
  );
}

function headingsOf<Field extends string>(file: RowFile, patterns: Fields<Field>, options: TableQuery) {
  const fields = Object.keys(patterns) as Field[];
  const found = namedHeadings(file, fields, options);
  const keysOf = (heading: string) =>
    [heading, heading.replace(/\(.*?\)|\[.*?\]/g, "")].map((text) => plain(text).replace(/(utc|gmt|local)$/, ""));
  for (const field of fields.filter((one) => !found.has(one))) {
    const free = file.headings.filter((heading) => isShort(heading) && ![...found.values()].includes(heading));
    const [first, second]: (string | undefined)[] =
      patterns[field]
        .map((pattern) => new RegExp(`^(${pattern})$`))
        .map((pattern) => free.filter((heading) => keysOf(heading).some((key) => pattern.test(key))))
        .find(({ length }) => length > 0) ?? [];
    if (first && second) {
      const remedy = `rename one, or choose with ${option("column", `${field}=HEADING`)}`;
      throw refusal(`has two columns for ${field}, ${quoted(first)} and ${quoted(second)}; ${remedy}`);
    }
    if (first) found.set(field, first);
  }
  return new Map([...found].filter(([, heading]) => heading));
}

/** Reads cells by field, names a faulty one as the file does, and keeps the account of the rows. */
export class Table<Field extends string> {
  readonly file: RowFile;
  readonly warnings = new Set<string>();
  readonly #options: TableQuery;
  readonly #headings: Map<Field, string>;
  readonly #rejections: Rejection[] = [];
  #rejected = 0;

  constructor(file: RowFile, fields: Fields<Field>, options: TableQuery) {
    this.file = file;
    this.#options = options;
    this.#headings = headingsOf(file, fields, options);
  }

  get noun(): string {
    return ROW_NOUNS[this.file.format];
  }

  heading(field: Field): string | undefined {
    return this.#headings.get(field);
  }

  has(field: Field): boolean {
    return this.#headings.has(field);
  }

  /** Refuses the file unless it has one of the fields. */
  need(...fields: Field[]): void {
    if (fields.some((field) => this.has(field))) return;
    const remedy = `add one, or name yours with ${option("column", `${fields[0]}=HEADING`)}`;
    throw refusal(`has no column for ${fields.join(" or ")}, only ${listed(this.file.headings)}; ${remedy}`);
  }

  warnOfUnread(): void {
    const unread = this.file.headings.filter((heading) => ![...this.#headings.values()].includes(heading));
    if (unread.length > 0) this.warnings.add(`Not read: ${listed(unread)}.`);
  }

  fault(field: Field, cause: string): RowError {
    return new RowError(`${this.heading(field) ?? field}: ${cause}`);
  }

  /** Undefined if the cell is empty. */
  value<Value>({ cells }: Entry, field: Field, read: (cell: unknown) => Value): Value | undefined {
    const cell = cells.get(this.heading(field) ?? "");
    try {
      return isNothing(cell) ? undefined : read(cell);
    } catch (error) {
      throw error instanceof RowError ? this.fault(field, error.message) : error;
    }
  }

  required<Value>(entry: Entry, field: Field, read: (cell: unknown) => Value): Value {
    const value = this.value(entry, field, read);
    if (value === undefined) throw this.fault(field, "is empty");
    return value;
  }

  /** As it is written, since a zone may well be called NA. */
  text({ cells }: Entry, field: Field): string | undefined {
    return textOf(cells.get(this.heading(field) ?? "") ?? "").trim() || undefined;
  }

  id(entry: Entry, field: Field): string {
    const cell = entry.cells.get(this.heading(field) ?? "");
    if (typeof cell === "number" && Math.abs(cell) > Number.MAX_SAFE_INTEGER)
      throw this.fault(field, "has lost digits; a number so long must be in quotes");
    const text = this.text(entry, field);
    const { data, error } = Id.safeParse(text);
    if (error) throw this.fault(field, text === undefined ? "is empty" : error.issues[0].message);
    return data;
  }

  /** A reader of the numbers under a heading, by the decimal mark that the file shows. */
  async numbers(heading = "", file = this.file): Promise<(cell: unknown) => number> {
    const read: CellReader = await cellReader(file, heading, "number", this.#options, "UTC");
    return (cell) => read(cell) as number;
  }

  /** Calls `read` for each row but those of totals, and notes the rows that it or the format rejects. */
  async each(read: (entry: Entry) => void, idField?: Field): Promise<void> {
    for await (const batch of this.file.batches) {
      for (const entry of batch) {
        if (TOTAL.test(textOf(entry.cells.get(this.file.headings[0]) ?? ""))) continue;
        this.attempt(entry.row, idField && this.text(entry, idField), () => {
          if (entry.fault) throw new RowError(entry.fault);
          read(entry);
        });
      }
      await setImmediate();
    }
  }

  /** A `Problem` rejects the row too, unless it says that the file as a whole is too large. */
  attempt(row: number, id: string | undefined, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof RowError || (error instanceof Problem && error.code !== "too-large"))) throw error;
      if (this.#rejected++ < MOST_REJECTED_ROWS)
        this.#rejections.push({ row, id: id?.slice(0, 128), cause: error.message });
    }
  }

  /** For a file that replaces another, which it must not do with nothing. */
  refuseIfEmpty(taken: number, things: string): void {
    if (taken > 0) return;
    const first = this.#rejections.at(0);
    throw refusal(`has no ${things} that can be used${first ? `; in ${this.noun} ${first.row}, ${first.cause}` : ""}`);
  }

  outcome(taken: number): TableImport {
    return {
      format: this.file.format,
      dryRun: this.#options.dryRun,
      taken,
      rejected: this.#rejected,
      rejections: this.#rejections.toSorted((a, b) => a.row - b.row),
      warnings: [...this.warnings],
    };
  }
}
