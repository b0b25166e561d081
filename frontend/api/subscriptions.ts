import type { Socket } from "socket.io-client";
import type { ClientMessages, EventsMessage, ServerMessages, Subscribe } from "../../backend/protocol/events.ts";
import type { ProblemDetails } from "../../backend/protocol/problem.ts";
import type { ViewerMessages, ViewMessages } from "../../backend/protocol/view.ts";

export type EventSocket = Socket<ServerMessages & ViewMessages, ClientMessages & ViewerMessages>;
export type Topic = Omit<Subscribe, "after">;

export interface Subscriber {
  /** `begins` says that the events start from nothing: the first message, or one after a gap. */
  onEvents(events: EventsMessage["events"], begins: boolean): void;
  onRefused(problem: ProblemDetails): void;
}

/** Follows a topic across reconnections, resuming from the last cursor. Returns the function that ends it. */
export function follow(socket: EventSocket, topic: Topic, subscriber: Subscriber): () => void {
  let subscription: string | undefined;
  let cursor: string | undefined;
  let ended = false;

  const subscribe = () => {
    subscription = undefined;
    socket.emit("subscribe", { ...topic, after: cursor }, (answer) => {
      if ("error" in answer) {
        if (!ended) subscriber.onRefused(answer.error);
      } else if (ended) socket.emit("unsubscribe", { subscription: answer.subscription });
      else subscription = answer.subscription;
    });
  };
  const receive = (message: EventsMessage) => {
    if (message.subscription !== subscription) return;
    const begins = cursor === undefined || message.reset === true;
    cursor = message.cursor;
    subscriber.onEvents(message.events, begins);
  };

  socket.on("connect", subscribe).on("events", receive);
  if (socket.connected) subscribe();
  return () => {
    ended = true;
    socket.off("connect", subscribe).off("events", receive);
    if (subscription !== undefined && socket.connected) socket.emit("unsubscribe", { subscription });
  };
}
