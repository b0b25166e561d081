import type { Fix } from "../../../routing/matching/matcher.ts";
import type { FileImport, Rejection } from "../../protocol/imports.ts";
import type { OwnedIntent } from "../../trips/trip.ts";

export interface TripRow {
  row: number;
  /** A row with no id of its own has one made from what it says. */
  intent: OwnedIntent & { id: string };
  /** Of a round: the row of each of its legs. */
  stopRows?: number[];
}

export interface Trace {
  /** Where it begins in the file. */
  row: number;
  id: string;
  vehicle?: string;
  /** Each has its time. */
  fixes: Fix[];
}

/** What a user's file holds, whatever its format. */
export type Contents = Pick<FileImport, "format" | "warnings"> & { rejections: Rejection[] } & (
    | { kind: "trips"; trips: TripRow[]; stops?: number }
    | { kind: "traces"; traces: Trace[] }
  );
