import type { Revision } from "../log.ts";

/** What the trips add up to during a range of time. */
export interface Census {
  /** Trips whose departure is in the range, and those of them that were not cancelled before it. */
  bookings: number;
  departures: number;
  lost: number;
  drivingMs: number;
}

/** The revisions after a trip's first, by who made them. */
export interface RevisionCounts {
  reports: number;
  advice: number;
}

export interface DeviationSelection {
  /** Positions in `(after, upTo]`. */
  after: number;
  upTo: number;
  reasons: readonly string[];
  limit: number;
}

/** The questions about the log that its store can answer without handing over every plan. */
export interface Chronicle {
  census(from: number, to: number, asOf: number): Promise<Census>;
  /** By the minute since 1970 in which they became known, during `[from, to)`. */
  revisionCounts(from: number, to: number, asOf: number): Promise<Map<number, RevisionCounts>>;
  /** Newest first. */
  deviations(selection: DeviationSelection): Promise<{ before: Revision; after: Revision }[]>;
  /** A part of a trip's revisions, oldest first, and how many it has in all. */
  revisionsOf(id: string, asOf: number, skip: number, limit: number): Promise<{ total: number; part: Revision[] }>;
}
