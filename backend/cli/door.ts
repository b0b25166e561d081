import type { RequestListener, ServerResponse } from "node:http";
import { setTimeout } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import { policyHeaders } from "../server/access/policy.ts";
import { sendProblem } from "../server/problems.ts";

const PATIENCE_MS = 10_000;

/** Answers for a server that is alive and takes no requests. */
export function turningAway(reason: string): RequestListener {
  return (request, response) => {
    response.setHeaders(new Headers(policyHeaders()));
    if (request.url === "/healthz") response.setHeader("content-type", "application/json").end('{"status":"ok"}');
    else sendProblem(response, new Problem("unavailable", reason));
  };
}

/** A feed has no end to wait for. Its reader comes back with a cursor. */
const isFeed = (response: ServerResponse) => String(response.getHeader("content-type")).startsWith("text/event-stream");

/** Lets requests through until it is closed, and knows which are still being answered. */
export class Door {
  readonly #inside = new Set<ServerResponse>();
  #app: RequestListener;

  constructor(app: RequestListener) {
    this.#app = app;
  }

  readonly listener: RequestListener = (request, response) => {
    // A restore is what closes the door, so it cannot be waited for.
    if (request.url !== "/v1/restore") this.#inside.add(response.once("close", () => this.#inside.delete(response)));
    this.#app(request, response);
  };

  /** Turns new requests away, and gives those in flight a while to finish. */
  async close(reason: string): Promise<void> {
    const refuse = turningAway(reason);
    this.#app = (request, response) => refuse(request, response.setHeader("connection", "close"));
    const inFlight = [...this.#inside];
    const isBusy = () => inFlight.some((response) => this.#inside.has(response) && !isFeed(response));
    for (const until = performance.now() + PATIENCE_MS; isBusy() && performance.now() < until;) await setTimeout(20);
    for (const response of inFlight) if (this.#inside.has(response)) response.destroy();
  }
}
