import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import type { Stretch } from "../../trips/stretches.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import { PARKED_MS } from "../forecast/passages.ts";
import { freeFlowMsOf } from "../insight/crossings.ts";
import type { Range } from "../insight/steps.ts";
import type { Viewpoint } from "../insight/viewpoint.ts";

/** A vehicle that loses more than this along one road has been in a jam there. */
const JAMMED_MS = MINUTE_MS;

export interface RoadAccount {
  vehicles: number;
  lostMs: number;
  jam?: { start: number; end: number };
}

/** What the plans of one viewpoint add up to. */
export interface Account {
  trips: Map<string, Trip>;
  roads: Map<string, RoadAccount>;
  lostMs: Map<SegmentIndex, number>;
}

/** Beyond free flow and what the junction at its end costs on an empty road. */
function lostMsOf(visit: Stretch, next: Stretch | undefined, { atlas, forecast }: Viewpoint): number {
  const { segment, fromM, toM, enterAt, exitAt } = visit;
  const driveMs = (freeFlowMsOf(segment, atlas) * (toM - fromM)) / (atlas.lengthOf(segment) || 1);
  const turnMs = next ? sharedDelayMs(atlas.turnDelayMs(segment, next.segment), forecast.turnShare) : 0;
  const signalMs = next && !atlas.isRetired(segment) ? forecast.knowledge.signalMs(segment) : 0;
  return Math.min(PARKED_MS, Math.max(0, exitAt - enterAt - driveMs - turnMs - signalMs));
}

/** A vehicle counts on the segments that it enters during the range. */
export async function accountOf(
  view: Viewpoint,
  { from, to }: Range,
  wanted: (id: string) => boolean,
  roadOf: (segment: SegmentIndex) => string,
): Promise<Account> {
  const account: Account = { trips: new Map(), roads: new Map(), lostMs: new Map() };
  await view.visitTrips(from, to, undefined, (trip) => {
    const { id, plan } = trip;
    if (!wanted(id) || Math.min(to, plan.arriveAt) <= Math.max(from, plan.departAt)) return;
    account.trips.set(id, trip);
    const stays = new Map<string, { lostMs: number; start: number; end: number }>();
    plan.visits(view.atlas).forEach((visit, index, visits) => {
      const { segment, enterAt, exitAt } = visit;
      if (enterAt < from || enterAt >= to) return;
      const [lostMs, road] = [lostMsOf(visit, visits.at(index + 1), view), roadOf(segment)];
      account.lostMs.set(segment, (account.lostMs.get(segment) ?? 0) + lostMs);
      const stay = stays.get(road);
      stays.set(road, { lostMs: (stay?.lostMs ?? 0) + lostMs, start: stay?.start ?? enterAt, end: exitAt });
    });
    for (const [name, { lostMs, start, end }] of stays) {
      const road = account.roads.get(name) ?? { vehicles: 0, lostMs: 0 };
      road.vehicles++;
      road.lostMs += lostMs;
      if (lostMs > JAMMED_MS)
        road.jam = { start: Math.min(start, road.jam?.start ?? start), end: Math.max(end, road.jam?.end ?? end) };
      account.roads.set(name, road);
    }
  });
  return account;
}
