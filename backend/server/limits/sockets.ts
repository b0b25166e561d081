import type { Logger } from "pino";
import type { Event, Server, Socket } from "socket.io";
import { checkNesting } from "../../protocol/nesting.ts";
import { callerOf } from "../access/sockets.ts";
import { problemOf } from "../problems.ts";
import { COST } from "./allowances.ts";
import type { Limiter } from "./limiter.ts";

function costOf([name, request]: Event): number {
  const { rows } = Object(request) as { rows?: unknown };
  return 1 + (name === "publish" && Array.isArray(rows) ? Math.floor(rows.length / COST.publishedRows) : 0);
}

function limitMessages(socket: Socket, limiter: Limiter, log: Logger): void {
  socket.use((message, next) => {
    try {
      limiter.spend(callerOf(socket), costOf(message), socket.request);
      checkNesting(message[1], "message");
    } catch (error) {
      const acknowledge: unknown = message.at(-1);
      if (typeof acknowledge === "function")
        (acknowledge as (answer: object) => void)({ error: problemOf(error, log).toJSON() });
      return;
    }
    next();
  });
}

/** Call it after `guardSockets`, which says who is calling. A message is paid for before the guard looks at it. */
export function limitSockets(sockets: Server, limiter: Limiter, log: Logger): void {
  sockets.use((socket, next) => {
    try {
      limiter.spend(callerOf(socket), 1, socket.request);
      const release = limiter.hold(callerOf(socket), "sockets");
      // A socket whose connection ends during its handshake is never told that it is disconnected.
      if (socket.conn.readyState === "closed") release();
      socket.conn.once("close", release);
      socket.once("disconnect", () => {
        socket.conn.off("close", release);
        release();
      });
    } catch (error) {
      const problem = problemOf(error, log);
      return next(Object.assign(new Error(problem.message), { data: problem.toJSON() }));
    }
    limitMessages(socket, limiter, log);
    next();
  });
}
