import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "./client.ts";
import { findCrowds } from "./crowds.ts";
import { MINUTE_MS } from "./demand.ts";
import { Fleet } from "./fleet.ts";
import { Journeys } from "./journeys.ts";
import { Roads } from "./roads.ts";
import { readStreets } from "./streets.ts";
import { surveyTown } from "./town.ts";

/** How much of the past is played before the demo opens: longer than most trips, so the roads have filled. */
export const DEMO_HEAD_START_MS = 30 * MINUTE_MS;
const HEAD_START_STEP_MS = 3 * MINUTE_MS;
/** A report costs as much as several bookings, so the head start has only the deviations of its end. */
const HEAD_START_DEVIATIONS_MS = 6 * MINUTE_MS;
/** A route in full costs as much again as its booking. Before this, only the crowds need driving, to build their jams. */
const HEAD_START_DRIVEN_MS = 12 * MINUTE_MS;
const FIRST_PEAK_AFTER_MS = 15 * MINUTE_MS;
const BOOKING_HORIZON_MS = 65 * MINUTE_MS;

const TICK_MS = 1000;
/** Between the batches that fill the horizon, so that people's own requests get their turn. */
const BREATH_MS = 100;
const AFTER_FAILURE_MS = 10_000;

export interface DemoOptions {
  url: string;
  key?: string;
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

async function playHeadStart(
  client: Client,
  fleet: Fleet,
  journeys: Journeys,
  { until, onProgress }: DemoOptions,
): Promise<void> {
  const from = await client.now();
  await journeys.drive(from);
  for (let now = from; now < until;) {
    const next = Math.min(until, now + HEAD_START_STEP_MS);
    while (await fleet.bookMinute(now, next, until - now > HEAD_START_DRIVEN_MS));
    await client.setClock(next);
    now = next;
    await journeys.drive(now);
    if (until - now <= HEAD_START_DEVIATIONS_MS) await fleet.playDeviations(now);
    if (now < until) onProgress((now - from) / (until - from));
  }
  onProgress(1);
}

async function keepDriving(
  client: Client,
  fleet: Fleet,
  journeys: Journeys,
  { onError }: DemoOptions,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    let pauseMs = AFTER_FAILURE_MS;
    try {
      const now = await client.now();
      await journeys.drive(now);
      await fleet.playDeviations(now);
      await journeys.report(now, signal);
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
  const client = new Client(options.url, options.key);
  const map = await client.segments();
  const town = surveyTown(readStreets(map));
  const scattered = { town, seed: options.seed, peakAt: options.until + FIRST_PEAK_AFTER_MS };
  const demand = { ...scattered, crowds: await findCrowds(client, scattered, options.onError) };
  const journeys = new Journeys(client, new Roads(map), options.seed, options.onError);
  const fleet = new Fleet(client, demand, options.onError, journeys);

  await playHeadStart(client, fleet, journeys, options);
  await options.releaseClock();

  const stopping = new AbortController();
  const driving = keepDriving(client, fleet, journeys, options, stopping.signal);
  return {
    async stop() {
      stopping.abort();
      await driving;
    },
  };
}
