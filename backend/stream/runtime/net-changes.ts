import { insertion, retraction, type Change } from "../events.ts";

/** Sums changes up to their net effect, so that a row that comes and goes takes no room. */
export class NetChanges<Payload> {
  /** Of rows that were there before. They go first, since their ids may be used again. */
  readonly #deletions: Change<Payload>[] = [];
  readonly #others = new Map<string, Change<Payload>>();

  get size(): number {
    return this.#deletions.length + this.#others.size;
  }

  get changes(): Change<Payload>[] {
    return this.#deletions.concat([...this.#others.values()]);
  }

  add(change: Change<Payload>): void {
    const { id, start, payload } = change;
    if (change.kind === "insert") return void this.#others.set(id, change);
    const earlier = this.#others.get(id);
    const { newEnd } = change;
    if (earlier?.kind === "insert") {
      if (newEnd === start) this.#others.delete(id);
      else this.#others.set(id, insertion(id, start, newEnd, payload));
      return;
    }
    const net = earlier ? retraction(earlier, newEnd) : change;
    this.#others.delete(id);
    if (newEnd === start) this.#deletions.push(net);
    else if (newEnd !== net.end) this.#others.set(id, net);
  }
}
