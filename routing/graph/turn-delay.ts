import { ROAD_CLASS_ROWS, ROAD_CLASSES } from "../osm/road-classes.ts";
import { turnAngle } from "./network.ts";
import type { SegmentIndex } from "./roads.ts";
import { GIVE_WAY, ROUNDABOUT, SIGNAL, STOP, type Network } from "./tables.ts";

/** Mean losses on empty roads, braking and speeding up included. */
export const DELAYS_MS = {
  signal: 10_000,
  stop: 4000,
  giveWay: 2500,
  turn: 2000,
  turnAcrossTraffic: 4000,
  uTurn: 20_000,
  boarding: 300_000,
};
/** The share of a signal's cycle in which one approach discharges, unless an edit says otherwise. */
export const GREEN_SHARE = 0.42;
const STRAIGHT_DEGREES = 40;
const U_TURN_DEGREES = 160;
/** Shorter than this, a segment has no heading to speak of. */
const POINT_M = 0.5;
const FERRY = ROAD_CLASS_ROWS.get("ferry");

/** A turn's delay where drivers lose only a share of what is assumed. Turning round or boarding gains no more than a turn. */
export function sharedDelayMs(delayMs: number, share: number): number {
  return delayMs - (1 - share) * Math.min(delayMs, DELAYS_MS.signal + DELAYS_MS.turnAcrossTraffic);
}

/** The mean wait grows with the square of the red: more drivers meet it, and each waits longer. */
export function signalDelayMs(greenShare: number): number {
  return Math.round(DELAYS_MS.signal * ((1 - greenShare) / (1 - GREEN_SHARE)) ** 2);
}

/** What a driver loses at the end of a segment whichever way they go on. */
export function approachDelayMs(network: Network, from: SegmentIndex): number {
  const { flags, roadClass, head, opposite } = network.segments;
  if (flags[from] & SIGNAL) return DELAYS_MS.signal;
  if (flags[from] & STOP) return DELAYS_MS.stop;
  if (flags[from] & GIVE_WAY) return DELAYS_MS.giveWay;
  if (flags[from] & ROUNDABOUT) return 0;
  const { rank, name } = ROAD_CLASSES[roadClass[from]];
  // A slip road merges without stopping.
  const merges = name === "motorway_link" || name === "trunk_link";
  const { firstEntering, entering, firstLeaving } = network.junctions;
  const junction = head[from];
  const exits = firstLeaving[junction + 1] - firstLeaving[junction] - (opposite[from] < 0 ? 0 : 1);
  for (let i = firstEntering[junction]; i < firstEntering[junction + 1]; i++) {
    const other = entering[i];
    // The only way on, driven the other way, is oncoming traffic and not crossing traffic.
    if (other === from || (exits === 1 && opposite[other] >= 0)) continue;
    if (flags[other] & ROUNDABOUT || (!merges && ROAD_CLASSES[roadClass[other]].rank > rank)) return DELAYS_MS.giveWay;
  }
  return 0;
}

/** What the turn itself adds to the approach. A road that only bends costs nothing. */
export function steeringDelayMs(
  network: Network,
  side: "left" | "right",
  from: SegmentIndex,
  to: SegmentIndex,
): number {
  const { flags, roadClass, head, opposite, lengthM } = network.segments;
  if (to === opposite[from]) return DELAYS_MS.uTurn;
  if (roadClass[to] === FERRY) return roadClass[from] === FERRY ? 0 : DELAYS_MS.boarding;
  if ((flags[from] | flags[to]) & ROUNDABOUT || lengthM[from] < POINT_M || lengthM[to] < POINT_M) return 0;
  const angle = turnAngle(network, from, to);
  if (Math.abs(angle) <= STRAIGHT_DEGREES) return 0;

  const { firstLeaving, firstEntering } = network.junctions;
  const junction = head[from];
  const otherExits = firstLeaving[junction + 1] - firstLeaving[junction] - (opposite[from] < 0 ? 1 : 2);
  const otherEntries = firstEntering[junction + 1] - firstEntering[junction] - (opposite[to] < 0 ? 1 : 2);
  if (otherExits === 0 && otherEntries === 0) return 0;
  if (Math.abs(angle) >= U_TURN_DEGREES) return DELAYS_MS.uTurn;
  return angle < 0 === (side === "right") ? DELAYS_MS.turnAcrossTraffic : DELAYS_MS.turn;
}
