import type { Acknowledgement, Delivery, EventsMessage } from "../../../backend/protocol/events.ts";
import type { ProblemDetails } from "../../../backend/protocol/problem.ts";
import type { EventSocket } from "../../api/subscriptions.ts";

const RETRY_MS = 2000;

/** A standing query, or one that lasts as long as it is followed. */
export type Subject = { query: string } | { cql: string } | { plan: unknown };

export interface Reader {
  onAccepted(): void;
  /** `begins` says that the events start from nothing: the first message, or one after a gap. */
  onDelivery(delivery: Delivery, begins: boolean): void;
  onRefused(problem: ProblemDetails): void;
}

/**
 * Follows a query across reconnections. A standing one goes on from its cursor, also when it has stopped and somebody
 * resumes it. Any other ended with the connection, and is asked again. Returns the function that ends it.
 */
export function followQuery(socket: EventSocket, subject: Subject, reader: Reader): () => void {
  let subscription: string | undefined;
  let cursor: string | undefined;
  let retry: number | undefined;
  let ended = false;

  const tryLater = () => {
    if ("query" in subject) retry = window.setTimeout(() => socket.connected && open(), RETRY_MS);
  };
  const answered = (answer: Acknowledgement) => {
    if ("error" in answer) {
      if (ended) return;
      tryLater();
      reader.onRefused(answer.error);
    } else if (ended) socket.emit("unsubscribe", { subscription: answer.subscription });
    else {
      subscription = answer.subscription;
      reader.onAccepted();
    }
  };
  const open = (): void => {
    clearTimeout(retry);
    subscription = undefined;
    if ("query" in subject) return void socket.emit("subscribe", { ...subject, after: cursor }, answered);
    cursor = undefined;
    socket.emit("ask", subject, answered);
  };
  const leave = () => {
    if (subscription !== undefined && socket.connected) socket.emit("unsubscribe", { subscription });
    subscription = undefined;
  };
  const receive = (message: EventsMessage) => {
    if (message.subscription !== subscription) return;
    const begins = cursor === undefined || message.reset === true;
    cursor = message.cursor || undefined;
    if (message.stopped) {
      leave();
      tryLater();
    }
    reader.onDelivery(message, begins);
  };

  socket.on("connect", open).on("events", receive);
  if (socket.connected) open();
  return () => {
    ended = true;
    clearTimeout(retry);
    socket.off("connect", open).off("events", receive);
    leave();
  };
}
