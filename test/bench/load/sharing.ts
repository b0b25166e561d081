// CQL queries on the map's own roads and on zones, under revisions of real routes. Making the rows is outside the timer.
import assert from "node:assert/strict";
import { userPath } from "../../../backend/cli/flags.ts";
import { openMap } from "../../../backend/cli/map-options.ts";
import { compile } from "../../../backend/cql/compile.ts";
import { Problem } from "../../../backend/protocol/problem.ts";
import { Intent } from "../../../backend/protocol/trips.ts";
import { Sources } from "../../../backend/queries/sources/sources.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { envelopeOf } from "../../../backend/space/geometry-input.ts";
import { spatialLibrary } from "../../../backend/space/library.ts";
import { PlannedMotion } from "../../../backend/space/motion.ts";
import { Shape } from "../../../backend/space/shape.ts";
import { whenInside } from "../../../backend/space/straight-line.ts";
import { changesBetween, insertion } from "../../../backend/stream/index.ts";
import { Runtime } from "../../../backend/stream/runtime/index.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { cpuMs, quantile, sinkOf, UNLIMITED, upTo } from "./rig.ts";

const START = Date.UTC(2030, 0, 1, 7);
const [ROUTES, TRIPS, REVISIONS, ROUNDS] = [23, 10, 115, 7];
/** Half the side of a zone, which is about 100 m wide. */
const ZONE_DEGREES = 0.0005;

/** Routes, and 1,000 queries of which they touch only the first 10. The others lie all around and between them. */
function sceneOn(atlas, router, names) {
  const random = seededRandom(5);
  const anySegment = () => Math.floor(random() * atlas.segmentCount);
  const middleOf = (segment) => positionOf({ segment, offsetM: atlas.lengthOf(segment) / 2 }, atlas);
  const routes = [];
  while (routes.length < ROUTES) {
    const [start, destination] = [anySegment(), anySegment()].map(middleOf);
    const intent = Intent.parse({ start, destination, departAt: START + Math.floor(random() * 600_000) });
    try {
      routes.push(declare("trip", intent, { network: atlas, router, now: START, cti: START })[0]);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  const driven = [...new Set(routes.flatMap(({ plan }) => plan.bookings().map(({ segment }) => segment)))];
  const zoneAt = (segment) => {
    const [lon, lat] = middleOf(segment);
    return [lon - ZONE_DEGREES, lat - ZONE_DEGREES, lon + ZONE_DEGREES, lat + ZONE_DEGREES];
  };
  const isEntered = (zone) =>
    routes.some(({ plan }) => whenInside(new PlannedMotion(plan, atlas), Shape.of(envelopeOf(...zone))).length > 0);
  const drivenRoads = new Set(driven.map((segment) => names.roadOf(segment)));
  const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
  const places = new Set();
  const zones = [];
  while (places.size < 500) {
    const segment = places.size < 5 ? driven[Math.floor(random() * driven.length)] : anySegment();
    const road = names.roadOf(segment);
    const byName = `road = ${quoted(road)}`;
    if (places.size >= 5 && driven.includes(segment)) continue;
    // A small map has too few names, and then single segments make up the number.
    const named = road !== "" && !places.has(byName) && drivenRoads.has(road) === places.size < 5;
    places.add(named ? byName : `segment = ${quoted(names.idOf(segment))}`);
  }
  while (zones.length < 500) {
    const zone = zoneAt(zones.length < 5 ? driven[Math.floor(random() * driven.length)] : anySegment());
    if (isEntered(zone) === zones.length < 5) zones.push(zone);
  }
  const queries = [...places].flatMap((place, index) => {
    const zone = zones[index];
    const saved = `SELECT count(*) FROM vehicles v, zones z WHERE z.name = 'z${index}' AND ST_Within(v.position, z.geometry)`;
    const drawn = `SELECT count(*) FROM vehicles WHERE ST_Within(position, ST_MakeEnvelope(${zone.join(", ")}))`;
    const row = insertion(`z${index}`, START, Infinity, [`z${index}`, envelopeOf(...zone)]);
    return [{ cql: `SELECT count(*) FROM occupancy WHERE ${place}` }, index % 2 ? { cql: saved, row } : { cql: drawn }];
  });
  return { routes, queries };
}

const withoutIndex = (plan) =>
  plan.inputs ? { ...plan, match: undefined, inputs: plan.inputs.map(withoutIndex) } : plan;

class Room {
  deliveries = 0;
  #epoch = 0;
  #revisions = 0;
  #rows = new Map();

  constructor(sources, routes, queries, rewrite = (plan) => plan) {
    Object.assign(this, { sources, routes });
    const zones = queries.flatMap(({ row }) => row ?? []);
    const contents = (source) => (source === "zones" ? zones : []);
    this.runtime = new Runtime({ now: () => performance.now(), contents, ...UNLIMITED });
    const sink = sinkOf(({ changes }) => (this.deliveries += Math.sign(changes.length)));
    for (const [index, { cql }] of queries.entries()) {
      this.runtime.add(`q${index}`, rewrite(compile(cql, sources.catalog).plan), sink);
    }
    this.#time([{ changes: new Map() }]);
  }

  /** Each gives one trip another of the routes. */
  msARevision(count) {
    const revised = (source, record) => {
      const key = `${source} ${record.trip.id}`;
      const before = this.#rows.get(key) ?? [];
      const rows = this.sources.get(source).rows({ record }, undefined, { from: START, to: Infinity });
      this.#rows.set(
        key,
        rows.filter(({ start, end }) => start < end),
      );
      return [source, changesBetween(before, this.#rows.get(key))];
    };
    const epochs = upTo(count).map(() => {
      const position = this.#revisions++;
      const record = { position, cti: START, trip: { ...this.routes[position % ROUTES], id: `t${position % TRIPS}` } };
      return { changes: new Map([revised("occupancy", record), revised("vehicles", record)]) };
    });
    return this.#time(epochs);
  }

  msACti(count) {
    const ctisAt = (time) => new Map(this.runtime.sources().map((source) => [source, time]));
    return this.#time(upTo(count).map((step) => ({ changes: new Map(), ctis: ctisAt(START - count + step) })));
  }

  #time(epochs) {
    const start = cpuMs();
    for (const epoch of epochs) {
      this.runtime.feed({ epoch: ++this.#epoch, ...epoch });
      while (this.runtime.run(1000));
    }
    return (cpuMs() - start) / epochs.length;
  }
}

export async function sharing({ map }) {
  const { graph, router } = await openMap({ map: map && userPath(map) });
  const atlas = new Atlas(graph);
  const sources = new Sources(atlas, [spatialLibrary({ graph, router })]);
  const { routes, queries } = sceneOn(atlas, router, sources.names);
  const rooms = [10, 1000].map((count) => new Room(sources, routes, queries.slice(0, count)));
  const rounds = upTo(ROUNDS).map(() => rooms.map((room) => room.msARevision(REVISIONS)));
  assert.equal(rooms[1].deliveries, rooms[0].deliveries);
  const [few, many] = [0, 1].map((room) =>
    quantile(
      rounds.map((round) => round[room]),
      0.5,
    ),
  );
  const unindexed = new Room(sources, routes, queries, withoutIndex).msARevision(ROUTES);
  const ms = (value) => `${value.toFixed(2)} ms`;
  console.log(`A revision that changes ${(rooms[0].deliveries / ROUNDS / REVISIONS).toFixed(1)} results on average`);
  console.log(`  10 queries ${ms(few)}, 1,000 queries ${ms(many)}: ${(many / few).toFixed(2)} ×`);
  console.log(`  1,000 without the index ${ms(unindexed)}: ${Math.round(unindexed / few)} ×`);
  console.log(`A CTI, which every query is told\n  ${rooms.map((room) => ms(room.msACti(30))).join(" and ")}`);
}
