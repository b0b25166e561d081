import { EventEmitter } from "node:events";
import type { Atlas } from "../atlas.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Journal } from "../journal.ts";
import { Evidence } from "./evidence.ts";
import { Forecast } from "./forecast.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Engine } from "./pass.ts";
import { disturbedBy, Review, type Disturbed } from "./review.ts";

const PASS_EVERY_MS = 20_000;
/** This many changes call for a pass without waiting for its time. */
const MANY_CHANGES = 500;

/**
 * Keeps the forecast in step with the log, and says which trips should be looked at again. It writes nothing itself.
 * It emits `pass` with the time of each one that is done.
 */
export class Lookout extends EventEmitter<{ pass: [now: number] }> {
  readonly #journal: Journal;
  readonly #forecast: Forecast;
  readonly #evidence: Evidence;
  readonly #review = new Review();
  /** The incidents as the forecast has them, and as they were when their trips were last looked at. */
  #incidents: ReadonlyMap<string, Incident> = new Map();
  #handled: ReadonlyMap<string, Incident> = new Map();
  #changes = 0;

  constructor(journal: Journal, atlas: Atlas, knowledge: Knowledge, engine: Engine) {
    super();
    const { live } = journal;
    this.#journal = journal;
    this.#forecast = new Forecast(atlas.roads, knowledge, engine);
    this.#evidence = new Evidence(this.#forecast, atlas);
    this.#forecast.add(live.trips());
    live.onChange = (id, before, after) => {
      this.#forecast.change(id, before, after, live.mark.knownAt);
      if (after) this.#changes++;
    };
    journal.on("committed", (group) => {
      for (const { record, replaced } of group)
        if (record.trip && replaced) this.#evidence.report(replaced.trip, record.trip);
    });
    // The revisions that incidents called for may be among what was lost.
    journal.on("failed", () => (this.#handled = new Map()));
  }

  get forecast(): Forecast {
    const { incidents } = this.#journal.live;
    if (incidents !== this.#incidents) this.#forecast.setIncidents([...(this.#incidents = incidents).values()]);
    return this.#forecast;
  }

  /** Makes the next move of the clock run a pass. */
  hurry(): void {
    this.#changes = Infinity;
  }

  /** The trips that incidents have disturbed since this was last asked. */
  takeDisturbed(now: number): Disturbed[] {
    const { live } = this.#journal;
    const [before, after] = [this.#handled, live.incidents];
    if (before === after) return [];
    this.#handled = after;
    this.hurry();
    return disturbedBy(before, after, live.trips(), now);
  }

  isPassDue(now: number): boolean {
    return now >= this.#forecast.madeAt + PASS_EVERY_MS || this.#changes >= MANY_CHANGES;
  }

  /** Makes a new forecast, and returns the ids of the trips to reconsider by it. */
  async pass(now: number): Promise<string[]> {
    const { live } = this.#journal;
    const { forecast } = this;
    this.#changes = 0;
    if (forecast.madeAt > -Infinity) this.#evidence.silence(forecast.madeAt, now, live);
    const result = await forecast.pass(now).catch((error: unknown) => {
      forecast.add(live.trips()); // The engine may have lost its copy.
      throw error;
    });
    this.emit("pass", now);
    return this.#review.pick(result, (id) => live.get(id)?.trip, now);
  }
}
