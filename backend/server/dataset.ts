import { Problem } from "../protocol/problem.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";

/** The data set that a query asks about instead of the log, if it names one. */
export function datasetOf({ dataset, knownAt }: { dataset?: string; knownAt?: number }, imports?: ImportDesk) {
  if (dataset === undefined) return undefined;
  if (knownAt !== undefined) throw new Problem("invalid-request", "knownAt: a data set has no earlier beliefs");
  if (!imports) throw new Problem("not-found", `dataset: there is no data set "${dataset}"`);
  return { summary: imports.dataset(dataset, "dataset"), replay: imports.replay(dataset, "dataset") };
}
