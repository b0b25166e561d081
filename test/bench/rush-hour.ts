/** Routing through a jammed city by the forecast, beside Valhalla on its empty roads. */
import { userPath } from "../../backend/cli/flags.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Forecast } from "../../backend/traffic/forecast/forecast.ts";
import { Knowledge } from "../../backend/traffic/forecast/knowledge.ts";
import { LocalEngine } from "../../backend/traffic/forecast/pass.ts";
import { harmOf } from "../../backend/trips/cooperation.ts";
import { declare, plansFor } from "../../backend/trips/declare.ts";
import { ifRoutable } from "../../backend/trips/detours.ts";
import { loadMap } from "../../routing/load-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { race, randomPairs } from "./router-race.ts";
import { setUpValhalla } from "./valhalla.ts";

const START = Date.UTC(2026, 2, 2, 8);
const SPAN_MS = 3_600_000;
/** The routes are asked for when the queues have had this long to grow. */
const ASKED_AT = START + SPAN_MS / 2;
const PASSES = 10;
const PAIRS = 200;

const controlsOf = ([start, destination], policy) => ({
  start,
  destination,
  via: [],
  policy,
  speed: { model: "forecast" },
});

/** Books trips ahead of time as the server does: each counts for the next, and a pass comes now and then. */
async function bookRushHour({ graph, router }, pairs, count) {
  const forecast = new Forecast(graph, new Knowledge(graph), new LocalEngine(graph), router);
  const situation = { network: new Atlas(graph), router, now: START - SPAN_MS, cti: 0, outlook: forecast };
  for (let index = 0; index < count; index++) {
    const intent = {
      ...controlsOf(pairs.next().value.positions, "fastest"),
      departAt: START + Math.floor((SPAN_MS * index) / count),
    };
    const trip = ifRoutable(() => declare(`trip-${index}`, intent, situation)[0]);
    if (trip) forecast.change(trip.id, undefined, trip, situation.now);
    if ((index + 1) % Math.ceil(count / PASSES) === 0) await forecast.pass(situation.now);
  }
  await forecast.pass(ASKED_AT);
  return { ...situation, now: ASKED_AT };
}

export async function run({ map, trips = 50_000 }) {
  if (!map?.endsWith(".pbf")) throw new Error("Give --map FILE.osm.pbf, since Valhalla reads nothing else.");
  const folder = scratchFolder();
  try {
    const valhalla = setUpValhalla(userPath(map), folder.path);
    valhalla.buildTiles();
    const actor = valhalla.open();
    const loaded = await loadMap(userPath(map));
    const drawn = randomPairs(loaded.graph);
    const situation = await bookRushHour(loaded, drawn, Number(trips));
    const by =
      (policy, within) =>
      ({ positions }) =>
        plansFor(controlsOf(positions, policy), ASKED_AT, within)[0];
    const contestants = {
      "fastest, empty roads": by("fastest", { ...situation, outlook: undefined }),
      "fastest, rush hour (target: 5)": by("fastest", situation),
      "cooperative, rush hour": by("cooperative", situation),
      Valhalla: ({ positions }) => actor.timedRoute(positions),
    };

    const pairs = [];
    while (pairs.length < PAIRS) {
      const pair = drawn.next().value;
      const tries = await Promise.allSettled(Object.values(contestants).map(async (route) => route(pair)));
      if (tries.every(({ status }) => status === "fulfilled")) pairs.push(pair);
    }
    const ms = await race(contestants, pairs, 3);
    // The same function under another name has no guide from the pass, and so is exact.
    const { travelTime, turnShare, harmMs, closures } = situation.outlook;
    const unguided = {
      ...situation,
      outlook: { travelTime: (...when) => travelTime(...when), turnShare, harmMs, closures },
    };
    for (const policy of ["fastest", "cooperative"]) {
      const costOf = (plan) =>
        plan.arriveAt + (policy === "cooperative" ? harmOf(plan.drive(situation.network), situation) : 0);
      const losses = pairs.map(
        (pair) => (costOf(by(policy, situation)(pair)) - costOf(by(policy, unguided)(pair))) / 1000,
      );
      const [worse, most] = [losses.filter((s) => s > 1).length, Math.max(...losses).toFixed(1)];
      console.log(`Against an exact search, ${worse} ${policy} routes cost more time, by ${most} s at most`);
    }
    const minutesOf = (route) =>
      pairs.map(route).reduce((sum, plan) => sum + plan.arriveAt - plan.departAt, 0) / PAIRS / 60_000;
    console.log(`${trips} trips leave within an hour. CPU time for ${PAIRS} more routes, half way through`);
    console.table(
      Object.entries(contestants).map(([task, route]) => ({
        task,
        "ms a route": Number(ms[task].toPrecision(3)),
        "times as fast": Number((ms.Valhalla / ms[task]).toFixed(1)),
        ...(task !== "Valhalla" && { "mean trip, minutes": Number(minutesOf(route).toFixed(1)) }),
      })),
    );
  } finally {
    folder.remove();
  }
}
