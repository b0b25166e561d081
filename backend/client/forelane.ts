import type { ClockReading } from "../protocol/clock.ts";
import type { Correction, CorrectionList } from "../protocol/corrections.ts";
import type { BookedCrowd, BookedCrowds } from "../protocol/crowds.ts";
import type { Comparison, SavedWhatIf, WhatIfList } from "../protocol/saved-what-ifs.ts";
import type { WhatIf } from "../protocol/what-if.ts";
import type { Bottlenecks, SegmentSpeeds } from "../protocol/forecast.ts";
import type { Incident, IncidentPage } from "../protocol/incidents.ts";
import type { Key, NewKey } from "../protocol/keys.ts";
import type { Occupancy, Timeline } from "../protocol/occupancy.ts";
import type { Outcome } from "../protocol/outcome.ts";
import type { Places } from "../protocol/places.ts";
import type { Query, Result, ResultRow } from "../protocol/queries.ts";
import type { BatchResults, IntentBody, ReportBody, Routes, Suggestion } from "../protocol/trips.ts";
import type { Departures, Trip, TripPage, TripSummary } from "../protocol/trips.ts";
import type { Board, FleetStops, FleetVehicle, NewPairing, Shift, VehicleRequest } from "../protocol/vehicles.ts";
import { Connection } from "./connection.ts";
import { demandOf, detectorsOf, flowsOf } from "./demand.ts";
import { addressesOf, importsOf } from "./imports.ts";
import type * as Requests from "./requests.ts";
import type { PayloadOf, SubscribeOptions, Subscription, Topic } from "./subscription.ts";
import { pathOf, Transport, type ClientOptions, type Method, type RequestOptions, type Search } from "./transport.ts";

type Detail = { detail?: "summary" | "full" };
type OfFleet = { fleet?: string };
type Rows<Row> = Omit<Result, "rows"> & { rows: Row[] };

const hasId = ({ id }: { id?: string }) => id !== undefined;

/** A Forelane server. A refusal is thrown as a `ForelaneError`. */
export class Forelane {
  readonly #url: string;
  readonly #options: ClientOptions;
  readonly #transport: Transport;
  readonly #connection: Connection;

  constructor(url: string | URL, options: ClientOptions = {}) {
    if (!/^https?:\/\//i.test(String(url)))
      throw new TypeError(`url: must begin with http:// or https://, and is "${String(url)}"`);
    this.#url = String(url).replace(/\/+$/, "");
    this.#options = options;
    this.#transport = new Transport(this.#url, options);
    this.#connection = new Connection(this.#url, options);
  }

  /** The same server with other options, such as a trip's token or a deadline. */
  with(options: ClientOptions): Forelane {
    return new Forelane(this.#url, { ...this.#options, ...options });
  }

  readonly trips = {
    book: (intent: IntentBody): Promise<Trip> => this.#post("/v1/trips", intent, hasId(intent)),
    /** Up to 1,000, in order. A trip that is refused has an `error`, and does not stop the others. */
    bookAll: async (trips: IntentBody[], search: Detail = {}): Promise<BatchResults["results"]> => {
      const options = { search, body: { trips }, repeatable: trips.every(hasId) };
      return (await this.request<BatchResults>("POST", "/v1/trips/batch", options)).results;
    },
    get: (id: string, search: { knownAt?: string | number } = {}): Promise<Trip> =>
      this.#get(pathOf("trips", id), search),
    list: (filter: Requests.TripFilter = {}): AsyncGenerator<Trip | TripSummary> =>
      this.#all("/v1/trips", filter, (page: TripPage) => page.trips),
    report: (id: string, report: ReportBody): Promise<Trip> =>
      this.#post(pathOf("trips", id, "/reports"), report, report.seq !== undefined),
    heartbeat: (id: string): Promise<Trip> => this.#post(pathOf("trips", id, "/heartbeat"), undefined, true),
    /** One page of the revisions made since a cursor. */
    revisions: (search: Detail & { after?: string; limit?: number } = {}): Promise<TripPage> =>
      this.#get("/v1/revisions", search),
  };

  /** An operator names the `fleet` whose vehicle it is. A fleet's key need not. */
  readonly vehicles = {
    board: (search: OfFleet = {}): Promise<Board> => this.#get("/v1/vehicles", search),
    stops: (search: Requests.StopSearch = {}): Promise<FleetStops> => this.#get("/v1/stops", search),
    save: (id: string, body: VehicleRequest = {}, search: OfFleet = {}): Promise<FleetVehicle> =>
      this.request("PUT", pathOf("vehicles", id), { body, search }),
    book: (id: string, body: Omit<IntentBody, "vehicle">, search: OfFleet = {}): Promise<Trip> =>
      this.request("POST", pathOf("vehicles", id, "/trips"), { body, search, repeatable: hasId(body) }),
    shift: (id: string, filter: Requests.ShiftFilter = {}): Promise<Shift> =>
      this.#get(pathOf("vehicles", id, "/shift"), filter),
    adopt: (id: string, tracker: string, search: OfFleet = {}): Promise<FleetVehicle> =>
      this.request("PUT", pathOf("vehicles", id, "/tracker"), { body: { tracker }, search }),
    release: (id: string, search: OfFleet = {}): Promise<FleetVehicle> =>
      this.request("DELETE", pathOf("vehicles", id, "/tracker"), { search }),
    pair: (id: string, search: OfFleet = {}): Promise<NewPairing> =>
      this.request("POST", pathOf("vehicles", id, "/pairing"), { search }),
    unpair: (id: string, search: OfFleet = {}): Promise<FleetVehicle> =>
      this.request("DELETE", pathOf("vehicles", id, "/pairing"), { search }),
    /** Planned against actual, as CSV. */
    exportStops: (search: Requests.StopFilter = {}): Promise<Response> =>
      this.fetch("GET", "/v1/exports/stops.csv", { search }),
  };

  readonly occupancy = {
    at: (filter: Requests.OccupancyFilter = {}): Promise<Occupancy> => this.#get("/v1/occupancy", filter),
    timeline: (filter: Requests.TimelineFilter): Promise<Timeline> => this.#get("/v1/occupancy/timeline", filter),
  };

  readonly forecast = {
    at: (filter: Requests.ForecastFilter = {}): Promise<SegmentSpeeds> => this.#get("/v1/forecast", filter),
    /** Jams, the costliest first. */
    bottlenecks: (filter: Requests.BottleneckFilter = {}): Promise<Bottlenecks> =>
      this.#get("/v1/forecast/bottlenecks", filter),
    /** The best time to leave within a window. */
    departures: (intent: Requests.DeparturesBody): Promise<Departures> =>
      this.#post("/v1/routes/departures", intent, true),
    /** What happened, beside what was forecast. */
    outcome: (filter: Requests.OutcomeFilter = {}): Promise<Outcome> => this.#get("/v1/forecast/outcome", filter),
    /** The same as CSV, with every road. */
    exportOutcome: (search: Requests.OutcomeCsvFilter = {}): Promise<Response> =>
      this.fetch("GET", "/v1/exports/outcome.csv", { search }),
  };

  readonly crowds = {
    /** The same `id` again changes its trips. With `wait: false` it answers at once, and `get` tells the progress. */
    book: (body: Requests.CrowdBody, search: { wait?: boolean } = {}): Promise<BookedCrowd> =>
      this.request("POST", "/v1/crowds", { body, search, repeatable: true }),
    get: (id: string): Promise<BookedCrowd> => this.#get(pathOf("crowds", id)),
    list: async (): Promise<BookedCrowds["crowds"]> => (await this.#get<BookedCrowds>("/v1/crowds")).crowds,
    withdraw: (id: string): Promise<BookedCrowd> => this.request("DELETE", pathOf("crowds", id)),
  };

  readonly incidents = {
    open: (incident: Requests.IncidentBody): Promise<Incident> =>
      this.#post("/v1/incidents", incident, hasId(incident)),
    get: (id: string): Promise<Incident> => this.#get(pathOf("incidents", id)),
    list: (filter: Requests.IncidentFilter = {}): AsyncGenerator<Incident> =>
      this.#all("/v1/incidents", filter, (page: IncidentPage) => page.incidents),
    edit: (id: string, body: Requests.IncidentChange): Promise<Incident> =>
      this.request("PATCH", pathOf("incidents", id), { body }),
    end: (id: string): Promise<Incident> => this.request("DELETE", pathOf("incidents", id)),
  };

  readonly corrections = {
    /** The same body again makes no second one. */
    make: (correction: Requests.CorrectionBody): Promise<Correction> => this.#post("/v1/corrections", correction, true),
    get: (id: string): Promise<Correction> => this.#get(pathOf("corrections", id)),
    list: async (filter: Requests.CorrectionFilter = {}): Promise<Correction[]> =>
      (await this.#get<CorrectionList>("/v1/corrections", filter)).corrections,
    edit: (id: string, body: Requests.CorrectionChange): Promise<Correction> =>
      this.request("PATCH", pathOf("corrections", id), { body }),
    withdraw: (id: string): Promise<Correction> => this.request("DELETE", pathOf("corrections", id)),
  };

  readonly whatIfs = {
    /** Runs it, and keeps nothing. */
    try: (request: Requests.WhatIfBody): Promise<WhatIf> => this.#post("/v1/what-if", request, true),
    save: (whatIf: Requests.SavedWhatIfBody): Promise<SavedWhatIf> => this.#post("/v1/what-ifs", whatIf, hasId(whatIf)),
    get: (id: string): Promise<SavedWhatIf> => this.#get(pathOf("what-ifs", id)),
    list: async (): Promise<WhatIfList["whatIfs"]> => (await this.#get<WhatIfList>("/v1/what-ifs")).whatIfs,
    rename: (id: string, name: string): Promise<SavedWhatIf> =>
      this.request("PATCH", pathOf("what-ifs", id), { body: { name } }),
    rerun: (id: string): Promise<SavedWhatIf> => this.#post(pathOf("what-ifs", id, "/run"), undefined, true),
    remove: (id: string): Promise<SavedWhatIf> => this.request("DELETE", pathOf("what-ifs", id)),
    /** With `rerun`, all are first run again from one copy of the present state. */
    compare: (ids: string[], { rerun = false } = {}): Promise<Comparison> =>
      this.#post("/v1/what-if/comparison", { ids, rerun }, true),
  };

  /** `Row` is the caller's word for the query's columns, and is not checked. */
  readonly queries = {
    register: (query: Requests.QueryBody): Promise<Query> => this.#post("/v1/queries", query, hasId(query)),
    get: (id: string): Promise<Query> => this.#get(pathOf("queries", id)),
    list: async (): Promise<Query[]> => (await this.#get<{ queries: Query[] }>("/v1/queries")).queries,
    result: <Row = ResultRow>(id: string, span: Requests.ResultSpan = {}): Promise<Rows<Row>> =>
      this.#get(pathOf("queries", id, "/result"), span),
    run: <Row = ResultRow>(query: Requests.RunBody): Promise<Rows<Row>> => this.#post("/v1/queries/run", query, true),
    remove: (id: string): Promise<Query> => this.request("DELETE", pathOf("queries", id)),
  };

  readonly imports = importsOf(this);
  readonly addresses = addressesOf(this);
  readonly demand = demandOf(this);
  readonly detectors = detectorsOf(this);
  readonly flows = flowsOf(this);

  readonly keys = {
    create: (key: Requests.KeyBody): Promise<NewKey> => this.#post("/v1/keys", key, false),
    list: async (): Promise<Key[]> => (await this.#get<{ keys: Key[] }>("/v1/keys")).keys,
    revoke: (id: string): Promise<Key> => this.request("DELETE", pathOf("keys", id)),
  };

  /** Best first, and not booked. */
  async routes(intent: Requests.RoutesBody): Promise<Suggestion[]> {
    return (await this.#post<Routes>("/v1/routes", intent, true)).routes;
  }

  /** The streets, addresses and places that fit `q`, or that are nearest to `at`. */
  places(search: Requests.PlaceSearch): Promise<Places> {
    return this.#get("/v1/places", search);
  }

  clock(): Promise<ClockReading> {
    return this.#get("/v1/clock");
  }

  /** Moves a manual clock forward, and resolves once all work due by then is done. */
  setClock(now: string | number): Promise<ClockReading> {
    return this.request("PUT", "/v1/clock", { body: { now } });
  }

  /** Resolves once the first events have been folded. It then keeps itself up to date until it is closed. */
  subscribe<Subject extends Topic>(
    topic: Subject,
    options: SubscribeOptions<PayloadOf<Subject>> = {},
  ): Promise<Subscription<PayloadOf<Subject>>> {
    return this.#connection.subscribe(topic, options);
  }

  /** Any route that answers JSON. */
  request<Answer = unknown>(method: Method, path: string, options: RequestOptions = {}): Promise<Answer> {
    return this.#transport.send(method, path, options, (response) => response.json() as Promise<Answer>);
  }

  /** Any route, with its answer unread: an export, a tile. */
  fetch(method: Method, path: string, options: RequestOptions = {}): Promise<Response> {
    return this.#transport.send(method, path, options, (response) => response);
  }

  #get<Answer>(path: string, search?: Search): Promise<Answer> {
    return this.request("GET", path, { search });
  }

  #post<Answer>(path: string, body: unknown, repeatable: boolean): Promise<Answer> {
    return this.request("POST", path, { body, repeatable });
  }

  async *#all<Page extends { cursor: string }, Item>(path: string, search: Search, itemsOf: (page: Page) => Item[]) {
    for (let { after } = search; ;) {
      const page = await this.#get<Page>(path, { ...search, after });
      if (itemsOf(page).length === 0) return;
      yield* itemsOf(page);
      after = page.cursor;
    }
  }
}
