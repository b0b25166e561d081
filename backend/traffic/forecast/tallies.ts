import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Minute } from "./timetable.ts";

/** The numbers of one tally: a segment, a minute, the vehicles that entered, and their beats in queues and in service. */
export const TALLY = 5;
const DISTRICT_BITS = 10;
const DISTRICT_SEGMENTS = 1 << DISTRICT_BITS;
const SHEET_SIZE = 512 * TALLY;

/** The tallies of neighbouring segments. All sheets are full but the last, which has `used` numbers. */
interface District {
  sheets: Int32Array[];
  last: Int32Array;
  used: number;
}

/**
 * What a simulation counts. A segment and minute may have several tallies. There are millions, so they are filed by
 * district as they come, and one district at a time can be sorted within the processor's cache.
 */
export class Tallies {
  readonly #districts: District[];

  constructor(segmentCount: number) {
    const length = Math.ceil(segmentCount / DISTRICT_SEGMENTS);
    this.#districts = Array.from({ length }, () => ({ sheets: [], last: new Int32Array(), used: 0 }));
  }

  add(segment: SegmentIndex, minute: Minute, vehicles: number, queued: number, served: number): void {
    const district = this.#districts[segment >> DISTRICT_BITS];
    if (district.used === district.last.length) {
      district.sheets.push((district.last = new Int32Array(SHEET_SIZE)));
      district.used = 0;
    }
    const { last, used } = district;
    last[used] = segment;
    last[used + 1] = minute;
    last[used + 2] = vehicles;
    last[used + 3] = queued;
    last[used + 4] = served;
    district.used += TALLY;
  }

  /** All of them by segment, and within one as they came. Each part is overwritten by the next. */
  *bySegment(): Iterable<Int32Array> {
    const room = new Int32Array(SHEET_SIZE * Math.max(0, ...this.#districts.map(({ sheets }) => sheets.length)));
    for (const { sheets, last, used } of this.#districts) {
      if (used > 0) yield sorted([...sheets.slice(0, -1), last.subarray(0, used)], room);
    }
  }
}

/** A counting sort of one district. */
function sorted(sheets: readonly Int32Array[], room: Int32Array): Int32Array {
  const next = new Int32Array(DISTRICT_SEGMENTS + 1);
  for (const sheet of sheets) {
    for (let tally = 0; tally < sheet.length; tally += TALLY) next[(sheet[tally] % DISTRICT_SEGMENTS) + 1] += TALLY;
  }
  for (let segment = 0; segment < DISTRICT_SEGMENTS; segment++) next[segment + 1] += next[segment];
  for (const sheet of sheets) {
    for (let tally = 0; tally < sheet.length; tally += TALLY) {
      const to = (next[sheet[tally] % DISTRICT_SEGMENTS] += TALLY) - TALLY;
      for (let field = 0; field < TALLY; field++) room[to + field] = sheet[tally + field];
    }
  }
  return room.subarray(0, next[DISTRICT_SEGMENTS]);
}
