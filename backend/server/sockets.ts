import type { Server as HttpServer } from "node:http";
import type { Logger } from "pino";
import { Server, type Socket } from "socket.io";
import { Publish, type RowsTaken } from "../protocol/catalog.ts";
import { Subscribe, Unsubscribe } from "../protocol/events.ts";
import type { Acknowledgement, ClientMessages, Delivery, ServerMessages } from "../protocol/events.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { StreamRequest } from "../protocol/queries.ts";
import type { ViewerMessages, ViewMessages } from "../protocol/view.ts";
import type { Queries } from "../queries/queries.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Gallery } from "../traffic/view/gallery.ts";
import { Gate } from "./access/gate.ts";
import { Guard } from "./access/guard.ts";
import { callerOf, guardSockets, socketOptions } from "./access/sockets.ts";
import { keepSocketsUp } from "./cluster-endpoints.ts";
import { DriverFeed } from "./driver-feed.ts";
import { MOST_MESSAGE_BYTES } from "./limits/allowances.ts";
import { Limiter } from "./limits/limiter.ts";
import { limitSockets } from "./limits/sockets.ts";
import { Outflow } from "./outflow.ts";
import { problemOf } from "./problems.ts";
import { detailsOf } from "./trip-view.ts";
import { serveView } from "./view-feed.ts";

export const MOST_SUBSCRIPTIONS = 10_000;

type Acknowledge = (answer: Acknowledgement | RowsTaken) => void;

type Send = (delivery: Delivery) => void;

interface Parts {
  traffic: Traffic;
  drivers: DriverFeed;
  queries?: Queries;
  limiter: Limiter;
  log: Logger;
}

function serve(socket: Socket<ClientMessages, ServerMessages>, parts: Parts): void {
  const { traffic, drivers, queries, limiter, log } = parts;
  const open = new Map<string, AbortController>();
  const outflow = new Outflow(socket);
  const { leastCount } = callerOf(socket);
  let made = 0;

  /** A client may send anything, and need not ask for an acknowledgement. */
  const handling =
    (handle: (request: unknown, acknowledge: Acknowledge) => Promise<void> | void) =>
    async (...message: unknown[]) => {
      const callback = typeof message.at(-1) === "function" ? message.pop() : undefined;
      const acknowledge = (callback ?? (() => {})) as Acknowledge;
      try {
        await handle(message[0], acknowledge);
      } catch (error) {
        acknowledge({ error: problemOf(error, log).toJSON() });
      }
    };

  /** `prepare` may refuse. What it gives is run once the client has been acknowledged, until the signal aborts. */
  async function admit(
    acknowledge: Acknowledge,
    prepare: (signal: AbortSignal, send: Send) => Promise<() => unknown>,
  ): Promise<void> {
    if (open.size >= MOST_SUBSCRIPTIONS) {
      throw new Problem("too-many", `subscribe: one socket can hold ${MOST_SUBSCRIPTIONS} subscriptions`);
    }
    const [subscription, ending] = [`s${++made}`, new AbortController()];
    ending.signal.addEventListener("abort", limiter.hold(callerOf(socket), "subscriptions"));
    open.set(subscription, ending);
    const send: Send = (delivery) => {
      if (!ending.signal.aborted) socket.emit("events", { subscription, ...delivery });
    };
    const run = await prepare(ending.signal, send).catch((error: unknown) => {
      end(subscription);
      throw error;
    });
    acknowledge({ subscription, leastCount });
    try {
      await run();
    } catch (err) {
      // The client resumes from its cursors when it has reconnected.
      log.warn({ err }, "A subscription could not go on");
      socket.conn.close();
    }
  }

  function end(subscription: string): boolean {
    open.get(subscription)?.abort();
    return open.delete(subscription);
  }

  function withQueries(): Queries {
    if (!queries) throw new Problem("not-found", "query: this server runs no queries");
    return queries;
  }

  const admitQuery = (
    acknowledge: Acknowledge,
    runsAnew: boolean,
    read: (signal: AbortSignal) => Promise<AsyncIterable<Delivery>>,
  ) =>
    admit(acknowledge, async (signal, send) => {
      const release = runsAnew ? limiter.hold(callerOf(socket), "queries") : () => {};
      signal.addEventListener("abort", release);
      const deliveries = await read(signal);
      return () => outflow.pull(deliveries, send).finally(release);
    });

  const subscribe = handling(async (message, acknowledge) => {
    const request = parse(Subscribe, message, "subscribe");
    const { query, driver, trip, revision } = request;
    if (query !== undefined)
      return admitQuery(acknowledge, request.from !== undefined, (signal) =>
        withQueries().desk.read(query, request, signal),
      );
    return admit(acknowledge, async (signal, send) => {
      if (!driver || trip === undefined) {
        const opened = await traffic.subscribe(request, leastCount);
        return () =>
          outflow.push(opened, (after) => traffic.subscribe({ ...request, after }, leastCount), send, signal);
      }
      const opened = await drivers.open(trip, revision);
      const { atlas, dispatcher } = traffic;
      const acceptLanguage = socket.handshake.headers["accept-language"];
      return () => {
        if (signal.aborted) return opened.end();
        signal.addEventListener("abort", () => opened.end());
        opened.start((trip) => socket.emit("trip", detailsOf(trip, { atlas, now: dispatcher.now, acceptLanguage })));
      };
    });
  });

  const ask = handling((message, acknowledge) => {
    const request = parse(StreamRequest, message, "ask");
    return admitQuery(acknowledge, true, (signal) => withQueries().desk.stream(request, signal));
  });

  const publish = handling(async (message, acknowledge) => {
    const { source, rows } = parse(Publish, message, "publish");
    const { shelf, intake } = withQueries();
    acknowledge(await intake.publish(shelf.source(source, "source").name, rows));
  });

  const unsubscribe = handling((request, acknowledge) => {
    const { subscription } = parse(Unsubscribe, request, "unsubscribe");
    if (!end(subscription)) throw new Problem("not-found", `subscription: this socket has no "${subscription}"`);
    acknowledge({ subscription });
  });

  socket.on("subscribe", subscribe).on("ask", ask).on("publish", publish).on("unsubscribe", unsubscribe);
  socket.on("disconnect", () => open.forEach((ending) => ending.abort()));
}

/** Serves subscriptions over socket.io. The HTTP server must have its request listener already. */
export function attachSockets(
  http: HttpServer,
  traffic: Traffic,
  log: Logger,
  imports?: ImportDesk,
  queries?: Queries,
  gate = new Gate(),
  limiter = new Limiter(traffic),
): Server {
  const sockets = new Server<ClientMessages & ViewerMessages, ServerMessages & ViewMessages>(http, {
    ...socketOptions(gate),
    maxHttpBufferSize: MOST_MESSAGE_BYTES,
  });
  if (traffic.journal.defers) keepSocketsUp(sockets, traffic.journal);
  guardSockets(sockets, gate, new Guard(traffic, log), log, limiter);
  limitSockets(sockets, limiter, log);
  const gallery = new Gallery(traffic, imports);
  sockets.on("connection", (socket) => serveView(socket, gallery, log));
  const drivers = new DriverFeed(traffic);
  sockets.on("connection", (socket) => serve(socket, { traffic, drivers, queries, limiter, log }));
  return sockets;
}
