import { Problem, type ProblemCode } from "../protocol/problem.ts";
import type { Client } from "./client.ts";
import { driversOf, MINUTE_MS, type Demand } from "./demand.ts";
import { drawDeviation, reportOf, sequelOf, type Deviation } from "./deviations.ts";

/** What an honest driver can be told: the ends were drawn blind, and the clock moves on while a request travels. */
const EVERYDAY_REFUSALS = new Set<ProblemCode>([
  "no-route",
  "off-map",
  "too-long",
  "in-the-past",
  "trip-ended",
  "id-conflict",
]);

/** Reports sent together are committed together. */
const REPORTS_AT_ONCE = 32;

/** The simulated drivers. It remembers only the deviations still to come, so its memory follows the booking horizon. */
export class Fleet {
  private readonly client: Client;
  private readonly demand: Demand;
  private readonly onError: (error: unknown) => void;
  private nextMinute = 0;
  private deviations: Deviation[] = [];

  constructor(client: Client, demand: Demand, onError: (error: unknown) => void) {
    this.client = client;
    this.demand = demand;
    this.onError = onError;
  }

  /** Books the next minute of departures that begins in `[now, horizon)`. False if there is none left. */
  async bookMinute(now: number, horizon: number): Promise<boolean> {
    const minute = Math.max(this.nextMinute, Math.floor(now / MINUTE_MS));
    if (minute * MINUTE_MS >= horizon) return false;
    const drivers = driversOf(this.demand, minute).filter(({ intent }) => intent.departAt >= now);
    const results = drivers.length > 0 ? await this.client.book(drivers.map(({ intent }) => intent)) : [];
    this.nextMinute = minute + 1;
    let fault: Problem | undefined;
    for (const [index, result] of results.entries()) {
      if ("error" in result) {
        if (!EVERYDAY_REFUSALS.has(result.error.code)) fault ??= new Problem(result.error.code, result.error.detail);
        continue;
      }
      const deviation = drawDeviation(result, drivers[index].random);
      if (deviation) this.deviations.push(deviation);
    }
    if (fault) this.onError(fault);
    return true;
  }

  async playDeviations(now: number): Promise<void> {
    const due = this.deviations.filter(({ dueAt, lapsesAt }) => dueAt <= now && now < lapsesAt);
    this.deviations = this.deviations.filter(({ dueAt }) => dueAt > now);
    while (due.length > 0) {
      await Promise.all(due.splice(0, REPORTS_AT_ONCE).map((deviation) => this.play(deviation, now)));
    }
  }

  private async play(deviation: Deviation, now: number): Promise<void> {
    try {
      const report = reportOf(deviation, await this.client.trip(deviation.trip), this.demand.town, now);
      if (!report) return;
      await this.client.report(deviation.trip, report);
      const sequel = sequelOf(deviation, now);
      if (sequel) this.deviations.push(sequel);
    } catch (error) {
      if (!(error instanceof Problem && EVERYDAY_REFUSALS.has(error.code))) this.onError(error);
    }
  }
}
