import { Problem } from "../protocol/problem.ts";
import type { Client } from "./client.ts";
import { driversOf, MINUTE_MS, type Demand, type Driver } from "./demand.ts";
import type { Journeys } from "./journeys.ts";
import { EVERYDAY_REFUSALS } from "./requests.ts";
import { Whims } from "./whims.ts";

/** Those who leave this soon get their routes with their bookings. The others ask as they set off. */
const SOON_MS = 3 * MINUTE_MS;

/** Books the simulated drivers and plays their deviations. */
export class Fleet {
  private readonly client: Client;
  private readonly demand: Demand;
  private readonly onError: (error: unknown) => void;
  private readonly journeys?: Journeys;
  private readonly whims: Whims;
  private nextMinute = 0;

  /** Without `journeys`, the vehicles keep to their plans between deviations. */
  constructor(client: Client, demand: Demand, onError: (error: unknown) => void, journeys?: Journeys) {
    this.journeys = journeys;
    this.client = client;
    this.demand = demand;
    this.onError = onError;
    this.whims = new Whims(client, demand.town, onError, journeys);
  }

  /**
   * Books the next minute of departures that begins in `[now, horizon)`. False if there is none left. With `onlyCrowds`,
   * the other drivers are booked too, but keep to their plans.
   */
  async bookMinute(now: number, horizon: number, onlyCrowds = false): Promise<boolean> {
    const minute = Math.max(this.nextMinute, Math.floor(now / MINUTE_MS));
    if (minute * MINUTE_MS >= horizon) return false;
    const drivers = driversOf(this.demand, minute).filter(({ intent }) => intent.departAt >= now);
    const driven = ({ inCrowd }: Driver) => inCrowd || !onlyCrowds;
    await this.book(
      drivers.filter((driver) => !driven(driver)),
      "summary",
    );
    await this.book(
      drivers.filter(driven),
      this.journeys && minute * MINUTE_MS < now + SOON_MS ? "full" : "summary",
      this.journeys,
    );
    this.nextMinute = minute + 1;
    return true;
  }

  playDeviations(now: number): Promise<void> {
    return this.whims.play(now);
  }

  private async book(drivers: Driver[], detail: "summary" | "full", journeys?: Journeys): Promise<void> {
    if (drivers.length === 0) return;
    const results = await this.client.book(
      drivers.map(({ intent }) => intent),
      detail,
    );
    let fault: Problem | undefined;
    for (const [index, result] of results.entries()) {
      if ("error" in result) {
        if (!EVERYDAY_REFUSALS.has(result.error.code)) fault ??= new Problem(result.error.code, result.error.detail);
        continue;
      }
      journeys?.expect(result);
      this.whims.draw(result, drivers[index].random);
    }
    if (fault) this.onError(fault);
  }
}
