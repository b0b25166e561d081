import type { MultiPolygon, Polygon } from "geojson";
import { METRES_PER_DEGREE, wrapDegrees, type Box } from "../../routing/graph/geo.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Motion } from "../cql/catalog.ts";
import type { Interval } from "../stream/operator.ts";
import { OFF_ROAD } from "../trips/plan.ts";
import { REVIVAL_MS } from "../trips/revise.ts";
import type { Trip } from "../trips/trip.ts";
import { eastScaleAt } from "./crossings.ts";
import { gapBetween } from "./gap.ts";
import { checkedGeometry } from "./geometry-input.ts";
import { planned } from "./motion.ts";
import { entryAfter } from "./pieces.ts";
import type { Drawn } from "./segment-lines.ts";
import { Shape } from "./shape.ts";
import { whenInside } from "./straight-line.ts";

/** The map's segments, and after them those that it has lost. An `Atlas` is one. */
export interface AllSegments extends Drawn {
  readonly roads: RoadGraph;
  readonly segmentCount: number;
}

/** What is known of the segments. A distance is NaN until it is first needed. */
interface Survey {
  touched: Set<SegmentIndex>;
  /** Those segments as one shape. */
  roads: Shape | undefined;
  /** From each segment to that shape: at least, and exactly. */
  leastM: Float64Array;
  gapM: Float64Array;
}

/** An area whose past is final sooner than the whole map's, because every vehicle is some way off. */
export class Region {
  readonly #area: Shape;
  readonly #msPerMetre: number;
  readonly #network: AllSegments;
  #survey: Survey | undefined;

  constructor(area: Polygon | MultiPolygon, topSpeedKmh: number, network: AllSegments) {
    const { type } = checkedGeometry(area, "region");
    if (type !== "Polygon" && type !== "MultiPolygon") {
      throw new TypeError(`region: must be a Polygon or a MultiPolygon, not a ${type}`);
    }
    if (!(topSpeedKmh > 0)) throw new RangeError(`topSpeedKmh: must be above 0, not ${topSpeedKmh}`);
    this.#area = Shape.of(area);
    this.#msPerMetre = 3600 / topSpeedKmh;
    this.#network = network;
  }

  /** Whether any part of a segment is in the area or on its outline. The whole segment then belongs to the region. */
  touches(segment: SegmentIndex): boolean {
    return this.#surveyed().touched.has(segment);
  }

  /** When a vehicle is inside the area itself. */
  during(motion: Motion): Interval[] {
    return whenInside(planned(motion), this.#area);
  }

  /**
   * The earliest time from `cti` to `now` at which a vehicle could be on a segment of the region. No revision changes
   * the region before then, unless it has a vehicle jump or pass the top speed.
   *
   * A vehicle is reckoned from where the final past leaves it, and not from where it was last sighted: a later report
   * may show that it had turned off before that sighting. One that has not left may leave at the CTI, and one that is
   * lost, or only presumed to have arrived, may go on from where its plan ends.
   */
  finalUntil(trips: Iterable<Pick<Trip, "plan" | "ended">>, cti: number, now: number): number {
    const survey = this.#surveyed();
    const { roads, leastM, gapM } = survey;
    let until = Math.max(cti, now);
    if (!roads) return until;
    for (const { plan, ended } of trips) {
      if (ended ? ended !== "lost" : now >= plan.arriveAt + REVIVAL_MS) continue;
      let first = cti <= plan.departAt ? 0 : cti > plan.arriveAt ? plan.size - 1 : entryAfter(plan, cti - 1);
      if (plan.segmentOf(first) === OFF_ROAD) first--;
      // The entries after the first matter where the plan itself jumps, or is faster than the top speed.
      for (let entry = first; entry < plan.size; entry++) {
        const since = entry === first ? cti : Math.max(cti, plan.enterAt(entry));
        if (since >= until) break;
        const segment = plan.segmentOf(entry);
        if (segment === OFF_ROAD) continue;
        if (Number.isNaN(leastM[segment])) leastM[segment] = boxGapM(this.#shapeOf(segment).box, roads.box);
        if (since + leastM[segment] * this.#msPerMetre >= until) continue;
        if (Number.isNaN(gapM[segment])) gapM[segment] = gapBetween(this.#shapeOf(segment), roads).metres;
        until = Math.min(until, since + Math.floor(gapM[segment] * this.#msPerMetre));
      }
      if (until === cti) break;
    }
    return until;
  }

  #shapeOf(segment: SegmentIndex): Shape {
    return new Shape({ type: "LineString", coordinates: this.#network.lineOf(segment) });
  }

  /** It is made anew when history has brought more retired segments. */
  #surveyed(): Survey {
    const { roads, segmentCount } = this.#network;
    if (this.#survey?.gapM.length === segmentCount) return this.#survey;
    const [west, south, east, north] = this.#area.box;
    const margin = 1e-7;
    const candidates = roads.segmentsIn([west - margin, south - margin, east + margin, north + margin]);
    for (let segment = roads.segmentRoom; segment < segmentCount; segment++) candidates.push(segment);
    const touched = candidates.filter((segment) =>
      this.#shapeOf(segment).edges.some((edge) => {
        const { near, inside } = this.#area.cutEdge(edge);
        return near.length + inside.length > 0;
      }),
    );
    const coordinates = touched.map((segment) => this.#network.lineOf(segment));
    return (this.#survey = {
      touched: new Set(touched),
      roads: touched.length > 0 ? new Shape({ type: "MultiLineString", coordinates }) : undefined,
      leastM: new Float64Array(segmentCount).fill(NaN),
      gapM: new Float64Array(segmentCount).fill(NaN),
    });
  }
}

/** No more than the distance between anything in one box and anything in the other. */
function boxGapM(one: Box, other: Box): number {
  const apart = Math.abs(wrapDegrees((one[0] + one[2] - other[0] - other[2]) / 2));
  const east = apart - (one[2] - one[0] + other[2] - other[0]) / 2;
  const scale = eastScaleAt(Math.max(-one[1], one[3], -other[1], other[3]));
  return Math.max(
    0,
    0.99 * east * scale,
    (one[1] - other[3]) * METRES_PER_DEGREE,
    (other[1] - one[3]) * METRES_PER_DEGREE,
  );
}
