import { centreOf } from "../../routing/graph/spatial-index.ts";
import { LAYER, vectorTile, type Instant } from "../formats/exports/vector-tile.ts";
import { TileAddress, TileJson, TileQuery } from "../protocol/exports.ts";
import { writeTime } from "../protocol/values.ts";
import { editionOfDataset, plansOf } from "../traffic/exports/edition.ts";
import { Pace } from "../traffic/exports/pace.ts";
import { Survey } from "../traffic/forecast/survey.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import { EMPTY_LOG } from "../traffic/log.ts";
import type { LeastCount } from "../traffic/suppression.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import { datasetOf } from "./dataset.ts";
import { endpoint, streamingEndpoint, type Endpoint } from "./endpoint.ts";
import type { MapLabel } from "./map-endpoints.ts";
import { Streamed } from "./streamed.ts";

const MVT = "application/vnd.mapbox-vector-tile";
/** A tile's unit is then about 15 cm, so a client that zooms further has no need of more tiles. */
const FINEST_ZOOM = 16;
/** A map asks for a screenful of tiles at once, which share one reading of the store. */
const [INSTANTS_KEPT, KEPT_MS] = [8, 10_000];
/** A speed is made from the drives around its instant, so it settles a while after the count does. */
const SETTLING_MS = 20 * MINUTE_MS;

export function tileEndpoints(traffic: Traffic, label: MapLabel, imports?: ImportDesk): Endpoint[] {
  const { atlas, dispatcher, occupancy, lookout } = traffic;
  const kept = new Map<string, Promise<Instant>>();

  function shared(what: unknown[], read: () => [Promise<Int32Array>, Promise<Instant["travelMsOf"]>]) {
    const { weight } = lookout.forecast.conditions;
    const key = JSON.stringify([what, weight]);
    let instant = kept.get(key);
    if (instant) return instant;
    instant = Promise.all(read()).then(([counts, travelMsOf]) => ({ counts, weight, travelMsOf }));
    if (kept.size === INSTANTS_KEPT) kept.delete([...kept.keys()][0]);
    kept.set(key, instant);
    const forget = () => kept.delete(key);
    void instant.then(() => setTimeout(forget, KEPT_MS).unref(), forget);
    return instant;
  }

  function instantOf(query: TileQuery, leastCount: LeastCount): Promise<Instant> {
    const { now } = dispatcher;
    const { at = now, knownAt } = query;
    const dataset = datasetOf(query, imports);
    if (dataset) {
      const survey = new Survey(
        lookout.forecast,
        plansOf(editionOfDataset(dataset.replay)),
        atlas,
        EMPTY_LOG,
        Infinity,
        leastCount,
      );
      return shared([at, dataset.summary, leastCount], () => [
        dataset.replay.at(at, undefined),
        survey.travelTimesAt(at, undefined),
      ]);
    }
    return occupancy.asKnown(knownAt, (mark) => {
      // An earlier forecast is not kept, but the plans that were timed by it are.
      const plansUntil = knownAt === undefined ? now : Infinity;
      const survey = new Survey(lookout.forecast, occupancy, atlas, mark, plansUntil, leastCount);
      const state = at + SETTLING_MS < mark.cti ? "final" : [mark.position, at < plansUntil, knownAt];
      return shared([at, state, leastCount], () => [
        occupancy.at(at, undefined, mark),
        survey.travelTimesAt(at, undefined),
      ]);
    });
  }

  return [
    endpoint(
      {
        method: "get",
        path: "/v1/tiles.json",
        summary: "TileJSON for the vector tiles",
        query: TileQuery,
        answer: TileJson,
      },
      ({ query, origin, caller: { leastCount } }) => {
        datasetOf(query, imports);
        const given = Object.entries<string | number>(query).map(([name, value]): [string, string] => [
          name,
          typeof value === "number" ? writeTime(value) : value,
        ]);
        const search = given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
        const [west, south, east, north] = atlas.roads.bounds;
        return {
          tilejson: "3.0.0",
          name: `Forelane: ${label.name}`,
          attribution: "© OpenStreetMap contributors",
          scheme: "xyz",
          tiles: [`${origin}/v1/tiles/{z}/{x}/{y}.mvt${search}`],
          minzoom: 0,
          maxzoom: FINEST_ZOOM,
          // TileJSON's bounds may not cross longitude 180.
          bounds: west <= east ? [west, south, east, north] : [-180, south, 180, north],
          center: [...centreOf(atlas.roads.bounds), 13],
          leastCount,
          vector_layers: [LAYER],
        } satisfies TileJson;
      },
    ),
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/tiles/:z/:x/:y.mvt",
        summary: "A vector tile of the roads, with count, load, speed and delay at an instant",
        params: TileAddress,
        query: TileQuery,
        produces: [MVT],
      },
      async ({ params, query, signal, caller: { leastCount } }) => {
        const instant = { ...(await instantOf(query, leastCount)), leastCount };
        return new Streamed(MVT, [await vectorTile(params, instant, atlas, new Pace(signal))]);
      },
    ),
  ];
}
