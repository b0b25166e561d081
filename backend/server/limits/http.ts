import express, { type ErrorRequestHandler, type Request, type RequestHandler, type Response } from "express";
import { checkNesting } from "../../protocol/nesting.ts";
import { Problem } from "../../protocol/problem.ts";
import { admissionOf } from "../access/http.ts";
import type { Keyring } from "../access/keyring.ts";
import { MOST_BODY_MB } from "../problems.ts";
import { COST, SLOWEST_BODY_MS } from "./allowances.ts";
import { DEMANDS } from "./demands.ts";
import type { Limiter, Release } from "./limiter.ts";

const statedBytes = ({ headers }: Request) => Number(headers["content-length"] ?? 0);
const costOfBody = (bytes: number) => Math.floor(Math.max(0, bytes) / COST.bodyBytes);

function untilAnswered(response: Response, release: Release): void {
  if (response.destroyed) release();
  else response.once("close", release);
}

/** Refuses a body by the length that it states, before any of it is read. */
export function checkLength(request: Request, mostMb: number): void {
  if (statedBytes(request) > mostMb * 2 ** 20)
    throw new Problem("too-large", `body: is over the limit of ${mostMb} MB`);
}

/** Any content type is read as JSON, since `curl -d` calls it a form. */
export function readingJson(limiter: Limiter): RequestHandler {
  const read = express.json({
    type: () => true,
    strict: false,
    limit: `${MOST_BODY_MB}mb`,
    // A body that is packed, or sent in chunks, is longer than it has paid for.
    verify(request, response, { length }) {
      const { caller } = admissionOf(response as Response);
      limiter.spend(caller, costOfBody(length - statedBytes(request as Request)), request);
    },
  });
  return async (request, response, next) => {
    checkLength(request, MOST_BODY_MB);
    let deadline: NodeJS.Timeout | undefined;
    const failure = await new Promise<unknown>((resolve) => {
      const giveUp = () => {
        response.set("connection", "close");
        resolve(new Problem("too-slow", `body: has not arrived whole within ${SLOWEST_BODY_MS / 1000} s`));
      };
      if (!admissionOf(response).caller.local) deadline = setTimeout(giveUp, SLOWEST_BODY_MS);
      read(request, response, resolve);
    });
    clearTimeout(deadline);
    if (!failure) checkNesting(request.body, "body");
    next(failure);
  };
}

/** Comes straight after `admitting`, and so sees only the refusals of keys that were shown. */
export function limitingWrongKeys(limiter: Limiter): ErrorRequestHandler {
  return (error, request, _, next) => next(limiter.refusalOf(error, request));
}

/** All that comes before a route's own handler, with the cheapest refusal first. */
export function limiting(
  limiter: Limiter,
  action: string,
  guarded: RequestHandler,
  read?: RequestHandler,
  keyring?: Keyring,
): RequestHandler[] {
  const { free, rationed, waits, holds, cost } = DEMANDS.get(action) ?? {};
  const pay: RequestHandler = (request, response, next) => {
    const { caller } = admissionOf(response);
    limiter.spend(caller, (free ? 0 : 1) + costOfBody(statedBytes(request)), request);
    next();
  };
  const hold: RequestHandler = (_, response, next) => {
    if (holds) untilAnswered(response, limiter.hold(admissionOf(response).caller, holds));
    next();
  };
  const wait: RequestHandler = async (request, response, next) => {
    const { caller } = admissionOf(response);
    if (cost) limiter.spend(caller, Math.max(0, cost(request) - 1), request);
    if (waits) await limiter.backlog.turn(waits, caller.local ?? false);
    // A booking is made all the same, as it would have been had it not had to wait.
    if (waits !== "bookings") return void (response.destroyed || next());
    untilAnswered(response, limiter.holdBooking(caller, (Object(request.body) as { id?: unknown }).id));
    next();
  };
  const ration: RequestHandler = (request, response, next) => {
    const { caller, refusal } = admissionOf(response);
    if (rationed === "erasure" && !refusal) limiter.spendErasure(caller);
    if (rationed === "sign-in") {
      const { key } = Object(request.body) as { key?: unknown };
      const holder = typeof key === "string" ? keyring?.holderOf(key.trim()) : undefined;
      if (holder?.key && !holder.trip) limiter.spendSignIn(holder.key.id);
      else limiter.spendWrongKey(request);
    }
    next();
  };
  const handlers = [pay, guarded, holds && hold, read, rationed && ration, (waits ?? cost) && wait];
  return handlers.filter((handler) => handler !== undefined);
}
