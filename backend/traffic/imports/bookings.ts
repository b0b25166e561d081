import { Problem } from "../../protocol/problem.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Dispatcher } from "../dispatcher.ts";
import type { Journal } from "../journal.ts";
import type { Revision, Store } from "../log.ts";
import type { Archive, Claim } from "./archive.ts";
import type { TripRow } from "./contents.ts";
import { ofOtherDays, sparingStop } from "./decide-round.ts";
import { decide, tripIdOf, withdrawn, type Decision } from "./decide.ts";
import type { Run } from "./run.ts";
import { inSlices } from "./slices.ts";

/** So many rows share their reads of the store, and their commit. */
const GROUP = 100;

export interface BookingParts {
  journal: Journal;
  dispatcher: Dispatcher;
  store: Store;
  archive: Archive;
}

/** Brings the trips in the log in line with the rows of files. */
export class Bookings {
  readonly #parts: BookingParts;

  constructor(parts: BookingParts) {
    this.#parts = parts;
  }

  /** `spared` has the ids of rows that could not be read, whose trips are not cancelled for being absent. */
  async book(importId: string, rows: TripRow[], spared: (string | undefined)[], run: Run): Promise<void> {
    for (let first = 0; first < rows.length; first += GROUP) {
      for (let open = rows.slice(first, first + GROUP); open.length > 0;) {
        run.signal.throwIfAborted();
        open = await this.#bookGroup(importId, open, run);
      }
    }
    const kept = new Set([...spared, ...rows.map(({ intent }) => intent.id)]);
    const isOfOtherDay = ofOtherDays(rows);
    run.summary.removed = await this.withdraw(importId, (id) => kept.has(id) || isOfOtherDay(id), run.summary.dryRun);
  }

  /** Cancels the import's trips that are not over, and says how many those are. */
  async withdraw(importId: string, isKept?: (id: string) => boolean, dryRun = false): Promise<number> {
    const { archive, dispatcher } = this.#parts;
    const ids = (await archive.claimsOf(importId)).filter(({ key }) => !isKept?.(key)).map(tripIdOf);
    // A set, since a trip is decided again if another node revises it meanwhile.
    const cancelled = new Set<string>();
    for (let first = 0; first < ids.length; first += GROUP) {
      const group = ids.slice(first, first + GROUP);
      await this.#revise(group, group, dryRun, (id, find) => {
        const trip = find(id);
        const next = trip && withdrawn(trip, dispatcher.situation());
        if (next) cancelled.add(id);
        else cancelled.delete(id);
        return next;
      });
    }
    return cancelled.size;
  }

  /** Gives the rounds that have lost a stop, to be tried again. A try may search the whole map, so each has its own turn. */
  async #bookGroup(importId: string, rows: TripRow[], run: Run): Promise<TripRow[]> {
    const { archive, dispatcher } = this.#parts;
    const { summary } = run;
    const keys = rows.map(({ intent }) => intent.id);
    const claims = new Map((await archive.claims(keys)).map((claim) => [claim.key, claim]));
    const ids = keys.flatMap((key) => {
      const generation = claims.get(key)?.generation;
      return generation ? [generation, generation + 1].map((one) => tripIdOf({ key, generation: one })) : key;
    });
    const made = new Map<TripRow["intent"], { claim: Claim; outcome: Decision["outcome"] }>();
    const shortened: TripRow[] = [];
    await this.#revise(rows, ids, summary.dryRun, (given, find) => {
      const { row, intent } = given;
      // It is decided again if another node revises its trip meanwhile.
      const earlier = made.get(intent);
      if (earlier) summary[earlier.outcome]--;
      else summary.progress.done++;
      made.delete(intent);
      try {
        const { outcome, generation, trip } = decide(
          importId,
          intent,
          claims.get(intent.id),
          find,
          dispatcher.situation(),
        );
        summary[outcome]++;
        made.set(intent, { claim: { key: intent.id, importId, generation }, outcome });
        return trip;
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        const spared = sparingStop(given, error);
        run.reject({ row: spared?.row ?? row, id: intent.id, cause: spared?.cause ?? error.message });
        if (spared) {
          shortened.push(spared.rest);
          summary.progress.done--;
        }
        return undefined;
      }
    });
    if (!summary.dryRun) await archive.saveClaims([...made.values()].map(({ claim }) => claim));
    return shortened;
  }

  /** Writes the revision that each item makes, and waits until all are committed. `ids` are the trips that they read. */
  async #revise<Item>(
    items: Item[],
    ids: string[],
    dryRun: boolean,
    revisionOf: (item: Item, find: (id: string) => Trip | undefined) => Trip | undefined,
  ): Promise<void> {
    const { journal, store, dispatcher } = this.#parts;
    const { live } = journal;
    // A trip may leave memory at any pause, so what memory has now is held on to as well.
    const held = new Map<string, Revision | undefined>(ids.map((id) => [id, live.get(id)]));
    const missing = ids.filter((id) => !held.get(id));
    for (const revision of missing.length > 0 ? await store.trips(missing, journal.committed.position) : []) {
      held.set(revision.trip.id, revision);
    }
    const latest = (id: string) => live.get(id) ?? held.get(id);
    const commits: Promise<Problem | void>[] = [];
    const write = (item: Item) => {
      const trip = revisionOf(item, (id) => latest(id)?.trip);
      if (!trip || dryRun) return;
      const [position, { cti }] = [live.mark.position + 1, live.mark];
      const bookedPosition = latest(trip.id)?.bookedPosition ?? position;
      journal.append({ position, knownAt: trip.knownAt, cti, trip, bookedPosition });
      dispatcher.leases.renew(trip.id);
    };
    function* work() {
      for (const item of items) {
        commits.push(journal.decide(() => write(item)).catch((refusal: Problem) => refusal));
        yield;
      }
    }
    await inSlices(work());
    for (const refusal of await Promise.all(commits)) if (refusal) throw refusal;
  }
}
