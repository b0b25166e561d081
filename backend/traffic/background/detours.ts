/** How the routes that meet closures get round them. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Assignment } from "./assignment.ts";
import type { Turn } from "./tree.ts";

/** A driver leaves the usual way up to this long before a closure, and is back on it this long after. */
const NOTICE_MS = 120_000;
/** A search for a way round gives up after this many states, which is some kilometres of a town. */
const MOST_STATES = 50_000;

/** During `[from, to)` a route drives `instead` of its steps from `first` up to `end`. */
export interface Detour {
  route: number;
  from: number;
  to: number;
  first: number;
  end: number;
  instead: Turn[];
}

interface Need {
  detour: Detour;
  /** The steps that enter the first and the last closed segment. */
  firstClosed: number;
  lastClosed: number;
  barred: ReadonlySet<SegmentIndex>;
  key: string;
}

function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Keeps the ways round that it has found, since a feed of road works changes a few closures of many. */
export class Detours {
  readonly #assignment: Assignment;
  #known = new Map<string, Detour>();

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
  }

  around(closures: readonly Incident[], now: number): Detour[] {
    const { toOf } = this.#assignment.tree;
    const needs = this.#needsOf(closures, now);
    const unsolved = needs.filter(({ detour, barred, key }) => {
      const known = this.#known.get(key);
      if (!known || known.instead.some((turn) => barred.has(toOf[turn]))) return true;
      [detour.first, detour.end, detour.instead] = [known.first, known.end, known.instead];
      return false;
    });
    // One who finds no turning in time, as on a motorway, has to know before setting out.
    this.#search(this.#search(unsolved, NOTICE_MS), Infinity);
    this.#known = new Map(needs.map(({ key, detour }) => [key, detour]));
    return needs.map(({ detour }) => detour);
  }

  /** One for each route and each time in which the same closures are on it. Until it is solved, the route ends there. */
  #needsOf(closures: readonly Incident[], now: number): Need[] {
    const { routes, turns, tree } = this.#assignment;
    const bySegment = new Map<SegmentIndex, Incident[]>();
    for (const closure of closures) for (const segment of closure.segments) addTo(bySegment, segment, closure);
    if (bySegment.size === 0) return [];
    const isClosed = Uint8Array.from(tree.toOf, (segment) => Number(bySegment.has(segment)));
    const barredAt = new Map<number, Set<SegmentIndex>>();
    const needs: Need[] = [];
    routes.forEach(({ first, end }, route) => {
      const met: { step: number; closure: Incident }[] = [];
      for (let step = first; step < end; step++) {
        if (isClosed[turns[step]] === 0) continue;
        for (const closure of bySegment.get(tree.toOf[turns[step]]) ?? []) met.push({ step, closure });
      }
      const times = [...new Set(met.flatMap(({ closure }) => [closure.start, closure.end]))].sort((a, b) => a - b);
      times.slice(1).forEach((to, index) => {
        const from = times[index];
        const steps = met.flatMap(({ step, closure }) => (closure.start < to && closure.end > from ? step : []));
        if (steps.length === 0) return;
        const at = from <= now && now < to ? now : from;
        const barred =
          barredAt.get(at) ?? new Set(closures.flatMap((one) => (one.start <= at && at < one.end ? one.segments : [])));
        barredAt.set(at, barred);
        const [firstClosed, lastClosed] = [steps[0], steps[steps.length - 1]];
        const detour = { route, from, to, first: firstClosed, end, instead: [] };
        needs.push({ detour, firstClosed, lastClosed, barred, key: `${firstClosed} ${lastClosed} ${from}` });
      });
    });
    return needs;
  }

  /** Those that turn off at one place share a search. Returns the needs whose search was shut in. */
  #search(needs: readonly Need[], noticeMs: number): Need[] {
    const { routes, turns, tree, habits } = this.#assignment;
    const walk = (step: number, by: number, last: number, { driveMs }: (typeof habits)[number], forMs: number) => {
      for (let ms = 0; step !== last && ms < forMs; step += by) ms += driveMs[tree.toOf[turns[step + by]]];
      return step;
    };
    const sets = [...new Set(needs.map(({ barred }) => barred))];
    const parties = new Map<string, { need: Need; fork: number; rejoin: number }[]>();
    for (const need of needs) {
      const { first, end, habit } = routes[need.detour.route];
      const fork = walk(need.firstClosed, -1, first, habits[habit], noticeMs);
      const rejoin = walk(need.lastClosed, 1, end - 1, habits[habit], NOTICE_MS);
      addTo(parties, `${tree.fromOf[turns[fork]]} ${habit} ${sets.indexOf(need.barred)}`, { need, fork, rejoin });
    }

    const shutIn: Need[] = [];
    for (const party of parties.values()) {
      const [{ need: leader, fork: leaves }] = party;
      const [{ barred }, source] = [leader, tree.fromOf[turns[leaves]]];
      const targets = new Set(party.map(({ rejoin }) => tree.toOf[turns[rejoin]]).filter((one) => !barred.has(one)));
      const habit = habits[routes[leader.detour.route].habit];
      const ranOut = tree.grow([source], { habit, seed: source, targets, mostStates: MOST_STATES, barred });
      for (const { need, fork, rejoin } of party) {
        const { first, end } = routes[need.detour.route];
        let step = rejoin;
        while (step < end && !tree.reaches(tree.toOf[turns[step]])) step++;
        if (step < end)
          Object.assign(need.detour, { first: fork, end: step + 1, instead: tree.turnsTo(tree.toOf[turns[step]]) });
        else if (ranOut && fork > first) shutIn.push(need);
      }
    }
    return shutIn;
  }
}
