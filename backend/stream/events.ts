/**
 * The event model. A stream describes a table of rows, each with a lifetime `[start, end)`; folding the stream gives
 * that table, its canonical history table. An operator is defined by what it does to the table, never by the order
 * in which events happen to arrive.
 */

/** Times are milliseconds. An open lifetime ends at `Infinity`. No two rows of a table share an id. */
export interface Row<Payload> {
  id: string;
  start: number;
  end: number;
  payload: Payload;
}

export interface Insert<Payload> extends Row<Payload> {
  kind: "insert";
}

/** Moves a row's end, either way. Moving it to the start deletes the row, and frees its id. */
export interface Retract<Payload> extends Row<Payload> {
  kind: "retract";
  newEnd: number;
}

/** A current time increment: the promise that no later event changes anything before `time`. */
export interface Cti {
  kind: "cti";
  time: number;
}

export type Change<Payload> = Insert<Payload> | Retract<Payload>;
export type StreamEvent<Payload> = Change<Payload> | Cti;

/** The earliest instant that a change affects. */
export function syncTime(change: Change<unknown>): number {
  return change.kind === "insert" ? change.start : Math.min(change.end, change.newEnd);
}

/**
 * The fewest changes that turn one table into another, for tables in which an id fixes a row's start and payload.
 * What shrinks comes before what grows, so that a fold never holds more than either table does.
 */
export function changesBetween<Payload>(
  before: readonly Row<Payload>[],
  after: readonly Row<Payload>[],
): Change<Payload>[] {
  const added = new Map(after.map((row) => [row.id, row]));
  const shrinking: Change<Payload>[] = [];
  const growing: Change<Payload>[] = [];
  for (const row of before) {
    const newEnd = added.get(row.id)?.end ?? row.start;
    added.delete(row.id);
    if (newEnd !== row.end) (newEnd < row.end ? shrinking : growing).push({ kind: "retract", ...row, newEnd });
  }
  for (const row of added.values()) growing.push({ kind: "insert", ...row });
  return shrinking.concat(growing);
}

/** Where the row ended before the change. A row that does not exist ends at its start. */
export function endBefore(change: Change<unknown>): number {
  return change.kind === "insert" ? change.start : change.end;
}

export function endAfter(change: Change<unknown>): number {
  return change.kind === "insert" ? change.end : change.newEnd;
}

export function insertion<Payload>(id: string, start: number, end: number, payload: Payload): Insert<Payload> {
  return { kind: "insert", id, start, end, payload };
}

export function insertOf<Payload>({ id, start, end, payload }: Row<Payload>): Insert<Payload> {
  return insertion(id, start, end, payload);
}

export function retraction<Payload>({ id, start, end, payload }: Row<Payload>, newEnd: number): Retract<Payload> {
  return { kind: "retract", id, start, end, payload, newEnd };
}

/** Adds to `changes` what takes a row from the end that it has to another, if anything. */
export function moveEnd<Payload>(changes: Change<Payload>[], row: Row<Payload>, to: number): void {
  const { id, start, end, payload } = row;
  if (end <= start) {
    if (to > start) changes.push(insertion(id, start, to, payload));
  } else if (to !== end) {
    changes.push(retraction(row, Math.max(start, to)));
  }
}

/** The order of a stream's elements: by start, then by id. */
export function byStart(a: Row<unknown>, b: Row<unknown>): number {
  return a.start - b.start || (a.id < b.id ? -1 : a.id > b.id ? 1 : 0);
}
