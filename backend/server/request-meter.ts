import type { Request, RequestHandler } from "express";
import type { Logger } from "pino";
import { Counter, Histogram, type Registry } from "prom-client";
import type { Admission } from "./access/http.ts";

const OSRM_SERVICE = /^\/(route|nearest|table|match)\//;
/** What nginx writes for a client that left before it was answered. */
const CLIENT_LEFT = 499;

/** One of a fixed few, whatever was asked for: a URL may hold a position, an id or a token. */
function patternOf(request: Request, status: number): string {
  const { path } = (request.route ?? {}) as { path?: string | RegExp };
  if (typeof path === "string") return path;
  const service = path && OSRM_SERVICE.exec(request.originalUrl)?.[1];
  if (service) return `/${service}/v1/:profile/:coordinates`;
  return status < 400 && request.method !== "OPTIONS" ? "page" : "other";
}

/** Counts and times every request, and writes a line for each to `log` if there is one. */
export function meteringRequests(registry: Registry, log?: Logger): RequestHandler {
  const registers = [registry];
  const requests = new Counter({
    name: "forelane_http_requests_total",
    help: "Requests answered, by the pattern of their route",
    labelNames: ["method", "route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: "forelane_http_request_seconds",
    help: "From a request's headers to the end of its answer",
    labelNames: ["method", "route"],
    buckets: [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10],
    registers,
  });
  return (request, response, next) => {
    const begun = performance.now();
    response.once("close", () => {
      const ms = performance.now() - begun;
      const status = response.headersSent ? response.statusCode : CLIENT_LEFT;
      const [{ method }, route] = [request, patternOf(request, status)];
      requests.inc({ method, route, status });
      durations.observe({ method, route }, ms / 1000);
      const keyId = (response.locals as Partial<Admission>).caller?.key?.id;
      log?.info({ route: `${method} ${route}`, status, durationMs: Math.round(ms * 10) / 10, keyId }, "Request");
    });
    next();
  };
}
