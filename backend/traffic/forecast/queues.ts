import { GREEN_SHARE } from "../../../routing/graph/road-graph.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import { opensAt } from "../../trips/closures.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import { Agenda } from "./agenda.ts";
import type { Conditions } from "./conditions.ts";
import { shareOf, type Course } from "./course.ts";
import {
  COLUMNS,
  COUNT,
  END_FOE,
  FIRST_FOE,
  FROM,
  HEADWAY_MS,
  QUEUE,
  ROOM,
  TURN_MS,
  type Exit,
  type Exits,
} from "./exits.ts";
import { FLOW, minuteOf, QUEUE_MS, SERVICE_MS, Timetable } from "./timetable.ts";

const LONGEST_GAP_WAIT_MS = 30_000;
/** A stream's rate is a mean that forgets over about this long. */
const RATE_MEMORY_MS = 90_000;
/** How often a vehicle held by a full segment looks again, and when it pushes in: otherwise a ring would lock for good. */
const RETRY_MS = 2000;
const PATIENCE_MS = 30_000;
/** A vehicle that a closure would hold for longer than this leaves the simulation. */
const LONGEST_HOLD_MS = 12 * HOUR_MS;
/** Fewer foes than this in the time of one gap delay nobody beyond what the turn costs on an empty road. */
const LIGHT = 0.15;
const NOBODY = -1;

/** The columns of an exit's state. A segment's own are in its first exit. */
const FREE_AT = 0;
const RATE = 1;
const RATE_AT = 2;
const HEAD = 3;
const TAIL = 4;
const SPACE = 5;
const SEGMENT_FREE_AT = 6;
const FIRST_EXIT = 7;
const STATE = 8;

/** The columns of a vehicle's state. */
const STEP = 0;
const LAST_STEP = 1;
const PHASE = 2;
const ENTERED_AT = 3;
const READY_AT = 4;
const SERVICE = 5;
const BEHIND = 6;
const BLOCKED_AT = 7;
const GAP_WAIT = 8;
const VEHICLE = 9;

/** What a vehicle is waiting for: to reach the end of its segment, to be let out of it, or to be let into the next. */
const DRIVING = 0;
const AT_HEAD = 1;
const HELD = 2;

export interface Simulated {
  /** In each cell the sums, over the vehicles that entered, of their queueing and of their service. */
  sums: Timetable;
  /** By course. NaN for one that is not under way, or that a closure holds for good. */
  arriveAt: Float64Array;
  /** By course: the time that it spent in queues. */
  queuedMs: Float32Array;
}

function emptyRoads(exits: Exits): Float64Array {
  const state = new Float64Array(exits.count * STATE);
  const { items } = exits.rows;
  for (let first = 0; first < exits.count; first += 1 + items[first * COLUMNS + COUNT]) {
    for (let exit = first; exit <= first + items[first * COLUMNS + COUNT]; exit++) {
      state[exit * STATE + HEAD] = NOBODY;
      state[exit * STATE + FIRST_EXIT] = first;
    }
    state[first * STATE + SPACE] = items[first * COLUMNS + ROOM];
  }
  return state;
}

/** A stream's vehicles a millisecond. The series stands in for the exponential, which would take most of a pass. */
function faded(state: Float64Array, exit: number, time: number): number {
  const age = Math.max(0, time - state[exit + RATE_AT]) / RATE_MEMORY_MS;
  return state[exit + RATE] / (1 + age * (1 + age * (0.5 + age / 6)));
}

/**
 * Drives every course from where its plan has it now, through a network of queues. A vehicle takes the time of the
 * conditions to reach the end of a segment, and there joins the queue of its lane. A queue lets one vehicle go for each
 * headway, each after finding its gap in the streams that it gives way to, and none while the next segment is full.
 *
 * Times are milliseconds since `now`. Nothing is random, so the same input gives the same forecast.
 */
export class Queues {
  readonly #conditions: Conditions;
  readonly #courses: readonly Course[];
  readonly #now: number;
  readonly #turnShare: number;
  readonly #rows: Int32Array;
  readonly #foes: Int32Array;
  readonly #state: Float64Array;
  readonly #vehicles: Float64Array;
  /** All courses' exits, end to end. */
  readonly #steps: Int32Array;
  readonly #agenda: Agenda;
  readonly #paced: Uint8Array;
  readonly result: Simulated;

  constructor(courses: readonly Course[], exits: Exits, conditions: Conditions, now: number, expectedPages: number) {
    this.#conditions = conditions;
    this.#courses = courses;
    this.#now = now;
    this.#turnShare = conditions.knowledge.turnShare;
    this.#rows = exits.rows.items;
    this.#foes = exits.foes.items;
    this.#state = emptyRoads(exits);
    this.#vehicles = new Float64Array(courses.length * VEHICLE);
    this.#steps = new Int32Array(courses.reduce((sum, course) => sum + course.exits.length, 0));
    this.#agenda = new Agenda(courses.length);
    this.#paced = new Uint8Array(courses.length);
    this.result = {
      sums: Timetable.empty(expectedPages),
      arriveAt: new Float64Array(courses.length).fill(NaN),
      queuedMs: new Float32Array(courses.length),
    };
    for (let vehicle = 0, step = 0; vehicle < courses.length; vehicle++) {
      this.#steps.set(courses[vehicle].exits, step);
      step += courses[vehicle].exits.length;
      this.#vehicles[vehicle * VEHICLE + LAST_STEP] = step - 1;
      this.#paced[vehicle] = Number(courses[vehicle].paced);
    }
  }

  /** The courses are in order of `parkedUntil`. */
  run(): void {
    const [agenda, courses] = [this.#agenda, this.#courses];
    const startOf = (vehicle: number) =>
      vehicle < courses.length ? courses[vehicle].parkedUntil - this.#now : Infinity;
    for (let next = 0; next < courses.length || agenda.size > 0;) {
      while (startOf(next) < agenda.tickEnd) this.#setOut(next++);
      for (let vehicle = agenda.take(); vehicle !== NOBODY; vehicle = agenda.take()) {
        const phase = this.#vehicles[vehicle * VEHICLE + PHASE];
        if (phase === DRIVING) this.#reachEnd(vehicle, agenda.dueAt[vehicle]);
        else if (phase === AT_HEAD) this.#tryToLeave(vehicle, agenda.dueAt[vehicle]);
        else this.#moveOn(vehicle, agenda.dueAt[vehicle]);
      }
      agenda.advance(startOf(next));
    }
  }

  /** Puts a vehicle where its plan has it. One that has been there a while is due at the end of the segment sooner. */
  #setOut(vehicle: number): void {
    const { plan, leaves, departAt, parkedUntil } = this.#courses[vehicle];
    const startAt = Math.max(this.#now, parkedUntil);
    const visit = leaves.findIndex((leftMs) => departAt + leftMs > startAt);
    if (visit < 0) return;
    let entry = 0;
    while (plan.exitAt(entry) <= startAt) entry++;
    const enteredAt = Math.max(plan.enterAt(entry), parkedUntil) - this.#now;
    const at = vehicle * VEHICLE;
    this.#vehicles[at + STEP] = this.#vehicles[at + LAST_STEP] - (leaves.length - 1 - visit);
    this.#enter(vehicle, enteredAt, shareOf(plan, entry, this.#conditions.graph));
  }

  #enter(vehicle: number, time: number, share: number): void {
    const [vehicles, at] = [this.#vehicles, vehicle * VEHICLE];
    const exit = this.#steps[vehicles[at + STEP]];
    const segment = this.#rows[exit * COLUMNS + FROM];
    const turnMs = sharedDelayMs(this.#rows[exit * COLUMNS + TURN_MS], this.#turnShare);
    const enterAt = this.#now + time;
    const driveMs = Math.max(
      this.#conditions.driveMs(segment, enterAt),
      this.#conditions.knowledge.measuredMs(segment, enterAt),
    );
    let readyAt = time + driveMs * share + turnMs;
    if (this.#paced[vehicle] === 1) {
      const { departAt, leaves } = this.#courses[vehicle];
      const leavesAt = departAt + leaves[leaves.length - 1 - (vehicles[at + LAST_STEP] - vehicles[at + STEP])];
      readyAt = Math.max(readyAt, leavesAt - this.#now);
    }
    this.#state[this.#state[exit * STATE + FIRST_EXIT] * STATE + SPACE] -= this.#conditions.weight;
    vehicles[at + ENTERED_AT] = time;
    vehicles[at + READY_AT] = readyAt;
    vehicles[at + PHASE] = DRIVING;
    this.#agenda.add(vehicle, Math.max(0, readyAt));
  }

  #reachEnd(vehicle: number, time: number): void {
    const [state, vehicles, at] = [this.#state, this.#vehicles, vehicle * VEHICLE];
    const exit = this.#steps[vehicles[at + STEP]];
    if (vehicles[at + STEP] === vehicles[at + LAST_STEP]) {
      state[exit * STATE + SPACE] += this.#conditions.weight;
      this.result.arriveAt[vehicle] = this.#now + time;
      return;
    }
    const queue = this.#rows[exit * COLUMNS + QUEUE] * STATE;
    vehicles[at + BEHIND] = NOBODY;
    if (state[queue + HEAD] !== NOBODY) {
      vehicles[state[queue + TAIL] * VEHICLE + BEHIND] = vehicle;
      state[queue + TAIL] = vehicle;
      return;
    }
    state[queue + HEAD] = state[queue + TAIL] = vehicle;
    const leaveAt = this.#comeToHead(vehicle, time);
    if (leaveAt < this.#agenda.tickEnd) this.#tryToLeave(vehicle, leaveAt);
    else this.#agenda.add(vehicle, leaveAt);
  }

  /** Books the exit for the vehicle that is now first in its queue, and returns when it may go. */
  #comeToHead(vehicle: number, time: number): number {
    const [state, rows, vehicles, at] = [this.#state, this.#rows, this.#vehicles, vehicle * VEHICLE];
    const exit = this.#steps[vehicles[at + STEP]];
    const first = state[exit * STATE + FIRST_EXIT];
    const segment = rows[exit * COLUMNS + FROM];
    const factor = this.#conditions.serviceFactor(segment, this.#now + time);
    const { weight } = this.#conditions;
    const gapMs =
      rows[exit * COLUMNS + FIRST_FOE] < rows[exit * COLUMNS + END_FOE] ? this.#gapWaitMs(exit, time, factor) : 0;
    // The lanes share the width of the road, whatever queues they have.
    const turnAt = Math.max(
      time,
      state[rows[exit * COLUMNS + QUEUE] * STATE + FREE_AT],
      state[first * STATE + SEGMENT_FREE_AT],
    );
    state[first * STATE + SEGMENT_FREE_AT] = turnAt + rows[first * COLUMNS + HEADWAY_MS] * factor * weight;
    vehicles[at + SERVICE] = (rows[exit * COLUMNS + HEADWAY_MS] * factor + gapMs) * weight;
    vehicles[at + GAP_WAIT] = gapMs;
    vehicles[at + BLOCKED_AT] = turnAt + gapMs;
    vehicles[at + PHASE] = AT_HEAD;
    return turnAt + gapMs;
  }

  /** The mean wait for a gap in random traffic (Adams's formula). At a signal, a minute's foes all come in the green. */
  #gapWaitMs(exit: Exit, time: number, factor: number): number {
    const [state, rows, foes] = [this.#state, this.#rows, this.#foes];
    let [rate, inGap] = [0, 0];
    for (let index = rows[exit * COLUMNS + FIRST_FOE]; index < rows[exit * COLUMNS + END_FOE]; index += 2) {
      const foeRate = faded(state, foes[index] * STATE, time);
      rate += foeRate;
      inGap += foeRate * foes[index + 1];
    }
    const greenShare = this.#conditions.graph.hasSignal(rows[exit * COLUMNS + FROM]) ? GREEN_SHARE : 1;
    inGap *= factor / greenShare;
    if (inGap < LIGHT) return 0;
    return Math.min(LONGEST_GAP_WAIT_MS, (Math.exp(inGap) - 1 - inGap) / rate) / rows[exit * COLUMNS + COUNT];
  }

  #tryToLeave(vehicle: number, time: number): void {
    const [state, rows, vehicles, at] = [this.#state, this.#rows, this.#vehicles, vehicle * VEHICLE];
    const exit = this.#steps[vehicles[at + STEP]];
    const next = state[this.#steps[vehicles[at + STEP] + 1] * STATE + FIRST_EXIT];
    if (state[next * STATE + SPACE] <= 0 && time - vehicles[at + BLOCKED_AT] < PATIENCE_MS) {
      return this.#agenda.add(vehicle, time + RETRY_MS);
    }
    const { weight } = this.#conditions;
    state[exit * STATE + RATE] = faded(state, exit * STATE, time) + weight / RATE_MEMORY_MS;
    state[exit * STATE + RATE_AT] = time;
    state[state[exit * STATE + FIRST_EXIT] * STATE + SPACE] += weight;
    this.#record(vehicle, rows[exit * COLUMNS + FROM], time);

    const queue = rows[exit * COLUMNS + QUEUE] * STATE;
    state[queue + FREE_AT] = time + vehicles[at + SERVICE] - vehicles[at + GAP_WAIT];
    const behind = (state[queue + HEAD] = vehicles[at + BEHIND]);
    if (behind !== NOBODY) this.#agenda.add(behind, this.#comeToHead(behind, time));
    vehicles[at + STEP]++;
    this.#moveOn(vehicle, time);
  }

  /** A vehicle that has to wait for a closure does so aside, since those behind it will have been sent another way. */
  #moveOn(vehicle: number, time: number): void {
    const [vehicles, at] = [this.#vehicles, vehicle * VEHICLE];
    const { restrictions } = this.#conditions;
    const segment = this.#rows[this.#steps[vehicles[at + STEP]] * COLUMNS + FROM];
    const closures = restrictions.touches(segment) && restrictions.closures.get(segment);
    const reachAt = this.#now + time;
    const holdMs = closures ? opensAt(closures, reachAt) - reachAt : 0;
    if (holdMs === 0) {
      this.#enter(
        vehicle,
        time,
        vehicles[at + STEP] === vehicles[at + LAST_STEP] ? this.#courses[vehicle].lastShare : 1,
      );
    } else if (holdMs <= LONGEST_HOLD_MS) {
      vehicles[at + PHASE] = HELD;
      this.#agenda.add(vehicle, time + holdMs + 1);
    }
  }

  #record(vehicle: number, segment: number, leftAt: number): void {
    const [vehicles, at] = [this.#vehicles, vehicle * VEHICLE];
    const { sums, queuedMs } = this.result;
    const queued = Math.max(0, leftAt - vehicles[at + READY_AT]);
    queuedMs[vehicle] += queued;
    const cell = sums.open(segment, minuteOf(this.#now + vehicles[at + ENTERED_AT]));
    sums.values[cell + FLOW]++;
    sums.values[cell + QUEUE_MS] += queued;
    sums.values[cell + SERVICE_MS] += vehicles[at + SERVICE] / this.#conditions.weight;
  }
}
