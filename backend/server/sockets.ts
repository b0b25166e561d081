import type { Server as HttpServer } from "node:http";
import type { Logger } from "pino";
import { Server, type Socket } from "socket.io";
import { Subscribe, Unsubscribe } from "../protocol/events.ts";
import type { Acknowledgement, ClientMessages, Event, Payload, ServerMessages } from "../protocol/events.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { StreamEvent } from "../stream/events.ts";
import type { Subscription } from "../traffic/subscriptions.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { problemOf } from "./problems.ts";

const MOST_SUBSCRIPTIONS = 10_000;

const writeEnd = (end: number) => (end === Infinity ? null : writeTime(end));

function writeEvent(event: StreamEvent<Payload>): Event {
  if (event.kind === "cti") return { kind: "cti", time: writeTime(event.time) };
  const lifetime = { id: event.id, start: writeTime(event.start), end: writeEnd(event.end) };
  return event.kind === "insert"
    ? { kind: "insert", ...lifetime, payload: event.payload }
    : { kind: "retract", ...lifetime, newEnd: writeEnd(event.newEnd) };
}

function serve(socket: Socket<ClientMessages, ServerMessages>, traffic: Traffic, log: Logger): void {
  const open = new Map<string, Subscription>();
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

  const subscribe = handling(async (request, acknowledge) => {
    const opened = await traffic.subscribe(parse(Subscribe, request, "subscribe"));
    if (!socket.connected || open.size >= MOST_SUBSCRIPTIONS) {
      opened.end();
      throw new Problem("too-many", `subscribe: one socket can hold ${MOST_SUBSCRIPTIONS} subscriptions`);
    }
    const subscription = `s${++made}`;
    open.set(subscription, opened);
    acknowledge({ subscription });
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
export function attachSockets(http: HttpServer, traffic: Traffic, log: Logger): Server {
  const sockets = new Server<ClientMessages, ServerMessages>(http);
  sockets.on("connection", (socket) => serve(socket, traffic, log));
  return sockets;
}
