/** What imports keep, beside the log. */
import type { Position } from "../../../routing/graph/geo.ts";
import type { Dataset, FileImportSummary, Rejection } from "../../protocol/imports.ts";

export interface ImportRecord {
  summary: FileImportSummary;
  /** From the last run that was finished. */
  dataset?: Dataset & { edition: string };
}

/** Says which import a row's trip belongs to. */
export interface Claim {
  /** The id in the row. */
  key: string;
  importId: string;
  /** From 1. It goes up when the row is booked again after its trip has been driven. */
  generation: number;
}

/** A matched drive, in terms that hold on any map. */
export interface Recording {
  /** Its place in its edition, from 1. */
  position: number;
  id: string;
  vehicle?: string;
  departAt: number;
  arriveAt: number;
  segments: string[];
  body: {
    /** The trace that it is all or a part of, and a digest of that trace's fixes. */
    trace: string;
    digest: string;
    start: Position;
    destination: Position;
    confidence: number;
    /** For each segment. */
    spans: [fromM: number, toM: number, exitAfterMs: number][];
  };
}

export interface RecordingSelection {
  edition: string;
  after: number;
  /** Those whose `[departAt, arriveAt]` touches `[from, to]`. */
  from?: number;
  to?: number;
  segments?: string[];
  vehicle?: string;
  id?: string;
}

export interface Archive {
  imports(): Promise<ImportRecord[]>;
  rejections(id: string): Promise<Rejection[]>;
  save(record: ImportRecord, rejections: Rejection[]): Promise<void>;

  claims(keys: string[]): Promise<Claim[]>;
  claimsOf(importId: string): Promise<Claim[]>;
  saveClaims(claims: Claim[]): Promise<void>;

  addRecordings(edition: string, recordings: Recording[]): Promise<void>;
  /** In order of position, a page at a time. */
  recordings(selection: RecordingSelection): AsyncIterable<Recording[]>;
  /** By trace. */
  digests(edition: string): Promise<Map<string, string>>;
  /** Deletes a trace's or a vehicle's trips from every edition, and says what each was. */
  eraseRecordings(whose: { id: string } | { vehicle: string }): Promise<{ edition: string; distanceM: number }[]>;
  keepEditions(editions: string[]): Promise<void>;
}
