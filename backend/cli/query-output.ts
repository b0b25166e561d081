/** Rows on standard output. */
import { once } from "node:events";
import { csvLine } from "../formats/exports/csv.ts";
import { cellOf, headingsOf } from "../formats/rows/writing.ts";
import type { Column } from "../protocol/catalog.ts";
import type { Event } from "../protocol/events.ts";
import type { ResultRow } from "../protocol/queries.ts";
import { UsageError } from "./flags.ts";
import type { OutputFormat } from "./query-options.ts";

/** What a terminal would obey and not show, and what would turn the rest of a line round. */
const CONTROL = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
const WIDE = /[\p{Script=Han}\p{Script=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu;
/** A table's columns are as wide as its first rows need. */
const MEASURED_ROWS = 1000;
const WIDEST = 60;
const TIME_WIDTH = "2026-03-02T08:30:00.000Z".length;

/** Written as JSON would have them, so JSON stays valid. */
export const inert = (text: string) =>
  text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
const widthOf = (text: string) =>
  /^[ -~]*$/.test(text) ? text.length : [...text.replace(/\p{M}/gu, "").replace(WIDE, "..")].length;

export const tell = (message: string) => console.error(inert(message));
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A reader that has had enough, as `head` does, is no failure. */
export function endWithReader(): void {
  process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    if (code !== "EPIPE") console.error(`The output cannot be written: ${message}.`);
    process.exit(code === "EPIPE" ? 0 : 1);
  });
}

export async function print(text: string): Promise<void> {
  if (text !== "" && !process.stdout.write(text)) await once(process.stdout, "drain");
}

export function queryFault(
  cql: string,
  message: string,
  { line, column, suggestion }: { line: number; column: number; suggestion?: string },
): UsageError {
  const text = (cql.split(/\r\n|\n|\r/)[line - 1] ?? "").replaceAll("\t", " ");
  const start = Math.max(0, column - 1 - WIDEST);
  const [before, after] = [text.slice(start, column - 1), text.slice(column - 1, column + WIDEST)].map(inert);
  const lines = [
    `Line ${line}, column ${column}: ${message}`,
    `  ${before}${after}`,
    `  ${" ".repeat(widthOf(before))}^`,
    suggestion ?? [],
  ];
  return new UsageError(lines.flat().map(inert).join("\n"));
}

/** `own` are the columns that say when a row holds, or what happened to it. They come before the query's. */
export class Printer {
  readonly #format: OutputFormat;
  readonly #headings: string[];
  readonly #columns: readonly Column[];
  readonly #types: Column["type"][];
  #waiting: unknown[][] = [];
  #widths?: number[];
  #begun = false;

  constructor(format: OutputFormat, own: readonly Column[], columns: readonly Column[]) {
    const namesOf = (some: readonly Column[]) => some.map(({ name }) => name);
    this.#format = format;
    this.#headings = headingsOf(namesOf(own), namesOf(columns));
    this.#columns = columns;
    this.#types = [...own, ...columns].map(({ type }) => type);
  }

  add(own: unknown[], row: ResultRow = {}): void {
    this.#waiting.push([...own, ...this.#columns.map(({ name }) => (Object.hasOwn(row, name) ? row[name] : null))]);
  }

  /** Prints what was added, unless a table is better off measuring more of it first. */
  async offer(): Promise<void> {
    if (this.#waiting.length >= MEASURED_ROWS) await this.flush();
  }

  async flush(): Promise<void> {
    const rows = this.#waiting;
    const headed = this.#begun ? rows : [this.#headings, ...rows];
    [this.#waiting, this.#begun] = [[], true];
    const lines = {
      table: () => this.#table(headed),
      csv: () => headed.map(csvOf),
      ndjson: () => rows.map((row) => this.#json(row)),
    }[this.#format]();
    await print(lines.join(""));
  }

  #json(row: unknown[]): string {
    return `${inert(JSON.stringify(Object.fromEntries(this.#headings.map((name, i) => [name, row[i] ?? null]))))}\n`;
  }

  #table(rows: unknown[][]): string[] {
    const texts = rows.map((row) => row.map((value) => inert(String(cellOf(value) ?? ""))));
    const least = this.#widths ?? this.#types.map((type) => (type === "time" ? TIME_WIDTH : 0));
    const widths = least.map((width, i) =>
      texts.reduce((most, row) => Math.max(most, Math.min(WIDEST, widthOf(row[i]))), width),
    );
    if (!this.#widths)
      texts.splice(
        1,
        0,
        widths.map((width) => "-".repeat(width)),
      );
    this.#widths = widths;
    const padded = (text: string, i: number) => {
      const gap = " ".repeat(Math.max(0, widths[i] - widthOf(text)));
      return this.#types[i] === "number" ? gap + text : text + gap;
    };
    return texts.map((row) => `${row.map(padded).join("  ").trimEnd()}\n`);
  }
}

/** A file gets its text as it is. */
function csvOf(row: unknown[]): string {
  const line = csvLine(row.map(cellOf)).slice(0, -2);
  return `${process.stdout.isTTY ? inert(line) : line || '""'}\n`;
}

export const timeColumns = (...names: string[]): Column[] => names.map((name) => ({ name, type: "time" }));

/** Prints events. A retraction is shown with the row that it changes, which is kept until it is final. */
export class EventPrinter {
  readonly #printer: Printer;
  readonly #showsCtis: boolean;
  readonly #open = new Map<string, { end: string | null; payload: ResultRow }>();

  constructor(format: OutputFormat, columns: readonly Column[]) {
    // People can do without a line each second, and without ids, but a program that folds the events cannot.
    this.#showsCtis = format !== "table";
    const own = ["event", ...(this.#showsCtis ? ["event_id"] : [])].map((name): Column => ({ name, type: "text" }));
    this.#printer = new Printer(format, [...own, ...timeColumns("start", "end", "new_end")], columns);
  }

  reset(): void {
    this.#open.clear();
    this.#add("reset", null, [null, null, null]);
  }

  async print(events: readonly Event[]): Promise<void> {
    for (const event of events) {
      if (event.kind === "cti") {
        for (const [id, { end }] of this.#open) if (end !== null && end < event.time) this.#open.delete(id);
        if (this.#showsCtis) this.#add("cti", null, [event.time, null, null]);
        continue;
      }
      const { kind, id, start, end } = event;
      const [payload, newEnd] =
        kind === "insert" ? [event.payload, null] : [this.#open.get(id)?.payload ?? {}, event.newEnd];
      if (newEnd === start) this.#open.delete(id);
      else this.#open.set(id, { end: kind === "insert" ? end : newEnd, payload });
      this.#add(kind, id, [start, end, newEnd], payload);
    }
    await this.#printer.flush();
  }

  #add(kind: string, id: string | null, times: (string | null)[], payload?: ResultRow): void {
    this.#printer.add(this.#showsCtis ? [kind, id, ...times] : [kind.padEnd("retract".length), ...times], payload);
  }
}
