import type { Socket } from "socket.io";
import type { Delivery } from "../protocol/events.ts";
import { writeTime } from "../protocol/values.ts";
import type { StreamEvent } from "../stream/events.ts";
import type { Subscription } from "../traffic/subscriptions.ts";

/** So much may wait for a socket before its subscriptions pause. */
export const MOST_WAITING_BYTES = 1_000_000;

const writeEnd = (end: number) => (end === Infinity ? null : writeTime(end));

function writeEvent(event: StreamEvent<Record<string, unknown>>): Delivery["events"][number] {
  if (event.kind === "cti") return { kind: "cti", time: writeTime(event.time) };
  const lifetime = { id: event.id, start: writeTime(event.start), end: writeEnd(event.end) };
  return event.kind === "insert"
    ? { kind: "insert", ...lifetime, payload: event.payload }
    : { kind: "retract", ...lifetime, newEnd: writeEnd(event.newEnd) };
}

/** Sends deliveries no faster than a socket takes them, so that a slow subscriber costs no memory. */
export class Outflow {
  #waitingBytes = 0;
  #onRoom: (() => void)[] = [];

  constructor({ conn }: Pick<Socket, "conn">) {
    const emptied = () => {
      this.#waitingBytes = 0;
      for (const resolve of this.#onRoom.splice(0)) resolve();
    };
    conn.on("packetCreate", ({ data }: { data?: { length?: number } }) => (this.#waitingBytes += data?.length ?? 0));
    conn.on("drain", emptied).on("close", emptied);
  }

  /** For a query, which holds its own place and resets a reader that is too far behind. */
  async pull(deliveries: AsyncIterable<Delivery>, send: (delivery: Delivery) => void): Promise<void> {
    for await (const delivery of deliveries) {
      send(delivery);
      await this.#room();
    }
  }

  /** For a road or a trip, which is let go while the socket is full, and taken up again from its cursor. */
  async push(
    first: Subscription,
    reopen: (after: string) => Promise<Subscription>,
    send: (delivery: Delivery) => void,
    signal: AbortSignal,
  ): Promise<void> {
    let subscription = first;
    signal.addEventListener("abort", () => subscription.end());
    while (!signal.aborted) {
      const cursor = await new Promise<string>((pause) => {
        subscription.start(({ events, ...rest }) => {
          send({ ...rest, events: events.map(writeEvent) });
          if (this.#waitingBytes < MOST_WAITING_BYTES) return;
          subscription.end();
          pause(rest.cursor);
        });
      });
      await this.#room();
      if (!signal.aborted) subscription = await reopen(cursor);
    }
    subscription.end();
  }

  async #room(): Promise<void> {
    while (this.#waitingBytes >= MOST_WAITING_BYTES) await new Promise<void>((resolve) => this.#onRoom.push(resolve));
  }
}
