/** Clients of a cluster that behave as the manual asks: they send a write again, and take a cursor to another node. */
import { setTimeout as sleep } from "node:timers/promises";
import { io } from "socket.io-client";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { readEvent } from "../../support/subscriber.ts";

/** Less than a node waits for NATS, so that a client also gives up on writes that then take effect. */
const PATIENCE_MS = 2500;

/** Goes round the nodes that `urls` gives, until one answers with anything but 503. */
export function roundTheNodes(urls) {
  let turn = 0;
  return async (path, body) => {
    for (; ; await sleep(50)) {
      const [url, sentAt] = [urls()[turn++ % urls().length], performance.now()];
      try {
        const response = await fetch(url + path, {
          ...(body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } }),
          signal: AbortSignal.timeout(PATIENCE_MS),
        });
        const answer = { url, sentAt, status: response.status, body: await response.json() };
        if (answer.status !== 503 && !response.headers.has("forelane-stale")) return answer;
      } catch {
        // That node is dead or stopped.
      }
    }
  };
}

/** A subscription that moves on to the next node whenever its socket ends. */
export function roamingSubscriber(urls, request, turn) {
  const roamer = { events: [], trips: [], moves: -1, resets: 0 };
  let [socket, cursor, closed] = [];
  function connect() {
    if (closed) return;
    socket = io(urls()[turn++ % urls().length], {
      transports: ["websocket"],
      reconnection: false,
      forceNew: true,
      timeout: PATIENCE_MS,
    });
    const own = socket;
    own.on("events", (message) => {
      roamer.resets += Number(message.reset ?? 0);
      roamer.events.push(...message.events.map(readEvent));
      cursor = message.cursor;
    });
    own.on("trip", (trip) => roamer.trips.push(trip));
    const place = () => (request.driver ? { revision: roamer.trips.at(-1)?.revision ?? 0 } : { after: cursor });
    own.on("connect", () =>
      own.emit("subscribe", { ...request, ...place() }, ({ error }) => (error ? own.disconnect() : roamer.moves++)),
    );
    for (const ending of ["disconnect", "connect_error"]) own.once(ending, () => setTimeout(connect, 100));
  }
  connect();
  return Object.assign(roamer, {
    /** The longest intervals of constant count, as a timeline has them. Folding fails on any event that breaks the model. */
    intervals() {
      const intervals = [];
      for (const { start, end, payload } of new HistoryTable()
        .fold(roamer.events)
        .rows.toSorted((a, b) => a.start - b.start)) {
        const last = intervals.at(-1);
        if (last?.[1] === start && last[2] === payload.count) last[1] = end;
        else intervals.push([start, end, payload.count]);
      }
      return intervals;
    },
    close() {
      closed = true;
      socket.close();
    },
  });
}
