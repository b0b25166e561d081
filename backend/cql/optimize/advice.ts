import type { Measured } from "../../stream/runtime/description.ts";
import type { Relation } from "../plan/relation.ts";

/** What the optimizer goes by, and where it says why it did what it did. */
export interface Advice {
  measured?: Measured;
  notes: Set<string>;
}

/**
 * Whether its result depends on its input's ids, or on how the input is cut into rows, and not only on what holds at
 * each instant. What lies below such a step is planned from the text alone: without measurements, and without regard
 * to what lies above. So a sample is the same sample after a restart, and under any filter.
 */
export function seesRows(relation: Relation): boolean {
  if (relation.kind === "window") return relation.window.kind === "rows";
  return relation.kind === "sample" || (relation.kind === "stream" && relation.streamer === "rstream");
}
