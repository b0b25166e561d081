// npm run bench -- fuzz [--seeds 1,2,3] [--trips CASES] [--case READER]
import { CAPS, fuzz } from "./campaign.ts";

export async function run({ seeds = "1,2,3", trips = "3000", case: only }) {
  console.log(`A case may take ${CAPS.cpuS} s of processor time and ${CAPS.heapMb} MB of heap.`);
  for (const seed of seeds.split(",").map(Number)) {
    const seen = new Set();
    const onFault = ({ name, number, fault, input }) => {
      if (!seen.has(name + fault)) console.log(`${name}, seed ${seed}, case ${number}: ${fault}\n  ${input}`);
      seen.add(name + fault);
      process.exitCode = 1;
    };
    console.table((await fuzz({ seed, cases: Number(trips), only, onFault })).tallies);
  }
}
