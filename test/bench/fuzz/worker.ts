// Feeds one reader after another. A case follows from its seed, target and number alone, so it can be run again.
import { parentPort, workerData } from "node:worker_threads";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { TARGETS } from "./targets.ts";

/** What the runtime says of a slip in a program. A refusal that quotes it names no cause. */
const SLIP =
  /Cannot (read|destructure|convert|use)|is not (a function|iterable)|call stack|Invalid (array|string|time)/;

function inputOf({ good, hostile, spoil }, seed, number) {
  if (number < good.length) return good[number];
  if (number < good.length + hostile.length) return hostile[number - good.length]();
  const random = seededRandom(seed, number);
  return spoil((count) => Math.floor(random() * count));
}

async function outcomeOf(target, input, isGood) {
  try {
    await target.read(input);
    return { outcome: "read" };
  } catch (error) {
    const isClear = error instanceof target.Refusal && /\w+ \w+/.test(error.message) && !SLIP.test(error.message);
    if (isClear && !isGood) return { outcome: "refused" };
    const where = /\n\s+at .*/.exec(error.stack)?.[0].trim();
    return { outcome: "fault", fault: `${error.constructor.name}: ${error.message.slice(0, 200)} ${where}` };
  }
}

const { seed, cases, from, only } = workerData;
const names = Object.keys(TARGETS).filter((name) => !only || name === only);
for (const name of names.slice(from ? names.indexOf(from.name) : 0)) {
  const target = TARGETS[name];
  const total = target.good.length + target.hostile.length + cases;
  for (let number = name === from?.name ? from.number + 1 : 0; number < total; number++) {
    const input = inputOf(target, seed, number);
    // Long runs are written short, so that a case can be read.
    const shown = input
      .toString("latin1", 0, 400_000)
      .replace(/(.{1,12}?)\1{50,5000}/gs, "«$1»")
      .replace(/(«.*?»)\1+/gs, "$1");
    parentPort.postMessage({ name, number, input: JSON.stringify(shown.slice(0, 1500)) });
    parentPort.postMessage({ name, number, ...(await outcomeOf(target, input, number < target.good.length)) });
  }
}
