/** A fleet's vehicles as the public interface shows them. */
import { positionOf } from "../../routing/graph/measure.ts";
import type { Leg } from "../protocol/rounds.ts";
import type { TripSummary } from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import type { FleetVehicle, UnknownTracker } from "../protocol/vehicles.ts";
import type { Contact, Contacts } from "../traffic/vehicles/contacts.ts";
import type { Garage } from "../traffic/vehicles/garage.ts";
import type { Identity } from "../traffic/vehicles/identity.ts";
import { reachOf } from "../traffic/view/vehicles.ts";
import { fleetOfOwner } from "../trips/owner.ts";
import { OFF_ROAD } from "../trips/plan.ts";
import { endOf, splitAtTime } from "../trips/stretches.ts";
import { MINUTE_MS, statusAt, type Trip } from "../trips/trip.ts";
import type { Pairings } from "./access/pairings.ts";
import { roundPosition, summaryOf, type Viewing } from "./trip-view.ts";

/** For this long a tracker's word on where a vehicle is counts for more than its plan's. */
const FRESH_FIX_MS = 2 * MINUTE_MS;

export interface FleetViewing extends Viewing {
  garage: Garage;
  pairings: Pairings;
  /** Trips that leave later are not today's. */
  endOfShift: number;
}

/** A trip with no stops has one leg here. Nothing says what its arrival was first planned for. */
export function legsShown({ legs, destination, arriveAt, arriveBy, distanceM, status, reason }: TripSummary): Leg[] {
  if (legs) return legs;
  const isOver = status === "arrived";
  const arrival = reason === "arrived" ? "reported" : isOver ? "presumed" : "expected";
  const lateS = arriveBy === undefined ? 0 : Math.max(0, Date.parse(arriveAt) - Date.parse(arriveBy)) / 1000;
  const state = isOver ? "done" : status === "cancelled" ? "skipped" : "ahead";
  const times = { arriveAt, departAt: arriveAt, plannedArriveAt: arriveAt, dueBy: arriveBy };
  return [{ position: destination, ...times, lateS, distanceM, state, arrival, departure: arrival }];
}

type ShownStop = NonNullable<FleetVehicle["nextStop"]>;
const worked = new WeakMap<Trip, { stops: ShownStop[]; until: number }>();

const isLeft = ({ state }: Leg) => state === "ahead" || state === "at";
export const willBeLate = ({ state, lateS }: Leg) => state === "ahead" && lateS > 0;

/** A page asks every few seconds, and a revision's stops change only as the next is reached or left. */
function stopsOf(trip: Trip, viewing: Viewing): ShownStop[] {
  const known = worked.get(trip);
  if (known && viewing.now < known.until) return known.stops;
  const stops = legsShown(summaryOf(trip, viewing)).map((leg, index) => ({ ...leg, trip: trip.id, leg: index }));
  const changes = stops
    .filter(isLeft)
    .map(({ state, arriveAt, departAt }) => Date.parse(state === "at" ? departAt : arriveAt));
  worked.set(trip, { stops, until: Math.min(...changes) });
  return stops;
}

/** A vehicle's trips, the one that it is on or else its next, and the stops of that and of today's others. */
export function workOf(vehicle: Identity, viewing: FleetViewing) {
  const { garage, now, endOfShift } = viewing;
  const trips = garage.rota.tripsOf(vehicle).filter(({ ended }) => ended !== "cancelled");
  const open = trips.filter((trip) => statusAt(trip, now) !== "arrived");
  // A trip that was given up is of interest only until the vehicle has left on another.
  const present = open.find(({ ended, plan }) => !ended && plan.departAt <= now) ?? open.at(0);
  const stops = open
    .filter((trip) => trip === present || (!trip.ended && trip.plan.departAt < endOfShift))
    .flatMap((trip) => stopsOf(trip, viewing));
  return { trips, present, stops };
}

function plannedPosition({ plan, controls }: Trip, { atlas, now }: Viewing) {
  if (now <= plan.departAt) return controls.start;
  const segment = plan.segmentAt(now);
  if (segment !== OFF_ROAD) {
    const [entry, lengthM] = [plan.entryAt(now), atlas.lengthOf(segment)];
    const [from, to] = reachOf(plan, entry, lengthM);
    const share = (now - plan.enterAt(entry)) / (plan.exitAt(entry) - plan.enterAt(entry));
    return roundPosition(positionOf({ segment, offsetM: lengthM * (from + share * (to - from)) }, atlas));
  }
  const [driven] = splitAtTime(plan.drive(atlas), now);
  return driven.length > 0 ? roundPosition(positionOf(endOf(driven), atlas)) : controls.start;
}

/** A plan's last sighting is in the log, and so outlasts a restart. */
function contactOf(vehicle: Identity, trips: Trip[], present: Trip | undefined, contacts: Contacts, tracked?: Contact) {
  const sightedAt = Math.max(0, ...trips.map(({ sightedAt = 0 }) => sightedAt));
  const heard = [
    { by: "tracker", at: tracked?.at ?? 0 },
    { by: "phone", at: contacts.ofPhone(vehicle, present?.id) ?? 0 },
    { by: "report", at: sightedAt },
  ] as const;
  const { by, at } = heard.reduce((latest, one) => (one.at > latest.at ? one : latest));
  return at > 0 ? { by, at: writeTime(at) } : undefined;
}

export function vehicleShown(
  vehicle: Identity,
  viewing: FleetViewing,
  contacts = viewing.garage.contacts,
): FleetVehicle {
  const { garage, pairings, now } = viewing;
  const saved = garage.register.get(vehicle);
  const { id, owner, ...details } = saved ?? { id: vehicle.id, owner: vehicle.owner };
  const tracker = garage.register.trackerOf(vehicle);
  const tracked = contacts.ofTracker({ id: tracker ?? id, owner });
  const pairing = pairings.of(vehicle);

  const { trips, present, stops } = workOf(vehicle, viewing);
  const left = stops.filter(isLeft);
  const nextStop = left.find(({ trip }) => trip === present?.id);
  const status = present && statusAt(present, now);
  const isAtStop = nextStop?.state === "at" && status !== "lost";

  const hasLeft = status !== undefined && status !== "planned";
  const fix = tracked?.fix && (!hasLeft || tracked.fix.at > now - FRESH_FIX_MS) ? tracked.fix : undefined;
  const planned = isAtStop
    ? nextStop.position
    : present
      ? plannedPosition(present, viewing)
      : trips.at(-1)?.controls.destination;
  return {
    id,
    fleet: fleetOfOwner(owner),
    ...details,
    registered: saved !== undefined,
    tracker,
    pairedAt: pairing && writeTime(pairing.pairedAt),
    state: isAtStop ? "at-stop" : !status || status === "arrived" || status === "cancelled" ? "idle" : status,
    position: fix?.position ?? planned,
    positionBy: fix ? "tracker" : planned && "plan",
    contact: contactOf(vehicle, trips, present, contacts, tracked),
    trip: present?.id,
    departAt: present && writeTime(present.plan.departAt),
    nextStop,
    latestStop: left.reduce<typeof nextStop>((most, one) => (one.lateS > (most?.lateS ?? 0) ? one : most), undefined),
    lateStops: left.filter(willBeLate).length,
    stopsLeft: left.length,
  };
}

export function unknownTrackers(
  garage: Garage,
  isWanted: (tracker: Identity) => boolean,
  contacts = garage.contacts,
): UnknownTracker[] {
  return contacts
    .trackers()
    .filter((one) => isWanted(one) && !garage.isKnown(one) && garage.register.adopterOf(one) === undefined)
    .map(({ id, owner, at, fix }) => ({
      id,
      fleet: fleetOfOwner(owner),
      heardAt: writeTime(at),
      position: fix?.position,
    }));
}
