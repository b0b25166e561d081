import type { Binding } from "../osm/restriction-rules.ts";
import type { Ban } from "./bans.ts";
import type { SegmentIndex } from "./roads.ts";
import { Dictionary, type Network, type StateIndex, type TurnTables } from "./tables.ts";
import { approachDelayMs, steeringDelayMs } from "./turn-delay.ts";

/** A node in the trie of banned paths. */
interface Prefix {
  next: Map<SegmentIndex, Prefix>;
  bans: Binding[];
  /** Set if a longer ban begins with this path. */
  state?: StateIndex;
}

/** Lists the turns out of every state, with who may take them and what they cost. */
export function buildTurns(network: Network, bans: Ban[], side: "left" | "right"): TurnTables {
  const { segments, junctions } = network;
  const segmentCount = segments.head.length;
  const { root, histories } = buildTrie(bans, segmentCount);
  const segmentOf = new Int32Array(segmentCount + histories.length);
  let most = 0;
  for (let state = 0; state < segmentOf.length; state++) {
    segmentOf[state] = state < segmentCount ? state : histories[state - segmentCount].at(-1)!;
    const junction = segments.head[segmentOf[state]];
    most += junctions.firstLeaving[junction + 1] - junctions.firstLeaving[junction];
  }

  const timedBans = new Dictionary<Binding[]>([]);
  const first = new Int32Array(segmentOf.length + 1);
  const [to, timed, delayMs] = [new Int32Array(most), new Int32Array(most), new Uint32Array(most)];
  const [classes, lastResortClasses] = [new Uint8Array(most), new Uint8Array(most)];
  let turn = 0;
  for (let state = 0; state < segmentOf.length; state++) {
    const from = segmentOf[state];
    const junction = segments.head[from];
    const approachMs = approachDelayMs(network, from);
    const restricted = state >= segmentCount || root.next.has(from);
    const begun = restricted ? prefixesEnding(root, histories[state - segmentCount] ?? [from]) : undefined;
    let uTurn = -1;
    let onward = 0;
    for (let i = junctions.firstLeaving[junction]; i < junctions.firstLeaving[junction + 1]; i++) {
      const next = junctions.leaving[i];
      const turnsRound = next === segments.opposite[from];
      let allowed = segments.classes[from] & segments.classes[next];
      if (!turnsRound) allowed &= junctions.classes[junction];
      to[turn] = next;
      timed[turn] = 0;
      if (begun) {
        const reached = begun.flatMap((prefix) => prefix.next.get(next) ?? []);
        const sometimes: Binding[] = [];
        for (const ban of reached.flatMap((prefix) => prefix.bans)) {
          if (ban.during || ban.unless) sometimes.push(ban);
          else allowed &= ~ban.classes;
        }
        to[turn] = reached.find((prefix) => prefix.state !== undefined)?.state ?? next;
        timed[turn] = timedBans.rowOf(sometimes);
      }
      if (allowed === 0) continue;
      if (turnsRound) uTurn = turn;
      else onward |= allowed & ~segments.localClasses[next];
      classes[turn] = lastResortClasses[turn] = allowed;
      delayMs[turn++] = approachMs + steeringDelayMs(network, side, from, next);
    }
    // Turning round is an ordinary move only where the public road ends.
    if (uTurn >= 0) classes[uTurn] &= ~onward;
    first[state + 1] = turn;
  }
  return {
    segment: segmentOf,
    first,
    to: to.subarray(0, turn),
    delayMs: delayMs.subarray(0, turn),
    classes: classes.subarray(0, turn),
    lastResortClasses: lastResortClasses.subarray(0, turn),
    timed: timed.subarray(0, turn),
    timedBans: timedBans.values,
  };
}

/** `histories` has, for each state beyond the segments, the path that it remembers. */
function buildTrie(bans: Ban[], segmentCount: number): { root: Prefix; histories: SegmentIndex[][] } {
  const root: Prefix = { next: new Map(), bans: [] };
  const histories: SegmentIndex[][] = [];
  for (const { path, ...binding } of bans) {
    let prefix = root;
    path.forEach((segment, i) => {
      const child: Prefix = prefix.next.get(segment) ?? { next: new Map(), bans: [] };
      prefix.next.set(segment, child);
      prefix = child;
      if (i > 0 && i < path.length - 1) child.state ??= segmentCount + histories.push(path.slice(0, i + 1)) - 1;
    });
    prefix.bans.push(binding);
  }
  return { root, histories };
}

/** The beginnings of bans that a history ends with, longest first. Bans may overlap, so there can be several. */
function prefixesEnding(root: Prefix, history: SegmentIndex[]): Prefix[] {
  return history.flatMap(
    (_, start) =>
      history.slice(start).reduce<Prefix | undefined>((prefix, segment) => prefix?.next.get(segment), root) ?? [],
  );
}
