// npm run bench -- load [--case NAME]. Each means of coping with load, against the same run without it.
import { constraints, flip } from "./operators.ts";
import { runaway, weights } from "./runaway.ts";
import { chain, qos } from "./schedulers.ts";
import { sharing } from "./sharing.ts";

const CASES = { sharing, qos, chain, constraints, flip, weights, runaway };

export async function run(options) {
  if (options.case !== undefined && !Object.hasOwn(CASES, options.case)) {
    console.error(`--case: there is no "${options.case}". There are: ${Object.keys(CASES).join(", ")}.`);
    process.exit(1);
  }
  for (const name of options.case ? [options.case] : Object.keys(CASES)) await CASES[name](options);
}
