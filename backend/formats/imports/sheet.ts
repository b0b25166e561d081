import type { FileImport } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Field } from "./fields.ts";

/** A field that is empty is absent. */
export type Cells = Partial<Record<Field, string>>;

export interface Row {
  row: number;
  cells: Cells;
  /** Parts of a trip that JSON gave in the API's own form. */
  given?: Record<string, unknown>;
  /** Why the row could not be split into cells. */
  fault?: string;
}

/** Every format is first brought to this form, so that all of them get the same readers of times and positions. */
export interface Sheet {
  format: FileImport["format"];
  rows: Row[];
  /** What the file calls each field that it has. */
  headings: Cells;
  /** The headings of the other columns, each with its first value. */
  unread: Map<string, string>;
}

/** A fault that rejects one row. */
export class RowError extends Error {}

/** A fault that refuses the whole file. */
export const refusal = (cause: string) => new Problem("invalid-request", `body: ${cause}`);

export const quoted = (text: string) => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

/** How a message names an option, for those at a terminal and for those who upload. */
export function option(flag: string, values: string): string {
  return `--${flag} ${values} (in a URL, ${flag.replace(/-./g, (part) => part[1].toUpperCase())}=)`;
}
