/** Who uses a road during a range of time, where they come from and where they go. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { RoadFlows, RoadTrips } from "../../protocol/insight.ts";
import { writeTime } from "../../protocol/values.ts";
import { OFF_ROAD, type Plan } from "../../trips/plan.ts";
import { statusAt, type Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import { entriesOn, type Entry } from "./crossings.ts";
import { rounded, writeRange, type Range } from "./steps.ts";
import type { Viewpoint } from "./viewpoint.ts";

const MOST_SEGMENTS = 1500;
const MOST_ROADS = 20;

type Extent = ReadonlySet<SegmentIndex>;

/** Visits each trip with the ends of its first unbroken stay on the road that reaches into the range. */
function visitUsers(
  extent: Extent,
  { from, to }: Range,
  view: Viewpoint,
  visit: (trip: Trip, first: Entry, last: Entry) => void,
): Promise<void> {
  return view.visitTrips(from, to, extent, (trip) => {
    const entries = entriesOn(trip.plan, extent, view.atlas);
    let first = entries.findIndex(({ enterAt, exitAt }) => Math.max(enterAt, from) < Math.min(exitAt, to));
    if (first < 0) return;
    let last = first;
    while (entries[first - 1]?.entry === entries[first].entry - 1) first--;
    while (entries[last + 1]?.entry === entries[last].entry + 1) last++;
    visit(trip, entries[first], entries[last]);
  });
}

/** Counts the trips on each segment to one side of a road. */
class Side {
  readonly #atlas: Atlas;
  readonly #extent: Extent;
  readonly #direction: 1 | -1;
  readonly #byRoad = new Map<string, number>();
  readonly #bySegment: Int32Array;
  /** The number of the last trip that each segment has counted, so that it counts none twice. */
  readonly #counted: Int32Array;
  #trips = 0;

  constructor(atlas: Atlas, extent: Extent, direction: 1 | -1) {
    this.#atlas = atlas;
    this.#extent = extent;
    this.#direction = direction;
    this.#bySegment = new Int32Array(atlas.segmentCount);
    this.#counted = new Int32Array(atlas.segmentCount);
  }

  add(plan: Plan, end: Entry): void {
    const own = this.#atlas.nameOf(end.segment);
    let road = "";
    this.#trips++;
    for (let entry = end.entry + this.#direction; entry >= 0 && entry < plan.size; entry += this.#direction) {
      const segment = plan.segmentOf(entry);
      // Beyond a jump is where a late report put the vehicle, and not where this road led it.
      if (segment === OFF_ROAD) break;
      if (this.#counted[segment] === this.#trips) continue;
      // A trip that starts or ends at a junction may stand for no time on a segment that it never drives.
      if (plan.enterAt(entry) === plan.exitAt(entry)) continue;
      this.#counted[segment] = this.#trips;
      this.#bySegment[segment]++;
      if (road === "" && this.#atlas.nameOf(segment) !== own) road = this.#atlas.nameOf(segment);
    }
    this.#byRoad.set(road, (this.#byRoad.get(road) ?? 0) + 1);
  }

  summary(leastShare: number): RoadFlows["upstream"] {
    const atlas = this.#atlas;
    const portion = (trips: number) => ({ trips, share: rounded(trips / this.#trips, 3) });
    const least = Math.max(1, leastShare * this.#trips);
    const used: SegmentIndex[] = [];
    this.#bySegment.forEach((trips, segment) => trips >= least && !this.#extent.has(segment) && used.push(segment));
    return {
      roads: [...this.#byRoad]
        .sort(([oneName, one], [otherName, other]) => other - one || (oneName < otherName ? -1 : 1))
        .slice(0, MOST_ROADS)
        .map(([name, trips]) => ({ name, ...portion(trips) })),
      segments: used
        .sort((one, other) => this.#bySegment[other] - this.#bySegment[one])
        .slice(0, MOST_SEGMENTS)
        .map((segment) => ({
          id: atlas.idOf(segment),
          ...portion(this.#bySegment[segment]),
          geometry: atlas.isRetired(segment) ? { type: "LineString", coordinates: atlas.lineOf(segment) } : undefined,
        })),
    };
  }
}

export async function roadFlows(extent: Extent, range: Range, leastShare: number, view: Viewpoint): Promise<RoadFlows> {
  const [upstream, downstream] = [new Side(view.atlas, extent, -1), new Side(view.atlas, extent, 1)];
  let trips = 0;
  await visitUsers(extent, range, view, ({ plan }, first, last) => {
    trips++;
    upstream.add(plan, first);
    downstream.add(plan, last);
  });
  return {
    ...writeRange(range, view),
    trips,
    upstream: upstream.summary(leastShare),
    downstream: downstream.summary(leastShare),
  };
}

function lastRoadOf(plan: Plan, atlas: Atlas): string {
  const names = plan.bookings().map(({ segment }) => atlas.nameOf(segment));
  return names.findLast(Boolean) ?? "";
}

export async function roadTrips(extent: Extent, range: Range, limit: number, view: Viewpoint): Promise<RoadTrips> {
  const users: { trip: Trip; enterAt: number; exitAt: number }[] = [];
  await visitUsers(extent, range, view, (trip, { enterAt }, { exitAt }) => users.push({ trip, enterAt, exitAt }));
  users.sort((one, other) => one.enterAt - other.enterAt || (one.trip.id < other.trip.id ? -1 : 1));
  const trips = users.slice(0, limit).map(({ trip, enterAt, exitAt }) => ({
    id: trip.id,
    vehicle: trip.controls.vehicle?.id,
    status: statusAt(trip, view.now),
    enterAt: writeTime(enterAt),
    exitAt: writeTime(exitAt),
    arriveAt: writeTime(trip.plan.arriveAt),
    towards: lastRoadOf(trip.plan, view.atlas),
  }));
  return { ...writeRange(range, view), total: users.length, trips };
}
