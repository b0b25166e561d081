import type { TripSummary } from "../protocol/trips.ts";
import type { Client } from "./client.ts";
import { dawdleMs, drawDeviation, reportOf, sequelOf, type Deviation } from "./deviations.ts";
import type { Journeys } from "./journeys.ts";
import type { Random } from "./random.ts";
import { inGroups } from "./requests.ts";
import type { Town } from "./town.ts";

/** Plays the drivers' deviations as they fall due. It remembers only those still to come. */
export class Whims {
  private readonly client: Client;
  private readonly town: Town;
  private readonly onError: (error: unknown) => void;
  private readonly journeys?: Journeys;
  private deviations: Deviation[] = [];

  constructor(client: Client, town: Town, onError: (error: unknown) => void, journeys?: Journeys) {
    this.client = client;
    this.town = town;
    this.onError = onError;
    this.journeys = journeys;
  }

  /** Decides whether a trip's driver will deviate, and how. */
  draw(trip: TripSummary, random: Random): void {
    const deviation = drawDeviation(trip, random);
    if (deviation) this.deviations.push(deviation);
  }

  async play(now: number): Promise<void> {
    const due = this.deviations.filter(({ dueAt, lapsesAt }) => dueAt <= now && now < lapsesAt);
    this.deviations = this.deviations.filter(({ dueAt }) => dueAt > now);
    await inGroups(due, (deviation) => this.playOne(deviation, now), this.onError);
  }

  private async playOne(deviation: Deviation, now: number): Promise<void> {
    const { journeys } = this;
    const { trip: id, kind, random } = deviation;
    const seen = journeys?.whereabouts(id);
    if (journeys && !seen && kind !== "cancel") return;
    // The phone reports it by itself, once the vehicle has fallen far enough behind.
    if (journeys && kind === "run-late") return journeys.hold(id, now + dawdleMs(random));
    const report = reportOf(deviation, await this.client.trip(id), this.town, now, seen);
    if (!report) return;
    const trip = await this.client.report(id, report);
    journeys?.deviated(trip, now);
    const sequel = sequelOf(deviation, now);
    if (sequel) this.deviations.push(sequel);
  }
}
