import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Trip } from "../../trips/trip.ts";

function changedBetween(before: MapEdits, after: MapEdits): Set<SegmentIndex> {
  const [was, is] = [before, after].map(
    ({ segments, bannedTurns }) =>
      new Map([
        ...segments.map((edit) => [JSON.stringify(edit), edit.segment] as const),
        ...bannedTurns.map((turn) => [String(turn), turn[0]] as const),
      ]),
  );
  return new Set([...was, ...is].flatMap(([key, segment]) => (was.has(key) && is.has(key) ? [] : segment)));
}

/** The trips on whose way the map has changed, and those that an earlier change had moved or left with no way. */
export function tripsCorrected(before: MapEdits, after: MapEdits, trips: Iterable<Trip>, now: number): string[] {
  const changed = changedBetween(before, after);
  if (changed.size === 0) return [];
  const disturbed: { id: string; at: number }[] = [];
  for (const { id, plan, ended, reason, noRoute } of trips) {
    if (ended || plan.arriveAt <= now) continue;
    const met = plan.bookings(changed).find(({ exitAt }) => exitAt >= now);
    if (met ?? noRoute ?? reason === "map") disturbed.push({ id, at: met?.enterAt ?? plan.departAt });
  }
  // Those nearest to it have the fewest ways round, and choose first.
  return disturbed.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1)).map(({ id }) => id);
}
