import { randomBytes } from "node:crypto";
import { insertOf } from "../../stream/events.ts";
import type { Tuple } from "../../cql/catalog.ts";
import type { Quality, Stop } from "../../protocol/queries.ts";
import type { Delivery, Sink } from "../../stream/runtime/index.ts";
import { Outbox } from "./outbox.ts";
import type { Prepared } from "./prepare.ts";
import { ResultTable } from "./result-table.ts";

/**
 * One running of a query, for the time `[from, to)`. Until it has caught up with the log it gives out only rows that
 * are final, each once and whole, so history comes with no retractions. Then it gives the rest, and every change.
 */
export class Run implements Sink<Tuple> {
  readonly id: string;
  /** Tells its cursors from those of another run. */
  readonly token = randomBytes(6).toString("hex");
  readonly query: Prepared;
  readonly from: number;
  readonly to: number;
  readonly table: ResultTable;
  readonly outbox = new Outbox();
  caughtUp = false;
  stopped?: Stop;
  /** It stopped only because the store could not be read. */
  metOutage = false;
  quality: Quality = {};
  readonly #onStop: (reason: Stop) => void;

  constructor(id: string, query: Prepared, from: number, to: number, onStop: (reason: Stop) => void) {
    this.id = id;
    this.query = query;
    this.from = from;
    this.to = to;
    this.table = new ResultTable(from, to);
    this.#onStop = onStop;
  }

  get size(): number {
    return this.table.rows.size + this.outbox.size;
  }

  /** Whether it has given all that it ever will. */
  get done(): boolean {
    return this.caughtUp && this.to < Infinity;
  }

  deliver({ changes, cti, rate, approximate }: Delivery<Tuple>): void {
    this.quality = {
      ...((approximate === true || rate !== undefined) && { approximate: true }),
      ...(rate !== undefined && { rate }),
    };
    const net = this.table.apply(changes);
    const final = this.table.advance(cti);
    this.outbox.add(this.caughtUp ? net : final.map(insertOf), cti);
  }

  catchUp(): void {
    this.caughtUp = true;
    this.outbox.add(this.table.rows.all().map(insertOf), this.table.cti);
  }

  stop(reason: Stop): void {
    if (this.stopped) return;
    this.stopped = reason;
    this.table.rows.clear();
    this.outbox.wake();
    this.#onStop(reason);
  }
}
