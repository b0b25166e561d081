import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import { modifierOf, type Action } from "./manoeuvre.ts";
import { isMinor } from "./road-kinds.ts";

/** The roads off the ring at the end of a segment that a driver counts: not driveways, nor those closed to cars. */
function exitsAfter(graph: RoadGraph, segment: SegmentIndex): SegmentIndex[] {
  return graph
    .leavingEndOf(segment)
    .filter((exit) => !graph.isRoundabout(exit) && graph.allows(exit))
    .filter((exit) => !(isMinor(graph, exit) && graph.isLocalOnly(exit)));
}

/** How many of the exits at one junction come before `to`. Traffic meets those on its own side of the road first. */
function exitsBefore(graph: RoadGraph, from: SegmentIndex, to: SegmentIndex): number {
  const outward = (exit: SegmentIndex) =>
    exit === graph.oppositeOf(from) ? -180 : graph.turnAngle(from, exit) * (graph.drivingSide === "right" ? 1 : -1);
  return exitsAfter(graph, from).filter((exit) => outward(exit) > outward(to)).length;
}

/** The roads that meet a ring, all the way round. */
function roadsAround(graph: RoadGraph, start: SegmentIndex): SegmentIndex[] {
  const ring = new Set([start]);
  const roads: SegmentIndex[] = [];
  for (const segment of ring) {
    for (const other of [...graph.leavingEndOf(segment), ...graph.enteringEndOf(segment)]) {
      if (graph.isRoundabout(other)) ring.add(other);
      else roads.push(other);
    }
  }
  return roads;
}

/** Going from `entry` round the `ring` segments, and off by `exit` unless the leg ends on the ring. */
export function roundaboutAction(
  graph: RoadGraph,
  entry: SegmentIndex,
  ring: SegmentIndex[],
  exit: SegmentIndex | undefined,
): Action {
  const name = graph.streetNameOf(ring[0]);
  // A ring that is named after a road through it has no name of its own.
  const named = name !== "" && !roadsAround(graph, ring[0]).some((road) => graph.streetNameOf(road) === name);
  const passed = ring.slice(0, -1).reduce((sum, segment) => sum + exitsAfter(graph, segment).length, 0);
  return {
    type: named ? "rotary" : "roundabout",
    modifier: modifierOf(graph.turnAngle(entry, ring[0])),
    exit: exit === undefined ? undefined : passed + exitsBefore(graph, ring[ring.length - 1], exit) + 1,
    rotaryName: named ? name : undefined,
  };
}

/** A mini-roundabout is one node, so its exits are counted by their angles. */
export function miniRoundaboutAction(graph: RoadGraph, from: SegmentIndex, to: SegmentIndex): Action {
  const modifier = modifierOf(graph.turnAngle(from, to));
  return { type: "roundabout", modifier, exit: exitsBefore(graph, from, to) + 1 };
}
