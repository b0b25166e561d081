import { randomBytes } from "node:crypto";
import type { CorridorRequest } from "../../protocol/corridors.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Traffic } from "../traffic.ts";
import { Turns } from "../turns.ts";
import { legsThrough, nameAfter, type Corridor, type CorridorStore } from "./corridor.ts";
import { Layout } from "./layout.ts";

export const MOST_CORRIDORS = 100;

export interface LaidCorridor extends Corridor {
  layout: Layout;
}

/** The operator's corridors. They are outside the log, since no plan follows from them. */
export class CorridorDesk {
  readonly #store: CorridorStore;
  readonly #traffic: Pick<Traffic, "atlas" | "dispatcher"> & Partial<Pick<Traffic, "journal">>;
  readonly #turns = new Turns();
  /** Read when first wanted, and again after a write that may or may not have been stored. */
  #held?: Map<string, LaidCorridor>;

  constructor(
    store: CorridorStore,
    traffic: Pick<Traffic, "atlas" | "dispatcher"> & Partial<Pick<Traffic, "journal">>,
  ) {
    this.#store = store;
    this.#traffic = traffic;
  }

  list(): Promise<LaidCorridor[]> {
    return this.#inTurn((held) => [...held.values()]);
  }

  find(id: string): Promise<LaidCorridor> {
    return this.#inTurn((held) => found(id, held));
  }

  /** The corridor that a request would make, with no id. */
  propose({ name, points }: CorridorRequest): LaidCorridor {
    const { atlas, dispatcher } = this.#traffic;
    const { router, now } = dispatcher.situation();
    const legs = legsThrough(points, router, atlas, now);
    return { id: "", name: name ?? nameAfter(legs), points, legs, layout: new Layout(legs, atlas) };
  }

  add(request: CorridorRequest): Promise<LaidCorridor> {
    return this.#inTurn(async (held) => {
      if (held.size >= MOST_CORRIDORS) {
        throw new Problem("too-many", `there are already ${MOST_CORRIDORS} corridors; delete one first`, {
          retryAfterS: 60,
        });
      }
      const corridor = { ...this.propose(request), id: randomBytes(6).toString("hex") };
      await this.#written(this.#store.add(corridor));
      held.set(corridor.id, corridor);
      return corridor;
    });
  }

  rename(id: string, name: string): Promise<LaidCorridor> {
    return this.#inTurn(async (held) => {
      const corridor = { ...found(id, held), name };
      await this.#written(this.#store.rename(id, name));
      held.set(id, corridor);
      return corridor;
    });
  }

  remove(id: string): Promise<void> {
    return this.#inTurn(async (held) => {
      await this.#written(this.#store.remove(found(id, held).id));
      held.delete(id);
    });
  }

  #written(write: Promise<void>): Promise<void> {
    return write.catch((error: unknown) => {
      this.#held = undefined;
      throw error;
    });
  }

  #inTurn<Result>(task: (held: Map<string, LaidCorridor>) => Result | Promise<Result>): Promise<Result> {
    const laid = (corridor: Corridor) => {
      const layout = this.#held?.get(corridor.id)?.layout ?? new Layout(corridor.legs, this.#traffic.atlas);
      return { ...corridor, layout };
    };
    return this.#turns.take(async () => {
      // In a cluster, another node may have changed them.
      if (!this.#held || this.#traffic.journal?.defers)
        this.#held = new Map((await this.#store.list()).map((corridor) => [corridor.id, laid(corridor)]));
      return task(this.#held);
    });
  }
}

function found(id: string, held: Map<string, LaidCorridor>): LaidCorridor {
  const corridor = held.get(id);
  if (!corridor) throw new Problem("not-found", `id: there is no corridor "${id}"`);
  return corridor;
}
