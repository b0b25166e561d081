import { Problem } from "../../protocol/problem.ts";
import type { Stop } from "../../protocol/queries.ts";
import type { LogRecord, Mark } from "../../traffic/log.ts";
import type { Line } from "../line.ts";
import type { ForecastCopy } from "../sources/speeds.ts";

/** The latest records of a topic as of a position, of those that last until a time. */
export interface Opening {
  topic: string;
  asOf: number;
  from: number;
}

/** What the engine asks of the server, which has the store and the forecast. */
export interface Host {
  /** Between the two, no trip is reduced, so that a feed sees each one either whole or as counts. */
  holdHistory(): Promise<void>;
  releaseHistory(): void;
  lastMark(knownBy: number): Promise<Mark>;
  records(after: number, upTo: number, withTrips: boolean): Promise<LogRecord[]>;
  /** Begins to read an opening, for `page` to give. The last page is empty. */
  open(opening: Opening): number;
  page(handle: number): Promise<LogRecord[]>;
  forecast(): ForecastCopy;
  stopped(id: string, reason: Stop, metOutage: boolean): void;
}

export const isOutage = (error: unknown) => error instanceof Problem && error.code === "unavailable";
/** How long to wait before the store is tried again. */
export const OUTAGE_MS = 1000;

export async function holdingHistory<Result>(host: Line<Host>, read: () => Promise<Result>): Promise<Result> {
  await host.call("holdHistory");
  try {
    return await read();
  } finally {
    await host.call("releaseHistory");
  }
}
