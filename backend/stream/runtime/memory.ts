import type { Change } from "../events.ts";
import type { Network } from "./network.ts";
import { Query } from "./query.ts";
import { QueueTotal } from "./queue.ts";
import type { Spill } from "./spill.ts";
import type { Step } from "./step.ts";

export const MB = 2 ** 20;

/** A row with its id, a tuple of a few values and its place in an index. `npm run bench -- load` weighs some. */
export const BYTES_A_ROW = 256;

/** Writing is done between turns, so it must be as short as one. */
const SPILL_MS = 1;

/** Estimates who holds how much, and moves queues to disk. */
export class Memory<Payload> {
  readonly queued = new QueueTotal();
  readonly spill: Spill<Payload> | undefined;
  readonly bytesPerRow: number;
  readonly #network: Network<Payload>;
  readonly #now: () => number;
  #stateRows = 0;

  constructor(network: Network<Payload>, now: () => number, bytesPerRow: number, spill?: Spill<Payload>) {
    this.#network = network;
    this.#now = now;
    this.bytesPerRow = bytesPerRow;
    this.spill = spill;
  }

  get bytes(): number {
    return (this.#stateRows + this.queued.rows) * this.bytesPerRow;
  }

  get queueBytes(): number {
    return this.queued.rows * this.bytesPerRow;
  }

  /** Brings the total up to date with a step that has run, or has gone. */
  count(step: Step<Payload>): void {
    const size = step.dropped ? 0 : step.size * step.heldHeft;
    this.#stateRows += size - step.countedSize;
    step.countedSize = size;
  }

  bytesOfStep(step: Step<Payload>): number {
    return step.inlets.reduce((rows, { queue }) => rows + queue.chargedRows, step.countedSize) * this.bytesPerRow;
  }

  /** What a step holds is divided equally among the queries that it serves. */
  bytesOfQuery({ lineage }: Query<Payload>): number {
    return lineage.reduce((bytes, step) => bytes + this.bytesOfStep(step) / this.#network.queriesOf(step).size, 0);
  }

  /**
   * Writes a little of these steps' queues to disk, those of the lowest priority first and among them the longest,
   * until `enough`. An outlet's queue stays, since it must be delivered whole. False if nothing could be written.
   */
  spillSome(steps: Iterable<Step<Payload>>, diskBytes: number, enough: () => boolean): boolean {
    const { spill } = this;
    if (!spill) return false;
    const candidates = [...steps]
      .filter((step) => !(step instanceof Query))
      .flatMap((step) => step.inlets.filter(({ queue }) => queue.canSpill))
      .map(({ queue, to }) => ({ queue, weight: weightOf(to) }))
      .sort((a, b) => a.weight - b.weight || b.queue.chargedRows - a.queue.chargedRows);
    const write = (changes: readonly Change<Payload>[]) => spill.write(changes, diskBytes);
    const until = this.#now() + SPILL_MS;
    let moved = false;
    for (const { queue } of candidates) {
      while (queue.canSpill && queue.spill(write)) {
        moved = true;
        if (enough() || this.#now() >= until) return true;
      }
      if (this.#now() >= until) break;
    }
    return moved;
  }
}

function weightOf<Payload>({ demands }: Step<Payload>): number {
  return [...demands.values()].reduce((most, { demand }) => Math.max(most, demand.weight), 0);
}
