import { insertOf, type Change, type Row } from "../events.ts";
import { Outgrown, type Operator } from "../operator.ts";
import { isScan, type Box, type Plan } from "./box.ts";
import type { Gate } from "./gate.ts";
import type { Stamp } from "./queue.ts";
import { keysOfRow } from "./readers.ts";
import { heftOf, Step, TURN_ROWS, type Arrow, type Floor, type Turn } from "./step.ts";
import { isStore } from "./window-stores.ts";

/** How long one call of an operator should take. */
const SLICE_MS = 0.5;
const FIRST_SLICE_ROWS = 16;
const LEAST_GATHERED_ROWS = 256;
/** An aggregate that takes longer than this for a row is taken to be going over its state again and again. */
const DEAR_ROW_MS = 0.01;
/** One that only takes back what it has just given is let gather this many, which are some tens of milliseconds' work. */
const MOST_REVISING_ROWS = 8192;
/** A join's contents are worked out in one go, so they must not be many more than this. */
const MOST_JOINED_CONTENTS = 250_000;

/** Work that does not come by a queue, but has its place in the order of ticks. `run` is true when it is finished. */
interface Errand {
  stamp: Stamp;
  run(turn: Turn): boolean;
}

function passOn<Payload>(): Operator<Payload, Payload> {
  return { apply: (changes) => changes as Change<Payload>[], advance: (cti) => ({ changes: [], cti }) };
}

/** A box of a plan with its operator at work, or a source, which only hands its rows out. */
export class RunningBox<Payload> extends Step<Payload> {
  readonly plan: Plan<Payload>;
  readonly box: Box<Payload> | undefined;
  readonly operator: Operator<Payload, Payload>;
  readonly stateful: boolean;
  /** The boxes that it reads for good, by input. */
  inputs: RunningBox<Payload>[] = [];
  /** It was seeded, and is not right before this time. */
  rightFrom = -Infinity;
  /** One for each input, while it samples or may have to. */
  gates: Gate<Payload>[] | undefined;
  isEvicting = false;
  readonly #inputCtis: number[];
  #inputCti = -Infinity;
  readonly #errands: Errand[] = [];
  #gatheredRows = LEAST_GATHERED_ROWS;
  #sliceRows: number;

  constructor(floor: Floor<Payload>, plan: Plan<Payload>) {
    super(floor, isScan(plan) ? 1 : Math.max(1, ...plan.inputs.map(heftOf)), heftOf(plan));
    this.plan = plan;
    this.box = isScan(plan) ? undefined : plan;
    this.operator = isStore(plan) ? plan.make(() => this.readers.keys()) : (this.box?.make() ?? passOn());
    this.stateful = this.operator.size !== undefined;
    this.#inputCtis = new Array<number>(this.box?.inputs.length || 1).fill(-Infinity);
    this.#sliceRows = this.box?.multiplies ? 1 : FIRST_SLICE_ROWS;
  }

  get size(): number {
    return (this.operator.size ?? 0) + (this.gates?.reduce((rows, { size }) => rows + size, 0) ?? 0);
  }

  /** The last end of a row that its gates kept out. */
  get lostUntil(): number {
    return this.gates ? Math.max(...this.gates.map(({ lostUntil }) => lostUntil)) : -Infinity;
  }

  /** Whether it has all of its input, and so may be shared with a new query. */
  get isExact(): boolean {
    const samples = this.lostUntil > -Infinity || this.gates?.some(({ rate }) => rate < 1);
    return !samples && !this.operator.violations && this.inputs.every(({ isExact }) => isExact);
  }

  get canSnapshot(): boolean {
    if (!this.stateful || !("contents" in this.operator)) return false;
    const { rowsIn, rowsOut } = this.profile;
    return !this.box?.multiplies || this.size * rowsOut <= MOST_JOINED_CONTENTS * rowsIn.total;
  }

  /**
   * An aggregate may revise all its output for any batch, however small. Its batches grow while that is so, which keeps
   * the work for a large epoch, such as a seeding, in proportion to that epoch.
   */
  protected get gathers(): number {
    return this.stateful && !this.box?.multiplies && this.#errands.length === 0 ? this.#gatheredRows : 0;
  }

  /** Lets a box without state begin in mid-stream. */
  startAt(ctis: readonly number[]): void {
    ctis.forEach((cti, input) => this.#advance(input, cti));
  }

  /** What its CTI will be once its inputs have promised `cti`. */
  ctiAfter(cti: number): number {
    if (cti <= this.#inputCti) return this.cti;
    if (!this.stateful) return this.box!.make().advance(cti).cti;
    return cti + (Number.isFinite(this.cti) ? this.cti - this.#inputCti : 0);
  }

  /** Sends its contents down `arrow`, once it has dealt with every tick before the stamp's and with none after. */
  snapshot(stamp: Stamp, arrow: Arrow<Payload>): void {
    const run = () => {
      if (arrow.to.dropped) return true;
      if (this.canSnapshot) arrow.send(stamp, this.#contentsFor(arrow).map(insertOf), this.cti);
      else this.floor.fail(arrow.to, new Outgrown("The query shares a join that has grown too large to start from"));
      return true;
    };
    this.#errands.push({ stamp, run });
    this.arrived(stamp, []);
  }

  /** Takes back the rows that its gates would no longer let in: before any other work, or else at `idle`. */
  evict(idle: Stamp): void {
    if (!this.gates || this.isEvicting) return;
    const stamp = this.oldest ?? idle;
    let evictions: Iterator<Change<Payload>>[] | undefined;
    const run = (turn: Turn) => {
      evictions ??= this.gates?.map((gate) => gate.evict(this.#inputCti)) ?? [];
      const changes: Change<Payload>[] = [];
      const input = evictions.length - 1;
      for (const most = this.#mostRows(); input >= 0 && changes.length < most && evictions.length > input;) {
        const next = evictions[input].next();
        if (next.done) evictions.pop();
        else changes.push(next.value);
      }
      this.#apply(stamp, changes, input, undefined, turn);
      this.isEvicting = evictions.length > 0;
      return !this.isEvicting;
    };
    this.isEvicting = true;
    this.#errands.unshift({ stamp, run });
    this.arrived(stamp, []);
  }

  protected override findOldest(): Stamp | undefined {
    const queued = super.findOldest();
    const asked = this.#errands.at(0)?.stamp;
    return asked && (!queued || asked.tick < queued.tick) ? asked : queued;
  }

  protected work(stamp: Stamp, turn: Turn): void {
    const errand = this.#errands.at(0);
    if (errand?.stamp === stamp) {
      if (errand.run(turn)) this.#errands.shift();
      return;
    }
    const arrow = this.inlets.find(({ queue }) => queue.first === stamp)!;
    const [{ queue, input }, most] = [arrow, this.#mostRows()];
    arrow.refill(most);
    const { changes, cti } = queue.take(most);
    const gate = this.gates?.[input];
    const output = this.#apply(stamp, gate ? gate.admit(changes, stamp.tick) : changes, input, cti, turn);
    if (changes.length > 1 || (changes.length === 1 && this.#sliceRows === 1)) {
      this.#resize(changes.length, output, this.floor.now() - turn.now);
    }
  }

  #apply(stamp: Stamp, changes: readonly Change<Payload>[], input: number, cti: number | undefined, turn: Turn) {
    const given = changes.length > 0 ? this.operator.apply(changes, input) : [];
    const before = this.cti;
    const released = cti === undefined ? [] : this.#advance(input, cti);
    const output = released.length > 0 ? given.concat(released) : given;
    turn.rowsIn += changes.length;
    turn.rowsOut += output.length;
    this.emit(stamp, output, this.cti > before ? this.cti : undefined);
    return output;
  }

  #contentsFor({ match }: Arrow<Payload>): Row<Payload>[] {
    const rows = this.operator.contents!();
    if (!match || !isStore(this.plan)) return rows;
    return rows.filter((row) => keysOfRow(match, row).some((key) => match.keys.includes(key)));
  }

  #mostRows(): number {
    if (!this.box?.multiplies) return Math.max(this.#sliceRows, this.gathers);
    // What it gave so far is no guide: any change may meet every row that it holds.
    return Math.max(1, Math.min(this.#sliceRows, Math.floor(TURN_ROWS / (this.size + 1))));
  }

  #resize(rowsIn: number, output: readonly Change<Payload>[], ms: number): void {
    const rowsOut = output.length;
    if (rowsIn >= this.#gatheredRows) {
      const factor = ms > rowsIn * DEAR_ROW_MS ? 2 : ms < (rowsIn * DEAR_ROW_MS) / 2 ? 0.5 : 1;
      const revises = this.gathers > 0 && output.some(({ kind }) => kind === "retract");
      const least = revises ? Math.min(2 * this.#gatheredRows, MOST_REVISING_ROWS) : LEAST_GATHERED_ROWS;
      this.#gatheredRows = Math.max(least, Math.min(this.#gatheredRows * factor, this.size / 4) | 0);
    }
    const fitting = rowsIn * Math.min(SLICE_MS / ms, TURN_ROWS / rowsOut);
    const most = rowsIn >= this.#sliceRows ? this.#sliceRows * 2 : this.#sliceRows;
    this.#sliceRows = Math.max(1, Math.floor(Math.min(fitting, most, TURN_ROWS)));
  }

  #advance(input: number, cti: number): Change<Payload>[] {
    this.#inputCtis[input] = Math.max(this.#inputCtis[input], cti);
    const least = Math.min(...this.#inputCtis);
    if (least <= this.#inputCti) return [];
    this.#inputCti = least;
    for (const gate of this.gates ?? []) gate.forget(least);
    const progress = this.operator.advance(least);
    this.cti = Math.max(this.cti, progress.cti);
    return progress.changes;
  }
}
