import { endAfter, insertion, moveEnd, type Change, type Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { Lapsing, Ordered, type Closure } from "./arrivals.ts";

/** A promise about the order in which one input's elements arrive, kept to within `k` elements. */
export interface KConstraint {
  /**
   * - `ordered`: no element comes more than `k` elements after one with a higher value.
   * - `clustered`: between two elements with one value come at most `k` with others.
   * - `referential`: each element has one partner in the other input, before it or within the next `k` there.
   */
  kind: "ordered" | "clustered" | "referential";
  input: number;
  k: number;
}

/** The constrained value of a row. A row without one is never dropped. */
export type ValueOf<Payload> = (payload: Payload) => Key | undefined;

/** One input: the rows of it that the operator still holds, and what is known of those to come. */
class Side<Payload> {
  readonly held = new Map<Key, Map<string, Row<Payload>>>();
  readonly closures: Closure[] = [];
  /** If the other input refers to this one: the values that it is waiting for. */
  awaited: Lapsing | undefined;
  /** The number of the next element. */
  next = 1;
  size = 0;

  isClosed(value: Key): boolean {
    if (this.awaited && (this.held.has(value) || this.awaited.isClosed(value, this.next))) return true;
    return this.closures.some((closure) => closure.isClosed(value, this.next));
  }

  /** The count starts only at the second call, since one input of an epoch is read before the other. */
  await(value: Key): void {
    const since = this.awaited?.seenAt(value);
    if (since === undefined || since === Infinity) this.awaited?.see(value, since ? this.next - 1 : Infinity);
  }

  hold(value: Key, row: Row<Payload>): void {
    const rows = this.held.get(value) ?? new Map<string, Row<Payload>>();
    this.size += Number(!rows.has(row.id));
    this.held.set(value, rows.set(row.id, row));
  }

  release(value: Key, id: string): void {
    const rows = this.held.get(value)!;
    this.size -= Number(rows.delete(id));
    if (rows.size === 0) this.held.delete(value);
  }
}

/**
 * Takes from a join or an aggregate the rows that can have no more effect, by retracting them and discarding what it
 * says to that. Rows go only when they and their partners started before the CTI, so that none can still be deleted.
 * A row's end must not move, which holds for a stream under a window of time or none.
 */
class Constrained<In, Out> implements Operator<In, Out> {
  readonly #inner: Operator<In, Out>;
  readonly #valuesOf: readonly ValueOf<In>[];
  readonly #sides: Side<In>[];
  #cti = -Infinity;
  /** Earned by arrivals and CTIs, and spent on looking through the rows. */
  #credit = 0;
  violations = 0;

  constructor(inner: Operator<In, Out>, valuesOf: readonly ValueOf<In>[], constraints: readonly KConstraint[]) {
    this.#inner = inner;
    this.#valuesOf = valuesOf;
    this.#sides = valuesOf.map(() => new Side());
    for (const { kind, input, k } of constraints) {
      if (kind === "referential") this.#otherThan(input).awaited = new Lapsing(k - 1);
      else this.#sides[input].closures.push(kind === "ordered" ? new Ordered(k) : new Lapsing(k));
    }
  }

  get size(): number {
    const own = this.#sides.reduce((rows, { size }) => rows + size, 0);
    return Math.max(own, this.#inner.size ?? 0);
  }

  apply(given: readonly Change<In>[], input: number): Change<Out>[] {
    this.#credit += given.length;
    const admitted = given.filter((change) => this.#admit(change, input));
    return this.#inner.apply(admitted, input);
  }

  advance(cti: number) {
    this.#credit += 64;
    if (this.#credit * 4 >= this.size) {
      this.#credit = 0;
      this.#sides.forEach((_, input) => this.#sweep(input, cti));
    }
    this.#cti = cti;
    return this.#inner.advance(cti);
  }

  get #isGroup(): boolean {
    return this.#sides.length === 1;
  }

  /** For a group, which has no other, the input itself. */
  #otherThan(input: number): Side<In> {
    return this.#sides[this.#sides.length - 1 - input];
  }

  #admit(change: Change<In>, input: number): boolean {
    const side = this.#sides[input];
    const { id, start, payload } = change;
    const value = this.#valuesOf[input](payload);
    if (value === undefined) return true;
    if (change.kind === "retract") {
      const isHeld = side.held.get(value)?.has(id) ?? false;
      if (change.newEnd > start || start < this.#cti) this.violations++;
      if (isHeld && change.newEnd === start) side.release(value, id);
      else if (isHeld) side.hold(value, insertion(id, start, endAfter(change), payload));
      return isHeld;
    }
    // What comes before the first CTI may be a seed, in any order, and so counts as having come all at once.
    const counts = this.#cti > -Infinity;
    const violates = counts && side.isClosed(value);
    if (violates) this.violations++;
    const at = counts ? side.next++ : 0;
    // The group's result stands as it is: a second one beside it would be worse than an element too few.
    if (violates && this.#isGroup && !side.held.has(value)) return false;
    for (const closure of side.closures) closure.see(value, at);
    side.awaited?.unsee(value);
    side.hold(value, change);
    return true;
  }

  #sweep(input: number, cti: number): void {
    const [side, other] = [this.#sides[input], this.#otherThan(input)];
    // A group with rows that end has results still to come, and the CTI will free it anyway.
    const isFinal = ({ start, end }: Row<In>) => start < cti && (!this.#isGroup || end === Infinity);
    const retractions: Change<In>[] = [];
    for (const [value, rows] of side.held) {
      if (!other.held.has(value)) other.await(value);
      const done = other.isClosed(value) && [...(other.held.get(value)?.values() ?? [])].every(isFinal);
      for (const row of rows.values()) {
        if (row.end >= cti && !(done && isFinal(row))) continue;
        side.release(value, row.id);
        if (row.end >= cti) moveEnd(retractions, row, Math.max(this.#cti, cti - 1));
      }
    }
    if (retractions.length > 0) this.#inner.apply(retractions, input);
    for (const closure of [...other.closures, other.awaited])
      closure?.trim(other.next, (value) => side.held.has(value));
  }
}

/** `join` must pair only rows whose two values are equal. Input 0 is the left, and input 1 the right. */
export function constrainedJoin<In, Out>(
  join: Operator<In, Out>,
  valuesOf: readonly [left: ValueOf<In>, right: ValueOf<In>],
  constraints: readonly KConstraint[],
): Operator<In, Out> {
  return new Constrained(join, valuesOf, constraints);
}

/** `aggregate` must keep rows with different values in different groups. */
export function constrainedGroups<In, Out>(
  aggregate: Operator<In, Out>,
  valueOf: ValueOf<In>,
  constraints: readonly { kind: "ordered" | "clustered"; k: number }[],
): Operator<In, Out> {
  const own = constraints.map(({ kind, k }) => ({ kind, k, input: 0 }));
  return new Constrained(aggregate, [valueOf], own);
}
