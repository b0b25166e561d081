/** Where a report puts a vehicle on its round: at which stop, or between which. */
import { distanceM } from "../../routing/graph/geo.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import type { Onward, Progress } from "./progress.ts";
import { progressOf } from "./progress.ts";
import type { Fix } from "./itinerary.ts";
import { drivenBy } from "./past.ts";
import { OFF_ROUTE_M } from "./places.ts";
import { backOnRoadAt, callOf, stopOf } from "./round.ts";
import type { Situation } from "./situation.ts";
import { endOf, parked, shifted, standing, type Stretch } from "./stretches.ts";
import type { Trip } from "./trip.ts";
import { locate, type Sighting, type Whereabouts } from "./whereabouts.ts";

/** A vehicle that does not say that it has stopped is at a stop only this near to it. */
const PASSING_M = 20;

/**
 * The part of the drive that the vehicle can be on. A round passes the same streets again and again, so a position
 * alone must neither undo a stop that was reported nor count more than `mostEarly` as served before their time.
 */
function reachOf({ controls }: Trip, drive: Stretch[], at: number, mostEarly: number): [from: number, to: number] {
  const from = drive.findLastIndex(({ via }) => via && callOf(controls, via).reachedAt !== undefined) + 1;
  const notDue = drive.flatMap(({ via, exitAt }, index) => (via && index >= from && exitAt > at ? index + 1 : []));
  return [Math.min(from, drive.length - 1), notDue.at(mostEarly) ?? drive.length];
}

/** A vehicle that is late after a stop which it was only presumed to have left has most likely stayed longer. */
function overstayed(found: Whereabouts, { sightedAt = 0 }: Trip, at: number, cti: number): Whereabouts {
  const { followed, detour } = found;
  const lateMs = at - (detour.at(-1) ?? followed[followed.length - 1]).exitAt;
  const index = followed.findLastIndex((stretch) => stretch.parked);
  if (lateMs <= 0 || index < 0 || followed[index].exitAt <= Math.max(cti, sightedAt)) return found;
  const stay = { ...followed[index], exitAt: followed[index].exitAt + lateMs };
  const since = shifted(followed.slice(index + 1), lateMs);
  return { ...found, followed: [...followed.slice(0, index), stay, ...since], detour: shifted(detour, lateMs) };
}

export function locateOnRound(trip: Trip, drive: Stretch[], sighting: Sighting, situation: Situation): Whereabouts {
  const [from, to] = reachOf(trip, drive, sighting.at, sighting.offRoute ? 0 : 1);
  const found = locate(trip, drive.slice(from, to), sighting, situation);
  if (found.followed.length === 0) return found;
  const followed = [...drive.slice(0, from), ...found.followed];
  return overstayed(
    { ...found, followed, ahead: [...found.ahead, ...drive.slice(to)] },
    trip,
    sighting.at,
    situation.cti,
  );
}

/** The number of the stop that a fix is at, of those that the vehicle may be serving: the one that is due nearest. */
export function stopAt(trip: Trip, drive: Stretch[], fix: Fix, report: Onward, at: number, { network }: Situation) {
  const [from, to] = reachOf(trip, drive, at, 0);
  const withinM = report.kind === "stopped" ? OFF_ROUTE_M : PASSING_M;
  const near = drive.slice(Math.max(0, from - 1), to).flatMap((mark) => {
    if (!mark.via || callOf(trip.controls, mark.via).leftAt !== undefined) return [];
    const places = [stopOf(trip.controls, mark.via).position, positionOf(endOf([mark]), network)];
    if (places.every((place) => distanceM(place, fix.position) > withinM)) return [];
    const leaveAt = drive.at(drive.indexOf(mark) + 1);
    return { number: mark.via, offMs: Math.max(0, mark.exitAt - at, at - (leaveAt?.parked ? leaveAt : mark).exitAt) };
  });
  return near.sort((a, b) => a.offMs - b.offMs).at(0)?.number;
}

/** When a vehicle that is at a stop now got there. The plan's word is taken where the report does not speak against it. */
function arrivalAt(mark: Stretch, { sightedAt = 0 }: Trip, drive: Stretch[], { kind }: Onward, at: number): number {
  if (kind === "reached" || at < mark.exitAt) return at;
  const asPlanned = kind === "done" || sightedAt >= mark.exitAt || at <= backOnRoadAt(drive, mark.exitAt);
  return asPlanned ? mark.exitAt : at;
}

/** The progress of a vehicle that is at a stop. If that is out of turn, the stops before it are still to be served. */
export function progressTo(
  number: number,
  trip: Trip,
  drive: Stretch[],
  report: Onward,
  at: number,
  situation: Situation,
): Progress {
  const [from, to] = reachOf(trip, drive, at, 0);
  const index = drive.findLastIndex(({ via }) => via === number);
  const staying = (way: Stretch[]) => {
    const last = way[way.length - 1];
    const marked = last.via && last.via !== number ? [last, standing(endOf(way), last.exitAt, last.exitAt)] : [last];
    marked.push({ ...marked.splice(-1)[0], via: number });
    return [...way.slice(0, -1), ...marked, parked(endOf(way), last.exitAt, at)];
  };
  if (index < Math.max(0, from - 1) || index >= to) {
    const sighting = { position: stopOf(trip.controls, number).position, at, offRoute: true };
    const found = locateOnRound(trip, drive, sighting, situation);
    const { behind, ahead } = progressOf(trip, drive, found, at, situation);
    return { behind: staying(behind), ahead, onRoute: false };
  }
  const followed = [...drive.slice(0, index), { ...drive[index], via: undefined }];
  const arriveAt = arrivalAt(drive[index], trip, drive, report, at);
  const found = overstayed({ followed, detour: [], ahead: [] }, trip, arriveAt, situation.cti);
  const ahead = drive.slice(index + 1);
  const behind = staying(drivenBy(found, arriveAt, trip.sightedAt ?? 0, situation.cti));
  return { behind, ahead, onRoute: !ahead.some(({ broken }) => broken) };
}
