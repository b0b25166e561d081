import type { QueryResultRow } from "pg";
import { Problem } from "../protocol/problem.ts";
import type { Database } from "./database.ts";

/** What a caller is told of any statement that fails. The cause is for the server's log. */
export function unavailable(cause: unknown): never {
  throw new Problem("unavailable", "the store does not answer just now; try again", { cause });
}

export async function rowsOf<Row extends QueryResultRow>(
  { pool }: Pick<Database, "pool">,
  sql: string,
  values: unknown[],
): Promise<Row[]> {
  return (await pool.query<Row>(sql, values).catch(unavailable)).rows;
}
