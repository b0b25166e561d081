import assert from "node:assert/strict";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { POLICY_NAMES, PRIORITY_GRAPHS } from "../../../backend/stream/runtime/index.ts";
import { Demand } from "../../../backend/stream/runtime/qos.ts";
import { Simulation, sinkOf, sum, upTo } from "./rig.ts";

const RUSH_MS = 10_000;

/** 200 queries of five boxes, half with a tight graph and half with a loose one. Every row counts, however late. */
function meanQos(policy, load) {
  const [simulation, random] = [new Simulation(policy), seededRandom(1)];
  const utilities = [];
  const costs = upTo(200).map((query) => {
    const own = upTo(5).map(() => 0.1 + 0.9 * random());
    const plan = own.reduce((input, ms, place) => simulation.costing(input, place, ms), { source: `s${query}` });
    const qos = query % 2 ? PRIORITY_GRAPHS.high : PRIORITY_GRAPHS.normal;
    const demand = new Demand({ qos });
    const score = ({ changes }) =>
      changes.forEach(({ payload }) => utilities.push(demand.utility(simulation.now() - payload)));
    simulation.runtime.add(`q${query}`, plan, sinkOf(score), { qos });
    return sum(own);
  });
  const arrivals = upTo(Math.round((load * RUSH_MS * costs.length) / sum(costs)))
    .map(() => random() * RUSH_MS)
    .sort((a, b) => a - b)
    .map((at) => ({ at, source: `s${Math.floor(random() * costs.length)}`, payloads: [at] }));
  simulation.play(arrivals);
  assert.equal(utilities.length, arrivals.length);
  return sum(utilities) / utilities.length;
}

export function qos() {
  console.log("Mean QoS of 200 queries of five boxes, over a rush of 10 s");
  for (const load of [0.8, 1.2, 1.5, 2, 3]) {
    const [ranked, inTurn] = ["qos", "round-robin"].map((policy) => meanQos(policy, load));
    const figures = `qos ${ranked.toFixed(2)}, round-robin ${inTurn.toFixed(2)}`;
    console.log(`  at ${load} × capacity: ${figures}: ${(ranked / inTurn).toFixed(2)} ×`);
  }
}

/**
 * 20 queries of a projection, a filter and a dear last box. The mean load is 0.8, and all of it comes in the first
 * fifth of each two seconds. The projection frees nothing, so only a policy that looks along the chain runs it first.
 */
function peakQueuedRows(policy, [leastPassing, mostPassing]) {
  const [simulation, random] = [new Simulation(policy), seededRandom(2)];
  const costs = upTo(20).map((query) => {
    const [share, dearMs] = [leastPassing + (mostPassing - leastPassing) * random(), 0.5 + random()];
    const projected = simulation.costing({ source: `s${query}` }, "projection", 0.01);
    const filtered = simulation.costing(projected, "selective", 0.02, (lot) => lot < share);
    simulation.runtime.add(`q${query}`, simulation.costing(filtered, "dear", dearMs), sinkOf());
    return 0.03 + share * dearMs;
  });
  const batches = Math.round((0.8 * 2000 * costs.length) / sum(costs) / 10);
  const arrivals = upTo(4 * batches).map((index) => ({
    at: Math.floor(index / batches) * 2000 + ((index % batches) / batches) * 400,
    source: `s${Math.floor(random() * costs.length)}`,
    payloads: upTo(10).map(random),
  }));
  let peak = 0;
  simulation.play(arrivals, () => (peak = Math.max(peak, simulation.runtime.backlog())));
  return peak;
}

export function chain() {
  console.log("Peak rows in queues, under bursts of 4 × capacity");
  for (const passing of [
    [0.05, 0.35],
    [0.35, 0.65],
  ]) {
    const peaks = Object.fromEntries(POLICY_NAMES.map((policy) => [policy, peakQueuedRows(policy, passing)]));
    const all = POLICY_NAMES.map((policy) => `${policy} ${peaks[policy]}`).join(", ");
    console.log(
      `  filters pass ${passing.join(" to ")}: ${all}: Chain has ${(peaks["min-memory"] / peaks.fifo).toFixed(2)} of fifo's`,
    );
  }
}
