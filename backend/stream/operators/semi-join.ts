import { endAfter, endBefore, type Change, type Row } from "../events.ts";
import { gaps } from "../intervals.ts";
import type { Interval, Operator } from "../operator.ts";
import { Cover } from "../state/cover.ts";
import { Groups } from "../state/groups.ts";
import { Lane } from "../state/lane.ts";
import { keyedSide, movingSide, type Side, type StaysOf } from "../state/sides.ts";
import { firstWhere } from "../state/sorted.ts";
import type { Keys } from "./join.ts";

/** For rows that move: two can match only while they have a key in common. */
export interface Stays<Left, Right> {
  leftStays: StaysOf<Left>;
  rightStays: StaysOf<Right>;
}

interface Matching<Left, Right> {
  /** Whether two rows with a key in common match, or in which intervals. Only `[from, to)` is read. Default: they do. */
  when?: (left: Left, right: Right, from: number, to: number) => boolean | readonly Interval[];
  /** Gives the times without a match instead. */
  anti?: boolean;
}

export type SemiJoin<Left, Right> = (Keys<Left, Right> | Stays<Left, Right>) & Matching<Left, Right>;

/** Each left row, cut to the longest intervals in which some right row matches it. */
export function semiJoin<Left, Right>(semi: SemiJoin<Left, Right>): Operator<Left | Right, Left> {
  return "leftStays" in semi
    ? semiJoinOf(movingSide(semi.leftStays), movingSide(semi.rightStays), semi)
    : semiJoinOf(keyedSide(semi.leftKeys), keyedSide(semi.rightKeys), semi);
}

function semiJoinOf<Left, Right, Where>(
  lefts: Side<Left, Where>,
  rights: Side<Right, Where>,
  { when = () => true, anti = false }: Matching<Left, Right>,
): Operator<Left | Right, Left> {
  const outputs = new Groups<Lane<Left>>();

  /** Adds the times in which two rows match. What is covered already is not asked about. */
  function match(left: Left, right: Right, since: number, until: number, cover: Cover): void {
    const from = cover.openFrom(since);
    if (from >= until) return;
    const to = cover.openUntil(until);
    const answer = when(left, right, from, to);
    if (answer === true) cover.add(from, to);
    if (typeof answer === "boolean") return;
    for (const [start, end] of answer) {
      if (start < end && start < to && end > from) cover.add(Math.max(start, from), Math.min(end, to));
    }
  }

  function covered(left: Left, from: number, to: number, where = lefts.whereOf(left, from, to)): Interval[] {
    const cover = new Cover();
    rights.meet(where, from, to, (right, since, until) => match(left, right.payload, since, until, cover), cover);
    return cover.intervals;
  }

  /** Whether the output already has a left row as matched for all of a time. */
  function isMatched({ id }: Row<Left>, from: number, to: number): boolean {
    const rows = outputs.get(id)?.rows ?? [];
    const next = rows.at(firstWhere(rows, ({ end }) => end > from));
    return anti ? !next || next.start >= to : !!next && next.start <= from && next.end >= to;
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
    const [before, after] = [endBefore(change), endAfter(change)];
    const where = lefts.apply(change);
    if (after < before) write(change, [after, before], [], changes);
    else write(change, [before, after], wanted(covered(change.payload, before, after, where), before, after), changes);
  }

  /** A match that is gained settles its time. Where one is lost, the other right rows must be asked again. */
  function applyRights(given: readonly Change<Right>[], changes: Change<Left>[]): void {
    const touched = new Map<Row<Left>, { cover: Cover; doubted: boolean }>();
    for (const change of given) {
      const [before, after] = [endBefore(change), endAfter(change)];
      lefts.meet(rights.apply(change), Math.min(before, after), Math.max(before, after), (left, from, to) => {
        if (after > before && isMatched(left, from, to)) return;
        const touch = touched.get(left) ?? { cover: new Cover(), doubted: false };
        match(left.payload, change.payload, from, to, touch.cover);
        touch.doubted ||= after < before;
        if (touch.cover.intervals.length > 0) touched.set(left, touch);
      });
    }
    for (const [left, { cover, doubted }] of touched) {
      for (const [from, to] of cover.intervals) {
        write(left, [from, to], wanted(doubted ? covered(left.payload, from, to) : [[from, to]], from, to), changes);
      }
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
