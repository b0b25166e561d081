import type { Position } from "../graph/geo.ts";
import type { Span } from "../graph/roads.ts";

/** The words are OSRM's, which is what osrm-text-instructions and OSRM's clients read. */
export type ManoeuvreType =
  | "depart"
  | "arrive"
  | "turn"
  | "continue"
  | "new name"
  | "end of road"
  | "fork"
  | "on ramp"
  | "off ramp"
  | "merge"
  | "roundabout"
  | "rotary"
  | "exit roundabout"
  | "notification";

export type Side = "left" | "right";
export type Modifier = "straight" | "uturn" | Side | `slight ${Side}` | `sharp ${Side}`;

/** What a driver is told to do. */
export interface Action {
  type: ManoeuvreType;
  modifier?: Modifier;
  /** Which exit of a roundabout, counting from 1. Absent when the leg ends on the roundabout. */
  exit?: number;
  rotaryName?: string;
}

/** What a driver can read about the road that a manoeuvre leads onto. */
export interface Signs {
  /** Empty if the road has none. */
  name: string;
  ref?: string;
  /** As `A1, A3: Lisboa, Braga`, where either half may be missing. */
  destinations?: string;
  /** The numbers of a motorway exit. */
  exits?: string;
  mode: "driving" | "ferry";
}

/** An action, and the drive from there to the next one. */
export interface Manoeuvre<Part extends Span = Span> extends Action, Signs {
  position: Position;
  /** Whole degrees, from 0 to 359. Zero before a departure and after an arrival. */
  bearingBefore: number;
  bearingAfter: number;
  /** None for an arrival. */
  spans: Part[];
  distanceM: number;
}

export const STRAIGHT_DEGREES = 20;
export const SLIGHT_DEGREES = 50;
const SHARP_DEGREES = 135;
const U_TURN_DEGREES = 170;

/** Right is positive. */
export const sideOf = (angle: number): Side => (angle < 0 ? "left" : "right");

export function modifierOf(angle: number): Modifier {
  const size = Math.abs(angle);
  if (size <= STRAIGHT_DEGREES) return "straight";
  if (size <= SLIGHT_DEGREES) return `slight ${sideOf(angle)}`;
  if (size <= SHARP_DEGREES) return sideOf(angle);
  return size <= U_TURN_DEGREES ? `sharp ${sideOf(angle)}` : "uturn";
}
