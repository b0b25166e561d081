import { Problem } from "../protocol/problem.ts";
import type { Stop } from "../protocol/queries.ts";

export function stoppedBy({ kind, message }: Stop): Problem {
  return new Problem("query-stopped", `the query ${kind === "failed" ? "has" : "was"} ${kind}: ${message}`);
}
