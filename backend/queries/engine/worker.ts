import { constants, getPriority, setPriority } from "node:os";
import { deserialize, serialize } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { SegmentDetails } from "../../../routing/graph/roads.ts";
import { openMap } from "../../../routing/load-map.ts";
import type { Tuple } from "../../cql/catalog.ts";
import { loadExtensions } from "../../cql/extensions.ts";
import { spatialLibrary } from "../../space/library.ts";
import { PlannedMotion } from "../../space/motion.ts";
import type { Change } from "../../stream/events.ts";
import type { Budgets, PolicyName } from "../../stream/runtime/index.ts";
import { Atlas } from "../../traffic/atlas.ts";
import type { Mark } from "../../traffic/log.ts";
import { Plan } from "../../trips/plan.ts";
import { Line } from "../line.ts";
import type { Definitions } from "../notes.ts";
import { Sources } from "../sources/sources.ts";
import { Engine } from "./engine.ts";
import type { Host } from "./host.ts";
import { Pump } from "./pump.ts";
import { isMotion } from "./writing.ts";

export interface EngineSettings extends Partial<Budgets> {
  map: SharedArrayBuffer;
  /** The administrator's module. */
  extensions?: string;
  /** Without it, queues stay in memory. */
  spillFolder?: string;
}

export interface EngineStart extends EngineSettings {
  retired: SegmentDetails[];
  edits: MapEdits;
  definitions: Definitions;
  policy?: PolicyName;
  /** It runs the queries of top priority. */
  urgent?: boolean;
  /** The engine reads the log up to here, and is sent the rest. */
  mark: Mark;
}

const { map, retired, edits, extensions, definitions, mark, spillFolder, urgent, ...tuning } =
  workerData as EngineStart;

// Bookings and alerts come first when the cores are all busy. Only on Linux is a priority a thread's own.
if (process.platform === "linux" && !urgent)
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const { graph, router } = openMap(map);
graph.edit(edits);
const atlas = new Atlas(graph);
for (const details of retired) atlas.retire(details);

const spatial = spatialLibrary({ graph, router });
const sources = new Sources(atlas, extensions ? [spatial, await loadExtensions(extensions, [spatial])] : [spatial]);
sources.define(definitions);

function decode(bytes: Buffer): Change<Tuple>[] {
  return (deserialize(bytes) as Change<Tuple>[]).map((change) => {
    const payload = change.payload.map((value) =>
      isMotion(value) ? new PlannedMotion(Plan.revived((value as PlannedMotion).plan), atlas) : value,
    );
    return { ...change, payload };
  });
}

const host = new Line<Host>(parentPort!);
const spill = spillFolder === undefined ? undefined : { folder: spillFolder, encode: serialize, decode };
host.serve(new Engine(await Pump.open(host, sources, mark, { ...tuning, spill }), host, sources));
