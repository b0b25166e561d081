/** A driver has a `start`, a `destination` and a `departAt`, makes a fix each `everyMs`, and knows where it truly is. */
import { readFile } from "node:fs/promises";
import { readTextFile } from "../../../backend/formats/text-file.ts";
import { between, seededRandom } from "../../../backend/simulation/random.ts";
import { METRES_PER_DEGREE } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { DELAYS_MS } from "../../../routing/graph/turn-delay.ts";

const TAXI_EVERY_MS = 15_000;
/** The standard deviation along each axis, and how long an error lasts. */
const NOISE = { metres: 10, memoryS: 10 };
const PACE_DEVIATION = 0.1;
/** Half of the signals are red, for up to this long. */
const LONGEST_RED_MS = 40_000;

/** The CSV of the ECML/PKDD 2015 taxi data set. */
export async function readTraces(file) {
  const cellsOf = (line) => [...line.matchAll(/"([^"]*)"|[^,]+/g)].map(([whole, quoted]) => quoted ?? whole);
  const [header, ...rows] = (await readTextFile(await readFile(file), file)).trim().split(/\r?\n/).map(cellsOf);
  const [time, line] = ["TIMESTAMP", "POLYLINE"].map((name) => header.indexOf(name));
  if (time < 0 || line < 0) throw new Error(`${file} needs the columns TIMESTAMP and POLYLINE`);
  return rows.map((cells) => ({ departAt: Number(cells[time]) * 1000, positions: JSON.parse(cells[line]) }));
}

const endsOf = ({ departAt, positions }) => ({ departAt, start: positions[0], destination: positions.at(-1) });

/** Drives as recorded, whatever the plan says. Between two fixes it is taken to be on the line that joins them. */
export function taxi(trace) {
  const { departAt, positions } = trace;
  const truthAt = (at) => {
    const index = (at - departAt) / TAXI_EVERY_MS;
    const [from, to] = [positions[Math.floor(index)], positions[Math.ceil(index)]];
    return to && from.map((degrees, axis) => degrees + (to[axis] - degrees) * (index % 1));
  };
  return { ...endsOf(trace), everyMs: TAXI_EVERY_MS, guide() {}, truthAt, blur: (position) => position };
}

/** Follows the guidance between the ends of a trace, at a pace of its own and with its own luck at the signals. */
export function guidedDriver(trace, seed, { graph, router }) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const slowness = Math.exp(PACE_DEVIATION * normal());
  const freeFlow = router.freeFlow();
  /** The first is the span that it is on: it drives until `endAt`, and waits there until `leaveAt`. */
  let ahead;
  let visit;
  let error = [normal(), normal()];

  function enter(enterAt) {
    const [{ segment, fromM, toM }, next] = ahead;
    const endAt = enterAt + (slowness * freeFlow(segment, enterAt) * (toM - fromM)) / (graph.lengthOf(segment) || 1);
    const turnMs = next && next.segment !== segment ? graph.turnDelayMs(segment, next.segment) : 0;
    const signal = turnMs > 0 && graph.hasSignal(segment);
    const redMs = signal && random() < 0.5 ? between(random, 0, LONGEST_RED_MS) : 0;
    const waitMs = Math.max(0, turnMs - (signal ? DELAYS_MS.signal : 0)) * between(random, 0, 2);
    visit = { enterAt, endAt, leaveAt: endAt + redMs + waitMs };
  }

  return {
    ...endsOf(trace),
    everyMs: 1000,
    guide(spans) {
      if (!ahead) {
        ahead = spans;
        return enter(trace.departAt);
      }
      const here = spans.findLastIndex(({ segment }) => segment === ahead[0].segment);
      if (here >= 0) ahead = [ahead[0], ...spans.slice(here + 1)];
    },
    truthAt(at) {
      while (at >= visit.leaveAt && ahead.length > 1) {
        ahead = ahead.slice(1);
        enter(visit.leaveAt);
      }
      if (at > visit.leaveAt + 1000) return undefined;
      const { segment, fromM, toM } = ahead[0];
      const share = Math.min(1, (at - visit.enterAt) / (visit.endAt - visit.enterAt || 1));
      return positionOf({ segment, offsetM: fromM + (toM - fromM) * share }, graph);
    },
    blur([lon, lat]) {
      const kept = Math.exp(-1 / NOISE.memoryS);
      error = error.map((part) => kept * part + Math.sqrt(1 - kept ** 2) * normal());
      const [east, north] = error.map((part) => (part * NOISE.metres) / METRES_PER_DEGREE);
      return [lon + east / Math.cos((lat * Math.PI) / 180), lat + north];
    },
  };
}
