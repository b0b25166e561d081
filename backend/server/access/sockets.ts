import type { IncomingMessage } from "node:http";
import type { Logger } from "pino";
import type { Server, ServerOptions, Socket } from "socket.io";
import { Problem } from "../../protocol/problem.ts";
import type { Limiter } from "../limits/limiter.ts";
import { problemOf } from "../problems.ts";
import type { Caller } from "./caller.ts";
import type { Gate } from "./gate.ts";
import type { Guard } from "./guard.ts";
import { policyHeaders } from "./policy.ts";

/** A session expires with no event, so its sockets look for themselves. */
const CHECK_SESSION_MS = 600_000;
/** The audit log gets an id before the message has been read. */
const MOST_ID_LENGTH = 256;

export const callerOf = (socket: Pick<Socket, "data">) => (socket.data as { caller: Caller }).caller;

/** The name that the rules have for a message, and what it is about. */
function actionOf([name, request]: unknown[]): [action: string, id?: string] {
  if (name !== "subscribe") return [`socket ${String(name).slice(0, 40)}`];
  const { trip, query } = Object(request) as Record<string, unknown>;
  if (query !== undefined) return ["socket subscribe query", typeof query === "string" ? query : ""];
  return trip === undefined
    ? ["socket subscribe road"]
    : ["socket subscribe trip", typeof trip === "string" ? trip : ""];
}

/** A WebSocket is not held to a page's origin by the browser, so the server must see to that. */
export function socketOptions(gate: Gate): Partial<ServerOptions> {
  return {
    cors: { origin: (origin, answer) => answer(null, gate.admits(origin)) },
    allowRequest({ headers }: IncomingMessage, answer) {
      try {
        gate.checkSite(headers);
        answer(null, true);
      } catch (error) {
        answer((error as Error).message, false);
      }
    },
  };
}

/** Refuses a socket that has no valid key, holds each of its messages to the rules, and ends it with its key or session. */
export function guardSockets(sockets: Server, gate: Gate, guard: Guard, log: Logger, limiter?: Limiter): void {
  sockets.engine.on("headers", (headers: object) => Object.assign(headers, policyHeaders()));
  sockets.use((socket, next) => {
    const { headers, auth } = socket.handshake;
    try {
      const caller = gate.identify({ headers, key: typeof auth.key === "string" ? auth.key : undefined });
      if (caller.role === "nobody")
        throw new Problem("unauthorized", "key: is required; connect with `auth: { key }`, or sign in");
      socket.data = { caller };
      next();
    } catch (error) {
      const problem = problemOf(limiter?.refusalOf(error, socket.request) ?? error, log);
      next(Object.assign(new Error(problem.message), { data: problem.toJSON() }));
    }
  });

  sockets.on("connection", (socket) => {
    const caller = callerOf(socket);
    if (caller.key) void socket.join(`key ${caller.key.id}`);
    if (caller.session) {
      void socket.join(`key ${caller.session}`);
      const check = setInterval(() => gate.keyring?.stillHolds(caller) || socket.disconnect(true), CHECK_SESSION_MS);
      socket.on("disconnect", () => clearInterval(check));
    }
    // One at a time, so that a message that needs a look in the store is not overtaken.
    let last = Promise.resolve();
    socket.use((message, next) => {
      const [action, id] = actionOf(message);
      last = last
        .then(() => guard.allow(caller, action, id))
        .then(
          () => {
            guard.audit(caller, action, id?.slice(0, MOST_ID_LENGTH));
            next();
          },
          (error: unknown) => {
            const acknowledge: unknown = message.at(-1);
            if (typeof acknowledge === "function")
              (acknowledge as (answer: object) => void)({ error: problemOf(error, log).toJSON() });
          },
        );
    });
  });
  gate.keyring?.on("revoked", (id) => sockets.in(`key ${id}`).disconnectSockets(true));
}
