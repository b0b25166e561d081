/** Drives the cars of a booked event, which have no drivers of their own, so that it has an outcome. */
import { crowdOfTrip } from "../protocol/crowd-prefix.ts";
import { Problem } from "../protocol/problem.ts";
import { Client } from "./client.ts";
import { MINUTE_MS } from "./demand.ts";
import { Journeys } from "./journeys.ts";
import { seededRandom } from "./random.ts";
import { Roads } from "./roads.ts";
import { readStreets } from "./streets.ts";
import { surveyTown } from "./town.ts";
import { Whims } from "./whims.ts";

/** When no car has left or arrived for this long, the others give up. They may be waiting at a closure with no end. */
const PATIENCE_MS = 45 * MINUTE_MS;

export interface RehearsalOptions {
  url: string;
  key?: string;
  crowd: string;
  seed: number;
  /** How far the clock moves between two rounds of reports. */
  stepMs: number;
  /** `share` of the cars have arrived or given up. */
  onProgress: (share: number) => void;
  /** For failures that it carries on after. */
  onError: (error: unknown) => void;
}

export interface Rehearsal {
  cars: number;
  /** Those that gave up waiting, and cancelled their trips. */
  stranded: number;
  firstDepartAt: number;
  endedAt: number;
}

/**
 * Moves the server's clock, which must be manual, until the last car has arrived.
 *
 * @throws Problem
 */
export async function rehearse({ url, key, crowd, seed, stepMs, ...tell }: RehearsalOptions): Promise<Rehearsal> {
  const client = new Client(url, key);
  const keysOf = (id: string) => {
    const trip = crowdOfTrip(id);
    return trip?.crowd === crowd ? [trip.number] : undefined;
  };
  const planned = (await client.planned()).trips.filter(({ id }) => keysOf(id));
  if (planned.length === 0) throw new Problem("not-found", `The event "${crowd}" has no car that has yet to leave.`);
  const departures = planned.map(({ departAt }) => Date.parse(departAt)).sort((a, b) => a - b);
  let now = Math.max(await client.now(), departures[0] - stepMs);
  await client.setClock(now);

  const map = await client.segments();
  const journeys = new Journeys(client, new Roads(map), seed, tell.onError, { keysOf, roadsAskedPerMove: 200 });
  const whims = new Whims(client, surveyTown(readStreets(map)), tell.onError, journeys);
  await journeys.drive(now);
  for (const trip of planned) {
    journeys.expect(trip);
    whims.draw(trip, seededRandom(seed, ...(keysOf(trip.id) ?? [])));
  }

  const cars = journeys.size;
  for (let newsAt = departures[departures.length - 1]; journeys.size > 0 && now < newsAt + PATIENCE_MS;) {
    const left = journeys.size;
    await client.setClock((now += stepMs));
    await journeys.drive(now);
    await whims.play(now);
    await journeys.report(now);
    if (journeys.size < left) newsAt = Math.max(newsAt, now);
    tell.onProgress(1 - journeys.size / cars);
  }
  return { cars, stranded: await journeys.giveUp(), firstDepartAt: departures[0], endedAt: now };
}
