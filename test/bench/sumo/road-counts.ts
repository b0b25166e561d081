/** How well the number of vehicles on each main road is forecast. */
import { mean } from "./figures.ts";
import { isMainRoad } from "./network.ts";

const HORIZONS_MIN = [5, 10, 15];
const EVERY_S = 30;
/** While the empty roads fill, "as now" would be too easy to beat. */
const WARM_UP_S = 300;
const LISTED = 10;

function byRoad(counts) {
  const roads = new Map();
  for (const { edge, count } of counts) if (isMainRoad(edge)) roads.set(edge.name, (roads.get(edge.name) ?? 0) + count);
  return roads;
}

/** Collects forecasts and true counts, for moments up to `untilS`. */
export class Census {
  #truth = new Map();
  #forecasts = [];
  #untilS;

  constructor(untilS) {
    this.#untilS = untilS;
  }

  async take(nowS, vehicles, countsAt) {
    if (nowS < WARM_UP_S || nowS > this.#untilS || nowS % EVERY_S !== 0) return;
    const onRoad = vehicles.filter(({ state }) => state === "on-road");
    this.#truth.set(nowS, byRoad(onRoad.map(({ edge }) => ({ edge, count: 1 }))));
    for (const aheadMin of HORIZONS_MIN) {
      const atS = nowS + aheadMin * 60;
      if (atS <= this.#untilS) this.#forecasts.push({ aheadMin, nowS, atS, forecast: byRoad(await countsAt(atS)) });
    }
  }

  samples() {
    return this.#forecasts.map(({ aheadMin, nowS, atS, forecast }) => ({
      aheadMin,
      forecast,
      asNow: this.#truth.get(nowS),
      truth: this.#truth.get(atS),
    }));
  }
}

/** Errors are summed road by road, so that too many on one road do not make up for too few on another. */
function errorsOn(roads, samples) {
  const total = (ofRoad) => mean(samples.map((sample) => roads.reduce((sum, road) => sum + ofRoad(sample, road), 0)));
  const count = (counts, road) => counts.get(road) ?? 0;
  const errorOf = (guess) => total((sample, road) => Math.abs(count(sample[guess], road) - count(sample.truth, road)));
  const meanCount = total(({ truth }, road) => count(truth, road));
  const [error, asNowError] = [errorOf("forecast"), errorOf("asNow")];
  return { meanCount, error, share: error / meanCount, asNowError, asNowShare: asNowError / meanCount };
}

/** For each horizon, the mean absolute errors of the busiest roads and of all together. */
export function countErrors(samples) {
  const roads = [
    ...new Set(samples.flatMap(({ forecast, asNow, truth }) => [...forecast.keys(), ...asNow.keys(), ...truth.keys()])),
  ];
  const load = new Map(roads.map((road) => [road, errorsOn([road], samples).meanCount]));
  const busiest = roads.toSorted((a, b) => load.get(b) - load.get(a)).slice(0, LISTED);
  return Object.fromEntries(
    [...new Set(samples.map(({ aheadMin }) => aheadMin))].map((aheadMin) => {
      const own = samples.filter((sample) => sample.aheadMin === aheadMin);
      const rows = [...busiest.map((road) => [road, errorsOn([road], own)]), ["all main roads", errorsOn(roads, own)]];
      return [`${aheadMin} min`, Object.fromEntries(rows)];
    }),
  );
}
