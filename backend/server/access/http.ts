import type { Request, RequestHandler, Response } from "express";
import { Problem } from "../../protocol/problem.ts";
import type { Caller } from "./caller.ts";
import type { Gate } from "./gate.ts";
import { refuseBeliefs, type Guard } from "./guard.ts";
import { RULES } from "./rules.ts";

const PATH_KEY = /^\/k\/([^/?]*)(?=\/)/;

/** What `admitting` has found out. */
export interface Admission {
  caller: Caller;
  /** `/k/KEY`, if the URL began with that, for the links in an answer. */
  prefix: string;
  /** The id of what the request has made, for the audit log. */
  made?: string;
  /** To be thrown once the request has been read, so that a malformed one is told of that first. */
  refusal?: Problem;
}

export const admissionOf = (response: Response) => response.locals as Admission;

/** A link from elsewhere may lead to a page, which then calls from its own origin. */
const opensPage = ({ method, headers, path }: Request) =>
  method === "GET" &&
  headers["sec-fetch-dest"] !== "iframe" &&
  /^\/(|drive(\/.*)?|docs\/?|fleet|index\.html)$/.test(path);

/** Finds out who calls. A key in the path is taken out of the URL here, before anything can log it. */
export function admitting(gate: Gate): RequestHandler {
  return (request, response, next) => {
    const [prefix = "", pathKey] = PATH_KEY.exec(request.url) ?? [];
    request.url = request.originalUrl = request.url.slice(prefix.length);
    const { headers, method } = request;
    // A key in the path is all that such a request is trusted for, so any page may send it.
    const shared = pathKey !== undefined ? "*" : gate.admits(headers.origin) ? headers.origin : undefined;
    response.vary("origin");
    if (shared) response.set({ "access-control-allow-origin": shared, "access-control-expose-headers": "*" });
    else if (!opensPage(request)) gate.checkSite(headers);
    if (shared && method === "OPTIONS") {
      response.status(204).set({
        "access-control-allow-methods": "GET, POST, PUT, PATCH, DELETE",
        "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
        "access-control-max-age": "600",
      });
      return void response.end();
    }
    Object.assign(response.locals, { caller: gate.identify({ headers, pathKey }), prefix } satisfies Admission);
    next();
  };
}

/** Comes before the body is read. A body or an answer that is still on its way when its key is revoked is broken off. */
export function guarding(guard: Guard, { keyring }: Gate, action: string, streams = false): RequestHandler {
  return async (request, response, next) => {
    const admission = admissionOf(response);
    const { caller } = admission;
    const id = request.params.id as string | undefined;
    await guard.allow(caller, action, id).catch((error: unknown) => {
      if (!(error instanceof Problem && error.code === "trip-gone")) throw error;
      admission.refusal = error;
    });
    if (caller.leastCount !== undefined && RULES.get(action)?.counts) {
      refuseBeliefs(caller, request.query.knownAt);
      response.set("forelane-least-count", String(caller.leastCount));
    }
    const lasts = caller.key !== undefined && (streams || !request.complete);
    const onRevoked = (ended: string) =>
      (ended === caller.key?.id || ended === caller.session) && (streams || !request.complete) && response.destroy();
    if (lasts) keyring?.on("revoked", onRevoked);
    response.once("close", () => {
      if (lasts) keyring?.off("revoked", onRevoked);
      if (response.statusCode < 300) guard.audit(caller, action, id ?? admission.made);
    });
    next();
  };
}
