/** Where something stands in a query's text, counted from 1. */
export interface Place {
  line: number;
  column: number;
}

export const BEGINNING: Place = { line: 1, column: 1 };

/** A fault in a query. Compiling throws nothing else. */
export class CqlError extends Error {
  override readonly name = "CqlError";
  readonly line: number;
  readonly column: number;
  readonly suggestion?: string;

  constructor(message: string, at: Place, suggestion?: string, options?: ErrorOptions) {
    super(message, options);
    this.line = at.line;
    this.column = at.column;
    this.suggestion = suggestion;
  }
}

/** What was thrown, in words. An extension may throw anything. */
export function reasonOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
