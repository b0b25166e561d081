import type { ImportResult, IncidentEdit, IncidentRequest, IncidentsQuery } from "../../protocol/incidents.ts";
import { Problem } from "../../protocol/problem.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Atlas } from "../atlas.ts";
import type { Clock } from "../clock.ts";
import type { Journal } from "../journal.ts";
import { cursorOf, EMPTY_LOG, markOfCursor } from "../log.ts";
import type { IncidentRevision, IncidentSelection, Mark, Store } from "../log.ts";
import { Turns } from "../turns.ts";
import { edited, ended, incidentOf, type Setting } from "./decide.ts";
import { reconcile, type Feed } from "./feed.ts";
import type { Incident } from "./incident.ts";
import { filterOf } from "./listing.ts";

export interface DeskParts {
  journal: Journal;
  store: Store;
  atlas: Atlas;
  clock: Clock;
}

type Known = ReadonlyMap<string, IncidentRevision>;

export const unknownIncident = (id: string) => new Problem("not-found", `id: there is no incident "${id}"`);

/**
 * Takes the commands about incidents, and answers each once it is committed. They are few, so it takes them one at a
 * time: what a command has read of an incident is then still true when it writes.
 */
export class IncidentDesk {
  readonly #parts: DeskParts;
  readonly #turns = new Turns();
  /** Whether each write of the command in hand is kept. If another node got in first, it is decided again. */
  #verdicts: Promise<boolean>[] = [];

  constructor(parts: DeskParts) {
    this.#parts = parts;
  }

  /** `created` is false when the same incident had been opened before. */
  open(request: IncidentRequest): Promise<{ incident: Incident; created: boolean }> {
    return this.#inTurn(request.id === undefined ? [] : [request.id], (known) => {
      const setting = this.#setting();
      // An id that we choose follows from the log, so the same commands give the same ids.
      const id = request.id ?? digestOf([this.#parts.journal.nextSerial, setting.now, request]);
      const existing = known.get(id)?.incident;
      if (!existing) return { incident: this.#write({ ...incidentOf(request, setting), id }, known), created: true };
      if (existing.declaration === digestOf(request)) return { incident: existing, created: false };
      throw new Problem("id-conflict", `id: incident "${id}" was made with another body; use PATCH to change it`);
    });
  }

  edit(id: string, edit: IncidentEdit): Promise<Incident> {
    return this.#revise(id, (incident) => edited(incident, edit, this.#setting()));
  }

  end(id: string): Promise<Incident> {
    return this.#revise(id, (incident) => ended(incident, this.#setting().now));
  }

  import(feed: Feed, { dryRun = false } = {}): Promise<ImportResult> {
    const ids = feed.events.flatMap(({ requests }) => requests.map(({ id }) => id));
    return this.#inTurn(ids, async (known) => {
      const incidents = new Map([...known].map(([id, { incident }]) => [id, incident]));
      const { result, revisions } = await reconcile(feed, incidents, this.#setting());
      if (!dryRun) for (const incident of revisions) this.#write(incident, known);
      return { dryRun, ...result };
    });
  }

  /** The incident's latest revision as of a position in the log, which may not be committed yet. */
  async find(id: string, asOf: number): Promise<Incident | undefined> {
    const held = this.#parts.journal.live.incidentRevision(id);
    if (held && held.position <= asOf) return held.incident;
    for await (const [{ incident }] of this.#select({ asOf, ids: [id] })) return incident;
    return undefined;
  }

  /** A page of the incidents that match, as of a mark and in the order in which they were made. */
  async list(query: IncidentsQuery, mark: Mark, now: number, also: (incident: Incident) => boolean = () => true) {
    const { store, atlas } = this.#parts;
    const { after, limit } = query;
    const { matches, from } = filterOf(query, atlas, now);
    const passed = after === undefined ? EMPTY_LOG : await markOfCursor(after, store);
    if (!passed) throw new Problem("invalid-request", `after: "${after}" is not a cursor of this server's log`);
    const found: IncidentRevision[] = [];
    for await (const page of this.#select({ asOf: mark.position, from, openedAfter: passed.position })) {
      found.push(...page.filter(({ incident }) => matches(incident) && also(incident)).slice(0, limit - found.length));
      if (found.length === limit) break;
    }
    const reached = found.length === limit ? await store.markAt(found[limit - 1].openedPosition) : mark;
    return { cursor: cursorOf(reached ?? mark), incidents: found.map(({ incident }) => incident) };
  }

  /** Pages from the store, once that has all that memory has now. */
  async *#select(selection: IncidentSelection): AsyncIterable<IncidentRevision[]> {
    await this.#parts.journal.confirmed();
    yield* this.#parts.store.incidents?.(selection) ?? [];
  }

  #revise(id: string, next: (incident: Incident) => Incident): Promise<Incident> {
    return this.#inTurn([id], (known) => {
      const current = known.get(id)?.incident;
      if (!current) throw unknownIncident(id);
      const incident = next(current);
      return incident === current ? current : this.#write(incident, known);
    });
  }

  #inTurn<Result>(ids: readonly string[], decide: (known: Known) => Result | Promise<Result>): Promise<Result> {
    return this.#turns.take(async () => {
      for (;;) {
        const known = await this.#recall(ids);
        this.#verdicts = [];
        const result = await decide(known);
        if (!(await Promise.all(this.#verdicts)).includes(false)) return result;
      }
    });
  }

  /** These incidents, even those that have left memory, and all that are in it. */
  async #recall(ids: readonly string[]): Promise<Known> {
    const { journal } = this.#parts;
    // Until the journal has recovered, the store may hold a revision that memory does not.
    if (!journal.writable) throw new Problem("unavailable", "nothing is being written just now; try again");
    const known = new Map<string, IncidentRevision>();
    for (const id of [...journal.live.incidents.keys(), ...ids]) {
      const held = journal.live.incidentRevision(id);
      if (held) known.set(id, held);
    }
    const missing = ids.filter((id) => !known.has(id));
    for await (const page of missing.length > 0
      ? this.#select({ asOf: journal.committed.position, ids: missing })
      : []) {
      for (const revision of page) known.set(revision.incident.id, revision);
    }
    return known;
  }

  #setting(): Setting {
    const { atlas, clock, journal } = this.#parts;
    return { atlas, now: Math.max(clock.read(), journal.live.mark.knownAt) };
  }

  #write(decided: Incident, known: Known): Incident {
    const { journal } = this.#parts;
    const last = journal.live.mark;
    // The log may have moved on while a long feed was being placed.
    const knownAt = Math.max(decided.knownAt, last.knownAt);
    const [incident, position] = [{ ...decided, knownAt }, last.position + 1];
    const [read, held] = [known.get(incident.id), journal.live.incidentRevision(incident.id)];
    const record = { position, knownAt, cti: last.cti, incident, openedPosition: read?.openedPosition ?? position };
    const isStale = journal.defers && held !== undefined && held.position !== read?.position;
    const kept = isStale ? Promise.resolve(false) : journal.propose(() => journal.append(record)).kept;
    kept.catch(() => {}); // It is awaited unless a later write throws.
    this.#verdicts.push(kept);
    return incident;
  }
}
