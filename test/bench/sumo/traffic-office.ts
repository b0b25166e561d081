/** The city's side of the case `background`: it gives Forelane its files and readings, and asks for flows. */
import { localClock } from "../../../routing/graph/local-time.ts";
import { startServer } from "../../support/server.ts";
import { QUARTER_S, QUARTERS } from "./city-data.ts";
import { agreementOf, FORECASTS_S, LAST_COUNT_S, READING_S, windowAfter } from "./counts.ts";
import { fixOn, timeOf } from "./demand.ts";
import { forelaneClient } from "./forelane.ts";

const csvOf = (headings, rows) => [headings, ...rows].map((row) => row.join(",")).join("\n");

export class TrafficOffice {
  /** Made with the matrix alone, before any reading, and made on the way. */
  unscaled = [];
  forecasts = [];
  #forelane;
  #network;
  #city;

  constructor(forelane, network, city) {
    this.#forelane = forelane;
    this.#network = network;
    this.#city = city;
  }

  async open(error = "mixed") {
    const { call, setClock } = this.#forelane;
    const { zones, matrices, watched } = this.#city;
    const features = zones.map(({ id, polygons }) => ({
      type: "Feature",
      properties: { id },
      geometry: { type: "MultiPolygon", coordinates: polygons },
    }));
    const localMs = localClock((await call("get", "/v1/map")).timeZone);
    const clockAt = (quarter) => new Date(localMs(timeOf(quarter * QUARTER_S))).toISOString().slice(11, 16);
    const periods = QUARTERS.map((share, quarter) => [clockAt(quarter), clockAt(quarter + 1), share]);
    const cells = matrices[error].map(({ from, to, vehicles }) => [from, to, vehicles.toFixed(1)]);
    await this.#give("/v1/demand/zones", { type: "FeatureCollection", features });
    await this.#give("/v1/demand/matrix", csvOf(["from", "to", "vehicles"], cells));
    await this.#give("/v1/demand/profile", csvOf(["from", "to", "share"], periods));
    for (const edge of watched) {
      const { position, heading } = fixOn(edge, 0.5);
      const { segment } = await call("post", "/v1/detectors", { id: `${edge.way}`, position, bearing: heading });
      if (this.#network.edgeOfSegment(segment) !== edge) console.log(`The detector of ${edge.id} is on another edge`);
    }
    await setClock(0);
    for (const nowS of FORECASTS_S) this.unscaled.push(await this.#forecast(nowS));
  }

  /** `countsSoFar` gives SUMO's counts, of which only the detectors' last five minutes are passed on. */
  async keepUp(nowS, countsSoFar) {
    if (nowS <= 0 || nowS > LAST_COUNT_S || nowS % READING_S !== 0) return;
    const latest = (await countsSoFar())[nowS / READING_S - 1];
    const [start, end] = [timeOf(nowS - READING_S), timeOf(nowS)];
    const readings = this.#city.watched.map(({ id, way }) => ({ detector: `${way}`, start, end, ...latest[id] }));
    await this.#give("/v1/readings", { readings });
    await this.#forelane.setClock(nowS);
    if (FORECASTS_S.includes(nowS)) this.forecasts.push(await this.#forecast(nowS));
  }

  /** The shares of the main roads without a detector that have a GEH under 5. */
  figuresBy(counts) {
    const agreement = (forecasts) => agreementOf(forecasts, counts, this.#city.unwatched);
    const { all, busy } = agreement(this.forecasts);
    const zero = FORECASTS_S.map((nowS) => ({ nowS, vph: {} }));
    return { good: all, goodOfBusy: busy, goodUnscaled: agreement(this.unscaled).all, goodOfZero: agreement(zero).all };
  }

  async #give(path, body) {
    const { rejected, rejections } = await this.#forelane.call("post", path, body);
    if (rejected > 0) throw new Error(`${path} rejected ${JSON.stringify(rejections)}`);
  }

  async #forecast(nowS) {
    const { fromS, toS } = windowAfter(nowS);
    const { flows } = await this.#forelane.call("get", `/v1/flows?from=${timeOf(fromS)}&to=${timeOf(toS)}`);
    const vph = flows.map(({ segment, modelledVph }) => [this.#network.edgeOfSegment(segment).id, modelledVph]);
    return { nowS, vph: Object.fromEntries(vph) };
  }
}

/** With nobody declaring, Forelane changes nothing in SUMO, so it is given the readings of a run that is over. */
export async function replayCounts({ network, city }, counts, error, { serveFlags }) {
  const clock = new Date(timeOf(0)).toISOString();
  const server = await startServer(["--map", network.mapFile, "--clock", clock, ...serveFlags]);
  try {
    const forelane = forelaneClient(server, network);
    const office = new TrafficOffice(forelane, network, city);
    await office.open(error);
    for (let nowS = READING_S; nowS <= FORECASTS_S.at(-1); nowS += READING_S) {
      await forelane.setClock(nowS);
      await office.keepUp(nowS, () => counts);
    }
    return office.figuresBy(counts);
  } finally {
    await server.stop();
  }
}
