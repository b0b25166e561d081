import type { Span } from "../graph/roads.ts";

/** The same drive, with one span wherever a segment was driven in several parts, as after a stop or a report. */
export function joinSpans(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const { segment, fromM, toM } of spans) {
    const last = joined.at(-1);
    if (last?.segment === segment && last.toM === fromM) last.toM = toM;
    else joined.push({ segment, fromM, toM });
  }
  return joined;
}
