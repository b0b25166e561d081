import type { Stop } from "../protocol/queries.ts";
import type { History, LogRecord } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Host, Opening } from "./engine/host.ts";
import { INCIDENTS, TRIPS } from "./sources/scene.ts";

function pagesOf({ topic, asOf, from }: Opening, store: History): AsyncIterable<LogRecord[]> {
  if (topic === TRIPS) return store.select({ asOf, from: Math.max(0, from) });
  return topic === INCIDENTS ? store.incidents({ asOf, from }) : store.notes({ topic, asOf, from });
}

/** Answers the engine's questions, from the store and the forecast. */
export function hostOf(
  { journal, lookout }: Traffic,
  store: History,
  stopped: (id: string, reason: Stop) => void,
): Host {
  const openings = new Map<number, AsyncIterator<LogRecord[], unknown>>();
  let handles = 0;
  return {
    stopped,
    lastMark: (knownBy) => store.lastMark(knownBy),
    records: (after, upTo, withTrips) => store.records(after, upTo, withTrips),
    open(opening) {
      openings.set(++handles, pagesOf(opening, store)[Symbol.asyncIterator]());
      return handles;
    },
    async page(handle) {
      const pages = openings.get(handle);
      openings.delete(handle);
      const next = await pages?.next();
      if (!pages || next?.done !== false) return [];
      openings.set(handle, pages);
      return next.value;
    },
    forecast() {
      const { madeAt, timetable, knowledge } = lookout.forecast;
      // One that is in shared memory would go on changing under its reader.
      const fixed = timetable.values.buffer instanceof SharedArrayBuffer ? timetable.copy() : timetable;
      return {
        now: madeAt,
        timetable: fixed,
        knowledge: knowledge.data,
        incidents: [...journal.live.incidents.values()],
      };
    },
  };
}
