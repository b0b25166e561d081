import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Matcher } from "../../../routing/matching/matcher.ts";
import {
  MOST_REJECTIONS,
  type Dataset,
  type FileImport,
  type FileImportSummary,
  type Rejection,
} from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { fleetOfImport, importIdOf, isImportOf } from "../../trips/owner.ts";
import type { Atlas } from "../atlas.ts";
import { SOLE_DUTY, type Duty } from "../duty.ts";
import { Turns } from "../turns.ts";
import type { ImportRecord } from "./archive.ts";
import { Bookings, type BookingParts } from "./bookings.ts";
import type { Contents } from "./contents.ts";
import { HeldArchive } from "./held-archive.ts";
import { record } from "./recordings.ts";
import { Replay } from "./replay.ts";
import type { Run } from "./run.ts";

/** Each holds its file's rows in memory. */
export const MOST_WAITING = 8;
const DRY_RUNS_KEPT = 16;
const HANDED_OVER = "another node took over the cluster's lease";
const RETRY_MS = 1000;
const POLL_MS = 100;
const REPEAT = "import the file again to finish";

export interface ImportParts extends BookingParts {
  atlas: Atlas;
  duty?: Duty;
}

interface Terms {
  dryRun: boolean;
  /** For its end. */
  wait: boolean;
}

export interface Started {
  summary: FileImportSummary;
  /** False when an import of this name had been made before. */
  created: boolean;
  /** Never rejects: a failure shows in the summary. */
  ended: Promise<void>;
}

/**
 * Runs imports, one at a time, and knows how each went. It emits `failed` for a fault that is not the user's. In a
 * cluster they run at the holder, and the other nodes know each as it was last stored.
 */
export class ImportDesk extends EventEmitter<{ failed: [unknown] }> {
  readonly find: (id: string) => Promise<FileImport>;
  /** `list`, with the progress of those that are running. */
  readonly summaries: () => Promise<FileImportSummary[]>;
  /** Stops the import if it is running, then cancels its trips or deletes its data set. */
  readonly undo: (id: string) => Promise<FileImport>;
  readonly #startAtHolder: (...order: Parameters<ImportDesk["start"]>) => Promise<Omit<Started, "ended">>;
  readonly #duty: Duty;
  readonly #archive: HeldArchive;
  /** Resolves once this node knows how the last holder left things. */
  #takenUp: Promise<void> = Promise.resolve();
  readonly #parts: ImportParts;
  readonly #bookings: Bookings;
  readonly #records = new Map<string, ImportRecord>();
  /** They are never stored. The oldest is first. */
  readonly #dryRuns = new Map<string, FileImport>();
  readonly #running = new Map<string, AbortController>();
  /** The runs whose rejected rows retention has deleted. */
  readonly #cleared = new WeakSet<FileImportSummary>();
  #dryRunCount = 0;
  #closed = false;
  readonly #turns = new Turns();

  private constructor(parts: ImportParts) {
    super();
    this.#parts = parts;
    this.#bookings = new Bookings(parts);
    const duty = (this.#duty = parts.duty ?? SOLE_DUTY);
    this.#archive = new HeldArchive(parts, duty, (one) => this.#records.set(one.summary.id, one));
    const atHolder = <Given extends unknown[], Result>(
      name: string,
      work: (...given: Given) => Result | Promise<Result>,
    ) => duty.atHolder(name, (...given: Given) => this.#takenUp.then(() => work(...given)));
    this.find = atHolder("find-import", this.#find.bind(this));
    this.summaries = atHolder("list-imports", () => this.list());
    this.undo = atHolder("undo-import", this.#undo.bind(this));
    this.#startAtHolder = atHolder("start-import", (...order: Parameters<ImportDesk["start"]>) => {
      const { summary, created } = this.start(...order);
      return { summary, created };
    });
    duty.watch((held) => {
      if (held) return void (this.#takenUp = this.#turns.take(() => this.#takeUp()));
      for (const controller of this.#running.values()) controller.abort(new Problem("unavailable", HANDED_OVER));
      this.#dryRuns.clear();
    });
  }

  static async open(parts: ImportParts): Promise<ImportDesk> {
    const desk = new ImportDesk(parts);
    await desk.#load();
    await desk.#sweep();
    return desk;
  }

  list(): FileImportSummary[] {
    return [...this.#records.values()].map(({ summary }) => summary).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  async #find(id: string): Promise<FileImport> {
    const dryRun = this.#dryRuns.get(id);
    if (dryRun) return dryRun;
    const summary = { ...this.#recordOf(id).summary };
    return { ...summary, rejections: summary.status === "running" ? [] : await this.#parts.archive.rejections(id) };
  }

  datasets(): Dataset[] {
    return this.list().flatMap(({ id }) => (this.#records.get(id)?.dataset ? this.dataset(id) : []));
  }

  dataset(id: string, field = "id"): Dataset {
    const { edition, ...dataset } = this.#datasetOf(id, field);
    return dataset;
  }

  replay(id: string, field = "id"): Replay {
    const { archive, atlas, dispatcher } = this.#parts;
    const finalUntil = Math.max(Date.parse(this.#datasetOf(id, field).to), dispatcher.now);
    return new Replay(() => this.#datasetOf(id, field).edition, finalUntil, archive, atlas);
  }

  /** `start`, on any node. */
  async submit(name: string, contents: Contents, { dryRun, wait }: Terms): Promise<Omit<Started, "ended">> {
    await this.#takenUp;
    if (this.#duty.held) {
      const started = this.start(name, contents, dryRun);
      if (wait) await started.ended;
      return started;
    }
    const started = await this.#startAtHolder(name, contents, dryRun);
    while (wait && started.summary.status === "running")
      started.summary = await sleep(POLL_MS, started.summary.id).then(this.find);
    return started;
  }

  /** For the holder, as are `erase` and `dropRejections`. */
  start(name: string, contents: Contents, dryRun: boolean): Started {
    const { kind, format, warnings } = contents;
    const before = this.#records.get(name);
    if (this.#running.size >= MOST_WAITING)
      throw new Problem("too-many", `${MOST_WAITING} imports are waiting; try again later`);
    if (this.#running.has(name)) throw new Problem("id-conflict", `name: the import "${name}" is still running`);
    if (before && before.summary.kind !== kind && before.summary.status !== "undone") {
      throw new Problem(
        "id-conflict",
        `name: the import "${name}" is of ${before.summary.kind}, and this file has ${kind}`,
      );
    }
    const summary: FileImportSummary = {
      ...{ id: dryRun ? this.#dryRunId(fleetOfImport(name)) : name, kind, format, dryRun, warnings },
      status: "running",
      ...(contents.kind === "trips" && contents.stops !== undefined && { stops: contents.stops }),
      startedAt: writeTime(this.#parts.dispatcher.now),
      progress: { done: 0, total: contents.kind === "trips" ? contents.trips.length : contents.traces.length },
      ...{ created: 0, updated: 0, unchanged: 0, removed: 0, rejected: contents.rejections.length },
    };
    if (dryRun) this.#dryRuns.set(summary.id, Object.assign(summary, { rejections: [] }));
    else this.#records.set(name, { summary, dataset: before?.dataset });
    const controller = new AbortController();
    this.#running.set(summary.id, controller);
    return {
      summary,
      created: !before && !dryRun,
      ended: this.#turns.take(() => this.#run(name, contents, summary, controller.signal)),
    };
  }

  async #undo(id: string): Promise<FileImport> {
    const { archive } = this.#parts;
    const dryRun = this.#dryRuns.get(id);
    if (!dryRun) this.#recordOf(id);
    this.#running.get(id)?.abort(new Problem("unavailable", "it was undone"));
    await this.#turns.take(async () => {
      if (dryRun) return;
      const { summary, dataset } = this.#recordOf(id);
      // A run that was asked for since then comes after this, and has the last word.
      if (summary.status === "undone" || summary.status === "running") return;
      const removed = (dataset?.trips ?? 0) + (await this.#bookings.withdraw(id));
      const undone: ImportRecord = { summary: { ...summary, status: "undone", removed, error: undefined } };
      await this.#archive.save(undone, await archive.rejections(id));
      const latest = this.#recordOf(id);
      this.#records.set(id, latest.summary === summary ? undone : { summary: latest.summary });
      await this.#sweep();
    });
    return this.#find(id);
  }

  /**
   * Deletes a trip or a vehicle from the data sets, and the rejected rows with these ids. It waits for a running import.
   * With a `fleet` it searches only that fleet's imports, which have no data sets.
   */
  async erase(whose: { id: string } | { vehicle: string }, ids: readonly string[], fleet?: string) {
    const { archive } = this.#parts;
    const erased = { recordedTrips: 0, rejections: 0 };
    const unwanted = new Set<string | undefined>("id" in whose ? ids : [...ids, whose.vehicle]);
    const without = (rejections: Rejection[]) => {
      const kept = rejections.filter(({ id }) => !unwanted.has(id));
      erased.rejections += rejections.length - kept.length;
      return kept;
    };
    const searched = <One>(all: Map<string, One>) =>
      [...all].flatMap(([id, one]) => (isImportOf(id, fleet) ? [one] : []));
    if (fleet !== undefined && searched(this.#dryRuns).length + searched(this.#records).length === 0) return erased;
    await this.#turns.take(async () => {
      for (const dryRun of searched(this.#dryRuns)) dryRun.rejections = without(dryRun.rejections);
      const recordings = fleet === undefined ? await archive.eraseRecordings(whose) : [];
      for (const { summary, dataset } of searched(this.#records)) {
        const own = recordings.filter(({ edition }) => edition === dataset?.edition);
        if (dataset) {
          erased.recordedTrips += own.length;
          dataset.trips -= own.length;
          dataset.distanceM = Math.max(
            0,
            Math.round(own.reduce((left, one) => left - one.distanceM, dataset.distanceM)),
          );
        }
        if (own.length === 0 && summary.rejected === 0) continue;
        const before = await archive.rejections(summary.id);
        const kept = without(before);
        if (own.length > 0 || kept.length < before.length) await this.#archive.save({ summary, dataset }, kept);
      }
    });
    return erased;
  }

  /** Deletes the rejected rows, which may quote positions, of the imports that began before a time. */
  async dropRejections(before: number): Promise<void> {
    const isDue = (summary: FileImportSummary) =>
      summary.status !== "running" && summary.rejected > 0 && Date.parse(summary.startedAt) < before;
    for (const dryRun of this.#dryRuns.values()) if (isDue(dryRun)) dryRun.rejections = [];
    const due = () =>
      [...this.#records.values()].filter(({ summary }) => isDue(summary) && !this.#cleared.has(summary));
    if (due().length === 0) return;
    await this.#turns.take(async () => {
      for (const one of due()) {
        await this.#archive.save(one, []);
        this.#cleared.add(one.summary);
      }
    });
  }

  /** Stops what is running, and waits until that is stored. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const controller of this.#running.values()) controller.abort(new Problem("unavailable", "the server stopped"));
    await this.#turns.done();
  }

  /** Whatever a holder finds running, nobody runs. */
  async #load(): Promise<void> {
    for (const one of await this.#parts.archive.imports()) {
      const { summary } = one;
      if (summary.status === "running" && this.#duty.held)
        [summary.status, summary.error] = ["interrupted", `the server stopped; ${REPEAT}`];
      this.#records.set(summary.id, one);
    }
  }

  async #takeUp(): Promise<void> {
    for (; this.#duty.held && !this.#closed; await sleep(RETRY_MS)) {
      try {
        const told = new Map([...this.#records].map(([id, one]) => [id, JSON.stringify(one.dataset)]));
        await this.#load();
        // The last holder may have stopped between storing one and telling of it.
        for (const [id, one] of this.#records)
          if (told.get(id) !== JSON.stringify(one.dataset)) await this.#archive.tell(one);
        return;
      } catch (error) {
        if (!(error instanceof Problem)) this.emit("failed", error);
      }
    }
  }

  async #run(name: string, contents: Contents, summary: FileImportSummary, signal: AbortSignal): Promise<void> {
    const { archive, atlas, dispatcher } = this.#parts;
    const rejections: Rejection[] = [...contents.rejections];
    const run: Run = { summary, signal, reject: (rejection) => void (summary.rejected = rejections.push(rejection)) };
    const listed = () => rejections.sort((a, b) => a.row - b.row).slice(0, MOST_REJECTIONS);
    const before = this.#records.get(name)?.dataset;
    const end = async (ending: Partial<FileImportSummary>, dataset = before) => {
      if (summary.dryRun) return void Object.assign(summary, ending, { rejections: listed() });
      await this.#archive.save({ summary: { ...summary, ...ending }, dataset }, listed());
      this.#records.set(name, { summary: Object.assign(summary, ending), dataset });
    };
    try {
      signal.throwIfAborted();
      if (!summary.dryRun) await this.#archive.save({ summary, dataset: before }, []);
      if (contents.kind === "trips") {
        const spared = contents.rejections.map(({ id }) => id);
        await this.#bookings.book(name, contents.trips, spared, run);
        await end({ status: "done" });
      } else {
        const matcher = new Matcher(atlas.roads, dispatcher.situation().router);
        await end(
          { status: "done" },
          await record(name, contents.traces, before, run, { graph: atlas.roads, matcher, archive }),
        );
      }
    } catch (error) {
      if (!signal.aborted) this.emit("failed", error);
      const cause = error instanceof Problem ? error.message : "the server failed, and its log has the cause";
      const ending = { status: "interrupted", error: `${cause}; ${REPEAT}` } as const;
      await end(ending).catch(() => Object.assign(summary, ending));
    }
    this.#running.delete(summary.id);
    // An edition whose last write failed may yet be the stored one, so only a run that ended well clears up.
    if (summary.status === "done") await this.#sweep().catch((error: unknown) => this.emit("failed", error));
  }

  /** Deletes the editions that were replaced, undone or never finished. */
  #sweep(): Promise<void> {
    if (!this.#duty.held) return Promise.resolve();
    return this.#parts.archive.keepEditions(
      [...this.#records.values()].flatMap(({ dataset }) => dataset?.edition ?? []),
    );
  }

  #dryRunId(fleet?: string): string {
    if (this.#dryRuns.size >= DRY_RUNS_KEPT) this.#dryRuns.delete([...this.#dryRuns.keys()][0]);
    const id = importIdOf(`dry-run:${++this.#dryRunCount}`, fleet);
    return this.#records.has(id) ? this.#dryRunId(fleet) : id;
  }

  #recordOf(id: string): ImportRecord {
    const found = this.#records.get(id);
    if (!found) throw new Problem("not-found", `id: there is no import "${id}"`);
    return found;
  }

  #datasetOf(id: string, field: string): NonNullable<ImportRecord["dataset"]> {
    const dataset = this.#records.get(id)?.dataset;
    if (!dataset) throw new Problem("not-found", `${field}: there is no data set "${id}"`);
    return dataset;
  }
}
