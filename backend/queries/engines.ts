import { EventEmitter } from "node:events";
import { MB } from "../stream/runtime/memory.ts";
import type { Description } from "../stream/runtime/index.ts";
import { DEFAULT_BUDGETS, type Priority } from "../stream/runtime/settings.ts";
import type { History } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Engine, RunState } from "./engine/engine.ts";
import type { Arguments, Names } from "./line.ts";
import { EngineLink, type LinkEvents, type LinkSettings } from "./link.ts";

const SHARE_EVERY_MS = 1000;
/** So much of the memory the other queries may keep, however much those of top priority want. */
const KEPT_SHARE = 0.25;
/** The top thread holds the live trips once more, so it ends when it has had no query for this long. */
const UNUSED_MS = 60_000;

/** One budget for both threads: each may have what the other leaves. */
export function memorySharesOf(memoryMb: number, topBytes: number, commonBytes: number) {
  const [topMb, commonMb] = [Math.ceil(topBytes / MB), Math.ceil(commonBytes / MB)];
  return {
    top: memoryMb - Math.min(commonMb, KEPT_SHARE * memoryMb),
    common: memoryMb - Math.min(topMb, (1 - KEPT_SHARE) * memoryMb),
  };
}

function together(common: Description, top: Description): Description {
  const own = (box: string) => `top-${box}`;
  return {
    ...top,
    ...common,
    memoryBytes: common.memoryBytes + top.memoryBytes,
    queueBytes: common.queueBytes + top.queueBytes,
    diskBytes: common.diskBytes + top.diskBytes,
    boxes: [...common.boxes, ...top.boxes.map((box) => ({ ...box, id: own(box.id) }))],
    arrows: [...common.arrows, ...top.arrows.map((arrow) => ({ ...arrow, from: own(arrow.from), to: own(arrow.to) }))],
    queries: [...common.queries, ...top.queries.map((query) => ({ ...query, box: own(query.box) }))],
  };
}

/**
 * The two threads in which queries run. No scheduler can interrupt the collection of a large heap, so registered queries
 * of top priority have a thread and a heap that no others fill. All else is in the common one.
 */
export class Engines extends EventEmitter<Pick<LinkEvents, "lost" | "stopped">> {
  readonly common: EngineLink;
  /** The top one first, which is thus the first to be sent a commit. */
  readonly links: readonly EngineLink[];
  readonly #top: EngineLink;
  readonly #topQueries = new Set<string>();
  readonly #memoryMb: number;
  readonly #heldBytes = { top: 0, common: 0 };
  #sharing?: NodeJS.Timeout;
  #usedAt = 0;

  constructor(traffic: Traffic, store: History, startWith: () => LinkSettings) {
    super();
    this.#memoryMb = startWith().memoryMb ?? DEFAULT_BUDGETS.memoryMb;
    this.#top = new EngineLink(traffic, store, () => ({ ...startWith(), urgent: true }));
    this.common = new EngineLink(traffic, store, startWith);
    this.links = [this.#top, this.common];
    for (const link of this.links) {
      link.on("lost", (cause) => this.emit("lost", cause));
      link.on("stopped", (...stop) => this.emit("stopped", ...stop));
    }
    // To a query the map is a constant. The new threads start once this commit has been announced to all.
    traffic.corrections.on("edited", () =>
      queueMicrotask(() => void this.restart("the map was corrected").catch(() => {})),
    );
  }

  get started(): boolean {
    return this.links.some(({ started }) => started);
  }

  /** Where a registered query runs. */
  of(id: string): EngineLink {
    return this.#topQueries.has(id) ? this.#top : this.common;
  }

  /** Chooses the thread for a query that is about to start. */
  place(id: string, priority: Priority | undefined): EngineLink {
    if (this.#topQueries.has(id) !== (priority === "top")) this.end(id);
    if (priority !== "top") return this.common;
    this.#topQueries.add(id);
    this.#sharing ??= setInterval(() => this.#shareMemory(), SHARE_EVERY_MS).unref();
    this.#usedAt = performance.now();
    return this.#top;
  }

  end(id: string): void {
    this.of(id).tell("end", id);
    this.#topQueries.delete(id);
  }

  tell<Name extends Names<Engine>>(name: Name, ...values: Arguments<Engine[Name]>): void {
    for (const link of this.links) link.tell(name, ...values);
  }

  async states(ids: readonly string[]): Promise<Map<string, RunState | undefined>> {
    const lists = this.links.map(async (link) => {
      const own = ids.filter((id) => this.of(id) === link);
      const states = own.length > 0 ? await link.call("states", own) : [];
      return own.map((id, index) => [id, states[index]] as const);
    });
    return new Map((await Promise.all(lists)).flat());
  }

  /** As one network. */
  async describe(): Promise<Description> {
    const asked = this.#top.started ? this.#top.call("describe") : undefined;
    const [common, top] = await Promise.all([this.common.call("describe"), asked]);
    return { ...(top ? together(common, top) : common), budgets: { ...common.budgets, memoryMb: this.#memoryMb } };
  }

  /**
   * Ends the threads, and with them all that queries hold: spilled rows too, whose files have no name and go with their
   * thread. The queries begin again in new ones.
   */
  async restart(cause = "trips were erased"): Promise<void> {
    await Promise.all(this.links.map((link) => link.restart(cause)));
  }

  async close(): Promise<void> {
    await Promise.all(this.links.map((link) => link.close()));
    clearInterval(this.#sharing);
  }

  #shareMemory(): void {
    if (this.#topQueries.size > 0) this.#usedAt = performance.now();
    else if (performance.now() > this.#usedAt + UNUSED_MS) void this.#top.rest();
    const held = this.#heldBytes;
    const shares = memorySharesOf(this.#memoryMb, held.top, held.common);
    for (const name of ["top", "common"] as const) {
      const link = name === "top" ? this.#top : this.common;
      const bytes = link.started ? link.call("allowMemory", shares[name]).catch(() => 0) : Promise.resolve(0);
      void bytes.then((answer) => (held[name] = answer));
    }
  }
}
