import { endAfter, endBefore, type Change, type Row } from "../events.ts";
import { gaps, merged } from "../intervals.ts";
import type { Interval, Operator } from "../operator.ts";
import { Groups } from "../state/groups.ts";
import { Lane } from "../state/lane.ts";
import { RowIndex } from "../state/row-index.ts";
import type { Keys } from "./join.ts";

export interface SemiJoin<Left, Right> extends Keys<Left, Right> {
  /** Whether two rows with a key in common match, or in which intervals. Default: they do. */
  when?: (left: Left, right: Right) => boolean | readonly Interval[];
  /** Gives the times without a match instead. */
  anti?: boolean;
}

/** Each left row, cut to the longest intervals in which some right row matches it. */
export function semiJoin<Left, Right>(semi: SemiJoin<Left, Right>): Operator<Left | Right, Left> {
  const { leftKeys, rightKeys, when = () => true, anti = false } = semi;
  const lefts = new RowIndex<Left>();
  const rights = new RowIndex<Right>();
  const outputs = new Groups<Lane<Left>>();

  function matches(left: Left, right: Right, from: number, to: number): Interval[] {
    const match = when(left, right);
    if (typeof match === "boolean") return match ? [[from, to]] : [];
    return match.flatMap(([start, end]): Interval[] =>
      start < to && end > from ? [[Math.max(start, from), Math.min(end, to)]] : [],
    );
  }

  function covered(left: Left, from: number, to: number, keys = leftKeys(left)): Interval[] {
    const found: Interval[] = [];
    for (const right of rights.during(keys, from, to)) {
      for (const match of matches(left, right.payload, Math.max(from, right.start), Math.min(to, right.end))) {
        if (match[0] === from && match[1] === to) return [match];
        found.push(match);
      }
    }
    return merged(found);
  }

  function write(
    { id, payload }: Row<Left>,
    [from, to]: Interval,
    intervals: Interval[],
    changes: Change<Left>[],
  ): void {
    if (intervals.length === 0 && !outputs.get(id)) return;
    const pieces = intervals.map(([start, end]) => ({ start, end, payload }));
    outputs.update(
      id,
      () => new Lane(id),
      (lane) => lane.rewrite(from, to, pieces, changes),
    );
  }

  const wanted = (matched: Interval[], from: number, to: number) => (anti ? gaps(matched, from, to) : matched);

  function applyLeft(change: Change<Left>, changes: Change<Left>[]): void {
    const keys = leftKeys(change.payload);
    const [before, after] = [endBefore(change), endAfter(change)];
    lefts.apply(change, keys);
    if (after < before) write(change, [after, before], [], changes);
    else write(change, [before, after], wanted(covered(change.payload, before, after, keys), before, after), changes);
  }

  function applyRights(given: readonly Change<Right>[], changes: Change<Left>[]): void {
    const doubted = new Map<Row<Left>, Interval[]>();
    for (const change of given) {
      const keys = rightKeys(change.payload);
      const [before, after] = [endBefore(change), endAfter(change)];
      const [from, to] = [Math.min(before, after), Math.max(before, after)];
      rights.apply(change, keys);
      for (const left of lefts.during(keys, from, to)) {
        for (const match of matches(left.payload, change.payload, Math.max(from, left.start), Math.min(to, left.end))) {
          if (!doubted.get(left)?.push(match)) doubted.set(left, [match]);
        }
      }
    }
    for (const [left, intervals] of doubted) {
      for (const [from, to] of merged(intervals))
        write(left, [from, to], wanted(covered(left.payload, from, to), from, to), changes);
    }
  }

  return {
    apply(given, input) {
      const changes: Change<Left>[] = [];
      if (input === 0) for (const change of given) applyLeft(change as Change<Left>, changes);
      else applyRights(given as Change<Right>[], changes);
      return changes;
    },
    advance(cti) {
      for (const state of [lefts, rights, outputs]) state.forget(cti);
      return { changes: [], cti };
    },
    get size() {
      return lefts.size + rights.size + outputs.size;
    },
    contents: () => outputs.all().flatMap(({ rows }) => rows),
  };
}
