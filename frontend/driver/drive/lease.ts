import type { Trip } from "../../../backend/protocol/trips.ts";
import { lacksKey, retryAfterMsOf } from "../../api/requests.ts";
import type { EventSocket } from "../../api/subscriptions.ts";
import { backoffMs } from "./backoff.ts";

export const LEASE_S = 600;
/** Half of it, which leaves time to try again. */
const SILENCE_MS = (LEASE_S * 1000) / 2;

export interface LeaseParts {
  socket: EventSocket;
  trip: string;
  revision: () => number;
  heartbeat: () => Promise<Trip>;
  onTrip: (trip: Trip) => void;
  /** The server does not know the trip. */
  onUnknown: () => void;
}

/** Tells the server that a silent phone is alive: by the socket while that is open, and otherwise by a heartbeat. */
export class Lease {
  private readonly parts: LeaseParts;
  private held = false;
  private ended = false;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(parts: LeaseParts, silentMs: number) {
    this.parts = parts;
    parts.socket.on("connect", this.subscribe).on("disconnect", this.lose).on("trip", parts.onTrip);
    this.beatIn(SILENCE_MS - silentMs);
  }

  /** The server has just heard from the phone. */
  renewed(): void {
    this.beatIn(SILENCE_MS);
  }

  end(): void {
    const { socket, onTrip } = this.parts;
    this.ended = true;
    clearTimeout(this.timer);
    socket.off("connect", this.subscribe).off("disconnect", this.lose).off("trip", onTrip);
  }

  private readonly subscribe = () => {
    const { socket, trip, revision, onUnknown } = this.parts;
    socket.emit("subscribe", { trip, driver: true, revision: revision() }, (answer) => {
      this.held = !("error" in answer);
      if (this.held) clearTimeout(this.timer);
      else if ("error" in answer && ["not-found", "trip-gone"].includes(answer.error.code)) onUnknown();
    });
  };

  private readonly lose = () => {
    const wasHeld = this.held;
    this.held = false;
    if (wasHeld) this.renewed();
  };

  private beatIn(ms: number, failures = 0): void {
    clearTimeout(this.timer);
    if (this.held || this.ended) return;
    this.timer = setTimeout(
      () =>
        void this.parts.heartbeat().then(
          (trip) => {
            this.renewed();
            this.parts.onTrip(trip);
          },
          (error) =>
            this.beatIn(lacksKey(error) ? SILENCE_MS : retryAfterMsOf(error) + backoffMs(failures + 1), failures + 1),
        ),
      Math.max(0, ms),
    );
  }
}
