import type { ClockReading } from "../../../backend/protocol/clock.ts";
import type { Shelf } from "./shelf.ts";

/** A smaller difference is the network's delay, and following it would make time stutter. */
const LEAST_STEP_MS = 2000;

/** The server's time, which plans are written in, kept by the phone's clock and the difference between the two. */
export class ServerClock {
  private readonly shelf: Shelf<number>;
  private readonly read: () => Promise<ClockReading>;
  private offsetMs: number;

  constructor(shelf: Shelf<number>, read: () => Promise<ClockReading>) {
    this.shelf = shelf;
    this.read = read;
    this.offsetMs = shelf.read() ?? 0;
  }

  now(): number {
    return Date.now() + this.offsetMs;
  }

  /** Without a network, the last difference stands. */
  async set(): Promise<void> {
    const askedAt = Date.now();
    const reading = await this.read().catch(() => undefined);
    if (!reading) return;
    const offsetMs = Math.round(Date.parse(reading.now) - (askedAt + Date.now()) / 2);
    if (Math.abs(offsetMs - this.offsetMs) < LEAST_STEP_MS + (Date.now() - askedAt) / 2) return;
    this.offsetMs = offsetMs;
    this.shelf.write(offsetMs);
  }
}
