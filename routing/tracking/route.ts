/** A plan as the tracker reads it: one line, with a distance and a time for every point of it. */
import { distanceM, headingOf, type Position } from "../graph/geo.ts";
import { projectOnLine, sliceLine } from "../graph/polyline.ts";

/** What the tracker needs of a trip as the public interface shows it. */
export interface PublicTrip {
  id: string;
  revision: number;
  reason: string;
  status: string;
  knownAt: string;
  start: Position;
  destination: Position;
  via: readonly unknown[];
  legs?: readonly PublicLeg[];
  departAt: string;
  arriveAt: string;
  stoppedUntil?: string;
  unbrokenFrom: number;
  geometry: { coordinates: readonly Position[] };
  segments: readonly { enterAt: string; exitAt: string; distanceM: number }[];
}

interface PublicLeg {
  name?: string;
  position: Position;
  radiusM?: number;
  dwellS?: number;
  arriveAt: string;
  departAt: string;
  plannedArriveAt: string;
  distanceM: number;
  state: string;
  arrival: string;
  departure: string;
}

/** A planned stop on the way. `reached` and `left` say what has been reported of it. */
export interface Call {
  /** Stays the same when a change to the round gives the stop another `leg`. */
  key: string;
  leg: number;
  position: Position;
  /** How far from `position` the door may be. */
  radiusM: number;
  alongM: number;
  arriveAt: number;
  departAt: number;
  dwellMs: number;
  reached: boolean;
  left: boolean;
}

interface Booking {
  fromM: number;
  toM: number;
  enterAt: number;
  exitAt: number;
}

/** Distances count from the start of the whole trip, as its steps do, though `line` begins after its last jump. */
export interface TrackedRoute {
  /** Differs from one revision to the next. */
  plan: string;
  reason: string;
  /** It has been reported to be over, so that no report would be taken. */
  ended: boolean;
  /** The server has given it up, so its line ends where the vehicle was last believed to be. */
  lost: boolean;
  knownAt: number;
  departAt: number;
  arriveAt: number;
  stoppedUntil?: number;
  /** As the driver gave them, which may be well away from any road. */
  start: Position;
  destination: Position;
  destinationRadiusM?: number;
  hasVias: boolean;
  /** In the order in which they are driven to. */
  calls: Call[];
  line: readonly Position[];
  /** How far along each position of `line` is. */
  marksM: number[];
  lengthM: number;
  bookings: Booking[];
}

function marksOf(line: readonly Position[]): number[] {
  let passedM = 0;
  return line.map((position, index) => (passedM += index > 0 ? distanceM(line[index - 1], position) : 0));
}

function callsOf({ legs = [] }: PublicTrip): Call[] {
  let alongM = 0;
  return legs
    .slice(0, -1)
    .map((one, leg) => ({ ...one, leg, arriveAt: Date.parse(one.arriveAt) }))
    .sort((a, b) => a.arriveAt - b.arriveAt)
    .map(
      ({
        name,
        position,
        radiusM = 0,
        dwellS = 0,
        leg,
        arriveAt,
        departAt,
        plannedArriveAt,
        distanceM,
        state,
        arrival,
        departure,
      }) => ({
        key: [plannedArriveAt, position, name].join(),
        leg,
        position,
        radiusM,
        alongM: (alongM += distanceM),
        arriveAt,
        departAt: Date.parse(departAt),
        dwellMs: dwellS * 1000,
        reached: arrival === "reported",
        left: departure === "reported" || state === "skipped",
      }),
    );
}

export function routeOf(trip: PublicTrip): TrackedRoute {
  const [departAt, arriveAt] = [Date.parse(trip.departAt), Date.parse(trip.arriveAt)];
  let lengthM = 0;
  const bookings = trip.segments
    .map(({ enterAt, exitAt, distanceM }) => ({
      fromM: lengthM,
      toM: (lengthM += distanceM),
      enterAt: Date.parse(enterAt),
      exitAt: Date.parse(exitAt),
    }))
    .slice(trip.unbrokenFrom);
  if (bookings.length === 0) bookings.push({ fromM: lengthM, toM: lengthM, enterAt: departAt, exitAt: arriveAt });

  const { fromM } = bookings[0];
  const whole = trip.geometry.coordinates;
  const wholeM = marksOf(whole)[whole.length - 1];
  const line = trip.unbrokenFrom > 0 ? sliceLine(whole, Math.max(0, wholeM - (lengthM - fromM)), wholeM) : whole;
  const marksM = marksOf(line);
  const scale = (lengthM - fromM) / (marksM[line.length - 1] || 1);
  return {
    plan: `${trip.revision}:${trip.id}`,
    reason: trip.reason,
    ended: trip.reason === "arrived" || trip.reason === "cancelled",
    lost: trip.status === "lost",
    knownAt: Date.parse(trip.knownAt),
    departAt,
    arriveAt,
    stoppedUntil: trip.stoppedUntil === undefined ? undefined : Date.parse(trip.stoppedUntil),
    start: trip.start,
    destination: trip.destination,
    destinationRadiusM: trip.legs?.at(-1)?.radiusM,
    hasVias: trip.via.length > 0,
    calls: callsOf(trip),
    line,
    marksM: marksM.map((markM) => fromM + markM * scale),
    lengthM,
    bookings,
  };
}

/** The first of `count` indexes from which on `holds`, or else the last. */
function firstWhere(count: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the position at which the piece of the line that holds a distance begins. */
const pieceAt = ({ marksM }: TrackedRoute, alongM: number) =>
  firstWhere(marksM.length - 1, (index) => marksM[index + 1] > alongM);

export function pointAt(route: TrackedRoute, alongM: number): { position: Position; heading: number } {
  const piece = pieceAt(route, alongM);
  const ends = route.line.slice(piece, piece + 2);
  const offsetM = Math.max(0, alongM - route.marksM[piece]);
  return { position: sliceLine(ends, offsetM, offsetM)[0], heading: headingOf(ends[0], ends[1]) };
}

/** Where the plan has the vehicle at a time, if it drives each segment evenly. */
export function plannedAlongM({ bookings }: TrackedRoute, at: number): number {
  const { fromM, toM, enterAt, exitAt } = bookings[firstWhere(bookings.length, (index) => bookings[index].exitAt > at)];
  return fromM + (toM - fromM) * Math.min(1, Math.max(0, (at - enterAt) / (exitAt - enterAt || 1)));
}

/**
 * How long after its booking a vehicle is at a place, or, if negative, before. Any time within a segment's booking is
 * on plan, since a queue does not move evenly, and a place within `doubtM` of a junction is on either side of it.
 */
export function lateMsAt({ bookings }: TrackedRoute, alongM: number, at: number, doubtM: number): number {
  const { enterAt } = bookings[firstWhere(bookings.length, (index) => bookings[index].toM >= alongM - doubtM)];
  const { exitAt } = bookings[firstWhere(bookings.length, (index) => bookings[index].toM > alongM + doubtM)];
  return at - Math.min(exitAt, Math.max(enterAt, at));
}

export interface Foot {
  alongM: number;
  awayM: number;
  heading: number;
}

/** The point nearest to a position on each piece of the line between two distances. */
export function feetOf(route: TrackedRoute, position: Position, fromM: number, toM: number): Foot[] {
  const { line, marksM } = route;
  const feet: Foot[] = [];
  for (let piece = pieceAt(route, fromM); piece < line.length - 1 && marksM[piece] <= toM; piece++) {
    const { offsetM, distanceM, heading } = projectOnLine([line[piece], line[piece + 1]], position);
    const freeM = Math.min(marksM[piece + 1], marksM[piece] + offsetM);
    const alongM = Math.min(toM, Math.max(fromM, freeM));
    feet.push({ alongM, awayM: Math.hypot(distanceM, alongM - freeM), heading });
  }
  return feet;
}
