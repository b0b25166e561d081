import { EMPTY_LOG, type History, type LogRecord } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Host, Opening } from "./engine/host.ts";
import { noteOf } from "./sources/reduced-stays.ts";
import { INCIDENTS, TRIPS } from "./sources/scene.ts";

async function* tripsOf(
  asOf: number,
  from: number,
  store: History,
  confirm: () => Promise<void>,
): AsyncIterable<LogRecord[]> {
  yield* store.select({ asOf, from });
  for await (const page of store.remnants.pieces({ asOf, from })) {
    yield page.map((piece) => noteOf({ ...EMPTY_LOG, ...piece }));
  }
  await confirm();
}

async function recordsOf(after: number, upTo: number, withTrips: boolean, store: History): Promise<LogRecord[]> {
  const records = await store.records(after, upTo, withTrips);
  const recounts = withTrips ? await store.remnants.recounts(after, upTo) : [];
  return recounts.length > 0 ? [...records, ...recounts.map(noteOf)].sort((a, b) => a.position - b.position) : records;
}

function pagesOf(
  { topic, asOf, from }: Opening,
  store: History,
  confirm: () => Promise<void>,
): AsyncIterable<LogRecord[]> {
  if (topic === TRIPS) return tripsOf(asOf, Math.max(0, from), store, confirm);
  return topic === INCIDENTS ? store.incidents({ asOf, from }) : store.notes({ topic, asOf, from });
}

/** Answers the engine's questions, from the store and the forecast. `ended` aborts when its thread does. */
export function hostOf(
  { journal, lookout }: Traffic,
  store: History,
  stopped: Host["stopped"],
  ended?: AbortSignal,
): Host {
  const openings = new Map<number, AsyncIterator<LogRecord[], unknown>>();
  let handles = 0;
  const holds: (() => void)[] = [];
  /** From the oldest of the holds. */
  let vigil: Promise<() => Promise<void>> | undefined;
  const confirm = async () => void (holds.length > 0 && (await (await vigil)?.()));
  ended?.addEventListener("abort", () => holds.splice(0).forEach((release) => release()));
  return {
    stopped,
    async holdHistory() {
      const release = await store.remnants.lock.replay();
      if (ended?.aborted) return release();
      if (holds.push(release) === 1) vigil = store.remnants.vigil();
      await vigil?.catch(() => {}); // The first read fails with it.
    },
    releaseHistory: () => holds.pop()?.(),
    lastMark: (knownBy) => store.lastMark(knownBy),
    async records(after, upTo, withTrips) {
      const records = await recordsOf(after, upTo, withTrips, store);
      if (withTrips) await confirm();
      return records;
    },
    open(opening) {
      openings.set(++handles, pagesOf(opening, store, confirm)[Symbol.asyncIterator]());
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
