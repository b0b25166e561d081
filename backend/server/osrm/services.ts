/** OSRM's HTTP API, for clients that were written against it. */
import { Router, type ErrorRequestHandler, type Request, type RequestHandler } from "express";
import { RouteError } from "../../../routing/search/routes.ts";
import { OsrmError } from "../../protocol/osrm.ts";
import { Problem } from "../../protocol/problem.ts";
import type { OsrmParts } from "./inquiry.ts";
import { matchService } from "./match.ts";
import { nearestService } from "./nearest.ts";
import { routeService } from "./route.ts";
import { tableService } from "./table.ts";
import { readUrl, type OsrmUrl } from "./url.ts";

type Service = (parts: OsrmParts, url: OsrmUrl) => object | Promise<object>;

const SERVICES = new Map(
  Object.entries<Service>({ route: routeService, nearest: nearestService, table: tableService, match: matchService }),
);

/** Our services' paths, and any other in OSRM's form, so that its client is told in its own terms what is missing. */
const PATHS = /^\/(?:(?:route|nearest|table|match)(?:\/|$)|[a-z]+\/v\d+\/)/;

/** As OSRM sends them. Which pages get this far is for the gate to say. */
const HEADERS = { "access-control-allow-origin": "*", "cache-control": "no-store" };

function answer(parts: OsrmParts, { path, url }: Request): object | Promise<object> {
  const name = path.split("/")[1];
  const service = SERVICES.get(name);
  if (service) return service(parts, readUrl(url));
  throw new OsrmError("InvalidService", `there is no ${name} service, only ${[...SERVICES.keys()].join(", ")}`);
}

function refusalOf(error: unknown): OsrmError {
  if (error instanceof OsrmError) return error;
  if (!(error instanceof RouteError)) throw error;
  return new OsrmError(
    error.code === "off-map" ? "NoSegment" : "NoRoute",
    `coordinate ${error.waypoint} ${error.message}`,
  );
}

/** A refusal of the server's own, such as for a key or a rate. OSRM's clients show `message`, and know no `detail`. */
class Explained extends Problem {
  override toJSON() {
    const hint = this.code === "unauthorized" ? "; a key of the role osrm may also stand in the URL, as /k/KEY" : "";
    return { ...super.toJSON(), message: this.message + hint };
  }
}

export const explainToOsrmClients: ErrorRequestHandler = (error, { path }, _, next) =>
  next(
    error instanceof Problem && PATHS.test(path)
      ? new Explained(error.code, error.message, { retryAfterS: error.retryAfterS })
      : error,
  );

export function osrmServices(parts: OsrmParts, ...before: RequestHandler[]): Router {
  return Router().all(PATHS, ...before, async (request, response) => {
    response.set(HEADERS);
    if (request.method === "OPTIONS") return void response.status(204).end();
    if (request.method !== "GET" && request.method !== "HEAD") {
      const message = `these services take GET, not ${request.method}`;
      return void response.status(405).set("allow", "GET").json({ code: "InvalidUrl", message });
    }
    try {
      response.json({ code: "Ok", ...(await answer(parts, request)) });
    } catch (error) {
      const { code, message } = refusalOf(error);
      response.status(400).json({ code, message });
    }
  });
}
