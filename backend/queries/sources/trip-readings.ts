/** The four sources that trips give. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Position } from "../../protocol/values.ts";
import { PlannedMotion } from "../../space/motion.ts";
import type { Region } from "../../space/region.ts";
import { REVIVAL_MS } from "../../trips/revise.ts";
import { isUnasked, statusAt, type Trip } from "../../trips/trip.ts";
import type { Names } from "./names.ts";
import type { Reading } from "./reading.ts";
import { ofWholeTrips, type Counted } from "./reduced-stays.ts";
import { TRIPS, type Scene } from "./scene.ts";

/** The indexes of a match on occupancy's `segment` or `road`. */
const BY_PLACE = ["column:1", "column:2"];

const pointAt = (coordinates: Position) => ({ type: "Point" as const, coordinates });
const vehicleOf = ({ controls }: Trip) => controls.vehicle?.id ?? null;

/** The latest revision alone says where a vehicle was and will be, and a booking that it leaves alone keeps its id. */
export function occupancy(names: Names, wanted?: (segment: SegmentIndex) => boolean): Reading<Counted> {
  return {
    topic: TRIPS,
    rows({ record: { trip, note } }, next, { from, to }) {
      if (note) {
        if (next || !note.body || wanted?.(note.body.segment) === false) return [];
        const { segment, enterAt: start, exitAt: end } = note.body;
        return [{ id: note.key.slice(1), start, end, payload: [null, names.idOf(segment), names.roadOf(segment)] }];
      }
      if (next || trip.plan.departAt >= to || trip.plan.arriveAt < from) return [];
      return trip.plan
        .bookings(wanted && { has: wanted })
        .filter(({ enterAt, exitAt }) => exitAt >= from && enterAt < to)
        .map(({ segment, enterAt: start, exitAt: end }) => {
          const payload = [trip.id, names.idOf(segment), names.roadOf(segment)];
          return { id: `${trip.id}@${start}/${payload[1]}`, start, end, payload };
        });
    },
    firstStart: ({ record: { trip, note } }) => (trip ? trip.plan.departAt : (note.body?.enterAt ?? 0)),
    narrowed(match) {
      if (!BY_PLACE.includes(match.index)) return this;
      const keys = new Set(match.keys);
      const verdicts = new Int8Array(names.atlas.segmentCount);
      const passes = (segment: SegmentIndex) =>
        (wanted?.(segment) ?? true) &&
        match.keysOf([null, names.idOf(segment), names.roadOf(segment)]).some((key) => keys.has(key));
      return occupancy(names, (segment) => (verdicts[segment] ||= passes(segment) ? 1 : -1) > 0);
    },
  };
}

/** A revision may rewrite the past back to its CTI, so that is where its row takes over from the one before. */
export function vehicles({ atlas }: Names, region?: Region): Reading<Counted> {
  return ofWholeTrips(({ record: { trip, cti, position } }, next, { from, to }) => {
    const [start, end] = [
      Math.max(trip.plan.departAt, cti),
      Math.min(trip.plan.arriveAt, next?.record.cti ?? Infinity),
    ];
    if (start >= Math.min(end, to) || end < from) return [];
    const motion = new PlannedMotion(trip.plan, atlas);
    const payload = [trip.id, vehicleOf(trip), motion];
    return (region?.during(motion) ?? [[start, end]]).map(([enter, exit], visit) => {
      return { id: `${position}.${visit}`, start: Math.max(start, enter), end: Math.min(end, exit), payload };
    });
  });
}

export const trips = ofWholeTrips(({ record: { trip, knownAt, position } }, next) => {
  const { id, plan, controls, revision, reason, stop, ended } = trip;
  const over = ended ? Math.min(knownAt, plan.arriveAt) : plan.arriveAt;
  const end = Math.min(over + REVIVAL_MS, next?.record.knownAt ?? Infinity);
  const turns = ended
    ? []
    : [plan.departAt, stop?.until ?? 0, plan.arriveAt].filter((time) => knownAt < time && time < end);
  const starts = [...new Set([knownAt, ...turns])].sort((a, b) => a - b);
  const route = [
    plan.departAt,
    plan.arriveAt,
    Math.round(10 * plan.distanceM) / 10,
    pointAt(controls.start),
    pointAt(controls.destination),
  ];
  return starts.map((start, index) => ({
    id: `${position}@${start}`,
    start,
    end: starts.at(index + 1) ?? end,
    payload: [id, vehicleOf(trip), statusAt(trip, start), controls.policy, revision, reason, ...route],
  }));
});

export function reports({ atlas }: Names): Reading<Counted> {
  return ofWholeTrips(({ record: { trip, position }, laterMs = 0 }) => {
    if (trip.reason === "declared" || isUnasked(trip)) return [];
    const { id, reason, effectiveAt: at, plan } = trip;
    const payload = [id, vehicleOf(trip), reason, at, laterMs / 1000, pointAt(new PlannedMotion(plan, atlas).at(at))];
    return [{ id: `${position}`.padStart(12, "0"), start: at, end: at + 1, payload }];
  });
}

/** `occupancy` and `vehicles`, confined to a region and with its CTI. */
export function regionalReadings(names: Names, region: Region): Record<string, Reading<Counted>> {
  const ctiOf = (scene: Scene) => {
    const records = scene.successions(TRIPS).flatMap(([{ record }, next]) => (next ? [] : record));
    // Nothing says where the vehicle of a reduced trip could have gone.
    if (records.some(({ note }) => (note?.until ?? 0) > scene.mark.cti)) return scene.mark.cti;
    const latest = records.flatMap(({ trip }) => trip ?? []);
    return region.finalUntil(latest, scene.mark.cti, scene.mark.knownAt);
  };
  return {
    occupancy: { ...occupancy(names, (segment) => region.touches(segment)), ctiOf },
    vehicles: { ...vehicles(names, region), ctiOf },
  };
}
