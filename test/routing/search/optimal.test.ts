import fc from "fast-check";
import FlatQueue from "flatqueue";
import { expect, test } from "vitest";
import { loadMap } from "../../../routing/load-map.ts";
import { MAX_SHARED, MAX_STRETCH } from "../../../routing/search/alternatives.ts";
import { LAST_RESORT } from "../../../routing/search/costs.ts";
import { HIGHWAY_MS_PER_M } from "../../../routing/search/metric.ts";
import { RouteError } from "../../../routing/search/routes.ts";
import { runs } from "../../support/chance.ts";
import { drawMap, MONDAY_NOON } from "../../support/draw-map.ts";

const POLICIES = ["fastest", "free-flow", "shortest", "avoid-highways"];
const CLASSES = ["residential", "residential", "residential", "tertiary", "primary", "trunk", "service"];

/** Whole numbers below a limit, the same for the same seed. */
function diceOf(seed) {
  let state = seed;
  return (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
}

/** A ragged grid with gaps, one-way streets, signals, bollards, and restrictions via nodes and via ways. */
async function randomMap(dice, side, edited = false) {
  const letterAt = (x, y) => String.fromCharCode(0x4e00 + y * side + x);
  const rows = Array.from({ length: 3 * side }, () => Array(3 * side).fill("."));
  const [ways, nodes] = [{}, {}];
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) {
      const here = letterAt(x, y);
      rows[3 * y + dice(3)][3 * x + dice(3)] = here;
      nodes[here] = [{ highway: "traffic_signals" }, { highway: "stop" }, { barrier: "bollard" }][dice(20)] ?? {};
      for (const [dx, dy, percent] of [
        [1, 0, 85],
        [0, 1, 85],
        [1, 1, 10],
      ]) {
        if (x + dx >= side || y + dy >= side || (x + y > 0 && dice(100) >= percent)) continue;
        ways[here + letterAt(x + dx, y + dy)] = { highway: CLASSES[dice(7)], oneway: ["yes", "-1"][dice(10)] ?? "no" };
      }
    }
  }
  const restrictions = [];
  const bannedWalks = new Set();
  const names = Object.keys(ways);
  for (let i = 0; i < side * side; i++) {
    const taken = [names[dice(names.length)]];
    let walk = dice(2) ? taken[0] : [...taken[0]].reverse().join("");
    for (let more = 1 + dice(3); more > 0; more--) {
      const last = walk.at(-1);
      const onward = names.filter((name) => name.includes(last) && !walk.includes(name.replace(last, "")));
      if (onward.length === 0) break;
      taken.push(onward[dice(onward.length)]);
      walk += taken.at(-1).replace(walk.at(-1), "");
    }
    if (taken.length < 2) continue;
    const via = taken.length === 2 ? walk[1] : taken.slice(1, -1);
    restrictions.push({ from: taken[0], via, to: taken.at(-1), restriction: "no_entry" });
    bannedWalks.add(walk);
  }
  const picture = rows.map((row) => row.join("")).join("\n");
  const map = await drawMap(picture, ways, {
    nodes,
    restrictions,
    metresPerCell: 60,
    timeZone: "Europe/Berlin",
    drivingSide: "right",
  });
  if (edited) map.graph.edit(randomEdits(dice, map.graph));
  const ends = Array.from({ length: map.graph.segmentCount }, (_, segment) =>
    String.fromCharCode(...map.graph.nodeIdsOf(segment)),
  );
  // The map's restrictions say nothing of a direction that it lacked.
  for (const walk of bannedWalks)
    if (ends.slice(map.graph.mappedCount).some((opened) => walk.includes(opened))) bannedWalks.delete(walk);
  return { ...map, bannedWalks, nodes, ends };
}

/** Faster and slower roads, other signals, directions opened and barred, and banned turns. */
function randomEdits(dice, graph) {
  const all = [...Array(graph.segmentCount).keys()];
  const opened = all.filter((segment) => graph.oppositeOf(segment) === undefined && dice(3) > 0);
  const segments = [
    ...all.map((segment) => ({
      segment,
      ...[{ kmh: 5 + dice(150) }, { greenShare: (1 + dice(10)) / 10 }, { open: segment === 0 }][dice(9)],
    })),
    ...opened.map((_, index) => ({ segment: all.length + index, open: dice(4) > 0 })),
  ];
  const turns = all.flatMap((from) => graph.leavingEndOf(from).map((to) => [from, to]));
  return { opened, segments, bannedTurns: turns.filter(() => dice(15) === 0) };
}

/** Jams that build up and clear at half the speed of the clock, and closures that end: no one gains by leaving later. */
function randomTraffic(dice, graph) {
  const jams = Array.from({ length: graph.segmentCount }, () => ({
    always: dice(3) === 0 ? dice(30_000) : 0,
    peakAt: MONDAY_NOON + dice(400_000),
    peakMs: dice(2) * dice(120_000),
    closedUntil: dice(25) === 0 ? MONDAY_NOON + dice(2_000_000) : 0,
  }));
  const leastMs = jams.map(({ always }, segment) => graph.freeFlowMsOf(segment) + always);
  const travelTime = (segment, enterMs) => {
    const { peakAt, peakMs, closedUntil } = jams[segment];
    return leastMs[segment] + Math.max(0, peakMs - Math.abs(enterMs - peakAt) / 2, closedUntil - enterMs);
  };
  return { travelTime, leastMs };
}

/** The documented costs, written out again with no thought for speed. */
function rulesOf({ graph, bannedWalks, nodes, ends }, { policy, travelTime }) {
  const drive = (at, segment, fromM, toM) => {
    const share = (toM - fromM) / graph.lengthOf(segment);
    const inTraffic = policy === "fastest" || policy === "avoid-highways";
    const ms = share * (inTraffic ? travelTime(segment, MONDAY_NOON + at.ms) : graph.freeFlowMsOf(segment));
    const highwayM =
      policy === "avoid-highways" && graph.classOf(segment) === "trunk" ? Math.ceil(graph.lengthOf(segment)) : 0;
    const cost = policy === "shortest" ? toM - fromM : ms + share * highwayM * HIGHWAY_MS_PER_M;
    return { segment, walk: at.walk, ms: at.ms + ms, cost: at.cost + cost };
  };
  const isBarred = ({ segment, walk }, next) =>
    graph.isBarred(next) ||
    graph.isTurnBanned(segment, next) ||
    [2, 3, 4].some((nodesBack) => bannedWalks.has(walk.slice(-nodesBack) + ends[next][1])) ||
    (nodes[walk.at(-1)].barrier && next !== graph.oppositeOf(segment));
  const turn = (at, next) => {
    if (!graph.adjoins(at.segment, next) || isBarred(at, next)) return undefined;
    const delayMs = graph.turnDelayMs(at.segment, next);
    let cost = policy === "shortest" ? 0 : delayMs;
    const hasWayOn = () => graph.leavingEndOf(at.segment).some((other) => other !== next && !isBarred(at, other));
    if (next === graph.oppositeOf(at.segment) && hasWayOn())
      cost += LAST_RESORT[policy === "shortest" ? "metres" : "ms"];
    return { walk: (at.walk + ends[next][1]).slice(-4), ms: at.ms + delayMs, cost: at.cost + cost };
  };
  return { drive, turn, setOut: (segment) => ({ walk: ends[segment], ms: 0, cost: 0 }) };
}

/** Plain Dijkstra, whose states are the last four nodes passed. */
function leastCost(map, request) {
  const { graph } = map;
  const { drive, turn, setOut } = rulesOf(map, request);
  const [start, end] = request.waypoints;
  let least = Infinity;
  const open = new FlatQueue();
  const enter = (at, segment, fromM) => {
    if (segment === end.segment && fromM <= end.offsetM)
      least = Math.min(least, drive(at, segment, fromM, end.offsetM).cost);
    const driven = drive(at, segment, fromM, graph.lengthOf(segment));
    open.push(driven, driven.cost);
  };
  enter(setOut(start.segment), start.segment, start.offsetM);
  const settled = new Set();
  while (open.length > 0) {
    const at = open.pop();
    if (at.cost >= least) break;
    if (settled.has(at.walk)) continue;
    settled.add(at.walk);
    for (const next of graph.leavingEndOf(at.segment)) {
      const turned = turn(at, next);
      if (turned) enter(turned, next, 0);
    }
  }
  return least;
}

/** Fails on a gap or an illegal turn. */
function costOf(map, request, { legs: [spans] }) {
  const { drive, turn, setOut } = rulesOf(map, request);
  const [start, end] = request.waypoints;
  expect(spans[0]).toMatchObject({ segment: start.segment, fromM: start.offsetM });
  expect(spans.at(-1)).toMatchObject({ segment: end.segment, toM: end.offsetM });
  return spans.reduce((at, { segment, fromM, toM }, i) => {
    const entering = i === 0 ? at : turn(at, segment);
    if (!entering) expect.fail(`The turn onto segment ${segment} is not legal`);
    return drive(entering, segment, fromM, toM);
  }, setOut(start.segment)).cost;
}

function randomPlace(dice, graph) {
  const segment = dice(graph.segmentCount);
  if (graph.isBarred(segment)) return randomPlace(dice, graph);
  return { segment, offsetM: (graph.lengthOf(segment) * (1 + dice(7))) / 8 };
}

function routeOrNone(router, request) {
  try {
    return router.route(request);
  } catch (error) {
    if (error instanceof RouteError && error.code === "no-route") return undefined;
    throw error;
  }
}

async function checkOptimal(seed, side, requests, edited) {
  const dice = diceOf(seed);
  const map = await randomMap(dice, side, edited);
  const { travelTime, leastMs } = randomTraffic(dice, map.graph);
  for (let i = 0; i < requests; i++) {
    if (i === requests / 2) map.router.tighten(travelTime, leastMs);
    const waypoints = [randomPlace(dice, map.graph), randomPlace(dice, map.graph)];
    const request = { waypoints, policy: POLICIES[i % 4], departAt: MONDAY_NOON, travelTime };
    const route = routeOrNone(map.router, request);
    // To a thousandth of a millisecond or a metre, which is rounding alone.
    expect(route ? costOf(map, request, route) : Infinity).toBeCloseTo(leastCost(map, request), 2.7);
  }
}

const seeds = fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 2 }));

test("on small random maps in changing traffic, every policy costs what Dijkstra finds", async () => {
  const property = fc.asyncProperty(seeds, fc.integer({ min: 2, max: 7 }), (seed, side) =>
    checkOptimal(seed, side, 16),
  );
  await fc.assert(property, { seed: 1, numRuns: runs(50) });
});

test("routes by foreseen jams cost what Dijkstra finds, those that outlast them too, and take less searching", async () => {
  const reached = { plain: 0, foreseen: 0 };
  const property = fc.asyncProperty(seeds, async (seed) => {
    const dice = diceOf(seed);
    const map = await randomMap(dice, 7);
    const { graph, router } = map;
    const peaks = Array.from({ length: graph.segmentCount }, () => [dice(300_000), dice(2) * dice(200_000)]);
    const travelTime = (segment, enterMs) =>
      graph.freeFlowMsOf(segment) +
      Math.max(0, peaks[segment][1] - Math.abs(enterMs - MONDAY_NOON - peaks[segment][0]) / 2);
    const [first, longMs] = [MONDAY_NOON + (dice(3) - 1) * 20_000, 50_000 + dice(300_000)];
    const jams = [0, 1, 2, 3, 4].map((step) => {
      const [from, until] = [first + step * 30_000, first + step * 30_000 + longMs];
      const leastOf = (segment) => Math.min(travelTime(segment, from), travelTime(segment, until));
      return { from, until, leastMs: new Map(peaks.map((_, segment) => [segment, leastOf(segment)])) };
    });
    for (let i = 0; i < 6; i++) {
      const waypoints = [randomPlace(dice, graph), randomPlace(dice, graph)];
      const request = { waypoints, policy: "fastest", departAt: MONDAY_NOON, travelTime };
      const least = leastCost(map, request);
      for (const kind of ["plain", "foreseen"]) {
        router.foresee(travelTime, kind === "plain" ? [] : jams);
        const route = routeOrNone(router, request);
        expect(route ? costOf(map, request, route) : Infinity).toBeCloseTo(least, 2.7);
        reached[kind] += router.lastSearchSize;
      }
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
  expect(reached.foreseen).toBeLessThan(reached.plain);
});

test("so it does on maps that have been edited", async () => {
  const property = fc.asyncProperty(seeds, fc.integer({ min: 3, max: 7 }), (seed, side) =>
    checkOptimal(seed, side, 16, true),
  );
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

test("alternatives are legal, different and not much slower, and come after the best route", async () => {
  let found = 0;
  const property = fc.asyncProperty(seeds, async (seed) => {
    const dice = diceOf(seed);
    const map = await randomMap(dice, 10);
    const waypoints = [randomPlace(dice, map.graph), randomPlace(dice, map.graph)];
    const request = { waypoints, policy: "free-flow", departAt: MONDAY_NOON };
    const best = routeOrNone(map.router, request);
    if (!best) return;
    const [first, ...others] = map.router.alternatives(request, 3);
    const lengthOf = (spans) => spans.reduce((sum, { fromM, toM }) => sum + toM - fromM, 0);
    expect(first).toEqual(best);
    for (const other of others) {
      const shared = other.legs[0].filter(({ segment }) => best.legs[0].some((span) => span.segment === segment));
      expect(lengthOf(shared)).toBeLessThanOrEqual(MAX_SHARED * lengthOf(other.legs[0]));
      expect(costOf(map, request, other)).toBeLessThanOrEqual(MAX_STRETCH * costOf(map, request, best));
    }
    found += others.length;
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
  expect(found).toBeGreaterThan(5);
});

const city = await loadMap("data/gothenburg.geojson.gz");

test("on the bundled city, a search reaches little more than its route, in traffic too once told of it", () => {
  const dice = diceOf(4);
  const { graph, router } = city;
  const slowMs = Array.from(
    { length: graph.segmentCount },
    (_, segment) => graph.freeFlowMsOf(segment) * (1 + dice(4)),
  );
  const travelTime = (segment) => slowMs[segment];
  const pairs = Array.from({ length: 50 }, () =>
    [0, 1].map(() => ({ position: graph.lineOf(dice(graph.segmentCount))[0] })),
  );
  const reachedPerSpan = (conditions) => {
    let [reached, spans] = [0, 0];
    for (const waypoints of pairs) {
      spans += router.route({ waypoints, policy: "fastest", departAt: MONDAY_NOON, ...conditions }).legs[0].length;
      reached += router.lastSearchSize;
    }
    return reached / spans;
  };
  expect(reachedPerSpan({})).toBeLessThan(5);
  expect(reachedPerSpan({ travelTime })).toBeGreaterThan(20);
  router.tighten(travelTime, slowMs);
  expect(reachedPerSpan({ travelTime })).toBeLessThan(5);

  const prices = new Map(Array.from(slowMs, (ms, segment) => [segment, (segment % 3) * ms]));
  router.tighten(travelTime, slowMs, Infinity, prices);
  for (const priceShare of [1, 0.5]) {
    const priced = { travelTime, surcharge: (segment) => priceShare * prices.get(segment) };
    const request = { waypoints: pairs[0], policy: "fastest", departAt: MONDAY_NOON, ...priced };
    expect(router.route({ ...request, priceShare })).toEqual(router.route(request));
    expect(reachedPerSpan({ ...priced, priceShare })).toBeLessThan(reachedPerSpan(priced) / 3);
  }
});

test("a table has the length of each single route, and no time from a place to itself", () => {
  const dice = diceOf(5);
  const { graph, router } = city;
  const island = city.report.disconnected.largestIslands[0].position;
  const positions = [island, ...Array.from({ length: 11 }, () => graph.lineOf(dice(graph.segmentCount))[1])];
  const points = positions.map((position) => ({ position }));
  const conditions = { policy: "fastest", departAt: MONDAY_NOON } as const;
  router.table(points, points, conditions).forEach((row, i) =>
    row.forEach((cell, j) => {
      const [spans] = router.route({ ...conditions, waypoints: [points[i], points[j]] }).legs;
      expect(cell.distanceM).toBeCloseTo(spans.reduce((sum, { fromM, toM }) => sum + toM - fromM, 0));
      expect(cell.durationMs > 0).toBe(i !== j);
    }),
  );
});
