/** What queries keep in the log. These shapes are a stored format. */
import type { Value } from "../cql/catalog.ts";
import type { Column, SourceRequest, View } from "../protocol/catalog.ts";
import type { Area } from "../protocol/geometry.ts";
import type { QueryRequest } from "../protocol/queries.ts";

export const ZONES = "zone";

/** What compiling found out, so that it can be told without compiling again. */
export interface Outline {
  kind: "stream" | "relation";
  columns: Column[];
  /** The views and sources that it reads, which cannot be deleted under it. */
  uses: string[];
}

/** A registered query. */
export interface Standing extends Outline {
  id: string;
  /** As last edited. */
  request: QueryRequest;
  /** A digest of the request as it first came, to tell a retry from a clash of ids. */
  declaration: string;
  createdAt: number;
  from: number;
  /** Its region, with a zone as it was at the time. */
  area?: Area;
}

export type SavedView = View & Outline;

/** A stream or table of the user's. Its rows have a topic of their own, so one made under an old name starts empty. */
export type SavedSource = SourceRequest & { topic: string };

export interface SavedZone {
  name: string;
  geometry: Area;
  savedAt: number;
}

export interface SavedRow {
  values: Value[];
  /** For a stream's element: its time, and the one it came with if it was late. */
  at?: number;
  givenAt?: number;
}

export interface Definitions {
  sources: SavedSource[];
  views: SavedView[];
}
