import type { Catalog } from "../protocol/catalog.ts";
import type { Description, PolicyName } from "../stream/runtime/index.ts";
import type { History } from "../traffic/log.ts";
import { Notebook } from "../traffic/notebook.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { QueryDesk } from "./desk.ts";
import type { EngineSettings } from "./engine/worker.ts";
import { Engines } from "./engines.ts";
import { Intake } from "./intake.ts";
import { Shelves } from "./shelves.ts";

const SCHEDULER = "scheduler";

export interface Queries {
  desk: QueryDesk;
  shelf: Shelves;
  intake: Intake;
  link: Engines;
  catalog(): Promise<Catalog>;
  monitor(): Promise<Description>;
  setScheduler(policy: PolicyName): Promise<void>;
}

/** Starts the registered queries again. With none, and no module to try, no thread is started until one is asked for. */
export async function openQueries(traffic: Traffic, store: History, settings: EngineSettings): Promise<Queries> {
  const { duty } = traffic;
  const notebook = new Notebook(traffic.journal, store, () => traffic.dispatcher.now);
  const shelf = await Shelves.open(notebook, duty);
  const choices = await notebook.shelf<PolicyName>("query-settings");
  const link = new Engines(traffic, store, () => ({
    ...settings,
    definitions: shelf.definitions,
    policy: choices.get(SCHEDULER),
  }));
  const define = () => link.tell("define", shelf.definitions);
  shelf.sources.on("change", define);
  shelf.views.on("change", define);
  choices.on("change", (policy) => policy && link.tell("setPolicy", policy));
  if (settings.extensions !== undefined) await link.common.call("catalog");
  return {
    desk: new QueryDesk(link, shelf, notebook, duty),
    shelf,
    intake: new Intake(notebook, shelf),
    link,
    catalog: async () => ({ sources: shelf.catalog, routines: await link.common.call("catalog") }),
    // Only the holder runs all queries.
    monitor: duty.atHolder("query-monitor", () => link.describe()),
    setScheduler: (policy) => choices.put(SCHEDULER, policy),
  };
}
