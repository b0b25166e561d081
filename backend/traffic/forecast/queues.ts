import { opensAt } from "../../trips/closures.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { NumberList } from "../number-list.ts";
import { Agenda, BEAT_MS, beats } from "./agenda.ts";
import { alignedRows, Circuit } from "./circuit.ts";
import type { Conditions } from "./conditions.ts";
import { shareOf, type Course } from "./course.ts";
import { COLUMNS, type Exits, type Row } from "./exits.ts";
import { Tallies } from "./tallies.ts";
import { minuteOf } from "./timetable.ts";

const { HEADWAY_MS, FREE_AT, HEAD, TAIL, ROAD, TURN, QUEUE, LANES, FIRST_FOE, END_FOE, RATE, RATE_AT } = COLUMNS;
const { SEGMENT, GREEN, SPACE, ROAD_FREE_AT, DRIVE, SERVICE_FACTOR, STALE_AT } = COLUMNS;
const { CLEARED_AT, HEADWAY, GAP_WAIT, TALLY_MINUTE, TALLY_FLOW, TALLY_QUEUED, TALLY_SERVED } = COLUMNS;

const LONGEST_GAP_WAIT_MS = 30_000;
/** A stream's rate is a mean that forgets over about this long. */
const RATE_MEMORY_MS = 90_000;
/** Fewer foes than this in the time of one gap delay nobody beyond what the turn costs on an empty road. */
const LIGHT = 0.15;
/** How often a vehicle held by a full segment looks again, and when it pushes in: otherwise a ring would lock for good. */
const RETRY = beats(2000);
const PATIENCE = beats(30_000);
/** A vehicle that a closure would hold for longer than this leaves the simulation. */
const LONGEST_HOLD_MS = 12 * HOUR_MS;
const BATCH = 64;
const LONGEST_RUN_MS = 100 * DAY_MS;

/** The columns of a vehicle's row. Row 0 is left empty, so that 0 can mean nobody. */
const EXIT = 0;
/** Where in the circuit's steps the exit after that one is. */
const NEXT_STEP = 1;
const PHASE = 2;
const ENTERED_AT = 3;
const READY_AT = 4;
const BEHIND = 5;
const QUEUED = 6;
/** For a paced vehicle its `NEXT_STEP` on the first segment of its course, and otherwise 0. */
const PACED_FROM = 7;
/** The block of steps that has the next one. Fetching each step on its own was the longest wait of a pass. */
const BLOCK = 8;
const BLOCK_STEPS = 8;
const VEHICLE = 16;

/** What a vehicle is waiting for: to reach the end of its segment, to be let out of it, or for a closure to end. */
const DRIVING = 0;
const AT_HEAD = 1;
const HELD = 2;

export interface Simulated {
  tallies: Tallies;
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
  readonly #weight: number;
  /** What each vehicle takes of a road's `SPACE`. */
  readonly #bulk: number;
  readonly #roads: readonly Row[];
  readonly #rows: Int32Array;
  /** The same memory, for the columns that are fractions. */
  readonly #fractions: Float32Array;
  readonly #foes: Int32Array;
  readonly #vehicles: Int32Array;
  readonly #steps: Int32Array;
  readonly #wanted = new Int32Array(BATCH);
  readonly #agenda = new Agenda();
  readonly #result: Simulated;

  /** The courses are in order of `parkedUntil`. */
  constructor(courses: readonly Course[], exits: Exits, conditions: Conditions, now: number) {
    this.#conditions = conditions;
    this.#courses = courses;
    this.#now = now;
    this.#weight = conditions.weight;
    this.#bulk = (100 * conditions.weight) | 0;
    const { roads, rows, foes, steps } = new Circuit(courses, exits, conditions.knowledge.turnShare);
    this.#roads = roads;
    this.#rows = rows;
    this.#fractions = new Float32Array(rows.buffer);
    this.#foes = foes.items;
    this.#steps = steps;
    this.#vehicles = alignedRows(courses.length + 1);
    this.#result = {
      tallies: new Tallies(conditions.graph.segmentCount),
      arriveAt: new Float64Array(courses.length).fill(NaN),
      queuedMs: new Float32Array(courses.length),
    };
    let first = 0;
    courses.forEach(({ exits, paced }, index) => {
      this.#vehicles[(index + 1) * VEHICLE + NEXT_STEP] = first + 1;
      this.#vehicles[(index + 1) * VEHICLE + PACED_FROM] = paced ? first + 1 : 0;
      first += exits.length + 1;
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
      const exit = this.#vehicles[vehicle + EXIT];
      if (time >= this.#agenda.tickEnd) this.#agenda.add(vehicle, time);
      else if (phase === DRIVING) this.#reachEnd(vehicle, exit, time);
      else if (phase === AT_HEAD) this.#tryToLeave(vehicle, exit, time);
      else this.#moveOn(vehicle, exit, time);
    }
  }

  /**
   * Reads what the next few vehicles will need. A pass mostly waits for memory, and the processor can wait for many
   * reads at once where no branch hangs on them. The sum is kept only so that the reads are not optimised away.
   */
  #warm({ items, size }: NumberList, from: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const wanted = this.#wanted;
    const count = Math.min(size - from, BATCH);
    let sum = 0;
    for (let index = 0; index < count; index += 2) wanted[index] = vehicles[items[from + index] + EXIT];
    for (let index = 0; index < count; index += 2) wanted[index + 1] = this.#nextExitOf(items[from + index]);
    for (let index = 0; index < count; index++) wanted[index] = rows[wanted[index] + ROAD];
    for (let index = 0; index < count; index++) sum ^= rows[wanted[index]];
    vehicles[0] = sum;
  }

  /** 0 on its last segment. */
  #nextExitOf(vehicle: Row): Row {
    return this.#vehicles[vehicle + BLOCK + (this.#vehicles[vehicle + NEXT_STEP] & (BLOCK_STEPS - 1))];
  }

  #fetchBlock(vehicle: Row): void {
    const vehicles = this.#vehicles;
    const steps = this.#steps;
    const first = vehicles[vehicle + NEXT_STEP] & -BLOCK_STEPS;
    const count = Math.min(BLOCK_STEPS, steps.length - first);
    for (let step = 0; step < count; step++) vehicles[vehicle + BLOCK + step] = steps[first + step];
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
    const exit = this.#steps[(this.#vehicles[vehicle + NEXT_STEP] += visit) - 1];
    this.#vehicles[vehicle + EXIT] = exit;
    this.#fetchBlock(vehicle);
    const enteredAt = beats(Math.max(plan.enterAt(entry), parkedUntil) - this.#now);
    const road = this.#rows[exit + ROAD];
    if (Math.max(0, enteredAt) >= this.#rows[road + STALE_AT]) this.#refresh(road, Math.max(0, enteredAt));
    const drive = (this.#rows[road + DRIVE] * shareOf(plan, entry, this.#conditions.graph)) | 0;
    this.#enter(vehicle, exit, road, enteredAt, drive);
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
  #moveOn(vehicle: Row, exit: Row, time: number): void {
    const road = this.#rows[exit + ROAD];
    const holdMs = time >= this.#rows[road + STALE_AT] ? this.#refresh(road, time) : 0;
    if (holdMs === 0) {
      const drive = this.#rows[road + DRIVE];
      const isLast = this.#nextExitOf(vehicle) === 0;
      this.#enter(vehicle, exit, road, time, isLast ? (drive * this.#courseOf(vehicle).lastShare) | 0 : drive);
    } else if (holdMs <= LONGEST_HOLD_MS) {
      this.#vehicles[vehicle + PHASE] = HELD;
      this.#agenda.add(vehicle, time + beats(holdMs) + 1);
    }
  }

  #enter(vehicle: Row, exit: Row, road: Row, time: number, drive: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    let readyAt = time + drive + rows[exit + TURN];
    if (vehicles[vehicle + PACED_FROM] !== 0) {
      const { departAt, leaves } = this.#courseOf(vehicle);
      const visit = vehicles[vehicle + NEXT_STEP] - vehicles[vehicle + PACED_FROM];
      readyAt = Math.max(readyAt, beats(departAt + leaves[visit] - this.#now));
    }
    rows[road + SPACE] -= this.#bulk;
    vehicles[vehicle + ENTERED_AT] = time;
    vehicles[vehicle + READY_AT] = readyAt;
    vehicles[vehicle + PHASE] = DRIVING;
    this.#agenda.add(vehicle, Math.max(0, readyAt));
  }

  #reachEnd(vehicle: Row, exit: Row, time: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    if (this.#nextExitOf(vehicle) === 0) {
      rows[rows[exit + ROAD] + SPACE] += this.#bulk;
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
    const clearedAt = this.#comeToHead(vehicle, exit, time);
    if (clearedAt < this.#agenda.tickEnd) this.#tryToLeave(vehicle, exit, clearedAt);
    else this.#agenda.add(vehicle, clearedAt);
  }

  /** Books the exit for the vehicle that is now first in its queue, and returns when it may go. */
  #comeToHead(vehicle: Row, exit: Row, time: number): number {
    const rows = this.#rows;
    const road = rows[exit + ROAD];
    const slowness = this.#fractions[road + SERVICE_FACTOR] * this.#weight;
    const gapWait = rows[exit + FIRST_FOE] < rows[exit + END_FOE] ? this.#gapWait(exit, time) : 0;
    // The lanes share the width of the road, whatever queues they have.
    const turnAt = Math.max(time, rows[rows[exit + QUEUE] + FREE_AT], rows[road + ROAD_FREE_AT]);
    rows[road + ROAD_FREE_AT] = turnAt + beats(rows[road + HEADWAY_MS] * slowness);
    // The undeclared vehicles that it stands for go after it, and each needs a gap of its own.
    rows[exit + HEADWAY] = beats(rows[exit + HEADWAY_MS] * slowness + gapWait * BEAT_MS * (this.#weight - 1));
    rows[exit + GAP_WAIT] = gapWait;
    this.#vehicles[vehicle + PHASE] = AT_HEAD;
    return (rows[exit + CLEARED_AT] = turnAt + gapWait);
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

  #tryToLeave(vehicle: Row, exit: Row, time: number): void {
    const vehicles = this.#vehicles;
    const rows = this.#rows;
    const next = this.#nextExitOf(vehicle);
    if (rows[rows[next + ROAD] + SPACE] <= 0 && time - rows[exit + CLEARED_AT] < PATIENCE) {
      return this.#agenda.add(vehicle, time + RETRY);
    }
    this.#fractions[exit + RATE] = this.#rateOf(exit, time) + this.#weight / RATE_MEMORY_MS;
    rows[exit + RATE_AT] = time;
    const road = rows[exit + ROAD];
    rows[road + SPACE] += this.#bulk;
    this.#tally(vehicle, exit, road, time);

    const queue = rows[exit + QUEUE];
    rows[queue + FREE_AT] = time + rows[exit + HEADWAY];
    const behind = (rows[queue + HEAD] = vehicles[vehicle + BEHIND]);
    if (behind !== 0) this.#agenda.add(behind, this.#comeToHead(behind, vehicles[behind + EXIT], time));
    if ((++vehicles[vehicle + NEXT_STEP] & (BLOCK_STEPS - 1)) === 0) this.#fetchBlock(vehicle);
    vehicles[vehicle + EXIT] = next;
    this.#moveOn(vehicle, next, time);
  }

  /** Vehicles leave in about the order in which they entered, so a road adds up one minute at a time in its own row. */
  #tally(vehicle: Row, exit: Row, road: Row, leftAt: number): void {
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
    rows[road + TALLY_SERVED] += rows[exit + HEADWAY] + rows[exit + GAP_WAIT];
    // Thousands that wait for hours would overflow the sum.
    if (rows[road + TALLY_QUEUED] > 2 ** 30) this.#closeTally(road);
  }

  #closeTally(road: Row): void {
    const rows = this.#rows;
    if (rows[road + TALLY_FLOW] === 0) return;
    this.#result.tallies.add(
      rows[road + SEGMENT],
      rows[road + TALLY_MINUTE],
      rows[road + TALLY_FLOW],
      rows[road + TALLY_QUEUED],
      rows[road + TALLY_SERVED],
    );
    rows[road + TALLY_FLOW] = rows[road + TALLY_QUEUED] = rows[road + TALLY_SERVED] = 0;
  }
}
