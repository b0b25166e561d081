/** One row of a file, whatever its format. */
export interface Entry {
  /** Its row in a spreadsheet, its line, or its place in a list, from 1. */
  row: number;
  /** By heading. Those of a CSV file are all text, and an empty one is absent. */
  cells: ReadonlyMap<string, unknown>;
  /** Why the row could not be split into cells. */
  fault?: string;
}

/** Turns blocks of whole lines into entries. */
export interface Splitter {
  /** Those that the format states before its rows. */
  headings: readonly string[];
  delimiter?: string;
  take(block: string): Entry[];
  end(): Entry[];
}

export const faulty = (row: number, fault: string): Entry => ({ row, cells: new Map(), fault });
