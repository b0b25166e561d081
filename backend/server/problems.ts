import type { ServerResponse } from "node:http";
import type { Logger } from "pino";
import { Problem } from "../protocol/problem.ts";

export const MOST_BODY_MB = 8;

/** What a caller is told about an error. One that is our own fault is logged, and its details stay here. */
export function problemOf(error: unknown, log: Logger): Problem {
  if (error instanceof Problem) return error;
  // Express and its body parser mark the errors that are the request's fault with a status.
  const { type, status = 500, message } = error as Error & { type?: string; status?: number };
  if (type === "entity.too.large") return new Problem("too-large", `body: is over the limit of ${MOST_BODY_MB} MB`);
  if (type === "entity.parse.failed") return new Problem("invalid-request", `body: is not valid JSON (${message})`);
  if (status < 500) return new Problem("invalid-request", `${error instanceof URIError ? "path" : "body"}: ${message}`);
  log.error({ err: error }, "A request failed");
  return new Problem("internal", "the server failed; its log has the cause");
}

export function sendProblem(response: ServerResponse, problem: Problem): void {
  const details = problem.toJSON();
  response.writeHead(details.status, {
    "content-type": "application/problem+json",
    ...(problem.code === "unauthorized" && { "www-authenticate": 'Bearer realm="Forelane"' }),
    ...(problem.retryAfterS !== undefined && { "retry-after": String(problem.retryAfterS) }),
  });
  response.end(JSON.stringify(details));
}
