/** What it takes to bring the incidents of one source in line with its feed, whatever format that came in. */
import { setImmediate } from "node:timers/promises";
import type { ImportResult, IncidentRequest } from "../../protocol/incidents.ts";
import { Problem } from "../../protocol/problem.ts";
import { digestOf } from "../../trips/declare.ts";
import { ended, incidentOf, type Setting } from "./decide.ts";
import { statusAt, type Incident } from "./incident.ts";
import type { Where } from "./place.ts";

/** Other requests are answered between groups of this many events. */
const GROUP = 16;

export interface FeedEvent {
  index: number;
  id?: string;
  /** The incidents that it asks for. */
  requests: (IncidentRequest & Where & { id: string })[];
  /** Why it asks for none. */
  cause?: string;
  /** The ids of incidents to leave as they are, since an event that cannot be read may well be going on. */
  spares?: string[];
  warning?: string;
}

export interface Feed {
  source: string;
  events: FeedEvent[];
}

/** `known` has the incidents that the feed names, and all that are not over. */
export async function reconcile({ source, events }: Feed, known: ReadonlyMap<string, Incident>, setting: Setting) {
  const result: Omit<ImportResult, "dryRun"> = {
    source,
    created: [],
    updated: [],
    unchanged: [],
    ended: [],
    skipped: [],
    warnings: [],
  };
  const revisions: Incident[] = [];
  const staying = new Set(events.flatMap(({ spares = [] }) => spares));

  function take(request: FeedEvent["requests"][number]): void {
    const before = known.get(request.id);
    if (before && before.source !== source) {
      throw new Problem("id-conflict", `id: incident "${request.id}" exists, and is not from this source`);
    }
    // An operator's edit so stands until the feed itself says something new.
    if (before?.declaration === digestOf(request)) result.unchanged.push(request.id);
    else {
      revisions.push({ ...incidentOf(request, setting), source, revision: (before?.revision ?? 0) + 1 });
      (before ? result.updated : result.created).push(request.id);
    }
    staying.add(request.id);
  }

  for (const { index, id, requests, cause, warning } of events) {
    if (index % GROUP === 0) await setImmediate();
    try {
      requests.forEach(take);
      if (cause) result.skipped.push({ index, id, cause });
      else if (warning) result.warnings.push({ index, id, cause: warning });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      result.skipped.push({ index, id, cause: error.message });
    }
  }
  for (const incident of known.values()) {
    if (incident.source !== source || staying.has(incident.id) || statusAt(incident, setting.now) === "ended") continue;
    // With no declaration, it is opened again should it come back to the feed.
    const { declaration, ...rest } = ended(incident, setting.now);
    revisions.push(rest);
    result.ended.push(incident.id);
  }
  return { result, revisions };
}
