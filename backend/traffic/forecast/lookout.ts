import { EventEmitter } from "node:events";
import { NO_EDITS } from "../../../routing/graph/edits.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { RouteFinder } from "../../../routing/search/routes.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import { tripsCorrected } from "../corrections/disturbed.ts";
import { SOLE_DUTY, type Duty } from "../duty.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Journal } from "../journal.ts";
import { learnedAt, takeIn, type Bulletin } from "./bulletin.ts";
import { Evidence } from "./evidence.ts";
import { Forecast } from "./forecast.ts";
import { Knowledge } from "./knowledge.ts";
import { Memoir, type Documents } from "./memoir.ts";
import type { Engine } from "./pass.ts";
import { disturbedBy, Review, type Disturbed } from "./review.ts";
import { Scorer } from "./scorer.ts";

const PASS_EVERY_MS = 20_000;
/** This many changes call for a pass without waiting for its time. */
const MANY_CHANGES = 500;
const SAVE_EVERY_MS = 5 * 60_000;

type Measured = ReadonlyMap<SegmentIndex, number>;

export interface LookoutParts {
  journal: Journal;
  atlas: Atlas;
  engine: Engine;
  router: RouteFinder;
  /** Without them, nothing that is learned outlasts the process. */
  documents?: Documents;
  /** Only its holder learns and makes passes. Default: this process. */
  duty?: Duty;
}

/**
 * Keeps the forecast in step with the log, and says which trips should be looked at again. It writes nothing to the
 * log itself. It emits `pass` with the seconds that each one took, and `pass-failed` and `save-failed` with
 * the cause.
 */
export class Lookout extends EventEmitter<{
  pass: [seconds: number];
  /** There is something new for other nodes to adopt. */
  bulletin: [routine?: true];
  adopted: [];
  "pass-failed": [unknown];
  "save-failed": [unknown];
}> {
  readonly scorer = new Scorer();
  /** What a pass has to wait for, once the background's matrix is loaded. */
  beforePass?: () => Promise<void> | undefined;
  readonly #atlas: Atlas;
  readonly #memoir?: Memoir;
  #savedAt = -Infinity;
  readonly #journal: Journal;
  readonly #forecast: Forecast;
  readonly #evidence: Evidence;
  readonly #review = new Review();
  /** The incidents as the forecast has them, and as they were when their trips were last looked at. */
  #incidents: ReadonlyMap<string, Incident> = new Map();
  #handled: ReadonlyMap<string, Incident> = new Map();
  #awaitingPass: Disturbed[] = [];
  /** The same for the map's edits. */
  #edits = NO_EDITS;
  #handledEdits = NO_EDITS;
  #correctedAwaitingPass: { id: string; corrected: true }[] = [];
  #changes = 0;
  readonly #duty: Duty;

  readonly setDeclaredShare: (share: number) => Promise<void>;
  /** Takes times that others have measured, by segment. With `replacing`, all earlier ones are forgotten. */
  readonly measure: (times: Measured, now: number, until: number, replacing?: boolean) => Promise<void>;

  private constructor({ journal, atlas, engine, router, documents, duty = SOLE_DUTY }: LookoutParts) {
    super();
    const knowledge = new Knowledge(atlas.roads);
    this.#atlas = atlas;
    this.#duty = duty;
    this.setDeclaredShare = duty.atHolder("declared-share", this.#setDeclaredShare.bind(this));
    this.measure = duty.atHolder("measure", this.#measure.bind(this));
    this.#memoir = documents && new Memoir(documents, atlas.roads, knowledge, this.scorer);
    const { live } = journal;
    this.#journal = journal;
    this.#forecast = new Forecast(atlas.roads, knowledge, engine, router);
    this.#evidence = new Evidence(this.#forecast, atlas);
    this.#forecast.add(live.trips());
    live.onChange = (id, before, after) => {
      this.#forecast.change(id, before, after, live.mark.knownAt);
      if (after) this.#changes++;
    };
    journal.on("committed", (group) => {
      for (const { record, replaced } of duty.held ? group : []) {
        if (!record.trip || !replaced) continue;
        this.#evidence.report(replaced.trip, record.trip);
        this.scorer.report(record.trip);
      }
    });
    // The revisions that incidents called for may be among what was lost.
    const lookAgain = () => void ([this.#handled, this.#handledEdits] = [new Map(), NO_EDITS]);
    journal.on("failed", lookAgain);
    duty.watch(lookAgain);
    this.#forecast.putsOff = !duty.held;
    duty.watch((held) => (this.#forecast.putsOff = !held));
  }

  static async open(parts: LookoutParts): Promise<Lookout> {
    const lookout = new Lookout(parts);
    await lookout.#memoir?.load();
    lookout.#forecast.setDeclaredShare(lookout.#forecast.knowledge.data.declaredShare);
    return lookout;
  }

  get forecast(): Forecast {
    this.#heedRoads();
    this.#forecast.catchUp();
    return this.#forecast;
  }

  #heedRoads(): void {
    const { incidents } = this.#journal.live;
    if (incidents !== this.#incidents) this.#forecast.setIncidents([...(this.#incidents = incidents).values()]);
    const { edits } = this.#atlas.roads;
    if (edits !== this.#edits) this.#forecast.roadsChanged();
    this.#edits = edits;
  }

  readonly observed: Evidence["observed"] = (...drive) => this.#evidence.observed(...drive);

  async #setDeclaredShare(share: number): Promise<void> {
    await this.#memoir?.saveSettings(share);
    this.#forecast.setDeclaredShare(share);
    this.hurry();
    this.emit("bulletin");
  }

  async #measure(times: Measured, now: number, until: number, replacing = false): Promise<void> {
    const { measuredMs, measuredFrom, measuredUntil } = this.#forecast.knowledge.data;
    if (replacing) for (const column of [measuredMs, measuredUntil]) column.fill(0);
    for (const [segment, ms] of times) {
      // No vehicle is slowed beyond the end, so a standstill needs no more than that.
      measuredMs[segment] = Math.min(ms, until - now + this.#atlas.roads.freeFlowMsOf(segment));
      measuredFrom[segment] = Math.min(now, this.#journal.live.mark.cti);
      measuredUntil[segment] = until;
    }
    this.hurry();
    this.emit("bulletin");
    await this.#memoir?.saveSpeeds(now);
  }

  /** Stores what has been learned. That also happens by itself, every few minutes. */
  async save(): Promise<void> {
    if (!this.#duty.held) return;
    await this.#memoir?.saveLearned().catch((error: unknown) => this.emit("save-failed", error));
  }

  /** The trips that incidents have disturbed since this was last asked. */
  takeDisturbed(now: number): Disturbed[] {
    const { live } = this.#journal;
    const [before, after] = [this.#handled, live.incidents];
    if (before === after || before.size + after.size === 0) return [];
    this.#handled = after;
    this.hurry();
    const disturbed = disturbedBy(before, after, live.trips(), now);
    // What lost lanes do to a trip is known only once a pass has found the queues that they cause.
    this.#awaitingPass = disturbed.filter(
      ({ incident }) => (after.get(incident) ?? before.get(incident))?.effect !== "closed",
    );
    return disturbed;
  }

  /** The same for corrections to the map. They are looked at once more when a pass has found the new queues. */
  takeCorrected(now: number): { id: string; corrected: true }[] {
    const [before, after] = [this.#handledEdits, this.#atlas.roads.edits];
    if (before === after) return [];
    this.#handledEdits = after;
    this.hurry();
    const ids = tripsCorrected(before, after, this.#journal.live.trips(), now);
    return (this.#correctedAwaitingPass = ids.map((id) => ({ id, corrected: true })));
  }

  isPassDue(now: number): boolean {
    return now >= this.#forecast.madeAt + PASS_EVERY_MS || this.#changes >= MANY_CHANGES;
  }

  /** Makes a new forecast, and returns the trips to reconsider by it. */
  async pass(now: number): Promise<{ id: string; incident?: string }[]> {
    const { live } = this.#journal;
    const { forecast } = this;
    this.#changes = 0;
    if (forecast.madeAt > -Infinity) this.#evidence.silence(forecast.madeAt, now, live);
    const started = performance.now();
    const attempt = () =>
      forecast.pass(now).catch((error: unknown) => {
        forecast.add(live.trips()); // The engine may have lost its copy.
        this.emit("pass-failed", error);
        throw error;
      });
    if (forecast.backgroundAt?.(now)?.unscaled) await attempt().catch(attempt);
    const awaited = this.beforePass?.();
    if (awaited) await awaited;
    const result = await attempt().catch(attempt);
    this.emit("pass", (performance.now() - started) / 1000);
    this.scorer.review(forecast, live, this.#atlas, now);
    this.emit("bulletin", true);
    if (now >= this.#savedAt + SAVE_EVERY_MS) {
      this.#savedAt = now;
      await this.save();
    }
    const picked = this.#review.pick(result, (id) => live.get(id)?.trip, now);
    return [...this.#awaitingPass.splice(0), ...this.#correctedAwaitingPass.splice(0), ...picked.map((id) => ({ id }))];
  }

  /** The forecast as it stands, if there is one. It shares its arrays with the forecast, so it is to be copied at once. */
  bulletin(): Bulletin | undefined {
    const { present: result, madeAt, knowledge } = this.forecast;
    return result && { madeAt, result, learned: learnedAt(knowledge, madeAt), scores: this.scorer.hours };
  }

  /** Goes by another node's forecast, and by the changes that it lacks. */
  adopt({ madeAt, result, learned, scores }: Bulletin, since: Iterable<{ before?: Trip; after?: Trip }>): void {
    const forecast = this.#forecast;
    this.#heedRoads();
    takeIn(forecast.knowledge, learned);
    if (learned.declaredShare !== forecast.knowledge.data.declaredShare)
      forecast.setDeclaredShare(learned.declaredShare);
    this.scorer.hours.clear();
    for (const [hour, tallies] of scores) this.scorer.hours.set(hour, tallies);
    forecast.adopt(result, madeAt, since);
    this.emit("adopted");
  }

  /** Makes the next move of the clock run a pass. */
  hurry(): void {
    this.#changes = Infinity;
  }
}
