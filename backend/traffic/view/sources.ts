import { Problem } from "../../protocol/problem.ts";
import type { Plan } from "../../trips/plan.ts";
import type { ImportDesk } from "../imports/desk.ts";
import { cursorOf, type Mark } from "../log.ts";
import type { Traffic } from "../traffic.ts";
import { Shelf } from "./shelf.ts";

export interface SourceName {
  knownAt?: number;
  dataset?: string;
}

/** Where plans come from: the log as of a mark, or a data set. */
export interface Source {
  finalUntil: number;
  /** Whether it is the log as it stands, which alone has a forecast. */
  present: boolean;
  /** The same for any two sources that agree on all before `to`. */
  keyUntil(to: number): string;
  /** Whether memory answers from this time on. If so, it must be read before the next `await`. */
  inMemory(from: number): boolean;
  visitPlans(from: number, to: number, visit: (plan: Plan) => void): Promise<void>;
}

export class Sources {
  readonly #traffic: Pick<Traffic, "journal" | "occupancy">;
  readonly #imports?: ImportDesk;
  readonly #marks = new Shelf<Mark>({ most: 64 });

  constructor(traffic: Pick<Traffic, "journal" | "occupancy">, imports?: ImportDesk) {
    this.#traffic = traffic;
    this.#imports = imports;
  }

  /** The answer is given once all that it was made from is committed. */
  async ask<Answer>({ knownAt, dataset }: SourceName, ask: (source: Source) => Promise<Answer>): Promise<Answer> {
    const { journal, occupancy } = this.#traffic;
    if (dataset !== undefined) return ask(this.#dataset(dataset));
    if (knownAt === undefined || knownAt >= journal.live.mark.knownAt) {
      return occupancy.asKnown(undefined, (mark) => ask(this.#log(mark)));
    }
    // Once the log has moved past a time, the last mark by then is settled for good.
    const mark = await this.#marks.get(String(knownAt), () =>
      occupancy.asKnown(knownAt, (found) => Promise.resolve(found)),
    );
    return ask(this.#log(mark));
  }

  #log(mark: Mark): Source {
    const { journal, occupancy } = this.#traffic;
    return {
      finalUntil: mark.cti,
      present: mark === journal.live.mark,
      keyUntil: (to) => (to <= mark.cti ? "final" : cursorOf(mark)),
      inMemory: (from) => mark === journal.live.mark && from >= journal.live.horizon,
      visitPlans: (from, to, visit) => occupancy.visitPlans(from, to, undefined, mark, visit),
    };
  }

  #dataset(name: string): Source {
    if (!this.#imports) throw new Problem("not-found", `dataset: there is no data set "${name}"`);
    const replay = this.#imports.replay(name, "dataset");
    // Erasing takes trips out of an edition.
    const key = JSON.stringify([name, replay.edition, this.#imports.dataset(name).trips]);
    return {
      finalUntil: replay.finalUntil,
      present: false,
      keyUntil: () => key,
      inMemory: () => false,
      visitPlans: (from, to, visit) => replay.visitPlans(from, to, undefined, visit),
    };
  }
}
