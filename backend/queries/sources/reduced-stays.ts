/** A reduced trip's stays go through a scene as notes among the trips, one key for each stay. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { NoteRevision, Revision } from "../../traffic/log.ts";
import type { Recount } from "../../traffic/privacy/remnant-store.ts";
import type { Reading } from "./reading.ts";
import { TRIPS, type Version } from "./scene.ts";

export interface ReducedStay {
  segment: SegmentIndex;
  enterAt: number;
  exitAt: number;
}

/** What the topic of trips holds. */
export type Counted = Revision | NoteRevision<ReducedStay>;

export function noteOf({ id, plan, ...mark }: Recount): NoteRevision<ReducedStay> {
  const body = plan && { segment: plan.segmentOf(0), enterAt: plan.departAt, exitAt: plan.arriveAt };
  // No trip's id has a line break.
  return { ...mark, note: { topic: TRIPS, key: `\n${id}`, body, until: plan?.arriveAt } };
}

/** A source that has no rows for reduced trips. */
export function ofWholeTrips(rows: Reading<Revision>["rows"]): Reading<Counted> {
  return {
    topic: TRIPS,
    rows: (version, next, span) =>
      version.record.trip ? rows(version as Version<Revision>, next as Version<Revision> | undefined, span) : [],
  };
}
