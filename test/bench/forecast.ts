/** A pass of the forecast beside SUMO's mesoscopic model, over the same trips on the same routes. */
import { userPath } from "../../backend/cli/flags.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Forecast } from "../../backend/traffic/forecast/forecast.ts";
import { Knowledge } from "../../backend/traffic/forecast/knowledge.ts";
import { LocalEngine } from "../../backend/traffic/forecast/pass.ts";
import { declare } from "../../backend/trips/declare.ts";
import { loadMap } from "../../routing/load-map.ts";
import { median } from "./router-race.ts";
import { prepareMesosim } from "./sumo/mesosim.ts";

const SPAN_S = 7200;
const ROUNDS = 3;

/** The CPU time of all threads. */
async function secondsOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

export async function run({ map, trips: count = 100_000, work }) {
  if (!map) throw new Error("Give --map FILE.osm.pbf.");
  const peer = await prepareMesosim({
    map: userPath(map),
    count: Number(count),
    spanS: SPAN_S,
    seed: 1,
    work: work && userPath(work),
  });
  try {
    const { graph, router } = await loadMap(peer.mapFile);
    const now = peer.trips[0].departAt - 120_000;
    const situation = { network: new Atlas(graph), router, now, cti: now };
    const trips = peer.trips.map(
      (intent) =>
        declare(intent.id, { ...intent, via: [], policy: "fastest", speed: { model: "forecast" } }, situation)[0],
    );
    const segments = trips.reduce((sum, { plan }) => sum + plan.size, 0) / trips.length;
    console.log(`${trips.length} trips over ${SPAN_S / 3600} hours, of ${segments.toFixed(0)} segments each`);

    const forecast = new Forecast(graph, new Knowledge(graph), new LocalEngine(graph));
    forecast.add(trips);
    const first = await secondsOf(() => forecast.pass(now));
    const passes = [];
    let last;
    for (let round = 0; round < ROUNDS; round++)
      passes.push(await secondsOf(async () => (last = await forecast.pass(now))));
    const finished = last.arriveAt.filter(Number.isFinite).length;
    console.log(`Ours: ${first.toFixed(2)} s, then ${passes.map((seconds) => seconds.toFixed(2)).join(", ")} s`);

    const theirs = await peer.timeMesosim(
      trips.map(({ plan }) => ({
        departAt: plan.departAt,
        segments: plan.drive(graph).map(({ segment }) => graph.idOf(segment)),
      })),
    );
    const row = (task, seconds, arrived) => ({
      task,
      seconds: Number(seconds.toFixed(2)),
      arrived,
      "trips a second": Math.round(trips.length / seconds),
      "times as fast": Number((theirs.seconds / seconds).toFixed(1)),
    });
    console.table([
      row(`sumo --mesosim (${theirs.teleports} teleports)`, theirs.seconds, theirs.finished),
      row("a pass (target: 20)", median(passes), finished),
      row("the first pass after a start", first, finished),
    ]);
  } finally {
    peer.remove();
  }
}
