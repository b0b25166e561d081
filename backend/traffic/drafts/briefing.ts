import type { Forecast } from "../forecast/forecast.ts";
import type { KnowledgeData } from "../forecast/knowledge.ts";
import type { Timetable, TimetableData } from "../forecast/timetable.ts";
import type { Incident } from "../incidents/incident.ts";

/** Room to spare, so that the next pass's timetable will fit too. What is never written costs no memory. */
const ROOM_FACTOR = 2;

/** The forecast as a routing thread gets it. The timetable and the knowledge are shared, so it sees each booking. */
export interface Briefing {
  timetable: TimetableData;
  knowledge: KnowledgeData;
  incidents: readonly Incident[];
  guide: Forecast["guide"];
}

/**
 * Keeps a forecast's timetable in shared memory. Nothing is locked: a thread may read it while it is written, since a
 * draft that saw anything wrong is found out. One buffer serves for pass after pass, because the garbage collector
 * does not count shared memory, and would leave old ones lying.
 */
export class Briefer {
  #room = new SharedArrayBuffer(0);
  #last?: { briefing: Briefing; conditions: Forecast["conditions"] };

  /** The same object for as long as the threads need not be told anything. */
  briefingOf({ timetable, knowledge, incidents, guide, conditions }: Forecast): Briefing {
    if (timetable.values.buffer !== this.#room) this.#moveIn(timetable);
    const last = this.#last;
    if (last?.conditions === conditions && last.briefing.guide === guide) return last.briefing;
    const briefing = { timetable, knowledge: knowledge.data, incidents, guide };
    this.#last = { briefing, conditions };
    return briefing;
  }

  #moveIn(timetable: Timetable): void {
    const { index, keys, values } = timetable;
    const bytes = index.byteLength + keys.byteLength + values.byteLength;
    if (bytes > this.#room.byteLength) this.#room = new SharedArrayBuffer(ROOM_FACTOR * bytes);
    (timetable.index = new Int32Array(this.#room, 0, index.length)).set(index);
    (timetable.keys = new Int32Array(this.#room, index.byteLength, keys.length)).set(keys);
    (timetable.values = new Float32Array(this.#room, index.byteLength + keys.byteLength, values.length)).set(values);
    this.#last = undefined;
  }
}
