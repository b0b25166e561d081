import type { Bulletin } from "../traffic/forecast/bulletin.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Trip } from "../trips/trip.ts";
import type { Follower } from "./follower.ts";
import type { Peers } from "./peers.ts";
import type { SharedDuty } from "./shared-duty.ts";

const ASK_MS = 30_000;
/** A flood of bookings brings a pass every second, and a city's forecast is tens of megabytes. */
const LEAST_GAP_MS = 15_000;
/** More changes than this, with no forecast between, and the older half no longer count before the next. */
const MOST_CHANGES = 100_000;

interface Issue {
  /** It has every booking up to here. */
  position: number;
  bulletin?: Bulletin;
}

/** Sends the holder's forecast to the other nodes after each pass. They add the bookings that came after it. */
export class ForecastRelay {
  readonly #traffic: Traffic;
  readonly #parts: { peers: Peers; follower: Follower; duty: SharedDuty };
  #changes: { position: number; before?: Trip; after?: Trip }[] = [];
  #adopted = 0;
  #sentAt = -Infinity;
  #timer?: NodeJS.Timeout;

  constructor(traffic: Traffic, parts: { peers: Peers; follower: Follower; duty: SharedDuty }) {
    this.#traffic = traffic;
    this.#parts = parts;
    const { journal, lookout, clock } = traffic;
    const { peers, duty } = parts;
    journal.on("committed", (group) => {
      for (const { record, replaced } of duty.held ? [] : group) {
        if (record.trip) this.#changes.push({ position: record.position, before: replaced?.trip, after: record.trip });
      }
      if (this.#changes.length > MOST_CHANGES) this.#changes = this.#changes.slice(MOST_CHANGES / 2);
    });
    journal.on("reduced", (ids) => (this.#changes = this.#changes.filter(({ after }) => !after || !ids.has(after.id))));
    duty.watch(() => (this.#changes = []));
    lookout.on("bulletin", (routine) => this.#sendAfter(routine && !clock.manual ? this.#sentAt + LEAST_GAP_MS : 0));
    peers.handle("forecast", (issue: Issue, from) => this.#adopt(issue, from));
    peers.handle("forecast?", () => this.#issue());
    peers.on("came", (node) => void (duty.held && peers.tell("forecast", this.#issue(), node)));
  }

  /** Whether it has a forecast to route by, after asking the holder for one if not. */
  async fetch(): Promise<boolean> {
    const { peers, duty } = this.#parts;
    const has = () => this.#traffic.lookout.forecast.madeAt > -Infinity;
    const { holder } = duty;
    if (has() || holder === undefined || !peers.others.has(holder)) return has();
    const issue = await peers.ask<Issue>(holder, "forecast?", null, AbortSignal.timeout(ASK_MS)).catch(() => undefined);
    if (issue) await this.#adopt(issue, holder);
    return has();
  }

  #sendAfter(time: number): void {
    const { peers, duty } = this.#parts;
    clearTimeout(this.#timer);
    const waitMs = time - performance.now();
    if (waitMs > 0) this.#timer = setTimeout(() => this.#sendAfter(0), waitMs).unref();
    if (waitMs > 0 || !duty.held || peers.others.size === 0) return;
    this.#sentAt = performance.now();
    peers.tell("forecast", this.#issue());
  }

  #issue(): Issue {
    const { journal, lookout } = this.#traffic;
    return { position: journal.committed.position, bulletin: lookout.bulletin() };
  }

  async #adopt({ position, bulletin }: Issue, from: string): Promise<void> {
    const { follower, duty } = this.#parts;
    await follower.reach(position);
    if (!bulletin || duty.holder !== from || position < this.#adopted) return;
    this.#adopted = position;
    this.#changes = this.#changes.filter((change) => change.position > position);
    this.#traffic.lookout.adopt(bulletin, this.#changes);
  }
}
