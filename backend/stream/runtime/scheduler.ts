import FlatQueue from "flatqueue";
import { Outlooks } from "./outlook.ts";
import { POLICIES, type Situation } from "./policies.ts";
import type { PolicyName } from "./settings.ts";
import type { Step } from "./step.ts";

/** Ranks go stale as work waits. They are renewed this often, or more rarely if that would take a noticeable share. */
const RERANK_MS = 5;
const RERANK_MS_A_STEP = 0.05;

/** Before any rank that a policy gives, apart from those of top priority. */
const PRESSING = -1e9;

/** A heap of the steps that can run. Idle and waiting steps are not in it, and cost nothing. */
export class Scheduler<Payload> implements Situation<Payload> {
  #policy: PolicyName;
  readonly #ready = new FlatQueue<Step<Payload>>();
  /** Not ranked until the next pick, when the clock is known and all that a turn sends has come. */
  #woken: Step<Payload>[] = [];
  readonly #outlooks = new Outlooks<Payload>();
  #rankedAt = -Infinity;
  now = 0;
  arrival = 0;

  constructor(policy: PolicyName) {
    this.#policy = policy;
  }

  get policy(): PolicyName {
    return this.#policy;
  }

  get idle(): boolean {
    return this.#ready.length === 0 && this.#woken.length === 0;
  }

  setPolicy(policy: PolicyName): void {
    this.#policy = policy;
    this.rerank();
  }

  outlookOf(step: Step<Payload>) {
    return this.#outlooks.of(step, this.now);
  }

  wake(step: Step<Payload>): void {
    if (step.scheduled || !step.oldest) return;
    step.scheduled = true;
    this.#woken.push(step);
  }

  /** Has all that is ready ranked again at the next pick. Steps keep their order where only that counts. */
  rerank(): void {
    const ready: Step<Payload>[] = [];
    while (this.#ready.length > 0) ready.push(this.#ready.pop()!);
    this.#woken = ready.concat(this.#woken);
    this.#ready.shrink();
  }

  /** The step whose turn it is. It must be given back with `done`. */
  pick(now: number): Step<Payload> | undefined {
    this.now = now;
    if (now - this.#rankedAt > RERANK_MS + RERANK_MS_A_STEP * this.#ready.length) {
      this.#rankedAt = now;
      this.rerank();
    }
    for (const step of this.#woken) {
      this.arrival++;
      if (step.canRun()) this.#ready.push(step, step.isPressing ? PRESSING : POLICIES[this.#policy](step, this));
      else step.scheduled = false;
    }
    this.#woken.length = 0;
    for (let step; (step = this.#ready.pop()); step.scheduled = false) if (step.canRun()) return step;
    return undefined;
  }

  done(step: Step<Payload>): void {
    step.scheduled = false;
    this.wake(step);
  }
}
