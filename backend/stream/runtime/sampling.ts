import { Gate } from "./gate.ts";
import type { Network } from "./network.ts";
import type { Query } from "./query.ts";
import type { RunningBox } from "./running-box.ts";

/** The share of the input that has come this far, in spite of what was shed for time and for memory. */
interface Kept {
  cpu: number;
  memory: number;
}

const ALL: Kept = { cpu: 1, memory: 1 };

/**
 * Turns the rates that queries are to have into gates. A box is given the highest rate of the queries that it serves,
 * so that no gate stands upstream of an exact one. Rows are shed for time as early as that allows, and for memory just
 * before the state that they would join.
 */
export class Sampling<Payload> {
  readonly #network: Network<Payload>;

  constructor(network: Network<Payload>) {
    this.#network = network;
  }

  /** Sets the gates of these queries' boxes, and the rate of every query that lies behind one. */
  apply(queries: Iterable<Query<Payload>>): void {
    const kept = new Map<RunningBox<Payload>, Kept>();
    const pending = new Set(queries);
    const visit = (box: RunningBox<Payload>): Kept => {
      if (!box.box) return ALL;
      if (kept.has(box)) return kept.get(box)!;
      const served = this.#network.queriesOf(box);
      kept.set(box, this.#setGates(box, served, box.inputs.map(visit)));
      if (box.gates) for (const query of served) pending.add(query);
      return kept.get(box)!;
    };
    for (const query of pending) {
      const { cpu, memory } = visit(query.root!);
      query.rate = cpu * memory;
    }
  }

  #setGates(box: RunningBox<Payload>, served: ReadonlySet<Query<Payload>>, inputs: Kept[]): Kept {
    const wanted = { cpu: 0, memory: 0 };
    let [allowed, isRoot, after] = [true, false, 0];
    for (const query of served) {
      if (!query.settings.approximate) {
        allowed = false;
        break;
      }
      wanted.cpu = Math.max(wanted.cpu, query.cpuRate);
      wanted.memory = Math.max(wanted.memory, query.memoryRate);
      isRoot ||= query.root === box;
      if (query.feed === undefined) after = Math.max(after, query.liveAfter);
    }
    if (!allowed) Object.assign(wanted, ALL);
    // A private box without state is replaced when its query goes live, and would take the gate's memory with it.
    if (!box.stateful && !(isRoot && this.#network.isOffered(box))) wanted.memory = 1;

    const rates = inputs.map(({ cpu, memory }) => Math.min(1, wanted.cpu / cpu) * Math.min(1, wanted.memory / memory));
    const evicts = box.stateful && inputs.length > 1;
    if (rates.some((rate) => rate < 1) || (allowed && evicts)) {
      const fromStart = box.profile.rowsIn.total === 0;
      box.gates ??= inputs.map(() => new Gate(depthOf(box), { evicts, fromStart }));
    } else if ([...served].every((query) => !box.gates || query.hasOutlived(box.lostUntil))) {
      box.gates = undefined;
    }
    box.gates?.forEach((gate, input) => Object.assign(gate, { rate: rates[input], after: box.stateful ? 0 : after }));
    return {
      cpu: Math.min(wanted.cpu, ...inputs.map(({ cpu }) => cpu)),
      memory: Math.min(wanted.memory, ...inputs.map(({ memory }) => memory)),
    };
  }
}

function depthOf<Payload>({ inputs }: RunningBox<Payload>): number {
  return 1 + Math.max(0, ...inputs.map(depthOf));
}
