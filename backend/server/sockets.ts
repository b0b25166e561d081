import type { Server as HttpServer } from "node:http";
import type { Logger } from "pino";
import { Server, type Socket } from "socket.io";
import { Subscribe, Unsubscribe } from "../protocol/events.ts";
import type { Acknowledgement, ClientMessages, Event, Payload, ServerMessages } from "../protocol/events.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { ViewerMessages, ViewMessages } from "../protocol/view.ts";
import type { StreamEvent } from "../stream/events.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Gallery } from "../traffic/view/gallery.ts";
import { DriverFeed } from "./driver-feed.ts";
import { problemOf } from "./problems.ts";
import { detailsOf } from "./trip-view.ts";
import { serveView } from "./view-feed.ts";

const MOST_SUBSCRIPTIONS = 10_000;

const writeEnd = (end: number) => (end === Infinity ? null : writeTime(end));

function writeEvent(event: StreamEvent<Payload>): Event {
  if (event.kind === "cti") return { kind: "cti", time: writeTime(event.time) };
  const lifetime = { id: event.id, start: writeTime(event.start), end: writeEnd(event.end) };
  return event.kind === "insert"
    ? { kind: "insert", ...lifetime, payload: event.payload }
    : { kind: "retract", ...lifetime, newEnd: writeEnd(event.newEnd) };
}

function serve(
  socket: Socket<ClientMessages, ServerMessages>,
  traffic: Traffic,
  drivers: DriverFeed,
  log: Logger,
): void {
  const open = new Map<string, { end(): void }>();
  let made = 0;

  /** A client may send anything, and need not ask for an acknowledgement. */
  const handling =
    (handle: (request: unknown, acknowledge: (answer: Acknowledgement) => void) => Promise<void> | void) =>
    async (...message: unknown[]) => {
      const callback = typeof message.at(-1) === "function" ? message.pop() : undefined;
      const acknowledge = (callback ?? (() => {})) as (answer: Acknowledgement) => void;
      try {
        await handle(message[0], acknowledge);
      } catch (error) {
        acknowledge({ error: problemOf(error, log).toJSON() });
      }
    };

  function admit(opened: { end(): void }, acknowledge: (answer: Acknowledgement) => void): string {
    if (!socket.connected || open.size >= MOST_SUBSCRIPTIONS) {
      opened.end();
      throw new Problem("too-many", `subscribe: one socket can hold ${MOST_SUBSCRIPTIONS} subscriptions`);
    }
    const subscription = `s${++made}`;
    open.set(subscription, opened);
    acknowledge({ subscription });
    return subscription;
  }

  const subscribe = handling(async (message, acknowledge) => {
    const request = parse(Subscribe, message, "subscribe");
    if (request.driver && request.trip !== undefined) {
      const opened = await drivers.open(request.trip, request.revision);
      admit(opened, acknowledge);
      const { atlas, dispatcher } = traffic;
      const acceptLanguage = socket.handshake.headers["accept-language"];
      return opened.start((trip) =>
        socket.emit("trip", detailsOf(trip, { atlas, now: dispatcher.now, acceptLanguage })),
      );
    }
    const opened = await traffic.subscribe(request);
    const subscription = admit(opened, acknowledge);
    opened.start(({ events, ...rest }) =>
      socket.emit("events", { subscription, ...rest, events: events.map(writeEvent) }),
    );
  });

  const unsubscribe = handling((request, acknowledge) => {
    const { subscription } = parse(Unsubscribe, request, "unsubscribe");
    open.get(subscription)?.end();
    if (!open.delete(subscription))
      throw new Problem("not-found", `subscription: this socket has no "${subscription}"`);
    acknowledge({ subscription });
  });

  socket.on("subscribe", subscribe).on("unsubscribe", unsubscribe);
  socket.on("disconnect", () => open.forEach((subscription) => subscription.end()));
}

/** Serves subscriptions over socket.io. The HTTP server must have its request listener already. */
export function attachSockets(http: HttpServer, traffic: Traffic, log: Logger, imports?: ImportDesk): Server {
  const sockets = new Server<ClientMessages & ViewerMessages, ServerMessages & ViewMessages>(http);
  const gallery = new Gallery(traffic, imports);
  sockets.on("connection", (socket) => serveView(socket, gallery, log));
  const drivers = new DriverFeed(traffic);
  sockets.on("connection", (socket) => serve(socket, traffic, drivers, log));
  return sockets;
}
