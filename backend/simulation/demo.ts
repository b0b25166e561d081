import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "./client.ts";
import { MINUTE_MS } from "./demand.ts";
import { Fleet } from "./fleet.ts";
import { readStreets } from "./streets.ts";
import { surveyTown } from "./town.ts";

/** How much of the past is played before the demo opens: longer than most trips, so the roads have filled. */
export const DEMO_HEAD_START_MS = 30 * MINUTE_MS;
const HEAD_START_STEP_MS = 3 * MINUTE_MS;
/** A report costs as much as several bookings, so only the end of the head start has them. */
const HEAD_START_DEVIATIONS_MS = 6 * MINUTE_MS;
const FIRST_PEAK_AFTER_MS = 15 * MINUTE_MS;
const BOOKING_HORIZON_MS = 65 * MINUTE_MS;

const TICK_MS = 1000;
/** Between the batches that fill the horizon, so that people's own requests get their turn. */
const BREATH_MS = 100;
const AFTER_FAILURE_MS = 10_000;

export interface DemoOptions {
  url: string;
  seed: number;
  /** The time at which the demo opens. The server's clock must be manual, and is stepped up to it. */
  until: number;
  /** Called once the past has been played. The demo never sets the clock afterwards. */
  releaseClock: () => Promise<void>;
  /** The share of the head start that has been played, from 0 to 1. */
  onProgress: (share: number) => void;
  /** For failures that the demo carries on after. */
  onError: (error: unknown) => void;
}

export interface Demo {
  /** Resolves when no request is under way and none will follow. */
  stop(): Promise<void>;
}

async function playHeadStart(client: Client, fleet: Fleet, { until, onProgress }: DemoOptions): Promise<void> {
  const from = await client.now();
  for (let now = from; now < until;) {
    const next = Math.min(until, now + HEAD_START_STEP_MS);
    while (await fleet.bookMinute(now, next));
    await client.setClock(next);
    now = next;
    if (until - now <= HEAD_START_DEVIATIONS_MS) await fleet.playDeviations(now);
    if (now < until) onProgress((now - from) / (until - from));
  }
  onProgress(1);
}

async function keepDriving(client: Client, fleet: Fleet, { onError }: DemoOptions, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let pauseMs = AFTER_FAILURE_MS;
    try {
      const now = await client.now();
      await fleet.playDeviations(now);
      pauseMs = (await fleet.bookMinute(now, now + BOOKING_HORIZON_MS)) ? BREATH_MS : TICK_MS;
    } catch (error) {
      onError(error);
    }
    // It rejects only when aborted, which the loop's condition sees.
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}

/** Resolves when a rush hour is under way on the server. The trips of the next hour are booked in the background. */
export async function startDemo(options: DemoOptions): Promise<Demo> {
  const client = new Client(options.url);
  const town = surveyTown(readStreets(await client.segments()));
  const demand = { town, seed: options.seed, peakAt: options.until + FIRST_PEAK_AFTER_MS };
  const fleet = new Fleet(client, demand, options.onError);

  await playHeadStart(client, fleet, options);
  await options.releaseClock();

  const stopping = new AbortController();
  const driving = keepDriving(client, fleet, options, stopping.signal);
  return {
    async stop() {
      stopping.abort();
      await driving;
    },
  };
}
