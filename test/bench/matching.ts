/** Map matching on recorded traces, whose true roads nobody knows, and on simulated ones, whose true roads we do. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { userPath } from "../../backend/cli/flags.ts";
import { packageRoot } from "../../backend/package-root.ts";
import { seededRandom } from "../../backend/simulation/random.ts";
import { distanceM } from "../../routing/graph/geo.ts";
import { lengthOf } from "../../routing/graph/measure.ts";
import { loadMap } from "../../routing/load-map.ts";
import { Matcher } from "../../routing/matching/matcher.ts";
import { isLegal, sharedM, simulatedTrace } from "./matching-truth.ts";

const SIMULATED = 300;
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)} %`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function readTaxiTraces(file) {
  return parse(readFileSync(file), { columns: true }).map(({ TIMESTAMP, POLYLINE }) =>
    JSON.parse(POLYLINE).map((position, i) => ({ position, at: 1000 * (Number(TIMESTAMP) + 15 * i) })),
  );
}

function recorded({ graph }, matcher, file) {
  const hopsOf = (fixes) => fixes.slice(1).map(({ position }, i) => distanceM(fixes[i].position, position));
  const all = readTaxiTraces(file);
  const traces = all.filter((fixes) => sum(hopsOf(fixes)) > 1000 && Math.max(...hopsOf(fixes)) <= 700);
  const before = process.cpuUsage();
  const matches = traces.map((fixes) => matcher.match(fixes));
  const cpuS = process.cpuUsage(before).user / 1e6;
  const outcomes = { good: 0, unmatched: 0, split: 0, illegal: 0, short: 0, long: 0 };
  let nearlyWhole = 0;
  matches.forEach(({ matchings, places }, i) => {
    if (matchings.length !== 1) return outcomes[matchings.length === 0 ? "unmatched" : "split"]++;
    if (!isLegal(graph, matchings[0].spans)) return outcomes.illegal++;
    const ratio = lengthOf(matchings[0].spans) / sum(hopsOf(traces[i]));
    outcomes[ratio < 0.85 ? "short" : ratio > 1.3 ? "long" : "good"]++;
    if (ratio >= 0.85 && ratio <= 1.3 && matchings[0].fixes.length >= 0.9 * places.length) nearlyWhole++;
  });
  const places = matches.flatMap((match) => match.places);
  const offM = places.flatMap((place) => place?.distanceM ?? []).sort((a, b) => a - b);
  console.log(`${traces.length} of ${all.length} recorded traces are over 1 km long with no hop above 700 m`);
  console.log(
    `One legal route of 0.85 to 1.3 times the length: ${percent(outcomes.good, traces.length)} (target 95 %)`,
  );
  console.log(outcomes);
  console.log(`The same, with nine fixes in ten kept: ${percent(nearlyWhole, traces.length)}`);
  console.log(
    `Fixes kept: ${percent(offM.length, places.length)}, a median ${offM[offM.length >> 1].toFixed(1)} m off`,
  );
  console.log(`${Math.round(places.length / cpuS)} fixes a second of CPU`);
}

function simulated(map, matcher, count, seed) {
  const cases = [
    { intervalS: 15, noiseM: 10, vias: 0 },
    { intervalS: 15, noiseM: 10, vias: 2 },
    { intervalS: 1, noiseM: 10, vias: 0, share: 0.2 },
    { intervalS: 60, noiseM: 10, vias: 0 },
    { intervalS: 15, noiseM: 20, vias: 0 },
  ];
  console.log(`\nSimulated traces, seed ${seed} (target: 97 % at 15 s and 10 m)`);
  const rows = cases.map(({ share = 1, ...conditions }) => {
    const random = seededRandom(seed);
    const traces = Math.ceil(count * share);
    let [trueM, matchedM, rightM] = [0, 0, 0];
    for (let i = 0; i < traces; i++) {
      const { truth, fixes } = simulatedTrace(map, random, conditions);
      const spans = matcher.match(fixes).matchings.flatMap((matching) => matching.spans);
      trueM += lengthOf(truth);
      matchedM += lengthOf(spans);
      rightM += sharedM(truth, spans);
    }
    return {
      ...conditions,
      traces,
      "true length found": percent(rightM, trueM),
      "matched length true": percent(rightM, matchedM),
    };
  });
  console.table(rows);
}

export async function run(options) {
  const map = await loadMap(options.map ? userPath(options.map) : join(packageRoot, "data/gothenburg.geojson.gz"));
  const matcher = new Matcher(map.graph, map.router);
  if (options.traces) recorded(map, matcher, userPath(options.traces));
  const count = Number(options.trips ?? SIMULATED);
  if (count > 0) simulated(map, matcher, count, Number(options.seeds ?? 1));
}
