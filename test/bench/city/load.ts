/** What the benchmarks of a whole server share: the map, the trips, and the way to send them. */
import { loadavg } from "node:os";
import { join } from "node:path";
import { userPath } from "../../../backend/cli/flags.ts";
import { mapFileOf } from "../../../backend/cli/map-options.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { loadMap } from "../../../routing/load-map.ts";
import { randomPairs } from "../router-race.ts";

const BATCH = 1000;

export const rounded = (value) => Number(value.toPrecision(3));
export const loadNow = () => rounded(loadavg()[0]);

/** Trips between the router benchmark's random places. The prepared map is left in `data` for a server to find. */
export async function demandOn(map, data) {
  const file = mapFileOf({ map: map && userPath(map) });
  const { graph } = await loadMap(file, { cacheDir: join(data, "maps") });
  const [pairs, random] = [randomPairs(graph), seededRandom(2)];
  const ends = () => pairs.next().value.positions;
  const intents = (count, from, spanMs) =>
    Array.from({ length: count }, () => {
      const [start, destination] = ends();
      return { start, destination, departAt: from + Math.floor(random() * spanMs) };
    });
  return { file, ends, intents };
}

/** One batch after another. Gives the trips that were booked; one that has no route is left out. */
export async function bookOverHttp(client, intents) {
  const booked = [];
  for (let first = 0; first < intents.length; first += BATCH) {
    const { status, body } = await client.post("/v1/trips/batch", { trips: intents.slice(first, first + BATCH) });
    if (status !== 200) throw new Error(`A batch was refused: ${body.detail}`);
    const refused = body.results.find(({ error }) => error && error.code !== "no-route");
    if (refused) throw new Error(`A trip was refused: ${refused.error.detail}`);
    booked.push(...body.results.filter(({ error }) => !error));
  }
  return booked;
}
