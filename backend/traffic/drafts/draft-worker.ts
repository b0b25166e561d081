import { workerData, type MessagePort } from "node:worker_threads";
import { openMap } from "../../../routing/load-map.ts";
import { Atlas } from "../atlas.ts";
import { Forecast } from "../forecast/forecast.ts";
import { Knowledge } from "../forecast/knowledge.ts";
import { NO_PASSES } from "../forecast/pass.ts";
import { Timetable } from "../forecast/timetable.ts";
import type { Briefing } from "./briefing.ts";
import { Drafter } from "./draft.ts";
import type { Order, Reply } from "./routing-pool.ts";

const { map, port } = workerData as { map: SharedArrayBuffer; port: MessagePort };
const { graph, router } = openMap(map);
const network = new Atlas(graph);
let drafter: Drafter;

function drafterOf({ timetable, knowledge, incidents, edits, guide, background }: Briefing): Drafter {
  graph.edit(edits);
  const forecast = new Forecast(graph, new Knowledge(graph, knowledge), NO_PASSES);
  forecast.timetable = new Timetable(timetable);
  forecast.setIncidents(incidents);
  forecast.setBackground(background);
  const briefed = new Drafter(forecast);
  if (guide) router.tighten(briefed.travelTime, guide.leastMs, guide.until, guide.prices);
  router.foresee(briefed.travelTime, guide?.jams ?? []);
  return briefed;
}

port.on("message", ({ briefing, intent, now, cti }: Order) => {
  if (briefing) drafter = drafterOf(briefing);
  const draft = drafter.draft(intent, { network, router, now, cti });
  port.postMessage({ draft } satisfies Reply, draft && [draft.questions.buffer as ArrayBuffer]);
});
