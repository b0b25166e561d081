/** What a large matrix costs a pass, and what it costs those who read the forecast. In CPU time. */
import { serialize } from "node:v8";
import { userPath } from "../../backend/cli/flags.ts";
import { lottery, seededRandom } from "../../backend/simulation/random.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { loadMap } from "../../routing/load-map.ts";
import { openCity } from "../support/city.ts";
import { at } from "../support/times.ts";

const [ZONES, DETECTORS, ROUTES] = [300, 500, 100];
const VEHICLES_AN_HOUR = 300_000;
const READING_MS = 300_000;

export async function run({ map: file }) {
  if (!file) throw new Error("--map must name an OSM extract");
  const map = await loadMap(userPath(file));
  const { graph, router } = map;
  const random = seededRandom(1);
  const segments = Array.from({ length: graph.segmentCount }, (_, segment) => segment);
  const drawBy = (weightOf) =>
    Array.from({ length: DETECTORS }).map(lottery(segments.map(weightOf)).bind(null, random));
  const points = drawBy((segment) => Number(graph.classOf(segment) === "residential")).map((segment) =>
    positionOf({ segment, offsetM: 0 }, graph),
  );
  const zones = points.slice(0, ZONES).map((point, index) => ({ id: `${index}`, point }));
  const vehicles = VEHICLES_AN_HOUR / ZONES ** 2;
  const cells = zones.flatMap((from) => zones.map((to) => ({ from: from.id, to: to.id, vehicles })));

  const { background, lookout, incidents, goTo, dispatcher } = await openCity(map);
  const rows = {};
  async function time(name, work) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    rows[name] = { ms: Math.round((user + system) / 1000) };
  }
  const pass = () => goTo(dispatcher.now + 20_000);
  const route = () => {
    const { travelTime } = lookout.forecast;
    for (let pair = 0; pair < ROUTES; pair++) {
      const waypoints = [points[pair], points[pair + ROUTES]].map((position) => ({ position }));
      router.route({ waypoints, policy: "fastest", departAt: dispatcher.now, travelTime });
    }
  };
  route();
  await time(`${ROUTES} routes without a matrix`, route);
  background.setDemand({ zones, cells, profiles: [] });
  await time("the first pass", pass);
  await time("a pass with nothing new", pass);
  await time(`${ROUTES} routes`, route);
  let flows;
  await time("every segment's flow", async () => {
    flows = segments.map(await background.flows(at("08:15"), at("08:30"))).map(({ backgroundVph }) => backgroundVph);
  });

  const detectors = drawBy((segment) => flows[segment]).map((segment, index) => ({ id: `${index}`, segment }));
  background.setDetectors(detectors);
  for (let start = at("07:00"); start < at("08:00"); start += READING_MS) {
    const countOn = (segment) => Math.round((flows[segment] * (0.5 + 0.5 * random())) / 12);
    background.addReadings(
      detectors.map(({ id, segment }) => ({ detector: id, start, end: start + READING_MS, count: countOn(segment) })),
    );
  }
  await time(`a pass with new readings of ${DETECTORS} detectors`, pass);
  const busiest = segments.reduce((most, segment) => (flows[segment] > flows[most] ? segment : most));
  await incidents.open({ segments: [graph.idOf(busiest)], effect: "closed" });
  await time("a pass after the busiest road has closed", pass);

  const megabytes = serialize(lookout.forecast.conditions.background.data).length / 1e6;
  console.log(`${graph.segmentCount} segments, ${ZONES} zones, ${VEHICLES_AN_HOUR} vehicles an hour`, background.fit);
  console.log(`A pass's result is ${megabytes.toFixed(1)} MB larger`);
  console.table(rows);
}
