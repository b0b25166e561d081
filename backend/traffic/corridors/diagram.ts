import { crc32 } from "node:zlib";
import type { Diagram } from "../../protocol/corridors.ts";
import type { Entry } from "../insight/crossings.ts";
import { rounded, writeRange, type Steps } from "../insight/steps.ts";
import type { Viewpoint } from "../insight/viewpoint.ts";
import type { Layout } from "./layout.ts";
import { SpeedGrid } from "./speed-grid.ts";

type Line = [seconds: number, metres: number][];

function linesOf(entries: Entry[], layout: Layout, from: number, { atlas }: Viewpoint): Line[] {
  const lines: Line[] = [];
  entries.forEach(({ entry, segment, fromM, toM, enterAt, exitAt }, index) => {
    const placing = layout.placings.get(segment);
    if (!placing) return;
    const scale = (placing.toM - placing.fromM) / (atlas.lengthOf(segment) || 1);
    const point = (time: number, offsetM: number): Line[number] => [
      rounded((time - from) / 1000, 1),
      Math.round(placing.fromM + offsetM * scale),
    ];
    const [start, end] = [point(enterAt, fromM), point(exitAt, toM)];
    const line = lines.at(-1);
    const goesOn = line && entries[index - 1].entry === entry - 1 && Math.abs(line[line.length - 1][1] - start[1]) <= 1;
    if (goesOn) line.push(end);
    else lines.push([start, end]);
  });
  return lines;
}

/** A time-space diagram: the speed at each distance and time, and the paths of some of the vehicles through them. */
export async function diagramOf(layout: Layout, steps: Steps, most: number, view: Viewpoint): Promise<Diagram> {
  const users: { trip: string; entries: Entry[]; lot: number }[] = [];
  const grid = await SpeedGrid.survey(layout, steps, view, ({ id }, all) => {
    const entries = all.filter(({ enterAt, exitAt }) => Math.max(enterAt, steps.from) < Math.min(exitAt, steps.to));
    // Drawing lots by id is a fair sample, and much the same one from each answer to the next.
    if (entries.length > 0) users.push({ trip: id, entries, lot: crc32(id) });
  });
  const kmhOf = (leg: number, step: number) => {
    if (grid.isClosed(leg, steps.middleOf(step))) return 0;
    const travelMs = grid.travelMs(leg, step);
    return travelMs ? Math.max(0.1, rounded((layout.legs[leg].lengthM * 3600) / travelMs, 1)) : null;
  };
  return {
    ...writeRange(steps, view),
    stepS: steps.stepMs / 1000,
    kmh: layout.legs.map((_, leg) => steps.map((step) => kmhOf(leg, step))),
    trips: users.length,
    trajectories: users
      .sort((one, other) => one.lot - other.lot)
      .slice(0, most)
      .sort((one, other) => one.entries[0].enterAt - other.entries[0].enterAt)
      .map(({ trip, entries }) => ({ trip, lines: linesOf(entries, layout, steps.from, view) })),
  };
}
