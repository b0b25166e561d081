import type { MapEdits } from "./edits.ts";
import { segmentsLeaving } from "./network.ts";
import type { SegmentIndex } from "./roads.ts";
import { BARRED, type GraphTables, type Network, type StateIndex, type TurnTables } from "./tables.ts";
import { approachDelayMs, signalDelayMs, steeringDelayMs } from "./turn-delay.ts";

interface Turn {
  next: SegmentIndex;
  to: StateIndex;
  delayMs: number;
  allowed: number;
  timed: number;
}

/**
 * The map's turns, with those of the junctions that edits touch worked out again. The map's own restrictions hold as
 * they did, and say nothing of a direction that it lacked.
 */
export function editTurns(mapped: GraphTables, edited: Network, edits: MapEdits): TurnTables {
  const [old, { segments }] = [mapped.turns, edited];
  const [ownCount, added] = [mapped.segments.head.length, edits.opened.length];
  const shifted = (state: StateIndex) => (state < ownCount ? state : state + added);
  const banned = new Set(edits.bannedTurns.map(String));
  const greenShares = new Map(edits.segments.map(({ segment, greenShare }) => [segment, greenShare]));
  const redirected = [...edits.opened, ...edits.segments.flatMap((one) => (one.open === undefined ? [] : one.segment))];
  const touched = new Set([
    ...redirected.flatMap((segment) => [segments.tail[segment], segments.head[segment]]),
    ...edits.segments.flatMap(({ segment, greenShare }) => (greenShare === undefined ? [] : segments.head[segment])),
    ...edits.bannedTurns.map(([from]) => segments.head[from]),
  ]);
  const gained = (segment: SegmentIndex) => segments.classes[segment] & ~(mapped.segments.classes.at(segment) ?? 0);

  /** `was` is the state on the map, which an opened direction lacks. */
  function turnsFrom(from: SegmentIndex, was: StateIndex | undefined): Turn[] {
    const greenShare = greenShares.get(from) ?? 1;
    const approachMs =
      greenShare < 1
        ? signalDelayMs(greenShare)
        : approachDelayMs(was === undefined || greenShares.get(from) === 1 ? edited : mapped, from);
    return segmentsLeaving(edited, segments.head[from]).flatMap((next) => {
      const passing = next === segments.opposite[from] ? ~0 : edited.junctions.classes[segments.head[from]];
      const allowed = (gained(from) | gained(next)) & segments.classes[from] & segments.classes[next] & passing;
      const delayMs = approachMs + steeringDelayMs(edited, mapped.drivingSide, from, next);
      const turn = { next, to: next, delayMs, allowed, timed: 0 };
      for (let row = was === undefined ? 0 : old.first[was]; was !== undefined && row < old.first[was + 1]; row++) {
        if (old.segment[old.to[row]] !== next) continue;
        turn.to = shifted(old.to[row]);
        turn.delayMs = old.delayMs[row] - approachDelayMs(mapped, from) + approachMs;
        turn.allowed |= old.lastResortClasses[row];
        turn.timed = old.timed[row];
      }
      return turn.allowed === 0 || segments.flags[next] & BARRED || banned.has(String([from, next])) ? [] : turn;
    });
  }

  const segment = new Int32Array(old.segment.length + added);
  const redone = new Map<StateIndex, Turn[]>();
  const wasOf = (state: StateIndex) =>
    state < ownCount ? state : state < ownCount + added ? undefined : state - added;
  let most = old.to.length;
  for (let state = 0; state < segment.length; state++) {
    segment[state] = state < ownCount + added ? state : old.segment[state - added];
    if (!touched.has(segments.head[segment[state]])) continue;
    const turns = turnsFrom(segment[state], wasOf(state));
    redone.set(state, turns);
    most += turns.length;
  }

  const first = new Int32Array(segment.length + 1);
  const [to, timed, delayMs] = [new Int32Array(most), new Int32Array(most), new Uint32Array(most)];
  const [classes, lastResortClasses] = [new Uint8Array(most), new Uint8Array(most)];
  let end = 0;
  for (let state = 0; state < segment.length; first[++state] = end) {
    const turns = redone.get(state);
    if (!turns) {
      const was = wasOf(state) ?? 0;
      for (let row = old.first[was]; row < old.first[was + 1]; row++, end++) {
        to[end] = shifted(old.to[row]);
        timed[end] = old.timed[row];
        delayMs[end] = old.delayMs[row];
        classes[end] = old.classes[row];
        lastResortClasses[end] = old.lastResortClasses[row];
      }
      continue;
    }
    const back = segments.opposite[segment[state]];
    let onward = 0;
    for (const { next, allowed } of turns) if (next !== back) onward |= allowed & ~segments.localClasses[next];
    for (const turn of turns) {
      to[end] = turn.to;
      timed[end] = turn.timed;
      delayMs[end] = turn.delayMs;
      // Turning round is an ordinary move only where the public road ends.
      classes[end] = turn.next === back ? turn.allowed & ~onward : turn.allowed;
      lastResortClasses[end++] = turn.allowed;
    }
  }
  return {
    segment,
    first,
    to: to.subarray(0, end),
    delayMs: delayMs.subarray(0, end),
    classes: classes.subarray(0, end),
    lastResortClasses: lastResortClasses.subarray(0, end),
    timed: timed.subarray(0, end),
    timedBans: old.timedBans,
  };
}
