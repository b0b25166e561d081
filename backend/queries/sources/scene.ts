import { EMPTY_LOG, type IncidentRevision, type LogRecord, type Mark } from "../../traffic/log.ts";
import type { NoteRevision, Revision } from "../../traffic/log.ts";
import { REVIVAL_MS } from "../../trips/revise.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

export const TRIPS = "trips";
export const INCIDENTS = "incidents";
/** A report may take effect this long after it became known. */
export const AHEAD_MS = MINUTE_MS;

type Held = Revision | IncidentRevision | NoteRevision;

/** One record of a trip, an incident or a note. */
export interface Version<Record = Held> {
  readonly record: Record;
  /** Dropped once the CTI has passed all that it said. */
  previous?: Version<Record>;
  /** For a trip: by how much its end has moved. */
  readonly laterMs?: number;
  /** It is taken to have held since the beginning of time. */
  readonly timeless?: boolean;
}

/** A version, and the one that took its place. */
export type Succession<Record = Held> = readonly [version: Version<Record>, next?: Version<Record>];

function placeOf(record: Held): [topic: string, key: string] {
  if (record.trip) return [TRIPS, record.trip.id];
  return record.incident ? [INCIDENTS, record.incident.id] : [record.note.topic, record.note.key];
}

function lastsUntil(record: Held): number {
  if (record.trip) return Math.max(record.knownAt, record.trip.plan.arriveAt) + REVIVAL_MS;
  if (record.incident) return Math.max(record.knownAt, record.incident.end);
  return Math.max(record.knownAt, record.note.body === undefined ? 0 : (record.note.until ?? Infinity));
}

/**
 * What the log holds at a mark, as far as it can still matter. Every source's rows are a function of this, so a scene
 * that follows the commits and one that replays the store give the same rows.
 */
export class Scene {
  mark: Mark = EMPTY_LOG;
  readonly #topics = new Map<string, Map<string, Version>>();
  #sweptAt = -Infinity;

  /** Takes a record in without moving the mark. Returns its topic and its version, unless it only moves time. */
  hold(record: LogRecord, timeless = false): [topic: string, version: Version] | undefined {
    if (!record.trip && !record.incident && !record.note) return undefined;
    const [topic, key] = placeOf(record);
    const latest = this.#topics.get(topic) ?? new Map<string, Version>();
    const previous = latest.get(key);
    const before = previous?.record.trip;
    const laterMs = before && record.trip && record.trip.plan.arriveAt - before.plan.arriveAt;
    const version = { record, previous, laterMs, timeless };
    this.#topics.set(topic, latest.set(key, version));
    return [topic, version];
  }

  /** As they are now: later records do not change the list. */
  successions(topic: string): Succession[] {
    const all: Succession[] = [];
    for (const latest of this.#topics.get(topic)?.values() ?? []) {
      let next: Version | undefined;
      for (let version: Version | undefined = latest; version; version = version.previous) {
        all.push([version, next]);
        next = version;
      }
    }
    return all;
  }

  drop(topic: string): void {
    this.#topics.delete(topic);
  }

  /** Lets go of what the CTI has passed, once a minute. */
  sweep(): void {
    const { cti } = this.mark;
    if (cti < this.#sweptAt + MINUTE_MS) return;
    this.#sweptAt = cti;
    for (const versions of this.#topics.values()) {
      for (const [key, latest] of versions) {
        if (lastsUntil(latest.record) + AHEAD_MS < cti) versions.delete(key);
        for (let version: Version | undefined = latest; version; version = version.previous) {
          if (version.record.knownAt + AHEAD_MS < cti) version.previous = undefined;
        }
      }
    }
  }
}
