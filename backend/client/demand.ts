/** The client's calls about undeclared traffic, detectors and flows. */
import type { DemandSummary, DemandZones, Matrix, Profile } from "../protocol/demand.ts";
import type { Deleted, Detector, Detectors, DetectorStatus, Readings, ReadingsTaken } from "../protocol/detectors.ts";
import type { FlowSeries, SegmentFlows, TurnFlows } from "../protocol/flows.ts";
import type { TableImport } from "../protocol/table-imports.ts";
import type * as Requests from "./requests.ts";
import type { Method, RequestOptions, Search } from "./transport.ts";

interface Server {
  request<Answer>(method: Method, path: string, options?: RequestOptions): Promise<Answer>;
}

type Part = "zones" | "profile" | "matrix";
/** A text is the file's content. */
type Content = string | Uint8Array | Blob;
type Span = { from: string | number; to: string | number };
/** `column` is by field, as `{ count: "Antal" }`. The others are the options of the route. */
type FileOptions = { column?: Record<string, string> } & Record<string, Search[string] | Record<string, string>>;

function upload(server: Server, path: string, file: Content, { column = {}, ...search }: FileOptions = {}) {
  const body = typeof file === "string" ? new TextEncoder().encode(file) : file;
  const columns = Object.entries(column).map((pair) => `column=${encodeURIComponent(pair.join("="))}`);
  const others = Object.entries(search as Search).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(String(value))}`,
  );
  return server.request<TableImport>("POST", `${path}?${[...columns, ...others].join("&")}`, {
    body,
    repeatable: true,
  });
}

const pathOf = (id: string, more = "") => `/v1/detectors/${encodeURIComponent(id)}${more}`;

export const demandOf = (server: Server) => ({
  import: (part: Part, file: Content, options?: FileOptions) => upload(server, `/v1/demand/${part}`, file, options),
  summary: () => server.request<DemandSummary>("GET", "/v1/demand"),
  zones: async () => (await server.request<DemandZones>("GET", "/v1/demand/zones")).zones,
  profile: async () => (await server.request<Profile>("GET", "/v1/demand/profile")).periods,
  matrix: (search: Requests.MatrixFilter = {}) => server.request<Matrix>("GET", "/v1/demand/matrix", { search }),
  remove: (part: Part) => server.request<DemandSummary>("DELETE", `/v1/demand/${part}`, { repeatable: true }),
});

export const detectorsOf = (server: Server) => ({
  register: (body: Requests.DetectorBody) =>
    server.request<Detector>("POST", "/v1/detectors", { body, repeatable: true }),
  import: (file: Content, options?: FileOptions) => upload(server, "/v1/detectors/import", file, options),
  get: (id: string) => server.request<Detector>("GET", pathOf(id)),
  list: async (search: { status?: DetectorStatus | "dead" } = {}) =>
    (await server.request<Detectors>("GET", "/v1/detectors", { search })).detectors,
  remove: (id: string) => server.request<Detector>("DELETE", pathOf(id)),
  /** One that is refused is among the `rejections`, and does not stop the others. */
  send: (readings: Requests.ReadingBody[]) =>
    server.request<ReadingsTaken>("POST", "/v1/readings", { body: { readings }, repeatable: true }),
  importReadings: (file: Content, options?: FileOptions) => upload(server, "/v1/readings/import", file, options),
  readings: async (id: string, search: Partial<Span> = {}) =>
    (await server.request<Readings>("GET", pathOf(id, "/readings"), { search })).readings,
  removeReadings: (id: string, search: Span) => server.request<Deleted>("DELETE", pathOf(id, "/readings"), { search }),
});

export const flowsOf = (server: Server) => ({
  during: (search: Requests.FlowFilter = {}) => server.request<SegmentFlows>("GET", "/v1/flows", { search }),
  series: (search: Requests.FlowSeriesFilter) => server.request<FlowSeries>("GET", "/v1/flows/series", { search }),
  turns: (search: Requests.TurnFilter) => server.request<TurnFlows>("GET", "/v1/flows/turns", { search }),
});
