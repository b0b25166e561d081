import { distanceM, headingOf, partWay, type Position } from "../../routing/graph/geo.ts";
import type { MapSegments } from "../protocol/map.ts";

export interface Fix {
  position: Position;
  heading: number;
}

export function lengthOfLine(line: Position[]): number {
  return line.reduce((sum, point, index) => (index === 0 ? 0 : sum + distanceM(line[index - 1], point)), 0);
}

/** Where a vehicle is, and which way it faces, `offsetM` along a line. Past the end, it is at the end. */
export function fixAlong(line: Position[], offsetM: number): Fix {
  let fix: Fix = { position: line[0], heading: 0 };
  let leftM = offsetM;
  for (let index = 1; index < line.length && leftM >= 0; index++) {
    const [from, to] = [line[index - 1], line[index]];
    const stepM = distanceM(from, to);
    if (stepM === 0) continue;
    fix = { position: partWay(from, to, Math.min(1, leftM / stepM)), heading: headingOf(from, to) };
    leftM -= stepM;
  }
  return fix;
}

export interface Street {
  id: string;
  class: string;
  lengthM: number;
  /** Half way along, facing the way it is driven. */
  middle: Fix;
}

/** A segment's id is `way:fromNode:toNode`. */
export function junctionsOf(segmentId: string): { from: string; to: string } {
  const [, from, to] = segmentId.split(":");
  return { from, to };
}

/** From `lon, lat, lon, lat, …`. */
export function lineOf(flat: number[]): Position[] {
  const line: Position[] = [];
  for (let index = 0; index < flat.length; index += 2) line.push([flat[index], flat[index + 1]]);
  return line;
}

/** Keeps only what a simulated driver needs to know of each segment. */
export function readStreets({ ids, classes, lines }: MapSegments): Street[] {
  return lines.map((flat, segment) => {
    const line = lineOf(flat);
    const lengthM = lengthOfLine(line);
    return { id: ids[segment], class: classes[segment], lengthM, middle: fixAlong(line, lengthM / 2) };
  });
}
