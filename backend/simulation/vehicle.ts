import { wrapDegrees } from "../../routing/graph/geo.ts";
import type { Speed } from "../protocol/trips.ts";
import type { Leg, Place } from "./legs.ts";
import { between, type Random } from "./random.ts";
import { fixAlong, type Fix } from "./streets.ts";

/** Where a simulated vehicle really is, and how its driver drives. */
export interface Vehicle extends Place {
  id: string;
  legs: Leg[];
  /** The share of the traffic's speed that this driver keeps. */
  factor: number;
  topKmh: number;
  random: Random;
  /** Its movement has been worked out up to this time, which is in the future while it stands. */
  at: number;
  /** It has reached the end of its road, or the line of those who wait there. */
  waiting: boolean;
}

const FACTOR_SPREAD = 0.06;

export function vehicleOf(id: string, speed: Speed, random: Random): Vehicle {
  const declared = speed.model === "free-flow" ? (speed.factor ?? 1) : 1;
  const factor = declared * between(random, 1 - FACTOR_SPREAD, 1 + FACTOR_SPREAD);
  const topKmh = speed.model === "constant" ? speed.kmh : Infinity;
  return { id, legs: [], leg: 0, offsetM: 0, factor, topKmh, random, at: 0, waiting: false };
}

/** A fix at the very junction could be of any road that meets there. */
const CLEAR_OF_JUNCTION_M = 2;

export function fixOf({ legs, leg, offsetM }: Vehicle): Fix {
  const { line, lengthM } = legs[leg].road;
  const clearM = Math.min(CLEAR_OF_JUNCTION_M, lengthM / 2);
  return fixAlong(line, Math.min(lengthM - clearM, Math.max(clearM, offsetM)));
}

const LONGEST_RED_MS = 20_000;
const CORNER_MS = 3500;
const CORNER_DEGREES = 40;

/** What the junction at the end of its leg costs a vehicle that has the road to itself. */
export function junctionMs({ legs, leg, random, factor }: Vehicle): number {
  const [from, to] = [legs[leg].road, legs[leg + 1].road];
  const turns = Math.abs(wrapDegrees(to.headingIn - from.headingOut)) > CORNER_DEGREES;
  return ((from.signal ? random() * LONGEST_RED_MS : 0) + (turns ? CORNER_MS : 0)) / factor;
}
