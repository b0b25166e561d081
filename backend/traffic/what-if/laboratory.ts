import type { RouteFinder } from "../../../routing/search/routes.ts";
import { Problem, type ProblemDetails } from "../../protocol/problem.ts";
import type { WhatIf, WhatIfRequest } from "../../protocol/what-if.ts";
import { nextMessage, startWorker } from "../../start-worker.ts";
import type { Atlas } from "../atlas.ts";
import type { BackgroundInput } from "../background/loader.ts";
import type { CorrectionDesk } from "../corrections/desk.ts";
import type { Knowledge } from "../forecast/knowledge.ts";
import type { Journal } from "../journal.ts";
import { Turns } from "../turns.ts";
import { runTrial, type Trial } from "./trial.ts";

/** Trials take turns, and each holds a copy of all live plans while it runs. */
export const MOST_WAITING = 4;
const LONGEST_TRIAL_MS = 5 * 60_000;

export interface LaboratoryParts {
  journal: Journal;
  atlas: Atlas;
  router: RouteFinder;
  knowledge: Knowledge;
  corrections?: Pick<CorrectionDesk, "list">;
  now: () => number;
  background?: () => BackgroundInput | undefined;
  /** The buffer of the loaded map. With it, each trial runs in a thread of its own. */
  map?: SharedArrayBuffer;
}

async function runInWorker(trial: Trial, map: SharedArrayBuffer): Promise<WhatIf> {
  const worker = startWorker(new URL("./trial-worker.ts", import.meta.url), { map, trial });
  const signal = AbortSignal.timeout(LONGEST_TRIAL_MS);
  try {
    const reply = await nextMessage<{ answer: WhatIf } | { problem: ProblemDetails }>(worker, signal);
    if ("problem" in reply) throw new Problem(reply.problem.code, reply.problem.detail);
    return reply.answer;
  } catch (error) {
    throw signal.aborted
      ? new Problem("too-large", "body: the trial took over five minutes; try fewer extra trips")
      : error;
  } finally {
    await worker.terminate();
  }
}

/** Answers "what if". It only reads the live state. */
export class Laboratory {
  readonly #parts: LaboratoryParts;
  readonly #turns = new Turns();
  #waiting = 0;

  constructor(parts: LaboratoryParts) {
    this.#parts = parts;
  }

  async try(request: WhatIfRequest): Promise<WhatIf> {
    const [answer] = await this.tryAll([request]);
    return answer;
  }

  /** All start from one copy of the state, so that nothing but the requests makes them differ. */
  async tryAll(requests: readonly WhatIfRequest[], fields?: readonly string[]): Promise<WhatIf[]> {
    if (this.#waiting >= MOST_WAITING)
      throw new Problem("too-many", `${MOST_WAITING} what-if runs are waiting already`);
    this.#waiting++;
    return this.#turns.take(() => this.#run(requests, fields).finally(() => this.#waiting--));
  }

  async #run(requests: readonly WhatIfRequest[], fields?: readonly string[]): Promise<WhatIf[]> {
    const { journal, atlas, router, knowledge, corrections, map } = this.#parts;
    const snapshot = await journal.answer(() => {
      const [now, { live }] = [this.#parts.now(), journal];
      const onThisMap = (entries: Int32Array) =>
        entries.every((value, cell) => cell % 2 === 1 || !atlas.isRetired(value));
      const trips = [...live.trips()].filter(
        ({ plan, ended }) => !ended && plan.arriveAt > now && onThisMap(plan.entries),
      );
      return {
        now,
        cti: live.mark.cti,
        trips,
        incidents: [...live.incidents.values()],
        knowledge: knowledge.copyAt(now),
        background: this.#parts.background?.(),
        corrections: corrections?.list(),
        edits: atlas.roads.edits,
      };
    });
    const answers: WhatIf[] = [];
    for (const [index, request] of requests.entries()) {
      try {
        answers.push(
          await (map ? runInWorker({ snapshot, request }, map) : runTrial({ snapshot, request }, atlas, router)),
        );
      } catch (error) {
        throw fields && error instanceof Problem ? error.within(fields[index]) : error;
      }
    }
    return answers;
  }
}
