import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { LocalEngine, type Engine, type EngineOptions, type PassRequest, type PassResult } from "./pass.ts";

/** All that an engine keeps was worked out for the roads as they were, so a corrected map gets a new one. */
export class RenewingEngine implements Engine {
  readonly #graph: RoadGraph;
  readonly #options?: EngineOptions;
  #made?: { tables: RoadGraph["tables"]; engine: LocalEngine };

  constructor(graph: RoadGraph, options?: EngineOptions) {
    this.#graph = graph;
    this.#options = options;
  }

  pass(request: PassRequest): PassResult {
    if (request.edits) this.#graph.edit(request.edits);
    const { tables } = this.#graph;
    if (this.#made?.tables !== tables) this.#made = { tables, engine: new LocalEngine(this.#graph, this.#options) };
    return this.#made.engine.pass(request);
  }
}
