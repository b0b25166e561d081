import type { Logger } from "pino";
import type { Socket } from "socket.io";
import { parse } from "../protocol/problem.ts";
import { View, type ViewerMessages, type ViewMessages } from "../protocol/view.ts";
import type { Gallery } from "../traffic/view/gallery.ts";
import { refuseBeliefs } from "./access/guard.ts";
import { callerOf } from "./access/sockets.ts";
import { problemOf } from "./problems.ts";

/** Sends a socket the frames of the view that it states. */
export function serveView(socket: Socket<ViewerMessages, ViewMessages>, gallery: Gallery, log: Logger): void {
  const caller = callerOf(socket);
  const look = gallery.admit({
    leastCount: caller.leastCount,
    show: (header, body) => new Promise((resolve) => socket.emit("frame", header, body, resolve)),
    fail(view, error) {
      // A failure is not acknowledged, so it is dropped rather than queued for a viewer that does not read.
      socket.volatile.emit("view-failed", { view, error: problemOf(error, log).toJSON() });
    },
  });

  socket.on("view", (...message: unknown[]) => {
    const acknowledge = (typeof message.at(-1) === "function" ? message.pop() : () => {}) as (answer: object) => void;
    try {
      const view = message[0] === null ? undefined : parse(View, message[0], "view");
      refuseBeliefs(caller, view?.knownAt);
      look(view);
      acknowledge({});
    } catch (error) {
      acknowledge({ error: problemOf(error, log).toJSON() });
    }
  });
  socket.on("disconnect", () => look(undefined));
}
