import type { Event } from "../protocol/events.ts";
import type { Quality, Stop } from "../protocol/queries.ts";

/** `reset` takes back all that was said of `time` and later. The events after it say it again. */
export type SinkEvent = Event | { kind: "reset"; time: string };

export interface Message extends Quality {
  /** No other message has it, and every attempt at this one does. */
  id: string;
  createdAt: string;
  events: SinkEvent[];
  stopped?: Stop;
}

/** The far end of a sink. */
export interface Outlet {
  readonly mostEvents: number;
  /** How long it may hear nothing, while only the CTI moves. */
  readonly quietMs: number;
  /** Whether it is told a message's id, by which to know a repeat. */
  readonly knowsRepeats?: boolean;
  /** Resolves once the message is safe there. Its errors are shown to users. */
  send(message: Message, signal: AbortSignal): Promise<void>;
}

/** A failure that says when to try again. Infinity is never. */
export class Rebuff extends Error {
  readonly waitMs: number;

  constructor(message: string, waitMs: number) {
    super(message);
    this.waitMs = waitMs;
  }
}
