// Compares our routes with another router's answers for the same pairs of points.
// Usage: npx tsx test/bench/compare-routes.ts MAP ANSWERS.csv
// The columns are start_lon, start_lat, destination_lon, destination_lat, shortest_m, fastest_m and fastest_s.
import { readFileSync } from "node:fs";
import { loadMap } from "../../routing/load-map.ts";
import { RouteError, type Policy, type Waypoint } from "../../routing/search/routes.ts";

const LISTED = 10;
/** A Monday at noon in UTC, which decides the roads that are open only at some times. */
const DEPART_AT = Date.UTC(2026, 2, 2, 12);

const [mapFile, answersFile] = process.argv.slice(2);
if (!answersFile) throw new Error("Usage: compare-routes.ts MAP ANSWERS.csv");
const { graph, router } = await loadMap(mapFile);

function drive(waypoints: Waypoint[], policy: Policy) {
  const [spans] = router.route({ waypoints, policy, departAt: DEPART_AT }).legs;
  let [metres, ms] = [0, 0];
  spans.forEach(({ segment, fromM, toM }, i) => {
    metres += toM - fromM;
    ms += (graph.freeFlowMsOf(segment) * (toM - fromM)) / graph.lengthOf(segment);
    if (i > 0) ms += graph.turnDelayMs(spans[i - 1].segment, segment);
  });
  return { metres, seconds: ms / 1000 };
}

const [header, ...lines] = readFileSync(answersFile, "utf8").trim().split(/\r?\n/);
const pairs = lines.flatMap((text, i) => {
  const theirs = Object.fromEntries(text.split(",").map((value, column) => [header.split(",")[column], Number(value)]));
  const waypoints: Waypoint[] = [
    { position: [theirs.start_lon, theirs.start_lat] },
    { position: [theirs.destination_lon, theirs.destination_lat] },
  ];
  try {
    const { metres } = drive(waypoints, "shortest");
    const time = drive(waypoints, "free-flow").seconds / theirs.fastest_s - 1;
    return [{ line: i + 2, metres, theirMetres: theirs.shortest_m, length: metres / theirs.shortest_m - 1, time }];
  } catch (error) {
    if (!(error instanceof RouteError)) throw error;
    console.log(`Line ${i + 2}: waypoint ${error.waypoint} ${error.message}`);
    return [];
  }
});

const percent = (share: number) => `${(100 * share).toFixed(2)} %`;
const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];
const spread = (values: number[]) =>
  `median ${percent(median(values))}, median size ${percent(median(values.map(Math.abs)))}`;
const over = pairs.filter(({ length }) => length > 0.03).length;

console.log(`Routed ${pairs.length} of ${lines.length} pairs.`);
console.log(`Shortest distance against theirs: ${spread(pairs.map(({ length }) => length))}`);
console.log(`Over 3 % longer: ${over} (${percent(over / pairs.length)})`);
console.log(`Over 3 % shorter: ${pairs.filter(({ length }) => length < -0.03).length}`);
console.log(`Free-flow time against theirs: ${spread(pairs.map(({ time }) => time))}`);
pairs.sort((a, b) => b.length - a.length);
for (const [title, list] of [
  ["Longest", pairs],
  ["Shortest", pairs.toReversed()],
] as const) {
  console.log(`\n${title} beside theirs`);
  for (const { line, metres, theirMetres, length } of list.slice(0, LISTED)) {
    console.log(`  line ${line}: ${Math.round(metres)} m against ${theirMetres} m, ${percent(length)}`);
  }
}
