import type { HistoryLock } from "../traffic/privacy/history-lock.ts";
import { piecesOf } from "../traffic/privacy/remnants.ts";
import type { Cause } from "../traffic/privacy/remnant-store.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Referee, Rewrite } from "./referee.ts";

/** Retention has asked that there be no replay, but one may have begun since. */
const REPLAY_MS = 2000;

/** What the log must not say of a rewrite. It comes from the holder, for the caches that go by name. */
export interface Names {
  cause: Cause;
  ids: string[];
  vehicle?: { id: string; owner?: string };
}

/** Every node's side of reducing trips. Its memory changes at the notes' own positions, and so alike on all. */
export class RewriteFollower {
  /** Resolves once nothing on this node that began before the last seal reads history, or holds what is erased. */
  entered: Promise<void> = Promise.resolve();
  readonly #traffic: Pick<Traffic, "journal" | "atlas">;
  readonly #lock: HistoryLock;
  readonly #restartQueries: () => Promise<void>;
  #leave?: () => void;

  constructor(
    traffic: Pick<Traffic, "journal" | "atlas">,
    lock: HistoryLock,
    referee: Referee,
    restartQueries: () => Promise<void>,
  ) {
    this.#traffic = traffic;
    this.#lock = lock;
    this.#restartQueries = restartQueries;
    let heeded = referee.rewrite;
    if (heeded && !heeded.done) this.#enter(heeded);
    // Such a note is the last of its group.
    traffic.journal.on("committed", () => {
      if (!referee.rewrite || referee.rewrite === heeded) return;
      heeded = referee.rewrite;
      if (heeded.done) this.#reduce(heeded);
      else this.#enter(heeded);
    });
  }

  forget({ cause, ids, vehicle }: Names): void {
    const { journal } = this.#traffic;
    // One that memory has is a new trip under the old id.
    const gone = new Set(ids.filter((id) => !journal.live.get(id)));
    if (gone.size > 0) journal.emit("reduced", gone, cause);
    if (vehicle) journal.emit("vehicle-erased", vehicle.id, vehicle.owner);
  }

  close(): void {
    this.#leave?.();
  }

  #enter({ cause, trips }: Rewrite): void {
    this.#traffic.journal.withheld = new Set(trips);
    const left = new Promise<void>((resolve) => (this.#leave = resolve));
    this.entered = new Promise((resolve) => {
      void this.#lock.rewrite(async () => {
        if (cause === "erasure" || !(await this.#lock.outlastReplays(AbortSignal.timeout(REPLAY_MS))))
          await this.#restartQueries();
        resolve();
        await left;
      });
    });
  }

  #reduce({ cause, trips }: Rewrite): void {
    const { journal, atlas } = this.#traffic;
    const { live } = journal;
    journal.seal(trips.map((bookedPosition) => ({ bookedPosition })));
    journal.withheld = undefined;
    // Retention takes no trip that memory holds.
    const ids = cause === "erasure" && trips.length > 0 ? live.idsBookedAt(new Set(trips)) : [];
    for (const id of ids) live.reduce(id, (plan) => piecesOf(plan, atlas));
    journal.emit("reduced", new Set(ids), cause);
    this.#leave?.();
  }
}
