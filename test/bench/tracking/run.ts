// npm run bench -- tracking --map FILE --traces FILE [--trips N] [--case taxis|guided|trade]
import { loadMap } from "../../../routing/load-map.ts";
import { guidedDriver, readTraces, taxi } from "./drivers.ts";
import { replay } from "./replay.ts";

const TRADE = [
  { offRouteM: 30, offScheduleS: 10, offScheduleShare: 0 },
  { offRouteM: 50, offScheduleS: 30, offScheduleShare: 0.1 },
  { offRouteM: 100, offScheduleS: 60, offScheduleShare: 0.2 },
];

const quantile = (values, share) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]);

function print(name, { trips, unbooked, refused, fixes, messages, pings, pushed, sent, errorsM }) {
  const fewer = (count) => `${(100 - (100 * count) / fixes).toFixed(2)} % fewer`;
  const each = (count) => (count / trips).toFixed(2);
  const kinds = Object.entries(sent).map(([kind, count]) => `${count} ${kind}`);
  console.log(`${name}: ${trips} trips (${unbooked} not booked), ${each(fixes)} fixes a trip`);
  console.log(`  ${each(messages)} messages a trip, ${fewer(messages)}: ${kinds.join(", ")}; ${refused} refused`);
  if (pings > 0)
    console.log(`  with ${each(pings)} pings a trip, ${fewer(messages + pings)}; ${each(pushed)} plans pushed`);
  const [median, worst] = [0.5, 0.9].map((share) => quantile(errorsM.between, share));
  console.log(
    `  error: median ${median} m, 90 % under ${worst} m; just before a fix, ${quantile(errorsM.before, 0.5)} m`,
  );
}

export async function run({ map: file, traces: tracesFile, trips = Infinity, case: only }) {
  if (!file || !tracesFile) throw new Error("The tracking benchmark needs --map FILE and --traces FILE");
  const map = await loadMap(file);
  const all = (await readTraces(tracesFile)).slice(0, Number(trips));
  const traces = all.filter(({ positions }) => positions.length > 1);
  console.log(`${all.length} traces, of which ${traces.length} have two fixes or more`);
  const fleets = { taxis: () => traces.map(taxi), guided: () => traces.map((one, i) => guidedDriver(one, i, map)) };

  for (const [name, fleet] of Object.entries(fleets)) {
    if (only && only !== name) continue;
    print(`${name}, heartbeats`, await replay(map, fleet(), { socket: false }));
    print(`${name}, socket`, await replay(map, fleet(), { socket: true }));
  }
  for (const tolerances of !only || only === "trade" ? TRADE : [])
    for (const [name, fleet] of Object.entries(fleets))
      print(`${name}, ${JSON.stringify(tolerances)}`, await replay(map, fleet(), { tolerances }));
}
