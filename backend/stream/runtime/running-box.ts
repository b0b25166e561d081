import type { Change, Row } from "../events.ts";
import type { Operator } from "../operator.ts";
import { isScan, type Box, type Plan } from "./box.ts";
import type { Stamp } from "./queue.ts";
import { Step, TURN_ROWS, type Arrow, type Floor, type Turn } from "./step.ts";

/** How long one call of an operator should take. */
const SLICE_MS = 0.5;
const FIRST_SLICE_ROWS = 16;
const LEAST_GATHERED_ROWS = 256;

export function insertsOf<Payload>(rows: Iterable<Row<Payload>>): Change<Payload>[] {
  return Array.from(rows, ({ id, start, end, payload }) => ({ kind: "insert", id, start, end, payload }));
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
  readonly #inputCtis: number[];
  #inputCti = -Infinity;
  readonly #snapshots: { stamp: Stamp; arrow: Arrow<Payload> }[] = [];
  #sliceRows: number;

  constructor(floor: Floor<Payload>, plan: Plan<Payload>) {
    super(floor);
    this.plan = plan;
    this.box = isScan(plan) ? undefined : plan;
    this.operator = this.box?.make() ?? passOn();
    this.stateful = this.operator.size !== undefined;
    this.#inputCtis = new Array<number>(this.box?.inputs.length || 1).fill(-Infinity);
    this.#sliceRows = this.box?.multiplies ? 1 : FIRST_SLICE_ROWS;
  }

  get size(): number {
    return this.operator.size ?? 0;
  }

  /**
   * An aggregate may revise all its output for any batch, however small. Batches that grow with its state keep the
   * work for a large epoch, such as a seeding, in proportion to that epoch.
   */
  protected get gathers(): number {
    return this.stateful && !this.box?.multiplies ? Math.max(LEAST_GATHERED_ROWS, this.size >> 2) : 0;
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
    this.#snapshots.push({ stamp, arrow });
    this.arrived(stamp);
  }

  protected override findOldest(): Stamp | undefined {
    const queued = super.findOldest();
    const asked = this.#snapshots.at(0)?.stamp;
    return asked && (!queued || asked.tick < queued.tick) ? asked : queued;
  }

  protected work(stamp: Stamp, turn: Turn): void {
    if (this.#snapshots.at(0)?.stamp === stamp) {
      const { arrow } = this.#snapshots.shift()!;
      if (!arrow.to.dropped) arrow.send(stamp, insertsOf(this.operator.contents!()), this.cti);
      return;
    }
    const { queue, input } = this.inlets.find((arrow) => arrow.queue.first === stamp)!;
    const most = this.#mostRows();
    const { changes, cti } = queue.take(most);
    const given = changes.length > 0 ? this.operator.apply(changes, input) : [];
    const before = this.cti;
    const released = cti === undefined ? [] : this.#advance(input, cti);
    const output = released.length > 0 ? given.concat(released) : given;
    turn.rowsIn += changes.length;
    turn.rowsOut += output.length;
    this.emit(stamp, output, this.cti > before ? this.cti : undefined);
    if (changes.length > 1 || most === 1) this.#resize(changes.length, output.length, this.floor.now() - turn.now);
  }

  #mostRows(): number {
    if (!this.box?.multiplies) return Math.max(this.#sliceRows, this.gathers);
    // What it gave so far is no guide: any change may meet every row that it holds.
    return Math.max(1, Math.min(this.#sliceRows, Math.floor(TURN_ROWS / (this.size + 1))));
  }

  #resize(rowsIn: number, rowsOut: number, ms: number): void {
    const fitting = rowsIn * Math.min(SLICE_MS / ms, TURN_ROWS / rowsOut);
    const most = rowsIn >= this.#sliceRows ? this.#sliceRows * 2 : this.#sliceRows;
    this.#sliceRows = Math.max(1, Math.floor(Math.min(fitting, most, TURN_ROWS)));
  }

  #advance(input: number, cti: number): Change<Payload>[] {
    this.#inputCtis[input] = Math.max(this.#inputCtis[input], cti);
    const least = Math.min(...this.#inputCtis);
    if (least <= this.#inputCti) return [];
    this.#inputCti = least;
    const progress = this.operator.advance(least);
    this.cti = Math.max(this.cti, progress.cti);
    return progress.changes;
  }
}
