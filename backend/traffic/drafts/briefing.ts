import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { LoadingData } from "../background/loading.ts";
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
  edits: MapEdits;
  guide: Forecast["guide"];
  background?: LoadingData;
}

/**
 * Keeps a forecast's timetable in shared memory. Nothing is locked: a thread may read it while it is written, since a
 * draft that saw anything wrong is found out. One buffer serves for pass after pass, because the garbage collector
 * does not count shared memory, and would leave old ones lying.
 */
export class Briefer {
  #room: { values: Float32Array; hash: Int32Array } = { values: new Float32Array(), hash: new Int32Array() };
  /** The timetable that was last moved in. */
  #tenant?: Timetable;
  #last?: { briefing: Briefing; conditions: Forecast["conditions"] };

  /** The same object for as long as the threads need not be told anything. */
  briefingOf({ timetable, knowledge, incidents, guide, conditions }: Forecast): Briefing {
    if (timetable.values.buffer !== this.#room.values.buffer) this.#moveIn(timetable);
    const last = this.#last;
    if (last?.conditions === conditions && last.briefing.guide === guide) return last.briefing;
    const briefing = {
      timetable,
      knowledge: knowledge.data,
      incidents,
      edits: conditions.graph.edits,
      guide,
      background: conditions.background?.data,
    };
    this.#last = { briefing, conditions };
    return briefing;
  }

  #moveIn(timetable: Timetable): void {
    const { index, keys, values, usedValues } = timetable;
    const hashSize = index.length + keys.length;
    if (values.length > this.#room.values.length || hashSize > this.#room.hash.length) {
      const roomFor = (size: number) => new SharedArrayBuffer(ROOM_FACTOR * size * Int32Array.BYTES_PER_ELEMENT);
      this.#room = { values: new Float32Array(roomFor(values.length)), hash: new Int32Array(roomFor(hashSize)) };
    } else {
      this.#room.values.fill(0, usedValues.length, this.#tenant?.usedValues.length);
    }
    (timetable.index = this.#room.hash.subarray(0, index.length)).set(index);
    (timetable.keys = this.#room.hash.subarray(index.length, hashSize)).set(keys);
    (timetable.values = this.#room.values.subarray(0, values.length)).set(usedValues);
    this.#tenant = timetable;
    this.#last = undefined;
  }
}
