// npm run bench -- faults [--rounds 100] [--seeds 1,2] [--case embedded|postgresql]. It ends at the first thing wrong.
import { findProgram } from "../../support/programs.ts";
import { runRounds } from "./rounds.ts";

export async function run({ rounds = "100", seeds = "1", case: only }) {
  for (const database of only ? [only] : ["embedded", "postgresql"]) {
    const initdb = database === "postgresql" ? findProgram("initdb") : undefined;
    if (database === "postgresql" && !initdb) continue;
    for (const seed of seeds.split(",").map(Number)) {
      const onRound = (round, fault) => console.error(`${database}, round ${round}: ${fault}`);
      const { faults, ...counts } = await runRounds({ rounds: Number(rounds), seed, initdb, onRound });
      console.log(`${database}, seed ${seed}: ${rounds} rounds, nothing lost and no subscriber wrong`);
      console.table({ ...faults, ...counts });
    }
  }
}
