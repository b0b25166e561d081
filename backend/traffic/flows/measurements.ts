import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { DetectorDesk } from "../detectors/desk.ts";
import { CONTEXT_MS } from "../detectors/faults.ts";
import { meanKmh, soundCounts, type Site } from "../detectors/posts.ts";
import { indexFrom, type Count } from "../detectors/reading-book.ts";
import { inSlices } from "../imports/slices.ts";

/** A rate from less of the time than this says too little of the whole. */
const LEAST_COVER = 0.5;

export interface Measured {
  vph: number;
  kmh?: number;
  /** The model was not scaled to it. */
  checkOnly: boolean;
}

const keyOf = (segment: SegmentIndex, exit?: SegmentIndex) => `${segment} ${exit}`;

/** A reading that lies partly in the range counts in proportion. */
function rateOf(counts: readonly Count[], from: number, to: number) {
  let first = indexFrom(counts, from);
  while (first > 0 && counts[first - 1].end > from) first--;
  const parts = counts.slice(first, indexFrom(counts, to)).map(({ start, end, count, kmh }) => {
    const ms = Math.min(end, to) - Math.max(start, from);
    return { ms, count: (count * ms) / (end - start), kmh };
  });
  const ms = parts.reduce((sum, part) => sum + part.ms, 0);
  if (ms < LEAST_COVER * (to - from)) return undefined;
  return { count: (parts.reduce((sum, part) => sum + part.count, 0) * HOUR_MS) / ms, kmh: meanKmh(parts) };
}

/** The sound readings of a span of time, by what they count. */
export class Measurements {
  readonly #bySpot = new Map<string, { site: Site; counts: Count[] }[]>();

  static async of(desk: DetectorDesk, sites: readonly Site[], from: number, to: number): Promise<Measurements> {
    const serials = new Set(sites.flatMap(({ posts }) => posts.map(({ detector }) => detector.serial)));
    const all = await desk.book.between(serials, from - DAY_MS, to + CONTEXT_MS);
    const made = new Measurements();
    function* sift() {
      for (const site of sites) {
        const key = keyOf(site.segment, site.exit);
        const counts = soundCounts(site, (serial) => all.get(serial) ?? []);
        yield made.#bySpot.set(key, [...(made.#bySpot.get(key) ?? []), { site, counts }]);
      }
      return made;
    }
    return inSlices(sift());
  }

  /** Of a segment, or of its turn into `exit`. Several sites there count the same vehicles, so they are averaged. */
  during(from: number, to: number, segment: SegmentIndex, exit?: SegmentIndex): Measured | undefined {
    const rates = (this.#bySpot.get(keyOf(segment, exit)) ?? []).flatMap(({ site, counts }) => {
      const rate = rateOf(counts, from, to);
      return rate ? { ...rate, checkOnly: site.checkOnly } : [];
    });
    if (rates.length === 0) return undefined;
    const vph = rates.reduce((sum, { count }) => sum + count, 0) / rates.length;
    return { vph, kmh: meanKmh(rates), checkOnly: rates.every(({ checkOnly }) => checkOnly) };
  }
}
