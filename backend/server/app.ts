import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from "express";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import { z } from "zod";
import { packageRoot, version } from "../package-root.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { Id } from "../protocol/values.ts";
import type { AddressFinder } from "../addresses/address-finder.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Garage } from "../traffic/vehicles/garage.ts";
import { Gate } from "./access/gate.ts";
import { Guard } from "./access/guard.ts";
import { admissionOf, admitting, guarding } from "./access/http.ts";
import { policyHeaders } from "./access/policy.ts";
import { keepingUp } from "./cluster-endpoints.ts";
import { crowdEndpoints } from "./crowd-endpoints.ts";
import { correctionEndpoints } from "./correction-endpoints.ts";
import { Created, type Call, type Endpoint } from "./endpoint.ts";
import { exportEndpoints } from "./export-endpoints.ts";
import { forecastEndpoints } from "./forecast-endpoints.ts";
import { importEndpoints } from "./import-endpoints.ts";
import { incidentEndpoints } from "./incident-endpoints.ts";
import { keyEndpoints } from "./key-endpoints.ts";
import { limiting, limitingWrongKeys, readingJson } from "./limits/http.ts";
import { Limiter } from "./limits/limiter.ts";
import { mapEndpoints, type MapLabel } from "./map-endpoints.ts";
import { metricsOf } from "./metrics.ts";
import { occupancyEndpoints } from "./occupancy-endpoints.ts";
import { openApiDocument } from "./openapi.ts";
import { measureDevices, openDevices, osmandEndpoints } from "./osmand-endpoints.ts";
import type { OsrmParts } from "./osrm/inquiry.ts";
import { explainToOsrmClients, osrmServices } from "./osrm/services.ts";
import { packAnswers } from "./packed-answers.ts";
import { problemOf, sendProblem } from "./problems.ts";
import { meteringRequests } from "./request-meter.ts";
import { serviceEndpoints } from "./service-endpoints.ts";
import { speedEndpoints } from "./speed-endpoints.ts";
import { sendStreamed, Streamed } from "./streamed.ts";
import { suggestionEndpoints } from "./suggestion-endpoints.ts";
import { tileEndpoints } from "./tile-endpoints.ts";
import { tripEndpoints } from "./trip-endpoints.ts";
import { passStream, readRawUpload, readUpload } from "./upload.ts";
import { viewEndpoints } from "./view-endpoints.ts";
import { whatIfEndpoints } from "./what-if-endpoints.ts";

export interface AppParts extends Pick<OsrmParts, "router"> {
  traffic: Traffic;
  label: MapLabel;
  log: Logger;
  /** Without it there are no routes for files, and no data sets. */
  imports?: ImportDesk;
  /** Without it a sheet of stops needs coordinates. */
  addresses?: AddressFinder;
  /** The routes that need more than the traffic: a store of their own, the map's file, the server's addresses. */
  more?: Endpoint[];
  /** Hears of each tracker, and says which vehicle has adopted it. */
  garage?: Garage;
  /** Default: no keys, and only callers on this machine. */
  gate?: Gate;
  /** The sockets should have the same one. */
  limiter?: Limiter;
  /** Adds the metrics of what lies beyond the traffic. */
  measure?: (registry: Registry) => void;
  /** Where to write a line for each request. Default: nowhere. */
  requestLog?: Logger;
}

const NO_QUERY = z.strictObject({});

/** Made when first asked for, since most routes never ask. */
function departureOf(response: Response): () => AbortSignal {
  let signal: AbortSignal | undefined;
  return () => {
    if (signal) return signal;
    const controller = new AbortController();
    if (response.destroyed) controller.abort();
    else response.once("close", () => response.writableFinished || controller.abort());
    return (signal = controller.signal);
  };
}

function callOf(
  request: Request,
  response: Response,
  { params, query = NO_QUERY, body }: Endpoint,
): Call<unknown, unknown> {
  const departure = departureOf(response);
  const { caller, prefix } = admissionOf(response);
  return {
    id: request.params.id === undefined ? "" : parse(Id, request.params.id, "id"),
    params: params && parse(params, { ...request.params }, "path"),
    query: parse(query, request.query, "query"),
    body: body && parse(body, request.body),
    acceptLanguage: request.get("accept-language"),
    header: (name) => request.get(name),
    setHeader: (name, value) => void response.set(name, value),
    caller,
    origin: `${request.get("x-forwarded-proto") === "https" ? "https" : request.protocol}://${request.get("host")}${prefix}`,
    get signal() {
      return departure();
    },
  };
}

function answering(endpoint: Endpoint): RequestHandler {
  return async (request, response) => {
    const call = callOf(request, response, endpoint);
    const { refusal } = admissionOf(response);
    if (refusal) throw refusal;
    try {
      const reply = await endpoint.handle(call);
      response.set("cache-control", "no-store");
      if (reply instanceof Created) admissionOf(response).made = (reply.answer as { id?: string }).id;
      if (reply instanceof Streamed) await sendStreamed(reply, response, call.signal);
      else if (reply instanceof Created) response.status(201).location(reply.location).json(reply.answer);
      else response.json(reply);
    } catch (error) {
      // Work that was given up because its client left is no failure, and there is nobody to tell.
      if (!((error as Error | undefined)?.name === "AbortError" && call.signal.aborted)) throw error;
    }
  };
}

function answeringOnce(endpoint: Endpoint): RequestHandler {
  let made: Promise<{ packed: Buffer; etag: string }> | undefined;
  const make = async (call: Call<unknown, unknown>) => {
    const packed = await promisify(gzip)(JSON.stringify(await endpoint.handle(call)), { level: 3 });
    return { packed, etag: `W/"${createHash("sha1").update(packed).digest("base64url")}"` };
  };
  return async (request, response) => {
    const call = callOf(request, response, endpoint);
    const { packed, etag } = await (made ??= make(call));
    response.type("json").vary("accept-encoding").set({ etag, "cache-control": "no-cache" });
    if (request.acceptsEncodings("gzip")) response.set("content-encoding", "gzip").send(packed);
    else response.send(await promisify(gunzip)(packed));
  };
}

/** The HTTP interface and the pages. */
export function createApp(parts: AppParts): Express {
  const { traffic, router, label, log, imports, more = [], gate = new Gate() } = parts;
  const devices = openDevices(traffic, router, log);
  const endpoints = [
    ...tripEndpoints(traffic, gate.keyring),
    ...(gate.keyring ? keyEndpoints(gate.keyring) : []),
    ...correctionEndpoints(traffic),
    ...whatIfEndpoints(traffic),
    ...incidentEndpoints(traffic),
    ...suggestionEndpoints(traffic),
    ...forecastEndpoints(traffic),
    ...occupancyEndpoints(traffic, imports),
    ...(imports ? importEndpoints(traffic, imports, parts.addresses) : []),
    ...(imports ? crowdEndpoints(traffic, imports) : []),
    ...exportEndpoints(traffic, imports),
    ...tileEndpoints(traffic, label, imports),
    ...osmandEndpoints(traffic, devices, parts.garage),
    ...speedEndpoints(traffic),
    ...mapEndpoints(traffic.atlas, label),
    ...viewEndpoints(traffic, imports),
    ...more,
    ...serviceEndpoints(traffic),
  ];
  const metrics = metricsOf(traffic);
  measureDevices(devices, metrics);
  parts.measure?.(metrics);
  const app = express().disable("x-powered-by").disable("etag").use(packAnswers);
  app.use(meteringRequests(metrics, parts.requestLog));
  const policy = policyHeaders(label.backdrops);
  app.use((_, response, next) => {
    response.set(policy);
    next();
  });
  const { limiter = new Limiter(traffic) } = parts;
  if (traffic.journal.defers) app.use(keepingUp(traffic.journal));
  app.use(admitting(gate), limitingWrongKeys(limiter));
  const guard = new Guard(traffic, log);

  const before = (action: string, read?: RequestHandler, streams?: boolean) =>
    limiting(limiter, action, guarding(guard, gate, action, streams), read, gate.keyring);
  const readJson = readingJson(limiter);
  for (const endpoint of endpoints) {
    const read =
      endpoint.upload === "stream"
        ? passStream
        : endpoint.upload === "bytes"
          ? readRawUpload
          : endpoint.upload
            ? readUpload
            : readJson;
    const guarded = before(`${endpoint.method.toUpperCase()} ${endpoint.path}`, read, endpoint.produces !== undefined);
    app[endpoint.method](endpoint.path, ...guarded, (endpoint.unchanging ? answeringOnce : answering)(endpoint));
  }
  for (const { path } of endpoints) {
    const allow = endpoints.flatMap((other) => (other.path === path ? other.method.toUpperCase() : [])).join(", ");
    // Not `app.all`, which compiles a pattern for each of some thirty methods.
    app.route(path).all((request, response) => {
      response.set({ allow });
      throw new Problem("method-not-allowed", `${request.path} takes ${allow}, not ${request.method}`);
    });
  }
  let document: object | undefined;
  app.get("/openapi.json", ...before("GET /openapi.json"), (_, response) =>
    response.json((document ??= openApiDocument(endpoints, version))),
  );
  app.get("/metrics", ...before("GET /metrics"), async (_, response) =>
    response.type(metrics.contentType).send(await metrics.metrics()),
  );
  app.use(
    osrmServices(
      {
        graph: traffic.atlas.roads,
        router,
        atlas: traffic.atlas,
        now: () => traffic.dispatcher.now,
        outlook: () => traffic.lookout.forecast,
      },
      ...before("GET osrm"),
    ),
    explainToOsrmClients,
  );
  app.use(express.static(join(packageRoot, "dist/frontend"), { extensions: ["html"] }));

  app.use((request) => {
    throw new Problem("not-found", `there is nothing at ${request.path}; /openapi.json lists the routes`);
  });
  // Express knows it by its four parameters. Its own handler would print the error, past the log's filter.
  // oxlint-disable-next-line no-unused-vars
  const refuse: ErrorRequestHandler = (error, _, response, _next) => {
    if (!response.headersSent) return sendProblem(response, problemOf(error, log));
    log.error({ err: error }, "An answer was broken off");
    response.destroy();
  };
  return app.use(refuse);
}
