/** The client's calls about undeclared traffic, detectors and flows. */
import type { DemandSummary, DemandZone, DemandZones, Matrix, Profile, ProfilePeriod } from "../protocol/demand.ts";
import type { Deleted, Detector, Detectors, DetectorStatus } from "../protocol/detectors.ts";
import type { Reading, Readings, ReadingsTaken } from "../protocol/detectors.ts";
import type { FlowSeries, SegmentFlows, TurnFlows } from "../protocol/flows.ts";
import type { TableImport } from "../protocol/table-imports.ts";
import type * as Requests from "./requests.ts";
import { pathOf, type Server } from "./transport.ts";
import { upload, type FileContent, type FileOptions } from "./upload.ts";

type Part = "zones" | "profile" | "matrix";
type Span = { from: string | number; to: string | number };

export const demandOf = (server: Server) => ({
  import: (part: Part, file: FileContent, options?: FileOptions): Promise<TableImport> =>
    upload(server, `/v1/demand/${part}`, file, options),
  summary: (): Promise<DemandSummary> => server.request("GET", "/v1/demand"),
  zones: async (): Promise<DemandZone[]> => (await server.request<DemandZones>("GET", "/v1/demand/zones")).zones,
  profile: async (): Promise<ProfilePeriod[]> => (await server.request<Profile>("GET", "/v1/demand/profile")).periods,
  matrix: (search: Requests.MatrixFilter = {}): Promise<Matrix> =>
    server.request("GET", "/v1/demand/matrix", { search }),
  remove: (part: Part): Promise<DemandSummary> => server.request("DELETE", `/v1/demand/${part}`, { repeatable: true }),
});

export const detectorsOf = (server: Server) => ({
  register: (body: Requests.DetectorBody): Promise<Detector> =>
    server.request("POST", "/v1/detectors", { body, repeatable: true }),
  import: (file: FileContent, options?: FileOptions): Promise<TableImport> =>
    upload(server, "/v1/detectors/import", file, options),
  get: (id: string): Promise<Detector> => server.request("GET", pathOf("detectors", id)),
  list: async (search: { status?: DetectorStatus | "dead" } = {}): Promise<Detector[]> =>
    (await server.request<Detectors>("GET", "/v1/detectors", { search })).detectors,
  remove: (id: string): Promise<Detector> => server.request("DELETE", pathOf("detectors", id)),
  /** One that is refused is among the `rejections`, and does not stop the others. */
  send: (readings: Requests.ReadingBody[]): Promise<ReadingsTaken> =>
    server.request("POST", "/v1/readings", { body: { readings }, repeatable: true }),
  importReadings: (file: FileContent, options?: FileOptions): Promise<TableImport> =>
    upload(server, "/v1/readings/import", file, options),
  readings: async (id: string, search: Partial<Span> = {}): Promise<Reading[]> =>
    (await server.request<Readings>("GET", pathOf("detectors", id, "/readings"), { search })).readings,
  removeReadings: (id: string, search: Span): Promise<Deleted> =>
    server.request("DELETE", pathOf("detectors", id, "/readings"), { search }),
});

export const flowsOf = (server: Server) => ({
  during: (search: Requests.FlowFilter = {}): Promise<SegmentFlows> => server.request("GET", "/v1/flows", { search }),
  series: (search: Requests.FlowSeriesFilter): Promise<FlowSeries> =>
    server.request("GET", "/v1/flows/series", { search }),
  turns: (search: Requests.TurnFilter): Promise<TurnFlows> => server.request("GET", "/v1/flows/turns", { search }),
});
