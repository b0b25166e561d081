import type { Change, StreamEvent } from "./events.ts";
import type { Operator, Progress } from "./operator.ts";

/** A source, or an operator and what it reads. A step that several others read is run once: that is multicast. */
export interface Step {
  make?: () => Operator<never, unknown>;
  inputs: readonly Step[];
}

interface Stage extends Progress<unknown> {
  operator?: Operator<unknown, unknown>;
  inputs: Stage[];
  /** The least CTI of its inputs, as last passed to the operator. */
  seen: number;
}

/** Runs some steps at once and in order, with no queues. It is itself an operator, with an input for each source. */
export class Circuit<In, Out> implements Operator<In, Out> {
  /** Each after its inputs. */
  readonly #stages = new Map<Step, Stage>();
  readonly #sources: Stage[];
  readonly #output: Stage;

  constructor(sources: readonly Step[], output: Step) {
    const stageOf = (step: Step): Stage => {
      if (!step.make && !sources.includes(step)) throw new TypeError("The stream reads a source that was not given");
      const stage = this.#stages.get(step) ?? {
        inputs: step.inputs.map(stageOf),
        operator: step.make?.(),
        changes: [],
        cti: -Infinity,
        seen: -Infinity,
      };
      this.#stages.set(step, stage);
      return stage;
    };
    this.#sources = sources.map(stageOf);
    this.#output = stageOf(output);
  }

  get size(): number {
    let size = 0;
    for (const { operator } of this.#stages.values()) size += operator?.size ?? 0;
    return size;
  }

  apply(changes: readonly Change<In>[], input = 0): Change<Out>[] {
    this.#sources[input].changes = changes as Change<In>[];
    return this.#flow();
  }

  /** Without `input`, all the sources make the promise. */
  advance(cti: number, input?: number): Progress<Out> {
    for (const source of input === undefined ? this.#sources : [this.#sources[input]])
      source.cti = Math.max(source.cti, cti);
    return { changes: this.#flow(), cti: this.#output.cti };
  }

  /** Takes one source's events, CTIs among them, and gives the output's. */
  push(events: readonly StreamEvent<In>[], input = 0): StreamEvent<Out>[] {
    const parts: StreamEvent<Out>[][] = [];
    let changes: Change<In>[] = [];
    for (const event of events) {
      if (event.kind !== "cti") {
        changes.push(event);
        continue;
      }
      const promised = this.#output.cti;
      parts.push(this.apply(changes, input), this.advance(event.time, input).changes);
      if (this.#output.cti > promised) parts.push([{ kind: "cti", time: this.#output.cti }]);
      changes = [];
    }
    parts.push(this.apply(changes, input));
    return parts.flat();
  }

  #flow(): Change<Out>[] {
    try {
      for (const stage of this.#stages.values()) {
        const { operator, inputs } = stage;
        if (!operator) continue;
        const add = (changes: Change<unknown>[]) =>
          (stage.changes = stage.changes.length > 0 ? stage.changes.concat(changes) : changes);
        inputs.forEach(({ changes }, input) => changes.length > 0 && add(operator.apply(changes, input)));
        const cti = Math.min(...inputs.map((input) => input.cti));
        if (cti <= stage.seen) continue;
        const progress = operator.advance((stage.seen = cti));
        add(progress.changes);
        stage.cti = progress.cti;
      }
      return this.#output.changes as Change<Out>[];
    } finally {
      for (const stage of this.#stages.values()) stage.changes = [];
    }
  }
}
