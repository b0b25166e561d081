/** What SUMO counts on the main roads, and how near a forecast comes to it. */
import { join } from "node:path";
import { mean } from "./figures.ts";
import { idsOf } from "./paths.ts";
import { element, readXml } from "./xml.ts";

export const READING_S = 300;
/** A forecast is made at each of these times, for the quarter of an hour that begins 15 minutes later. */
export const FORECASTS_S = [900, 1200, 1500, 1800];
export const windowAfter = (nowS) => ({ fromS: nowS + 900, toS: nowS + 1800 });
export const LAST_COUNT_S = windowAfter(FORECASTS_S.at(-1)).toS;
const GOOD_GEH = 5;
const BUSY_VPH = 200;
const FILE = "counts.xml";

export const counterOf = (roads) =>
  element("edgeData", {
    id: "counts",
    file: FILE,
    period: READING_S,
    end: LAST_COUNT_S,
    edges: idsOf(roads).join(" "),
  });

/** For each five minutes that SUMO has driven so far, by edge, the vehicles that entered and their mean speed. */
export async function readCounts(folder) {
  const intervals = [];
  const edge = ({ id, entered, speed }) =>
    (intervals.at(-1)[id] = { count: Number(entered), kmh: speed === undefined ? undefined : 3.6 * speed });
  await readXml(join(folder, FILE), { interval: () => intervals.push({}), edge }, { unfinished: true });
  return intervals;
}

export const gehOf = (one, other) => (one + other === 0 ? 0 : Math.sqrt((2 * (one - other) ** 2) / (one + other)));

/** Each forecast is `{ nowS, vph }`, with the latter by edge. The shares are of all pairs of a forecast and a road. */
export function agreementOf(forecasts, counts, roads) {
  const pairs = forecasts.flatMap(({ nowS, vph }) => {
    const { fromS, toS } = windowAfter(nowS);
    const intervals = counts.slice(fromS / READING_S, toS / READING_S);
    return roads.map(({ id }) => {
      const trueVph = mean(intervals.map((interval) => interval[id].count)) * (3600 / READING_S);
      return { trueVph, good: Number(gehOf(vph[id] ?? 0, trueVph) < GOOD_GEH) };
    });
  });
  const shareOf = (some) => mean(some.map(({ good }) => good));
  return { all: shareOf(pairs), busy: shareOf(pairs.filter(({ trueVph }) => trueVph >= BUSY_VPH)) };
}
