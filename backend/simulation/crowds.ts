import { distanceM, type Position } from "../../routing/graph/geo.ts";
import type { Client } from "./client.ts";
import { MINUTE_MS, tripsPerHour, type Crowd, type Demand } from "./demand.ts";
import { seededRandom } from "./random.ts";
import { inGroups } from "./requests.ts";

/** When each crowd peaks, from the town's own peak. Two are at their height as the demo opens. */
const LAGS_MS = [-25, -15, 10, 40].map((minutes) => minutes * MINUTE_MS);
/** At its peak a crowd is this many times what its way can carry: enough for a jam, which clears as it ebbs. */
const OVERLOAD = 1.2;
const MOST_SHARE_OF_PEAK = 0.5;

const WAYS_TRIED = 7;
const ENDS_DRAWN = 12;
const IDEAL_LENGTH_M = 2500;
/** The share of its way, at either end, along which a crowd sets off or arrives. */
const END_SHARE = 0.2;

interface Way {
  line: Position[];
  /** The segments that the whole crowd drives. */
  middle: string[];
  capacityVph: number;
}

function drawEnds({ town, seed }: Demand, attempt: number): Position[] {
  const random = seededRandom(seed, -1, attempt);
  const misfitM = ([start, destination]: Position[]) => Math.abs(distanceM(start, destination) - IDEAL_LENGTH_M);
  const pairs = Array.from({ length: ENDS_DRAWN }, () => [town.home(random), town.workplace(random)]);
  return pairs.sort((a, b) => misfitM(a) - misfitM(b))[0];
}

async function wayBetween(client: Client, [start, destination]: Position[]): Promise<Way> {
  const [{ segments, geometry }] = await client.routes({ start, destination, policy: "free-flow" });
  const skipped = Math.ceil(segments.length * END_SHARE);
  const middle = segments.slice(skipped, segments.length - skipped).map(({ id }) => id);
  let capacityVph = Infinity;
  for (const id of middle) capacityVph = Math.min(capacityVph, (await client.segment(id)).capacityVph);
  return { line: geometry.coordinates, middle, capacityVph };
}

/**
 * Scattered trips, as many as a demo can afford, fill no road. So a few crowds each go one way, and are sized by its
 * narrowest place. The narrowest ways are taken, since they need the fewest drivers.
 */
export async function findCrowds(client: Client, demand: Demand, onError: (error: unknown) => void): Promise<Crowd[]> {
  const ends = Array.from({ length: WAYS_TRIED }, (_, attempt) => drawEnds(demand, attempt));
  const ways = (await inGroups(ends, (pair) => wayBetween(client, pair), onError)).map(([, way]) => way);
  const crowds: Crowd[] = [];
  const taken = new Set<string>();
  let spareVph = MOST_SHARE_OF_PEAK * tripsPerHour(demand, demand.peakAt);
  for (const { line, middle, capacityVph } of ways.sort((a, b) => a.capacityVph - b.capacityVph)) {
    const peakVph = OVERLOAD * capacityVph;
    if (crowds.length === LAGS_MS.length || peakVph > spareVph) break;
    if (middle.some((id) => taken.has(id))) continue;
    for (const id of middle) taken.add(id);
    spareVph -= peakVph;
    const count = Math.ceil(line.length * END_SHARE);
    crowds.push({
      starts: line.slice(0, count),
      destinations: line.slice(-count),
      peakVph,
      lagMs: LAGS_MS[crowds.length],
    });
  }
  return crowds;
}
