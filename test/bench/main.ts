// npm run bench -- [NAME...] [--map FILE] [--trips N]. Each benchmark runs its peer in the same process, and gives ratios.
import { cpus } from "node:os";
import { parseArgs } from "node:util";

const BENCHMARKS = {
  ledger: () => import("./ledger.ts"),
  router: () => import("./router.ts"),
  scale: () => import("./scale.ts"),
};

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { map: { type: "string" }, trips: { type: "string" } },
});
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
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
