// npm run bench -- [NAME...] [--map FILE] [--trips N]. Each benchmark runs its peer in the same process, and gives ratios.
import { cpus } from "node:os";
import { parseArgs } from "node:util";

const BENCHMARKS = {
  background: () => import("./background.ts"),
  ledger: () => import("./ledger.ts"),
  fuzz: () => import("./fuzz/run.ts"),
  history: () => import("./history.ts"),
  load: () => import("./load/run.ts"),
  matching: () => import("./matching.ts"),
  overload: () => import("./overload.ts"),
  queries: () => import("./queries/run.ts"),
  cluster: () => import("./city/cluster.ts"),
  million: () => import("./city/million.ts"),
  throughput: () => import("./city/throughput.ts"),
  week: () => import("./city/week.ts"),
  router: () => import("./router.ts"),
  dashboard: () => import("./dashboard/run.ts"),
  faults: () => import("./faults/run.ts"),
  forecast: () => import("./forecast.ts"),
  "rush-hour": () => import("./rush-hour.ts"),
  scale: () => import("./scale.ts"),
  sumo: () => import("./sumo/run.ts"),
  tracking: () => import("./tracking/run.ts"),
};
/** These need other programs and a map, so they run only when named. */
const ON_REQUEST = [
  "cluster",
  "background",
  "dashboard",
  "faults",
  "forecast",
  "fuzz",
  "overload",
  "queries",
  "million",
  "rush-hour",
  "sumo",
  "throughput",
  "tracking",
  "week",
];
const TEXT_FLAGS = [
  "map",
  "trips",
  "bbox",
  "seeds",
  "case",
  "modes",
  "share",
  "others",
  "work",
  "serve-flags",
  "traces",
  "rounds",
];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...Object.fromEntries(TEXT_FLAGS.map((name) => [name, { type: "string" }])),
    lefthand: { type: "boolean" },
  },
});
const names =
  positionals.length > 0 ? positionals : Object.keys(BENCHMARKS).filter((name) => !ON_REQUEST.includes(name));
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(1);
}

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  console.log(`\n## ${name}`);
  await (await BENCHMARKS[name]()).run(options);
}
