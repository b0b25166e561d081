import { io } from "socket.io-client";
import { vi } from "vitest";
import { EventsMessage } from "../../backend/protocol/events.ts";
import { HistoryTable } from "../../backend/stream/history-table.ts";
import { timeOfDay } from "./times.ts";

export function readEvent(event) {
  const times = ["start", "end", "newEnd", "time"].filter((name) => name in event);
  return {
    ...event,
    ...Object.fromEntries(times.map((name) => [name, event[name] === null ? Infinity : Date.parse(event[name])])),
  };
}

/** A real socket with one subscription. Reading `rows` folds what has come, which fails on any event that breaks the model. */
export async function subscribe(url, request, earlier = []) {
  const socket = io(url, { transports: ["websocket"], reconnection: false, forceNew: true });
  const messages = [...earlier];
  let taken = messages.length;
  socket.on("events", (message) => messages.push(message));
  const acknowledgement = await socket.emitWithAck("subscribe", request);
  if (!acknowledgement.error) await vi.waitUntil(() => messages.length > earlier.length, { timeout: 30_000 });
  return {
    socket,
    acknowledgement,
    messages,
    get rows() {
      const since = Math.max(
        0,
        messages.findLastIndex(({ reset }) => reset),
      );
      const events = messages.slice(since).flatMap((message) => EventsMessage.parse(message).events);
      return new HistoryTable().fold(events.map(readEvent)).rows;
    },
    /** The inserts and retractions since the last call, in words. A round trip first lets all that was sent arrive. */
    async take() {
      await socket.emitWithAck("unsubscribe", { subscription: "none" });
      const events = messages.slice(taken).flatMap((message) => message.events);
      taken = messages.length;
      return events
        .filter(({ kind }) => kind !== "cti")
        .map(({ kind, start, end, newEnd, payload }) => {
          const lifetime = `${timeOfDay(start)}–${timeOfDay(end)}`;
          if (kind === "insert") return `insert ${lifetime} ${payload.count ?? payload.segment}`;
          return newEnd === start ? `delete ${lifetime}` : `retract ${lifetime} to ${timeOfDay(newEnd)}`;
        });
    },
  };
}
