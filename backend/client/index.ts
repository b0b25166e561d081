/** The client, for Node and browsers: `import { Forelane } from "forelane/client"`. It loads no schema, only their types. */
export { ForelaneError } from "./error.ts";
export { Forelane } from "./forelane.ts";
export type * from "./requests.ts";
export type { Ending, Row, SubscribeOptions, Subscription, Topic } from "./subscription.ts";
export type { ClientOptions, Method, RequestOptions, Search } from "./transport.ts";

export type { ClockReading } from "../protocol/clock.ts";
export type { Correction } from "../protocol/corrections.ts";
export type { DemandSummary, DemandZone, MatrixCell, ProfilePeriod } from "../protocol/demand.ts";
export type { Detector, Reading, ReadingsTaken } from "../protocol/detectors.ts";
export type { FlowSeries, SegmentFlows, TurnFlows } from "../protocol/flows.ts";
export type { TableImport } from "../protocol/table-imports.ts";
export type { Delivery, Event } from "../protocol/events.ts";
export type { Incident } from "../protocol/incidents.ts";
export type { Key, NewKey } from "../protocol/keys.ts";
export type { Occupancy, Timeline } from "../protocol/occupancy.ts";
export type { ProblemCode, ProblemDetails } from "../protocol/problem.ts";
export type { Query, Result } from "../protocol/queries.ts";
export type { Comparison, SavedWhatIf } from "../protocol/saved-what-ifs.ts";
export type { WhatIf } from "../protocol/what-if.ts";
export type { IntentBody, ReportBody, Suggestion, Trip, TripPage, TripSummary } from "../protocol/trips.ts";
export type { Position } from "../protocol/values.ts";
export type { Board, FleetVehicle, NewPairing, Shift, VehicleRequest } from "../protocol/vehicles.ts";
