import { seededRandom } from "../../backend/simulation/random.ts";
import { sliceLine } from "../../routing/graph/polyline.ts";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Pairs of places in the middle of segments, drawn evenly from those open to through traffic. */
export function* randomPairs(graph) {
  const random = seededRandom(1);
  const end = () => {
    const segment = Math.floor(random() * graph.segmentCount);
    if (!graph.allows(segment) || graph.isLocalOnly(segment)) return end();
    const offsetM = graph.lengthOf(segment) / 2;
    return { place: { segment, offsetM }, position: sliceLine(graph.lineOf(segment), offsetM, offsetM)[0] };
  };
  for (;;) {
    const ends = [end(), end()];
    yield { places: ends.map(({ place }) => place), positions: ends.map(({ position }) => position) };
  }
}

/**
 * Each contestant's CPU milliseconds a task, over all its threads. They take turns, so that a busy machine slows all
 * alike, and each does every task once a round. The figure is the median round's.
 */
export async function race(contestants, tasks, rounds) {
  const results = Object.keys(contestants).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, times] of results) {
      const before = process.cpuUsage();
      for (const task of tasks) await contestants[name](task);
      const { user, system } = process.cpuUsage(before);
      times.push((user + system) / 1000 / tasks.length);
    }
  }
  return Object.fromEntries(results.map(([name, times]) => [name, median(times)]));
}
