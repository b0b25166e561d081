import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import { opensAt } from "../../trips/closures.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import { NumberList } from "../number-list.ts";
import { Agenda, BEAT_MS } from "./agenda.ts";
import type { Conditions } from "./conditions.ts";
import { shareOf, type Course } from "./course.ts";
import { DRIVE, END_FOE, FIRST_FOE, FREE_AT, HEAD, HEADWAY_MS, LANES, QUEUE, RATE, RATE_AT, ROAD } from "./exits.ts";
import { ROAD_FREE_AT, SEGMENT, SERVICE_FACTOR, GREEN, SPACE, STALE_AT, TAIL, TURN_MS } from "./exits.ts";
import { TALLY_FLOW, TALLY_MINUTE, TALLY_QUEUED, TALLY_SERVED, type Exits, type Row } from "./exits.ts";
import { minuteOf } from "./timetable.ts";

const LONGEST_GAP_WAIT_MS = 30_000;
/** A stream's rate is a mean that forgets over about this long. */
const RATE_MEMORY_MS = 90_000;
/** Fewer foes than this in the time of one gap delay nobody beyond what the turn costs on an empty road. */
const LIGHT = 0.15;
/** How often a vehicle held by a full segment looks again, and when it pushes in: otherwise a ring would lock for good. */
const RETRY_MS = 2000;
const PATIENCE_MS = 30_000;
/** A vehicle that a closure would hold for longer than this leaves the simulation. */
const LONGEST_HOLD_MS = 12 * HOUR_MS;
const BATCH = 64;
const LONGEST_RUN_MS = 100 * DAY_MS;

/** The columns of a vehicle's row. Row 0 is left empty, so that 0 can mean nobody. */
const STEP = 0;
const LAST_STEP = 1;
const EXIT = 2;
const PHASE = 3;
const ENTERED_AT = 4;
const READY_AT = 5;
const BEHIND = 6;
/** For the first in a queue: when it could go if there were room, and for how long after that it holds up the next. */
const CLEARED_AT = 7;
const HEADWAY = 8;
const GAP_WAIT = 9;
const QUEUED = 10;
const PACED = 11;
const VEHICLE = 16;

/** What a vehicle is waiting for: to reach the end of its segment, to be let out of it, or for a closure to end. */
const DRIVING = 0;
const AT_HEAD = 1;
const HELD = 2;

const beats = (ms: number) => (ms / BEAT_MS + 0.5) | 0;

/** The numbers of one tally: a segment, a minute, the vehicles that entered, and their beats in queues and in service. */
export const TALLY = 5;

export interface Simulated {
  /** A segment and minute may have several. */
  tallies: NumberList;
  /** By course. NaN for one that is not under way, or that a closure holds for good. */
  arriveAt: Float64Array;
  /** By course: the time that it spent in queues. */
  queuedMs: Float32Array;
}

/**
 * Drives every course from where its plan has it now, through a network of queues. A vehicle takes the time of the
 * conditions to reach the end of a segment, and there joins the queue of its lane. A queue lets one vehicle go for each
 * headway, each after finding its gap in the streams that it gives way to, and none while the next segment is full.
 *
 * Nothing is random, so the same input gives the same forecast.
 */
export class Queues {
  readonly #conditions: Conditions;
  readonly #courses: readonly Course[];
  readonly #now: number;
  readonly #turnShare: number;
  readonly #weight: number;
  readonly #roads: readonly Row[];
  readonly #rows: Int32Array;
  /** The same memory, for the columns that are fractions. */
  readonly #fractions: Float32Array;
  readonly #foes: Int32Array;
  readonly #vehicles: Int32Array;
  /** All courses' exits, end to end. */
  readonly #steps: Int32Array;
  readonly #agenda = new Agenda();
  readonly #result: Simulated;

  /** The courses are in order of `parkedUntil`. */
  constructor(courses: readonly Course[], exits: Exits, conditions: Conditions, now: number, expectedTallies: number) {
    this.#conditions = conditions;
    this.#courses = courses;
    this.#now = now;
    this.#turnShare = conditions.knowledge.turnShare;
    this.#weight = conditions.weight;
    this.#roads = exits.roads;
    this.#rows = exits.rows.items.slice(0, exits.rows.size);
    this.#fractions = new Float32Array(this.#rows.buffer);
    this.#foes = exits.foes.items;
    this.#vehicles = new Int32Array((courses.length + 1) * VEHICLE);
    this.#steps = new Int32Array(courses.reduce((sum, course) => sum + course.exits.length, 1));
    this.#result = {
      tallies: new NumberList(Math.min(TALLY * this.#steps.length, Math.ceil(1.1 * expectedTallies)) + TALLY),
      arriveAt: new Float64Array(courses.length).fill(NaN),
      queuedMs: new Float32Array(courses.length),
    };
    let step = 0;
    courses.forEach(({ exits, paced }, index) => {
      this.#steps.set(exits, step);
      step += exits.length;
      this.#vehicles[(index + 1) * VEHICLE + LAST_STEP] = step - 1;
      this.#vehicles[(index + 1) * VEHICLE + PACED] = Number(paced);
    });
  }

  run(): Simulated {
    const [agenda, courses] = [this.#agenda, this.#courses];
    const end = beats(LONGEST_RUN_MS);
    const startOf = (index: number) =>
      index < courses.length ? beats(Math.max(0, courses[index].parkedUntil - this.#now)) : end;
    for (let next = 0; agenda.tickEnd < end; agenda.advance(startOf(next))) {
      while (startOf(next) < agenda.tickEnd) this.#setOut(++next * VEHICLE);
      if (agenda.due.size > 0) this.#runTick(agenda.due);
    }
    for (const road of this.#roads) this.#closeTally(road);
    return this.#result;
  }

  #runTick(due: NumberList): void {
    for (let entry = 0; entry < due.size; entry += 2) {
      if (entry % BATCH === 0) this.#warm(due, entry);
      const vehicle = due.items[entry];
      const time = due.items[entry + 1];
      const phase = this.#vehicles[vehicle + PHASE];
      if (time >= this.#agenda.tickEnd) this.#agenda.add(vehicle, time);
      else if (phase === DRIVING) this.#reachEnd(vehicle, time);
      else if (phase === AT_HEAD) this.#tryToLeave(vehicle, time);
      else this.#moveOn(vehicle, time);
    }
  }

  /**
   * Reads what the next few vehicles will need. A pass mostly waits for memory, and the processor can wait for many
   * reads at once where no branch hangs on them. The sum is kept only so that the reads are not optimised away.
   */
  #warm({ items, size }: NumberList, from: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const to = Math.min(size, from + BATCH);
    let sum = 0;
    for (let entry = from; entry < to; entry += 2) sum ^= vehicles[items[entry]] ^ vehicles[items[entry] + PACED];
    for (let entry = from; entry < to; entry += 2) {
      const exit = vehicles[items[entry] + EXIT];
      sum ^= this.#steps[vehicles[items[entry] + STEP] + 1] ^ rows[exit] ^ rows[exit + RATE_AT];
    }
    for (let entry = from; entry < to; entry += 2) {
      const next = this.#steps[vehicles[items[entry] + STEP] + 1];
      const road = rows[vehicles[items[entry] + EXIT] + ROAD];
      sum ^= rows[next] ^ rows[next + RATE_AT] ^ rows[road] ^ rows[road + TALLY_SERVED];
    }
    for (let entry = from; entry < to; entry += 2) {
      const road = rows[this.#steps[vehicles[items[entry] + STEP] + 1] + ROAD];
      sum ^= rows[road] ^ rows[road + TALLY_SERVED];
    }
    vehicles[0] = sum;
  }

  #courseOf(vehicle: Row): Course {
    return this.#courses[vehicle / VEHICLE - 1];
  }

  /** Puts a vehicle where its plan has it. One that has been there a while is due at the end of the segment sooner. */
  #setOut(vehicle: Row): void {
    const { plan, leaves, departAt, parkedUntil } = this.#courseOf(vehicle);
    const startAt = Math.max(this.#now, parkedUntil);
    const visit = leaves.findIndex((leftMs) => departAt + leftMs > startAt);
    if (visit < 0) return;
    let entry = 0;
    while (plan.exitAt(entry) <= startAt) entry++;
    const vehicles = this.#vehicles;
    vehicles[vehicle + STEP] = vehicles[vehicle + LAST_STEP] - (leaves.length - 1 - visit);
    vehicles[vehicle + EXIT] = this.#steps[vehicles[vehicle + STEP]];
    const enteredAt = beats(Math.max(plan.enterAt(entry), parkedUntil) - this.#now);
    const road = this.#rows[vehicles[vehicle + EXIT] + ROAD];
    if (Math.max(0, enteredAt) >= this.#rows[road + STALE_AT]) this.#refresh(road, Math.max(0, enteredAt));
    this.#enter(vehicle, enteredAt, (this.#rows[road + DRIVE] * shareOf(plan, entry, this.#conditions.graph)) | 0);
  }

  /** Looks up a road's conditions, which on most roads hold for a long time. Returns for how long it is closed. */
  #refresh(road: Row, time: number): number {
    const conditions = this.#conditions;
    const segment = this.#rows[road + SEGMENT];
    const at = this.#now + time * BEAT_MS;
    this.#rows[road + DRIVE] = beats(
      Math.max(conditions.driveMs(segment, at), conditions.knowledge.measuredMs(segment, at)),
    );
    this.#fractions[road + SERVICE_FACTOR] = conditions.serviceFactor(segment, at);
    this.#rows[road + STALE_AT] = beats(Math.max(0, conditions.steadyUntil(segment, at) - this.#now));
    const closures = conditions.restrictions.touches(segment) && conditions.restrictions.closures.get(segment);
    return closures ? opensAt(closures, at) - at : 0;
  }

  /** A vehicle that has to wait for a closure does so aside, since those behind it will have been sent another way. */
  #moveOn(vehicle: Row, time: number): void {
    const vehicles = this.#vehicles;
    const road = this.#rows[vehicles[vehicle + EXIT] + ROAD];
    const holdMs = time >= this.#rows[road + STALE_AT] ? this.#refresh(road, time) : 0;
    if (holdMs === 0) {
      const drive = this.#rows[road + DRIVE];
      const isLast = vehicles[vehicle + STEP] === vehicles[vehicle + LAST_STEP];
      this.#enter(vehicle, time, isLast ? (drive * this.#courseOf(vehicle).lastShare) | 0 : drive);
    } else if (holdMs <= LONGEST_HOLD_MS) {
      vehicles[vehicle + PHASE] = HELD;
      this.#agenda.add(vehicle, time + beats(holdMs) + 1);
    }
  }

  #enter(vehicle: Row, time: number, drive: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const exit = vehicles[vehicle + EXIT];
    let readyAt = time + drive + beats(sharedDelayMs(rows[exit + TURN_MS], this.#turnShare));
    if (vehicles[vehicle + PACED] === 1) {
      const { departAt, leaves } = this.#courseOf(vehicle);
      const visit = leaves.length - 1 - (vehicles[vehicle + LAST_STEP] - vehicles[vehicle + STEP]);
      readyAt = Math.max(readyAt, beats(departAt + leaves[visit] - this.#now));
    }
    rows[rows[exit + ROAD] + SPACE] -= (100 * this.#weight) | 0;
    vehicles[vehicle + ENTERED_AT] = time;
    vehicles[vehicle + READY_AT] = readyAt;
    vehicles[vehicle + PHASE] = DRIVING;
    this.#agenda.add(vehicle, Math.max(0, readyAt));
  }

  #reachEnd(vehicle: Row, time: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const exit = vehicles[vehicle + EXIT];
    if (vehicles[vehicle + STEP] === vehicles[vehicle + LAST_STEP]) {
      rows[rows[exit + ROAD] + SPACE] += (100 * this.#weight) | 0;
      this.#result.arriveAt[vehicle / VEHICLE - 1] = this.#now + time * BEAT_MS;
      this.#result.queuedMs[vehicle / VEHICLE - 1] = vehicles[vehicle + QUEUED] * BEAT_MS;
      return;
    }
    const queue = rows[exit + QUEUE];
    vehicles[vehicle + BEHIND] = 0;
    if (rows[queue + HEAD] !== 0) {
      vehicles[rows[queue + TAIL] + BEHIND] = vehicle;
      rows[queue + TAIL] = vehicle;
      return;
    }
    rows[queue + HEAD] = rows[queue + TAIL] = vehicle;
    const clearedAt = this.#comeToHead(vehicle, time);
    if (clearedAt < this.#agenda.tickEnd) this.#tryToLeave(vehicle, clearedAt);
    else this.#agenda.add(vehicle, clearedAt);
  }

  /** Books the exit for the vehicle that is now first in its queue, and returns when it may go. */
  #comeToHead(vehicle: Row, time: number): number {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const exit = vehicles[vehicle + EXIT];
    const road = rows[exit + ROAD];
    const slowness = this.#fractions[road + SERVICE_FACTOR] * this.#weight;
    const gapWait = rows[exit + FIRST_FOE] < rows[exit + END_FOE] ? this.#gapWait(exit, time) : 0;
    // The lanes share the width of the road, whatever queues they have.
    const turnAt = Math.max(time, rows[rows[exit + QUEUE] + FREE_AT], rows[road + ROAD_FREE_AT]);
    rows[road + ROAD_FREE_AT] = turnAt + beats(rows[road + HEADWAY_MS] * slowness);
    // The undeclared vehicles that it stands for go after it, and each needs a gap of its own.
    vehicles[vehicle + HEADWAY] = beats(rows[exit + HEADWAY_MS] * slowness + gapWait * BEAT_MS * (this.#weight - 1));
    vehicles[vehicle + GAP_WAIT] = gapWait;
    vehicles[vehicle + PHASE] = AT_HEAD;
    return (vehicles[vehicle + CLEARED_AT] = turnAt + gapWait);
  }

  /** The mean wait for a gap in random traffic (Adams's formula). At a signal, a minute's foes all come in the green. */
  #gapWait(exit: Row, time: number): number {
    const rows = this.#rows;
    let rate = 0;
    let inGap = 0;
    for (let index = rows[exit + FIRST_FOE]; index < rows[exit + END_FOE]; index += 2) {
      const foeRate = this.#rateOf(this.#foes[index], time);
      rate += foeRate;
      inGap += foeRate * this.#foes[index + 1];
    }
    const road = rows[exit + ROAD];
    inGap *= this.#fractions[road + SERVICE_FACTOR] / (rows[road + GREEN] / 1000);
    if (inGap < LIGHT) return 0;
    return beats(Math.min(LONGEST_GAP_WAIT_MS, (Math.exp(inGap) - 1 - inGap) / rate) / rows[exit + LANES]);
  }

  /** A stream's vehicles a millisecond. The series stands in for the exponential, at a fraction of its cost. */
  #rateOf(exit: Row, time: number): number {
    const age = Math.max(0, time - this.#rows[exit + RATE_AT]) * (BEAT_MS / RATE_MEMORY_MS);
    return this.#fractions[exit + RATE] / (1 + age * (1 + age * (0.5 + age / 6)));
  }

  #tryToLeave(vehicle: Row, time: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const exit = vehicles[vehicle + EXIT];
    const next = this.#steps[vehicles[vehicle + STEP] + 1];
    if (rows[rows[next + ROAD] + SPACE] <= 0 && time - vehicles[vehicle + CLEARED_AT] < PATIENCE_MS / BEAT_MS) {
      return this.#agenda.add(vehicle, time + RETRY_MS / BEAT_MS);
    }
    this.#fractions[exit + RATE] = this.#rateOf(exit, time) + this.#weight / RATE_MEMORY_MS;
    rows[exit + RATE_AT] = time;
    rows[rows[exit + ROAD] + SPACE] += (100 * this.#weight) | 0;
    this.#tally(vehicle, rows[exit + ROAD], time);

    const queue = rows[exit + QUEUE];
    rows[queue + FREE_AT] = time + vehicles[vehicle + HEADWAY];
    const behind = (rows[queue + HEAD] = vehicles[vehicle + BEHIND]);
    if (behind !== 0) this.#agenda.add(behind, this.#comeToHead(behind, time));
    vehicles[vehicle + STEP]++;
    vehicles[vehicle + EXIT] = next;
    this.#moveOn(vehicle, time);
  }

  /** Vehicles leave in about the order in which they entered, so a road adds up one minute at a time in its own row. */
  #tally(vehicle: Row, road: Row, leftAt: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const minute = minuteOf(this.#now + vehicles[vehicle + ENTERED_AT] * BEAT_MS);
    if (minute !== rows[road + TALLY_MINUTE]) {
      this.#closeTally(road);
      rows[road + TALLY_MINUTE] = minute;
    }
    const queued = Math.max(0, leftAt - vehicles[vehicle + READY_AT]);
    vehicles[vehicle + QUEUED] += queued;
    rows[road + TALLY_FLOW]++;
    rows[road + TALLY_QUEUED] += queued;
    rows[road + TALLY_SERVED] += vehicles[vehicle + HEADWAY] + vehicles[vehicle + GAP_WAIT];
    // Thousands that wait for hours would overflow the sum.
    if (rows[road + TALLY_QUEUED] > 2 ** 30) this.#closeTally(road);
  }

  #closeTally(road: Row): void {
    const rows = this.#rows;
    if (rows[road + TALLY_FLOW] === 0) return;
    const { tallies } = this.#result;
    tallies.push(rows[road + SEGMENT]);
    for (let column = TALLY_MINUTE; column <= TALLY_SERVED; column++) tallies.push(rows[road + column]);
    rows[road + TALLY_FLOW] = rows[road + TALLY_QUEUED] = rows[road + TALLY_SERVED] = 0;
  }
}
