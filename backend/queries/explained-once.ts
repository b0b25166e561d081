import { Problem } from "../protocol/problem.ts";

/** For an EXPLAIN that is to be saved or streamed. */
export const explainedOnce = () =>
  new Problem("invalid-query", "cql: EXPLAIN is answered once; send it to /v1/queries/run");
