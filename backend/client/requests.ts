/** What a caller writes, as the server's own schemas read it. */
import type { z } from "zod";
import type { CorrectionEdit, CorrectionRequest, CorrectionsQuery } from "../protocol/corrections.ts";
import type { CrowdRequest } from "../protocol/crowds.ts";
import type { MatrixQuery } from "../protocol/demand.ts";
import type { DetectorRequest, ReadingRequest } from "../protocol/detectors.ts";
import type { FlowSeriesQuery, FlowsQuery, TurnsQuery } from "../protocol/flows.ts";
import type { BottlenecksQuery, ForecastQuery } from "../protocol/forecast.ts";
import type { FileImportQuery } from "../protocol/imports.ts";
import type { IncidentEdit, IncidentRequest, IncidentsQuery, IncidentStatus } from "../protocol/incidents.ts";
import type { KeyRequest } from "../protocol/keys.ts";
import type { OccupancyQuery, TimelineQuery } from "../protocol/occupancy.ts";
import type { OutcomeCsvQuery, OutcomeQuery } from "../protocol/outcome.ts";
import type { QueryRequest, ResultQuery, RunRequest } from "../protocol/queries.ts";
import type { SaveRequest } from "../protocol/saved-what-ifs.ts";
import type { WhatIfRequest } from "../protocol/what-if.ts";
import type { DeparturesRequest, RoutesRequest, Status, TripsQuery } from "../protocol/trips.ts";
import type { Position } from "../protocol/values.ts";
import type { ShiftQuery, StopExportQuery, StopsQuery } from "../protocol/vehicles.ts";

/** A URL holds these as text, and a caller has them as numbers and lists. */
interface Natural<State> {
  limit: number;
  offset: number;
  stepS: number;
  mostSegments: number;
  dryRun: boolean;
  wait: boolean;
  /** By field, as `{ dwell: "Minuter" }`. */
  column: Record<string, string>;
  intervalS: number;
  bbox: readonly [west: number, south: number, east: number, north: number];
  status: State | readonly State[];
}
type Written<Schema, State = never> = {
  [Field in keyof z.input<Schema>]: Field extends keyof Natural<State> ? Natural<State>[Field] : z.input<Schema>[Field];
};

export type RoutesBody = z.input<typeof RoutesRequest>;
export type TripFilter = Written<typeof TripsQuery, Status>;
export type OccupancyFilter = Written<typeof OccupancyQuery>;
export type TimelineFilter = Written<typeof TimelineQuery>;
export type ForecastFilter = Written<typeof ForecastQuery>;
export type BottleneckFilter = Written<typeof BottlenecksQuery>;
export type DeparturesBody = z.input<typeof DeparturesRequest>;
export type PlaceSearch = ({ q: string; near?: Position } | { at: Position }) & { limit?: number };
export type ImportOptions = Written<typeof FileImportQuery>;
export type IncidentBody = z.input<typeof IncidentRequest>;
export type IncidentChange = z.input<typeof IncidentEdit>;
export type IncidentFilter = Written<typeof IncidentsQuery, z.infer<typeof IncidentStatus>>;
export type CorrectionBody = z.input<typeof CorrectionRequest>;
export type CorrectionChange = z.input<typeof CorrectionEdit>;
export type CorrectionFilter = z.input<typeof CorrectionsQuery>;
export type WhatIfBody = z.input<typeof WhatIfRequest>;
export type SavedWhatIfBody = z.input<typeof SaveRequest>;
export type CrowdBody = z.input<typeof CrowdRequest>;
export type OutcomeFilter = Written<typeof OutcomeQuery>;
export type OutcomeCsvFilter = Written<typeof OutcomeCsvQuery>;
export type QueryBody = z.input<typeof QueryRequest>;
export type RunBody = Written<typeof RunRequest>;
export type ResultSpan = Written<typeof ResultQuery>;
export type MatrixFilter = Written<typeof MatrixQuery>;
export type DetectorBody = z.input<typeof DetectorRequest>;
export type ReadingBody = z.input<typeof ReadingRequest>;
export type FlowFilter = Written<typeof FlowsQuery>;
export type FlowSeriesFilter = Written<typeof FlowSeriesQuery>;
export type TurnFilter = Written<typeof TurnsQuery>;
export type ShiftFilter = z.input<typeof ShiftQuery>;
export type StopFilter = z.input<typeof StopExportQuery>;
export type StopSearch = Omit<z.input<typeof StopsQuery>, "limit"> & { limit?: number };
export type KeyBody = z.input<typeof KeyRequest>;
