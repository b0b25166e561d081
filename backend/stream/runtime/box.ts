import type { Key, Operator } from "../operator.ts";

/** Lets an index stand in for a filter: a row can matter only if it has one of `keys`. */
export interface Match<Payload> {
  /** Matches with one index name have the same `keysOf`, so a row's keys are worked out once for all of them. */
  index: string;
  keysOf(payload: Payload): readonly Key[];
  keys: readonly Key[];
  /** A closer look at a row that has one of the keys, much cheaper than waking the box. It must not throw. */
  admits?(payload: Payload): boolean;
}

/** A plan's leaf. */
export interface Scan {
  source: string;
}

/** One step of a plan. Two with the same signature and the same inputs give the same rows, and so can be shared. */
export interface Box<Payload> {
  /** Such as "filter" or "join". */
  kind: string;
  /** What it does, for people. */
  label: string;
  /** All that decides what it does, apart from its inputs. */
  signature: string;
  inputs: readonly Plan<Payload>[];
  make(): Operator<Payload, Payload>;
  /** Its output at an instant depends on its input this far back. Infinity for a window of rows. Default: 0. */
  lookBackMs?: number;
  /** For a box with one input: it does nothing with rows that fail this. */
  match?: Match<Payload>;
  /** One change may give very many, so it is fed a few at a time. */
  multiplies?: boolean;
  /** For `lastRows`: lets windows of any length share one store. `partition` is the signature of `keyOf`. */
  rows?: { count: number; partition: string; keyOf?: (payload: Payload) => Key };
}

export type Plan<Payload> = Scan | Box<Payload>;

export function isScan<Payload>(plan: Plan<Payload>): plan is Scan {
  return "source" in plan;
}

export function sourcesOf<Payload>(plan: Plan<Payload>): string[] {
  return isScan(plan) ? [plan.source] : [...new Set(plan.inputs.flatMap(sourcesOf))];
}

/** How much history a plan must be given before its output is right. */
export function lookBackOf<Payload>(plan: Plan<Payload>): number {
  return isScan(plan) ? 0 : (plan.lookBackMs ?? 0) + Math.max(0, ...plan.inputs.map(lookBackOf));
}
