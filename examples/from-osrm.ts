/**
 * A program that used OSRM, moved over: it asks for a route as before, books it, and watches a road on it.
 *
 *   npx tsx examples/from-osrm.ts [LON,LAT LON,LAT]
 *
 * FORELANE_URL is the server. Where it needs a key, FORELANE_KEY is an operator's, since a fleet may book but may not
 * watch a road. The default places are in Gothenburg.
 */
import { Forelane, type Position } from "forelane/client";

const { FORELANE_URL: url = "http://127.0.0.1:8080", FORELANE_KEY: key } = process.env;
const [from = "11.953,57.6995", to = "11.9865,57.7075"] = process.argv.slice(2);

// 1. The OSRM request is unchanged but for its address and key. A library that cannot send a header can have a key of
// the role `osrm` in its base URL instead: `${url}/k/${key}/route/v1`.
const response = await fetch(`${url}/route/v1/driving/${from};${to}?overview=false`, {
  headers: key ? { authorization: `Bearer ${key}` } : {},
});
const osrm = (await response.json()) as { code: string; message: string; routes: { duration: number }[] };
if (osrm.code !== "Ok") throw new Error(`${osrm.code}: ${osrm.message}`);
console.log(`OSRM's route takes ${Math.round(osrm.routes[0].duration)} s`);

// 2. That booked nothing. A trip that is booked counts in the forecast, and is revised when its roads change.
const forelane = new Forelane(url, { key });
const positionOf = (text: string) => text.split(",").map(Number) as Position;
const trip = await forelane.trips.book({ start: positionOf(from), destination: positionOf(to) });
console.log(`Booked, to arrive at ${trip.arriveAt}`);

// 3. A subscription holds a road's counts, those to come included, and keeps them up to date.
const passage = trip.segments.findLast(({ name, enterAt, exitAt }) => name && enterAt < exitAt);
if (!passage) throw new Error("No road on this route has a name");
let changed = () => {};
const road = await forelane.subscribe({ road: passage.name }, { onChange: () => changed() });
const count = () => road.at(passage.enterAt)[0]?.count ?? 0;
const before = count();
console.log(`Vehicles on ${passage.name} as it passes: ${before}`);

// 4. A change of plan reaches every subscriber.
const corrected = new Promise<void>((resolve) => (changed = () => count() !== before && resolve()));
await forelane.trips.report(trip.id, { kind: "cancelled", seq: 1 });
await corrected;
console.log(`After it is cancelled: ${count()}`);
road.close();
