import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { isStanding, type Stretch } from "./stretches.ts";

/** Stands in for a segment during a gap, a jump or a stay at a planned stop. */
export const OFF_ROAD = -1;
/** In place of a via, on the entry of no duration that ends a stay and says where that was. */
const STAY_ENDS = -1;

/** The whole of one vehicle's time on one segment. */
export interface Booking {
  segment: SegmentIndex;
  enterAt: number;
  exitAt: number;
}

export interface Lengths {
  lengthOf(segment: SegmentIndex): number;
}

/** Such a visit is shown only where it links two others. */
const isVoid = (visit: Stretch) => isStanding(visit) && visit.enterAt === visit.exitAt;

/** Each stay as a gap, and then a stretch of no duration that is marked as its end. */
function staysAsGaps(drive: readonly Stretch[]): Stretch[] {
  return drive.flatMap((stretch, index): Stretch | Stretch[] => {
    if (!stretch.parked) return stretch;
    const { segment, fromM, enterAt, exitAt, broken } = stretch;
    const here = { segment, fromM, toM: fromM };
    const begins = index === 0 || broken ? [{ ...here, enterAt, exitAt: enterAt, broken }] : [];
    const next = drive.at(index + 1);
    const goesOn = next?.parked && !next.broken && next.enterAt < next.exitAt;
    if (goesOn || enterAt === exitAt) return begins;
    return [...begins, { ...here, enterAt: exitAt, exitAt, via: STAY_ENDS, broken: true }];
  });
}

/**
 * Where a vehicle is at every instant of its trip, in eight bytes a segment. It is a list of entries, each lasting
 * from the end of the one before, so a vehicle cannot be on two segments at once. A plan never changes.
 */
export class Plan {
  readonly departAt: number;
  readonly arriveAt: number;
  readonly distanceM: number;
  /** Two numbers an entry: its segment, and when it ends, in milliseconds after `departAt`. */
  readonly entries: Int32Array;
  /** Four numbers for each entry that is not simply a whole segment: its index, `fromM`, `toM`, and `via` or 0. */
  readonly cuts: readonly number[];

  constructor(departAt: number, distanceM: number, entries: Int32Array, cuts: readonly number[]) {
    this.departAt = departAt;
    this.arriveAt = departAt + entries[entries.length - 1];
    this.distanceM = distanceM;
    this.entries = entries;
    this.cuts = cuts;
  }

  /** A drive has at least one stretch, so that even a trip that books nothing is somewhere. */
  static of(given: readonly Stretch[], lengths: Lengths): Plan {
    const drive = given.some(({ parked }) => parked) ? staysAsGaps(given) : given;
    const departAt = drive[0].enterAt;
    const entries = new Int32Array(2 * drive.reduce((size, { broken }) => size + (broken ? 2 : 1), 0));
    const cuts: number[] = [];
    let distanceM = 0;
    let cell = 0;
    for (const { segment, fromM, toM, enterAt, exitAt, via, broken } of drive) {
      if (broken) {
        entries[cell++] = OFF_ROAD;
        entries[cell++] = enterAt - departAt;
      }
      if (via || fromM !== 0 || toM !== lengths.lengthOf(segment)) cuts.push(cell / 2, fromM, toM, via ?? 0);
      entries[cell++] = segment;
      entries[cell++] = exitAt - departAt;
      distanceM += toM - fromM;
    }
    // A copy has no room to spare, which the array that was pushed to has.
    return new Plan(departAt, distanceM, entries, cuts.slice());
  }

  /** A plan that was posted from another thread has lost its class. */
  static revived({ departAt, distanceM, entries, cuts }: Plan): Plan {
    return new Plan(departAt, distanceM, entries, cuts);
  }

  get size(): number {
    return this.entries.length / 2;
  }

  segmentOf(entry: number): SegmentIndex {
    return this.entries[2 * entry];
  }

  enterAt(entry: number): number {
    return entry === 0 ? this.departAt : this.exitAt(entry - 1);
  }

  exitAt(entry: number): number {
    return this.departAt + this.entries[2 * entry + 1];
  }

  /** `OFF_ROAD` before the departure, in a gap, and from the arrival on. */
  segmentAt(time: number): SegmentIndex {
    if (time < this.departAt || time >= this.arriveAt) return OFF_ROAD;
    return this.segmentOf(this.entryAt(time));
  }

  /** For a time from the departure until the arrival. */
  entryAt(time: number): number {
    let low = 0;
    for (let high = this.size - 1; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.exitAt(middle) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** In order of time, and only those that last. With `wanted`, only those on its segments. */
  bookings(wanted?: Pick<ReadonlySet<SegmentIndex>, "has">): Booking[] {
    const bookings: Booking[] = [];
    for (let entry = 0; entry < this.size; entry++) {
      const segment = this.segmentOf(entry);
      if (segment === OFF_ROAD || (wanted && !wanted.has(segment))) continue;
      const [enterAt, exitAt, last] = [this.enterAt(entry), this.exitAt(entry), bookings.at(-1)];
      if (last?.segment === segment && last.exitAt === enterAt) last.exitAt = exitAt;
      else if (enterAt < exitAt) bookings.push({ segment, enterAt, exitAt });
    }
    return bookings;
  }

  /** When each via is reached, by its number. */
  arrivalsAtVias(): Map<number, number> {
    const arrivals = new Map<number, number>();
    for (let cut = 0; cut < this.cuts.length; cut += 4) {
      if (this.cuts[cut + 3] > 0) arrivals.set(this.cuts[cut + 3], this.exitAt(this.cuts[cut]));
    }
    return arrivals;
  }

  /** The entries at which the vehicle is back on the road after a stay. */
  entriesAfterStays(): number[] {
    return this.cuts.filter((_, cell, cuts) => cell % 4 === 0 && cuts[cell + 3] === STAY_ENDS);
  }

  /** The form to revise: a stay is a `parked` stretch that lasts, and breaks nothing. */
  driveWithStays(lengths: Lengths): Stretch[] {
    return this.drive(lengths).map((stretch, index, drive) =>
      stretch.parked ? { ...stretch, enterAt: drive[index - 1].exitAt, broken: false } : stretch,
    );
  }

  /** The time on the road. A stay is a gap like any other, and the stretch of no duration after it is `parked`. */
  drive(lengths: Lengths): Stretch[] {
    const drive: Stretch[] = [];
    for (let entry = 0, cut = 0; entry < this.size; entry++) {
      const segment = this.segmentOf(entry);
      if (segment === OFF_ROAD) continue;
      const [enterAt, exitAt] = [this.enterAt(entry), this.exitAt(entry)];
      const stretch: Stretch = { segment, fromM: 0, toM: lengths.lengthOf(segment), enterAt, exitAt };
      if (this.cuts[cut] === entry) {
        [, stretch.fromM, stretch.toM, stretch.via] = this.cuts.slice(cut, (cut += 4));
        if (stretch.via === STAY_ENDS) [stretch.via, stretch.parked] = [0, true];
      }
      if (entry > 0 && this.segmentOf(entry - 1) === OFF_ROAD) stretch.broken = true;
      drive.push(stretch);
    }
    return drive;
  }

  /** One stretch for each visit to a segment, however often the vehicle stood or changed speed on it. */
  visits(lengths: Lengths): Stretch[] {
    const visits: Stretch[] = [];
    for (const stretch of this.drive(lengths)) {
      const last = visits.at(-1);
      if (last?.segment === stretch.segment && !stretch.broken) {
        [last.toM, last.exitAt] = [Math.max(last.fromM, stretch.toM), stretch.exitAt];
      } else if (last?.broken && isVoid(last)) {
        visits[visits.length - 1] = {
          ...stretch,
          broken: true,
          parked: last.parked && (!stretch.broken || stretch.parked),
        };
      } else {
        visits.push(stretch);
      }
    }
    while (visits.length > 0 && isVoid(visits[visits.length - 1])) visits.pop();
    return visits.slice(visits.length > 0 && isVoid(visits[0]) ? 1 : 0);
  }
}
